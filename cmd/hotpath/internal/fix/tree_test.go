package fix

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// edit returns a report that changes a.go and creates new.go in the working directory.
func edit(t *testing.T) *Report {
	dir := t.TempDir()
	t.Chdir(dir)
	must(t, os.WriteFile("a.go", []byte("old\n"), 0o640))
	must(t, os.WriteFile("b.go", []byte("other\n"), 0o666))
	tree, err := readTree([]*facts.Package{{Dir: dir}})
	must(t, err)
	r := &Report{tree: tree}
	must(t, r.setFiles(dir, map[string][]byte{filepath.Join(dir, "a.go"): []byte("new\n"), filepath.Join(dir, "new.go"): []byte("more\n")}))
	return r
}

func TestWrite(t *testing.T) {
	r := edit(t)
	if !strings.Contains(r.Diff, "--- a/a.go\n+++ b/a.go\n@@ -1,1 +1,1 @@\n-old\n+new\n") || !strings.Contains(r.Diff, "--- /dev/null\n+++ b/new.go\n") {
		t.Errorf("diff:\n%s", r.Diff)
	}
	if runtime.GOOS == "windows" {
		t.Skip("the rest needs links and modes")
	}
	must(t, os.Rename("a.go", "target"))
	must(t, os.Symlink("target", "a.go"))
	must(t, r.Write())
	changed, _ := os.ReadFile("target")
	created, _ := os.ReadFile("new.go")
	info, err := os.Stat("target")
	must(t, err)
	if entries, _ := os.ReadDir("."); string(changed) != "new\n" || string(created) != "more\n" || info.Mode() != 0o640 || len(entries) != 4 {
		t.Errorf("got %q with mode %v, and %q, in %v", changed, info.Mode(), created, entries)
	}
}

func TestWriteRefuses(t *testing.T) {
	for want, meddle := range map[string]func() error{
		"a.go changed":      func() error { return os.WriteFile("a.go", []byte("mine\n"), 0o666) },
		"b.go changed":      func() error { return os.Remove("b.go") },
		"c_test.go changed": func() error { return os.WriteFile("c_test.go", nil, 0o666) },
		"a.go is read-only": func() error { return os.Chmod("a.go", 0o444) },
	} {
		r := edit(t)
		must(t, meddle())
		before, _ := os.ReadDir(".")
		err := r.Write()
		after, _ := os.ReadDir(".")
		if text, _ := os.ReadFile("a.go"); err == nil || !strings.Contains(err.Error(), want) || r.Written || string(text) == "new\n" || len(after) != len(before) {
			t.Errorf("%s: got %v, with %q in a.go and the files %v", want, err, text, after)
		}
	}
}
