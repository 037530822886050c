package expand_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// unpack returns a new folder with the files of an archive.
func unpack(t *testing.T, path string) string {
	t.Helper()
	dir := t.TempDir()
	for _, f := range txtar.Parse([]byte(read(t, path))).Files {
		write(t, filepath.Join(dir, f.Name), string(f.Data))
	}
	return dir
}

// An edit replaces old in a file, or with no old appends to it.
type edit struct{ file, old, new string }

func (e edit) apply(t *testing.T, dir string) {
	t.Helper()
	path := filepath.Join(dir, e.file)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && strings.HasSuffix(path, ".go") {
		text = []byte("package sum\n")
	}
	if e.old == "" {
		write(t, path, string(text)+"\n"+e.new+"\n")
	} else if !strings.Contains(string(text), e.old) {
		t.Fatalf("%s has no %q", e.file, e.old)
	} else {
		write(t, path, strings.ReplaceAll(string(text), e.old, e.new))
	}
}

// TestStale runs one build of the generated test on many edits of its folder.
func TestStale(t *testing.T) {
	t.Parallel()
	dir, binary := unpack(t, "testdata/modules/stale.txtar"), filepath.Join(t.TempDir(), "sum.test.exe")
	expandAll(t, dir)
	goCommand(t, dir, nil, "test", "-c", "-o", binary)
	original := t.TempDir()
	if err := os.CopyFS(original, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	run := func(edits ...edit) string {
		if err := errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(original))); err != nil {
			t.Fatal(err)
		}
		for _, e := range edits {
			e.apply(t, dir)
		}
		out, _ := exec.CommandContext(t.Context(), binary, "-test.v").CombinedOutput()
		return string(out)
	}
	for _, c := range []struct {
		edit
		blamed string
	}{
		{edit{"sum.go", "v[0] ^ v[7]", "v[0] + v[7]"}, "mixPlain"},
		{edit{"sum.go", "//hotpath:expand mix\n", ""}, "mixPlain"},
		{edit{"sum.go", "\tfor i := 0; i < 8", "//hotpath:nounroll\nfor i := 0; i < 8"}, "mixPlain"},
		{edit{"sum.go", "0x9e37", "0x9e39"}, "step"},
		{edit{"sum.go", "func step", "//go:noinline\nfunc step"}, "step"},
		{edit{"sum.go", `"math/bits"`, `bits "other/bits"`}, "step"},
		{edit{"sum.go", "s.n++", "s.n--"}, "state.bump"},
		{edit{"sum.go", "base = 2", "base = 3"}, "base"},
		{edit{"sum.go", "\tsecond\n", "\tbetween\n\tsecond\n"}, "second"},
		{edit{"sum.go", "17, 19", "17, 23"}, "shifts"},
		{edit{"sum.go", "from, to int", "to, from int"}, "move"},
		{edit{"sum.go", "v [4]uint32\n", "v [5]uint32\n"}, "state.v"},
		{edit{"sum.go", "func load() [2]int", "func load() [3]int"}, "load"},
		{edit{"sum.go", "return rows[0]", "rows[0]++; return rows[0]"}, "peek"},
		{edit{"sum.go", "func ignore([]int) {}", "func ignore(s []int) { s[0]++ }"}, "ignore"},
		{edit{"sum.go", "func (move) show() {}", "func (m *move) show() { m.to++ }"}, "move.show"},
		{edit{"sum_dot_expanded_fused.go", "s +=", "s -="}, "sum_dot_expanded_fused.go"},
		{edit{"new.go", "", "func init() { shifts[0] = 1 }"}, "what may write shifts"},
		{edit{"sum.go", "", "func f() { (shifts)[0]++ }"}, "what may write shifts"},
		{edit{"sum.go", "", "var p = &shifts[1]"}, "what may write shifts"},
		{edit{"sum.go", "", "func f(s []uint) { copy(shifts[:], s) }"}, "what may write shifts"},
		{edit{"sum.go", "", "func f() { for _, shifts[0] = range []uint{1} {} }"}, "what may write shifts"},
		{edit{"sum.go", "", "func f() { s := rows; s[0] = 1 }"}, "what may write rows"},
		{edit{"sum.go", "", "func (m *move) flip() { m.to = 0 }\nvar f = moves[0].flip"}, "what may write moves"},
		{edit{"new_test.go", "", "func init() { moves[1].to = 0 }"}, "what may write moves"},
		{edit{"new_plan9.go", "", "func init() { shifts = [8]uint{} }"}, "what may write shifts"},
		{edit{"new.go", "", "//go:linkname shifts"}, "what may write shifts"},
		{edit{"new_arm64.s", "", "MOVD $·shifts(SB), R0"}, "what may write shifts"},
		{edit{"inc/poke.inc", "", "#define POKE ·shifts(SB)"}, "what may write shifts"},

		{edit{"sum.go", "\n", "\r\n"}, ""},
		{edit{"sum_mix_expanded.go", "\n", "\r\n"}, ""},
		{edit{"sum_dot_expanded_fused.go", "\n", "\r\n"}, ""},
		{edit{"sum.go", "\treturn v[0]", "\t// A remark.\n\n\treturn /* and another */ v[0]"}, ""},
		{edit{"sum.go", "func step", "// Step has a doc comment.\n//\n//go:generate true\nfunc step"}, ""},
		{edit{"sum.go", "17, 19}", "17,\n\t19, // the last\n}"}, ""},
		{edit{"sum.go", "{ s.n++ }", "{\n\ts.n++\n}"}, ""},
		{edit{"sum.go", "\tn int\n", "\tn int\n\tname string\n"}, ""},
		{edit{"sum.go", "\tsecond\n", "\tsecond\n\tthird\n"}, ""},
		{edit{"sum.go", "\tbase = 2", "\tother = 1\n\tbase = 2"}, ""},
		{edit{"sum.go", "[2]int{1, 2}", "[2]int{3, 4}"}, ""},
		{edit{"sum.go", "return shifts[1]", "return 1 + shifts[2]"}, ""},
		{edit{"sum.go", "", "func f(shifts []uint, s struct{ rows int }) { shifts[0], s.rows = 1, 2 }"}, ""},
		{edit{"new_test.go", "", "func f() (n int) { for _, r := range rows { n += r + len(shifts) + moves[0].to }; return }"}, ""},
		{edit{"new.go", "", "type other int\nfunc (other) bump() {}\nfunc (other) step() {}"}, ""},
		{edit{"sum.go", `import "math/bits"`, `import ("math/bits"; m "math")`}, ""},
		{edit{"new_plan9.go", "", "func ( this does not parse"}, ""},
	} {
		out := run(c.edit)
		if c.blamed == "" && !strings.Contains(out, "--- PASS: TestExpandedIsCurrent") {
			t.Errorf("%q should not matter:\n%s", c.edit, out)
		} else if c.blamed != "" && (!strings.Contains(out, "change to "+c.blamed+".") || !strings.Contains(out, "run hotpath expand") || !strings.Contains(out, "FAIL")) {
			t.Errorf("%q should be blamed on %s:\n%s", c.edit, c.blamed, out)
		}
	}
	if out := run(edit{"sum.go", "\n", "\r\n"}, edit{"sum_mix_expanded.go", "\n", "\r\n"}, edit{"sum.go", "0x9e37", "1"}); !strings.Contains(out, "change to step.") {
		t.Errorf("CRLF hides a change:\n%s", out)
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), binary, "-test.v").CombinedOutput(); err != nil || !strings.Contains(string(out), "--- SKIP") {
		t.Errorf("without its source: %v\n%s", err, out)
	}
}

// TestUpgrade starts from what the first release wrote.
func TestUpgrade(t *testing.T) {
	t.Parallel()
	dir := unpack(t, "testdata/modules/released.txtar")
	before := goCommand(t, dir, nil, "run", ".")
	for _, o := range expandAll(t, dir) {
		if !o.Stale {
			t.Errorf("%s is not upgraded", o.Path)
		}
	}
	if after := goCommand(t, dir, nil, "run", "."); after != before {
		t.Errorf("it printed %s, and now %s", before, after)
	}
	for _, o := range expandAll(t, dir) {
		if o.Stale {
			t.Errorf("%s is stale again", o.Path)
		}
	}
}

func TestComplete(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "p.go")
	write(t, filepath.Join(dir, "go.mod"), "module m\n\ngo 1.26\n")
	write(t, path, "package p\n")
	files := map[string][]byte{path: []byte("package p // a remark\r\n\r\n//hotpath:expand g\r\nfunc f() {}\r\n")}
	for _, want := range []int{3, 0} {
		overlay, err := source.NewOverlay(files)
		if err != nil {
			t.Fatal(err)
		}
		more, err := expand.Complete(t.Context(), typed.Config{Dir: dir, Env: alone, Overlay: overlay}, []string{path})
		if err = errors.Join(err, overlay.Close()); err != nil || len(more) != want {
			t.Fatalf("got %d files, want %d: %v", len(more), want, err)
		}
		maps.Copy(files, more)
	}
	if got := string(files[path]); !strings.HasPrefix(got, "package p // a remark\r\n\r\n//go:generate hotpath expand\r\n\r\n//hotpath:expand") {
		t.Errorf("the source is now %q", got)
	}
}
