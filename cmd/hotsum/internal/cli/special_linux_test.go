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
	expect(t, "", "hotsum -a md5 -r d top d/file top/..", result{stdout: md5Lines("d/e/f", "top/f", "d/file", "top/../e/f")})
}

func TestRecursionLeavesOutItsOwnOutput(t *testing.T) {
	inTree(t, map[string]string{"f": "abc"})
	for _, line := range []string{"hotsum -a md5 -r", "hotsum --etag 8M -r"} {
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
