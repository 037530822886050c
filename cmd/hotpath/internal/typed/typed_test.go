package typed_test

import (
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

const replaced = `package p

type T struct{ b []byte }

func (t *T) Sum(i, j int) *T {
	_ = func() byte { return 0 }
	return &T{b: append(t.b[i:], t.b[j], added(t.b))}
}

//line grammar.y:40:1
func Generated(s string, k int) byte { return s[k] }
`

// The compiler is the oracle: each position that it reports for an overlay must
// lead to the syntax that it meant.
func TestCompilerPositionsInOverlay(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"go.mod": "module p\n\ngo 1.26\n", "p.go": "package p\n", "p_test.go": "package p\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	overlay, err := source.NewOverlay(map[string][]byte{
		filepath.Join(dir, "p.go"):     []byte(replaced),
		filepath.Join(dir, "added.go"): []byte("//go:build extra\n\npackage p\n\n//go:noinline\nfunc added(b []byte) byte { return b[9] }\n"),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer overlay.Close()
	env := []string{"GOWORK=off", "GOARCH=amd64"}
	compiled, err := facts.Compile(t.Context(), typed.Config{Dir: dir, Env: env, Tags: "extra", Overlay: overlay})
	if err != nil {
		t.Fatal(err)
	}
	cfg := typed.Config{Dir: dir, Env: env, Tags: "extra", Overlay: overlay, Tests: true}
	prog, err := typed.Load(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	if len(prog.Packages) != 1 || len(prog.Package("p").Syntax) != 3 {
		t.Fatalf("want one package of three files, got %v", prog.Packages)
	}

	var got []string
	note := func(f *facts.Func, pos source.Pos) {
		n := prog.At(pos)
		expr, ok := n.Syntax().(ast.Expr)
		if !ok || n.Func() != prog.At(f.Pos).Func() {
			t.Fatalf("%v in %s: found %T", pos, f.Name, n.Syntax())
		}
		got = append(got, n.Func().Syntax().(*ast.FuncDecl).Name.Name+" "+types.ExprString(expr))
	}
	for _, f := range compiled.Funcs {
		for _, check := range f.Bounds {
			note(f, check.Pos)
		}
		for _, call := range f.Calls {
			note(f, call.Pos)
		}
		for _, a := range f.Allocs {
			if a.Escape != nil {
				note(f, a.Pos)
			}
		}
	}
	slices.Sort(got)
	want := []string{"Generated s[k]", "Sum &T{…}", "Sum added(t.b)", "Sum t.b[i:]", "Sum t.b[j]", "added b[9]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}

	cfg.Tags = ""
	if _, err := typed.Load(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), "undefined: added") {
		t.Errorf("without the tag: %v", err)
	}
	cfg.AllowErrors = true
	if prog, err = typed.Load(t.Context(), cfg); err != nil {
		t.Fatal(err)
	}
	pkg := prog.Package("p")
	if decl := pkg.Decl(pkg.Types.Scope().Lookup("Generated")).Func(); filepath.Base(decl.Filename()) != "p.go" || decl.Pos().Line != 40 {
		t.Errorf("Generated is in %s, at %v", decl.Filename(), decl.Pos())
	}
}
