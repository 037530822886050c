package cli

import (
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
