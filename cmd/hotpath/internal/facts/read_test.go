package facts

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// seed.txt is the output of Go 1.26 on amd64, less its pseudo-instructions, for
//
//	func at(p []byte, i int) byte { return p[i] }
//
//	func F(p []byte, f func(*int)) (s byte) {
//		for i := range 9 {
//			s += at(p, i)
//			f(&i)
//		}
//		return
//	}
func seedOutput(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/seed.txt")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readOutput(t *testing.T, dir string, output []byte) *Program {
	p := newProgram(typed.Config{Dir: dir})
	p.addPackage(&gocmd.Package{ImportPath: "seed", Name: "seed", Dir: dir})
	if _, err := p.read(bytes.NewReader(output), false); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestRead(t *testing.T) {
	p := readOutput(t, t.TempDir(), seedOutput(t))
	if len(p.Unrecognised) > 0 || len(p.Funcs) != 2 {
		t.Fatalf("%d functions; not recognised: %q", len(p.Funcs), p.Unrecognised)
	}
	f := p.Lookup("seed.F")[0]
	if b := f.Bounds; len(b) != 1 || b[0].Pos.Line != 7 || b[0].Depth != 1 || b[0].Innermost().Line != 3 {
		t.Errorf("bounds checks: %+v", b)
	}
	if a := f.Allocs; len(a) != 1 || a[0].Escape == nil || a[0].Escape.Expr != "i" || a[0].Depth != 1 {
		t.Errorf("allocations: %+v", a)
	}
	if c := f.Calls; len(c) != 1 || c[0].Through() != "a function value" {
		t.Errorf("calls: %+v", c)
	}
}

func TestUnknownOutputIsNoticed(t *testing.T) {
	for _, change := range [][2]string{
		{"Found IsInBounds", "Found a check"},
		{"moved to heap", "put on the heap"},
		{"with cost", "at price"},
		{"funcpctab", "pctable"},
		{" STEXT ", " code "},
		{" | ", " ; "},
	} {
		output := bytes.ReplaceAll(seedOutput(t), []byte(change[0]), []byte(change[1]))
		if p := readOutput(t, t.TempDir(), output); len(p.Unrecognised) == 0 {
			t.Errorf("%q for %q went unnoticed", change[1], change[0])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(seedOutput(f))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, output []byte) {
		// Without separators, it can name no file outside the empty directory.
		output = []byte(strings.NewReplacer("/", "_", `\`, "_").Replace(string(output)))
		for _, fn := range readOutput(t, dir, output).Funcs {
			for _, s := range fn.Spills {
				if s.Depth < 1 || s.Saves+s.Reloads != len(s.Moves) || s.String() == "" {
					t.Errorf("unsound spill %+v", s)
				}
			}
			for _, a := range fn.Allocs {
				if fn.Code.Instrs[a.Instr].Callee() != a.Helper || a.String() == "" {
					t.Errorf("unsound allocation %+v", a)
				}
			}
		}
	})
}

func TestSymbols(t *testing.T) {
	for _, test := range []struct{ symbol, path, short, base string }{
		{"main.f.func1", "main", "main.f.func1", "func1"},
		{"gopkg.in/yaml%2ev3.(*parser).peek", "gopkg.in/yaml.v3", "yaml.v3.(*parser).peek", "peek"},
		{"a/b.(*T[go.shape.struct { c/d.x [4]int }]).M", "a/b", "b.(*T[...]).M", "M"},
		{"slices.Index[go.shape.[]a/b.T,go.shape.int]", "slices", "slices.Index[...]", "Index"},
		{"type:.eq.a/b.T", "", "type:.eq.a/b.T", "T"},
	} {
		path, _ := SplitSymbol(test.symbol)
		if got := []string{path, ShortName(test.symbol), BaseName(test.symbol)}; !slices.Equal(got, []string{test.path, test.short, test.base}) {
			t.Errorf("%s: got %q", test.symbol, got)
		}
	}
}

func TestPosition(t *testing.T) {
	u := newUnit(newProgram(typed.Config{Dir: t.TempDir()}), nil)
	for text, want := range map[string]source.Pos{
		"a b.go:3:14":      {File: "a b.go", Line: 3, Col: 14},
		"gen.y:12[a.go:3]": {File: "gen.y", Line: 12},
	} {
		if got, ok := u.position(text); !ok || !strings.HasSuffix(got.File, want.File) || got.Line != want.Line || got.Col != want.Col {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}
