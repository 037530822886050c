package cli

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestRecursionSkipsLinksAndSpecialFiles(t *testing.T) {
	inTree(t, map[string]string{"d/e/f": "abc"})
	must(t, unix.Mkfifo("d/fifo", 0o600))
	for link, target := range map[string]string{"d/loop": ".", "d/self": "self", "d/zero": "/dev/zero", "d/file": "e/f", "top": "d/e"} {
		must(t, os.Symlink(target, link))
	}
	expect(t, "", "hotsum -a md5 -r d top d/file top/..",
		result{md5Lines("d/e/f", "top/f", "d/file", "top/../e/f"), "passed over 10 entries: 8 symbolic links (see --follow), 2 special files", 0})
	must(t, os.Symlink("../top", "d/folder"))
	must(t, os.Symlink("gone", "d/dangling"))
	expect(t, "", "hotsum -a md5 -rL d", result{md5Lines("d/e/f", "d/file", "d/folder/f"), "5 entries: 3 links that lead nowhere or in a circle, 2 special", 0})
}

func TestRecursionLeavesOutItsOwnOutput(t *testing.T) {
	inTree(t, map[string]string{"f": "abc"})
	for _, line := range []string{"hotsum -a md5 -r", "hotsum --etag 8M -r", "hotsum -a md5 -r SUMS ./f", "hotsum -a md5 ./f SUMS"} {
		out, err := os.Create("SUMS")
		must(t, err)
		status := Run(strings.Fields(line), nil, out, io.Discard)
		if got, _ := os.ReadFile("SUMS"); string(got) != md5Lines("./f") || status != 0 {
			t.Errorf("%s: status %d, %q", line, status, got)
		}
	}
}

// The writer fills the second FIFO only after it has seen the line before it.
func TestFIFOsAreReadInTurn(t *testing.T) {
	inTree(t, map[string]string{"f": "abc"})
	must(t, unix.Mkfifo("one", 0o600))
	must(t, unix.Mkfifo("two", 0o600))
	output, stdout := io.Pipe()
	go Run(strings.Fields("md5sum f one f two one"), nil, stdout, io.Discard)
	for _, step := range [][2]string{{md5Lines("f"), "one"}, {md5Lines("one", "f"), "two"}, {md5Lines("two"), "one"}, {md5Lines("one")}} {
		got := make([]byte, len(step[0]))
		if _, err := io.ReadFull(output, got); string(got) != step[0] {
			t.Fatalf("got %q, %v; want %q", got, err, step[0])
		}
		if step[1] != "" {
			must(t, os.WriteFile(step[1], []byte("abc"), 0))
		}
	}
	_, _ = io.Copy(io.Discard, output)
}

func TestFilesThatMisreportTheirSize(t *testing.T) {
	for _, name := range []string{"/proc/version", "/proc/filesystems", "/sys/devices/system/cpu/possible", "/dev/null"} {
		data, err := os.ReadFile(name)
		if err != nil {
			continue
		}
		expect(t, "", "md5sum "+name, result{stdout: fmt.Sprintf("%x  %s\n", md5.Sum(data), name)})
		expect(t, "", "hotsum --etag 2 "+name+" --check-etag "+referenceETag(string(data), 2), result{stdout: name + ": OK\n"})
	}
}

func TestNamesPastPathMax(t *testing.T) {
	inTree(t, nil)
	root, err := os.OpenRoot(".")
	must(t, err)
	defer root.Close()
	dir := strings.Repeat(strings.Repeat("d", 250)+"/", 40)
	must(t, root.MkdirAll(dir, 0o700))
	must(t, root.WriteFile(dir+"f", []byte("abc"), 0o600))
	list := md5Lines("./" + dir + "f")
	expect(t, "", "hotsum -a md5 -r", result{stdout: list})
	expect(t, "", "hotsum --etag 8M -r", result{stdout: list})
	expect(t, list, "hotsum -c --quiet", result{})
	must(t, root.Rename(dir+"f", dir+"g"))
	expect(t, list, "hotsum --audit -", result{dir + "g: MOVED from " + dir + "f\n", "1 moved", 1})
	expect(t, "", "hotsum ./"+strings.Repeat("x", 5000), result{"", "File name too long", 1})
}

func TestAuditOfSpecialFiles(t *testing.T) {
	inTree(t, map[string]string{"d/a": "abc", "d/new\nline": "abc", "d/-": "abc"})
	must(t, unix.Mkfifo("d/fifo", 0o600))
	must(t, os.Symlink("d", "link"))
	here, err := os.Getwd()
	must(t, err)
	expect(t, md5Lines(here+"/d/a", "d/-", `d/old`), "hotsum --audit - link", result{"\\link/new\\nline: MOVED from d/old\n", "2 unchanged", 1})

	t.Chdir("d")
	must(t, os.Remove("new\nline"))
	must(t, os.WriteFile("../list", []byte(md5Lines("a", "a ", "-", "fifo")), 0o600))
	expect(t, "", "hotsum --audit ../list", result{"a : MISSING\nfifo: MISSING\n", "2 unchanged", 1})

	report, err := os.Create("report")
	must(t, err)
	if status := Run([]string{"hotsum", "--audit", "-"}, strings.NewReader(md5Lines("a", "./-")), report, io.Discard); status != 0 {
		t.Errorf("with the report in the tree: status %d", status)
	}
}

func TestNameAsWrittenComesFirst(t *testing.T) {
	inTree(t, map[string]string{`d\f`: "other", "d/f": "abc", "a ": "other", "a": "abc", "1%25": "other", "1%": "abc"})
	expect(t, md5Lines(`d\f`, "a ", "1%25"), "hotsum -c", result{"d\\f: FAILED\na : FAILED\n1%25: FAILED\n", "3 computed", 1})
}

// bytesRead returns what this process has read so far.
func bytesRead(t *testing.T) (n int) {
	data, err := os.ReadFile("/proc/self/io")
	if _, scanErr := fmt.Sscanf(string(data), "rchar: %d", &n); err != nil || scanErr != nil {
		t.Skip("the kernel keeps no account of reads")
	}
	return n
}

func TestCleanListsAreReadOnce(t *testing.T) {
	const count, size = 50, 100_000 // too small to be mapped
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprint("d/", i)] = strings.Repeat("x", size+i)
	}
	inTree(t, files)
	for _, options := range []string{"-a sha256", "-l 256", "-a blake2sp", "-a sha512", "-a md5,sha1,sha256"} {
		var list string
		for _, line := range []string{"hotsum -r d " + options, "hotsum -c list", "hotsum --audit list d"} {
			before := bytesRead(t)
			got := run("", line)
			if read := bytesRead(t) - before; got.status != 0 || read > (count+2)*size {
				t.Errorf("%s, then %s: status %d after %d bytes", options, line, got.status, read)
			}
			list = cmp.Or(list, got.stdout)
			must(t, os.WriteFile("list", []byte(list), 0o600))
		}
	}
}

func TestAuditSeesALinkLeftInPlace(t *testing.T) {
	for moved, report := range map[string]string{"d/a": "d/a: CHANGED\n", "d/e": "d/e/f/b: CHANGED\n", "x": "x/c: CHANGED\n"} {
		inTree(t, map[string]string{"d/a": "abc", "d/e/f/b": "abc", "d/z": "abc", "x/c": "abc", "SUMS": md5Lines("d/a", "d/e/f/b", "d/z", "x/c")})
		away := t.TempDir() + "/away"
		must(t, os.Rename(moved, away))
		must(t, os.Symlink(away, moved))
		list := contents(t, "SUMS")
		for _, line := range []string{"--audit SUMS", "--audit SUMS d", "--update SUMS --accept changed,missing"} {
			expect(t, "", "hotsum "+line, result{report, "only through a link, such as " + moved, 1})
			expect(t, "", "hotsum --follow "+line, result{"", "4 unchanged", 0})
		}
		expect(t, "", "hotsum --audit SUMS d "+moved, result{"", "4 unchanged", 0}) // an operand is followed
		expectContents(t, "SUMS", list)
	}
}

func TestNoLinkToTheListPassesForAFile(t *testing.T) {
	for _, link := range []func(string, string) error{os.Link, os.Symlink} {
		inTree(t, map[string]string{"a": "abc", "SUMS": md5Lines("a", "b")})
		must(t, link("SUMS", "b"))
		expect(t, "", "hotsum --audit SUMS", result{"b: CHANGED\n", "1 changed", 1})
		expect(t, "", "hotsum --audit SUMS -L", result{"b: CHANGED\n", "1 changed", 1})
	}
}

// Even root cannot read the start of /proc/self/mem, which is a regular file.
func TestUnreadableFiles(t *testing.T) {
	inTree(t, map[string]string{"d/a": "abc", "SUMS": md5Lines("d/a", "d/bad", "d/gone")})
	must(t, os.Symlink("/proc/self/mem", "d/bad"))
	must(t, os.Symlink("/proc/self/mem", "d/new"))
	const report = "d/bad: UNREADABLE\nd/gone: MISSING\nd/new: UNREADABLE\n"
	expect(t, "", "hotsum -L --audit SUMS", result{report, "1 missing, 0 changed, 0 moved, 2 unreadable", 1})
	expect(t, "", "hotsum -L --update SUMS --accept changed,missing", result{report, "2 unreadable", 1})
	expectContents(t, "SUMS", md5Lines("d/a", "d/bad"))
	expect(t, "", "hotsum -L --update SUMS", result{"d/bad: UNREADABLE\nd/new: UNREADABLE\n", "0 added, 0 missing, 0 changed, 0 moved, 2 unreadable", 1})
	expectContents(t, "SUMS", md5Lines("d/a", "d/bad"))
}

func TestUpdateKeepsTheModeAndALink(t *testing.T) {
	inTree(t, map[string]string{"d/a": "abc", "d/b": "abc", "d/real": md5Lines("d/a")})
	must(t, os.Chmod("d/real", 0o440))
	must(t, os.Symlink("d/real", "SUMS"))
	expect(t, "", "hotsum --update SUMS d", result{"d/b: ADDED\n", "1 added", 0})
	expectContents(t, "d/real", md5Lines("d/a", "d/b"))
	if info, err := os.Stat("SUMS"); err != nil || info.Mode() != 0o440 {
		t.Errorf("the list is now %v, %v", info, err)
	}
	must(t, os.Symlink("unmounted/SUMS", "dangling"))
	expect(t, "", "hotsum --update dangling d", result{"", "not updated", 1})
}

func TestUpdateWritesAnyName(t *testing.T) {
	for _, first := range []string{md5Lines("first"), abcMD5 + " first\n", abcMD5 + " *first\r\n", "MD5 (first) = " + abcMD5} {
		for _, list := range []string{"SUMS", "manifest-md5.txt"} {
			files := map[string]string{"first": "abc", list: first}
			for _, name := range append([]string{"-", "100%", "x%25", "trail ", "?MD5*x", "(a"}, oddNames...) {
				files[name] = name
			}
			inTree(t, files)
			if got := run("", "hotsum --update "+list); got.status != 0 {
				t.Errorf("%q in %s: %+v", first, list, got)
			}
			expect(t, "", "hotsum --strict --audit "+list, result{"", fmt.Sprint(len(files)-1, " unchanged"), 0})
		}
	}
}

// A file system that tells these names apart is needed.
func TestOneFileAnswersForOneName(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	escaped := `\` + md5Lines(`d\\a`)
	inTree(t, map[string]string{"d/a": "abc", "r%": "abc", composed: "abc"})
	for _, c := range []struct{ list, text, verdicts string }{
		{"SUMS", md5Lines("d/a", "d/a "), "OK FAILED"},
		{"SUMS", md5Lines("d/a ", "./d/a"), "FAILED OK"},
		{"SUMS", md5Lines(`d\a`, "d/a ", `d\a`), "OK FAILED OK"},
		{"SUMS", escaped, "FAILED"},
		{"SUMS", md5Lines("r%25"), "FAILED"},
		{"manifest-md5.txt", md5Lines("r%25"), "OK"},
		{"manifest-md5.txt", md5Lines("r%25", "r%"), "FAILED OK"},
		{"SUMS", md5Lines(decomposed), "OK"},
		{"SUMS", md5Lines(decomposed, composed), "FAILED OK"},
		{"SUMS", md5Lines(decomposed, "\u00fc"), "FAILED FAILED"},
	} {
		must(t, os.WriteFile(c.list, []byte(c.text), 0o600))
		for _, operand := range []string{c.list, "-"} {
			if operand == "-" && c.list != "SUMS" {
				continue
			}
			got := run(c.text, "hotsum -c "+operand)
			var verdicts []string
			for line := range strings.Lines(got.stdout) {
				verdicts = append(verdicts, strings.Fields(line[strings.Index(line, ":")+1:])[0])
			}
			if strings.Join(verdicts, " ") != c.verdicts || (got.status == 0) == strings.Contains(c.verdicts, "FAILED") {
				t.Errorf("%q as %s: %+v, want %s", c.text, operand, got, c.verdicts)
			}
		}
	}
	own := md5Lines("d/a ", "r%25")
	expect(t, own, "hotsum --audit - d r%", result{"d/a: MOVED from d/a \nr%: MOVED from r%25\n", "2 moved", 1})
	expect(t, escaped, "hotsum --audit - d", result{"d/a: MOVED from d\\a\n", "1 moved", 1})
	expect(t, abcMD5+"  d/a \r\n", "hotsum --audit - d", result{"", "1 unchanged", 0})
	expect(t, md5Lines("B\xe4r"), "hotsum -c", result{"B\xe4r: FAILED open or read\n", "the name is not UTF-8", 1})
	expect(t, md5Lines("d/a", "B\xe4r"), "hotsum --audit - d", result{"B\xe4r: MISSING\n", "the name is not UTF-8", 1})
	expect(t, md5Lines(`d\a`)+strings.Repeat("#"+strings.Repeat("x", 1<<16)+"\n", 256)+md5Lines("r%"), "hotsum -c",
		result{"d\\a: FAILED open or read\nr%: OK\n", "give it as a file", 1})
}

func TestDecomposedListStaysSo(t *testing.T) {
	inTree(t, map[string]string{"\u00e9": "abc", "SUMS": md5Lines("e\u0301")})
	expect(t, "", "hotsum --audit SUMS", result{"", "1 unchanged", 0})
	must(t, os.WriteFile("\u00fc", []byte("abc"), 0o600))
	expect(t, "", "hotsum --update SUMS", result{"\u00fc: ADDED\n", "1 added", 0})
	expectContents(t, "SUMS", md5Lines("e\u0301", "u\u0308"))
	expect(t, "", "hotsum --audit SUMS", result{"", "2 unchanged", 0})
}
