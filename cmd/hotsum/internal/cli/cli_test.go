package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

const abcMD5 = "900150983cd24fb0d6963f7d28e17f72"

type result struct {
	stdout, stderr string
	status         int
}

func runArgs(stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	status := Run(args, strings.NewReader(stdin), &stdout, &stderr)
	return result{stdout.String(), stderr.String(), status}
}

// run runs a command line that needs no quoting.
func run(stdin, line string) result { return runArgs(stdin, strings.Fields(line)...) }

// expect compares a run with want, whose stderr is a part of the messages, or empty for none.
func expect(t *testing.T, stdin, line string, want result) {
	t.Helper()
	got := run(stdin, line)
	if got.stdout != want.stdout || got.status != want.status ||
		!strings.Contains(got.stderr, want.stderr) || want.stderr == "" && got.stderr != "" {
		t.Errorf("%s, reading %.200q:\n got %#v\nwant %#v", line, stdin, got, want)
	}
}

// inTree makes the files in a new working directory.
func inTree(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, data := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(data), 0o600))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func golden(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("lists/" + name)
	must(t, err)
	return string(data)
}

const treeOK = "tree/abc: OK\ntree/empty: OK\ntree/sub/long (1).txt: OK\n"

// The lists were written by GNU coreutils, OpenSSL, libb2 and Python's hashlib.
// Every release must write and verify them as they are.
func TestGoldenLists(t *testing.T) {
	t.Chdir("testdata")
	for _, c := range []struct{ list, both, writing string }{
		{"MD5SUMS", "", "-a md5"},
		{"B2SUMS", "", "-j1"},
		{"binary.md5", "", "-baMD5"},
		{"tagged-256", "", "--tag -l 256"},
		{"tree.blake2s", "", "--algorithm=blake2s"},
		{"tree.blake2bp", "", "-a blake2bp"},
		{"tagged-sp", "", "--tag -a blake2sp"},
		{"keyed", "--key-file key --salt-hex 00ff --personal backups", "-j 5"},
		{"keyed-bp", "--key-file key", "--tag -a blake2bp -l160"},
		{"salted-s", "--salt pepper --personal-hex 0102", "--tag -a blake2s --length=128"},
		{"SHA1SUMS", "", "-a sha1"},
		{"tree.sha224", "", "-a sha224"},
		{"SHA256SUMS", "", "-a md5 -a SHA-256"},
		{"tagged-384", "", "--tag -a sha384"},
		{"tree.sha512", "", "-a sha512"},
		{list: "etags", both: "--etag 1KiB"},
		{list: "hashdeep"},
		{list: "powershell.md5"},
		{list: "edited.md5"},
		{list: "openssl"},
	} {
		if c.writing != "" {
			expect(t, "", "hotsum -r tree "+c.both+" "+c.writing, result{stdout: golden(t, c.list)})
		}
		expect(t, "", "hotsum -c --strict lists/"+c.list+" "+c.both, result{stdout: treeOK})
	}
	expect(t, "", "hotsum -r tree --etag 1KiB", result{golden(t, "etags"), "under 5 MiB", 0})
	expect(t, "", "hotsum -r tree -a md5,sha256,md5", result{stdout: golden(t, "two")})
	expect(t, "", "md5sum -c --strict lists/powershell.md5", result{stdout: treeOK})
	expect(t, "", "bin/B2SUM.EXE -c lists/B2SUMS", result{stdout: treeOK})
	expect(t, golden(t, "B2SUMS")+golden(t, "MD5SUMS"), "hotsum -c", result{stdout: treeOK + treeOK})
	expect(t, run("", "hotsum -l256 -r tree").stdout, "hotsum -c -l256", result{stdout: treeOK})
}

// The lists were written, and verified, by hotsum at 6c2bc66.
func TestReleasedLists(t *testing.T) {
	t.Chdir("testdata")
	for _, args := range []string{
		"short.b2", "B2SUMS", "tree.blake2sp", "sha256.txt", "list", "tagged", "keyed --key-file key -l 64", "etags --etag 3",
	} {
		expect(t, "", "hotsum -c --strict released/"+args, result{stdout: treeOK})
		expect(t, "", "hotsum --quiet tree --audit released/"+args, result{})
	}
}

func TestCheckSaysWhatItCannotDo(t *testing.T) {
	t.Chdir("testdata")
	const good, abcFailed = abcMD5 + "  tree/abc\n", "tree/abc: FAILED\n"
	sha256 := golden(t, "SHA256SUMS")
	allFailed := strings.ReplaceAll(treeOK, "OK", "FAILED")
	for _, c := range []struct {
		stdin, args string
		want        result
	}{
		{sha256, "-a md5", result{"", "3 lines could NOT be checked", 1}},
		{sha256, "-a blake2s", result{allFailed, "may also be SHA256", 1}},
		{golden(t, "MD5SUMS"), "-a blake2b", result{allFailed, "may also be MD5", 1}},
		{golden(t, "keyed"), "", result{allFailed, "no untagged line matched as BLAKE2b, SHA512 or BLAKE2bp", 1}},
		{good + "SM3 (x) = " + abcMD5, "", result{"tree/abc: OK\n", `2: not checked: the line is tagged "SM3"`, 1}},
		{"\n" + good[1:] + good, "", result{"tree/abc: OK\n", ": 2: not checked: damaged line", 1}},
		{good[1:] + good, "--status --ignore-missing", result{"", ": 1: not checked: damaged line", 1}},
		{good + "oops\n", "--status", result{"", ": 2: improperly formatted", 0}},
		{good + "oops\n", "--strict --quiet", result{"", "1 line is improperly formatted", 1}},
		{good + strings.Repeat("oops\n", 9), "-w", result{"tree/abc: OK\n", ": 10: improperly formatted", 0}},
		{good + abcMD5 + "  -\n", "", result{"tree/abc: OK\n", "names standard input", 1}},
		{good + strings.Repeat("0", 1<<20+1) + "\n" + good, "", result{"tree/abc: OK\n", "line 2 is longer than 1 MiB", 1}},
		{run("", "hotsum -z -r tree").stdout, "", result{"", "--zero", 1}},
		{"", "", result{"", "no properly formatted", 1}},
		{"", "lists/none lists/MD5SUMS", result{treeOK, "lists/none: ", 1}},
		{abcMD5 + "  gone\n", "", result{"gone: FAILED open or read\n", "1 listed file could not be read", 1}},
		{abcMD5 + "  gone\n", "--ignore-missing", result{"", "no file was verified", 1}},
		{"MD5 (tree/abc) = 1" + abcMD5[1:], "-a blake2s", result{abcFailed, "1 computed checksum did NOT match", 1}},
		// A list must not get round a key.
		{"MD5 (tree/abc) = " + abcMD5, "--key-file key", result{"", "MD5 takes no key", 1}},
		{sha256, "--key-file key", result{allFailed, "did NOT match", 1}},
		{golden(t, "B2SUMS"), "--key-file key", result{allFailed, "did NOT match", 1}},
		{"", "lists/hashdeep --key-file key", result{"", "takes no key", 1}},
		{good, "--key-file key", result{abcFailed, "did NOT match", 1}},
		{"BLAKE2b-8 (tree/abc) = 00", "--key-file key", result{"", "can be guessed", 1}},
		{"BLAKE2b-8 (tree/abc) = 00", "-l 256", result{"", "-l asks for 256", 1}},
	} {
		expect(t, c.stdin, "hotsum -c "+c.args, c.want)
	}
	expect(t, abcMD5+"  tree/abc\x00"+good, "md5sum -c", result{"tree/abc: OK\n", "follows the NUL byte is not checked", 0})
}

func TestBadOptionsNameTheCause(t *testing.T) {
	inTree(t, map[string]string{"empty": "", "long": strings.Repeat("k", 65), "key40": strings.Repeat("k", 40)})
	for args, cause := range map[string]string{
		"-a sha3":                        "choose md5",
		"-a md5,":                        "choose md5",
		"-a md5,sha1 -t":                 "no --text",
		"-a md5,sha1 -l 128":             "160 bits",
		"-a blake2b,sha1 --salt x":       "SHA1 takes no",
		"--exclude a":                    "only with --recursive",
		"-r --exclude [a":                "each [ has its ]",
		"--files0-from empty long":       "cannot be combined",
		"--files0-from - --audit -":      "both read standard input",
		"--audit empty -c":               "neither --check",
		"--update a --audit b":           "none of --audit",
		"--update -":                     "name of a file",
		"--update a -z":                  "--zero",
		"--update a --accept unreadable": "choose changed",
		"--update a --accept missing --ignore-missing": "choose one",
		"--audit a --accept changed":                   "only with --update",
		"-L empty":                                     "only with --recursive",
		"--etag-threshold 8M":                          "only with --etag",
		"-r --exclude [[:vowel:]]":                     "no character class",
		"--audit gone":                                 "gone: ",
		"-a":                                           "needs a value",
		"-j 0":                                         "from 1 to",
		"-x":                                           "unrecognized option -x",
		"--key=secret":                                 "unrecognized option --key\n",
		"--check=no":                                   "takes no value",
		"-l 12":                                        "multiple of 8",
		"-a blake2s -l 512":                            "8 to 256 bits",
		"-l 34359738376":                               "8 to 512 bits",
		"-a md5 -l 64":                                 "128 bits",
		"-a md5 --salt x":                              "MD5 takes no",
		"--salt-hex 0":                                 "hexadecimal",
		"--salt 12345678901234567":                     "16",
		"--key-file empty":                             "is empty",
		"--key-file long":                              "at most 64",
		"--key-file gone":                              "--key-file gone: ",
		"--key-file key40 -a blake2s":                  "32",
		"--etag 8MB":                                   "write 8MiB",
		"--etag 8M -a blake2b":                         "MD5 only",
		"--etag 8M --tag":                              "no --tag",
		"--check-etag abc":                             "32 hexadecimal digits",
		"-c --check-etag " + abcMD5:                    "choose one",
		"-cr":                                          "meaningless",
		"--quiet --etag 8M --threads2":                 "unrecognized",
	} {
		expect(t, "", "hotsum "+args, result{"", cause, 1})
	}
}

func TestHelpCoversEveryOption(t *testing.T) {
	flags := new(flagSet)
	new(options).defineGNUFlags(flags)
	new(options).defineOwnFlags(flags)
	manual, err := os.ReadFile("../../../../docs/hotsum.md")
	must(t, err)
	help := run("", "hotsum -h --nonsense")
	for _, f := range flags.flags {
		if !strings.Contains(help.stdout, "--"+f.long+" ") || !bytes.Contains(manual, []byte("--"+f.long)) || help.status != 0 {
			t.Errorf("the help or the manual lacks --%s", f.long)
		}
	}
	for _, a := range algo.All() {
		for _, word := range []string{strings.ToLower(a.String()), a.Program()} {
			if !strings.Contains(help.stdout, word) || !bytes.Contains(manual, []byte(word)) {
				t.Errorf("the help or the manual lacks %s", word)
			}
		}
	}
	for _, program := range []string{"hotsum", "md5sum", "sha256sum", "b2sum"} {
		got := run("", program+" --version").stdout + run("", program+" --help").stdout
		if !strings.HasPrefix(got, program+" ") || !strings.Contains(got, "\nkernels: ") || strings.Contains(got, "%") {
			t.Errorf("%s says:\n%s", program, got)
		}
	}
}

func md5Lines(names ...string) (lines string) {
	for _, name := range names {
		lines += abcMD5 + "  " + name + "\n"
	}
	return lines
}

func TestRecursionOrder(t *testing.T) {
	inTree(t, map[string]string{"d/b": "abc", "d/a/z": "abc", "d/a.b": "abc", "d/B": "abc", "d/.h": "abc", "f": "abc"})
	if entries, _ := os.ReadDir("d"); len(entries) != 5 {
		t.Skip("the file system ignores case")
	}
	all := []string{"d/.h", "d/B", "d/a/z", "d/a.b", "d/b"}
	expect(t, "abc", "hotsum -a md5 -r f d/ gone - d/a", result{md5Lines("f") + md5Lines(all...) + md5Lines("-", "d/a/z"), "gone: ", 1})
	expect(t, "", "hotsum -a md5 d f", result{md5Lines("f"), "hotsum: d: ", 1})
	t.Chdir("d/a")
	expect(t, "", "hotsum -a md5 -r", result{stdout: md5Lines("./z")})
}

type recordingWriter struct {
	writes []string
	err    error
}

func (w *recordingWriter) Write(p []byte) (int, error) {
	w.writes = append(w.writes, string(p))
	return len(p), w.err
}

func TestWritesHoldWholeLines(t *testing.T) {
	inTree(t, map[string]string{"f": "abc"})
	var stdout recordingWriter
	Run(strings.Fields("md5sum"+strings.Repeat(" f", 500)), nil, &stdout, io.Discard)
	for _, w := range stdout.writes {
		if len(w) > atomicWrite || !strings.HasSuffix(w, "\n") {
			t.Errorf("a write of %d bytes ends in %q", len(w), w[len(w)-1])
		}
	}
	if strings.Join(stdout.writes, "") != strings.Repeat(md5Lines("f"), 500) {
		t.Error("the lines are wrong")
	}
}

func TestWriteError(t *testing.T) {
	inTree(t, map[string]string{"f": "abc", "list": strings.Repeat(md5Lines("f"), 500)})
	for _, line := range []string{"md5sum f", "md5sum -c list list", "hotsum --etag 1 f f", "hotsum --help"} {
		stdout, stderr := recordingWriter{err: syscall.ENOSPC}, new(strings.Builder)
		status := Run(strings.Fields(line), nil, &stdout, stderr)
		if status != 1 || len(stdout.writes) != 1 || strings.Count(stderr.String(), "write error: No space") != 1 {
			t.Errorf("%s: status %d after %d writes, saying %q", line, status, len(stdout.writes), stderr)
		}
	}
}

func TestMessagesQuoteNames(t *testing.T) {
	for name, want := range map[string]string{
		`a\b`: `a\b`, "é": "é", "": "''", "a b": "'a b'", "it's": `"it's"`, "\x1b[2J\n\xff": `"\x1b[2J\n\xff"`,
	} {
		if got := quote(name); got != want {
			t.Errorf("quote(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestProgressText(t *testing.T) {
	for want, got := range map[string]string{
		"1.0 GiB of 4.0 GiB (25%), 32.0 MiB/s, 1m36s left": progressText(1<<30, 4<<30, 32<<20),
		"1.0 GiB of 4.0 GiB (25%), 0.0 KiB/s":              progressText(1<<30, 4<<30, 0),
		"1.5 MiB, 1.0 KiB/s":                               progressText(3<<19, 0, 1024),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTotalSize(t *testing.T) {
	inTree(t, map[string]string{"d/a": "abc", "d/e/b": "defg", "list": md5Lines("d/a", "gone", "d/a") + "oops\n"})
	for args, want := range map[string]int64{"-r d gone d/a": 10, "-c list": 6, "d/a -": 0, "-c list -": 0, "--audit list": 6, "-r d --exclude e": 3, "--files0-from -": 0} {
		o, err := parseOptions(0, strings.Fields(args))
		must(t, err)
		if got := (&command{options: o}).totalSize(t.Context()); got != want {
			t.Errorf("%s: %d bytes, want %d", args, got, want)
		}
	}
}
