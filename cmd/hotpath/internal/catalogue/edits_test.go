package catalogue_test

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

var update = flag.Bool("update", false, "write the golden files")

// Each has a folder in testdata, with the near misses in refused.go.
var ids = func() (ids []string) {
	for _, refused := range must(filepath.Glob("testdata/*/refused.go")) {
		ids = append(ids, filepath.Base(filepath.Dir(refused)))
	}
	return ids
}()

// proofs asks for the checks that take minutes.
var proofs = os.Getenv("HOTPATH_PROOFS") != ""

var alone = []string{"GOWORK=off", "GOFLAGS="}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

// newModule returns the folder of a module so old that no rewrite can lean on a recent language.
func newModule(t testing.TB) string {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	writeFile(t, filepath.Join(dir, "go.mod"), []byte("module m\n\ngo 1.12\n"))
	return dir
}

func goCommand(t *testing.T, dir string, env []string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), alone, env)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

func find(pkg *typed.Package) []*catalogue.Candidate {
	found, _, err := catalogue.Find(pkg, catalogue.Options{})
	return must(found, err)
}

// candidates returns those of the rewrite whose folder holds pkg.
func candidates(pkg *typed.Package) []*catalogue.Candidate {
	return slices.DeleteFunc(find(pkg), func(c *catalogue.Candidate) bool { return string(c.ID) != filepath.Base(pkg.Dir) })
}

func TestRewrites(t *testing.T) {
	dir := newModule(t)
	for _, id := range ids {
		for _, file := range must(filepath.Glob(filepath.Join("testdata", id, "*.go"))) {
			for _, form := range []string{"before", "after"} {
				writeFile(t, filepath.Join(dir, form, id, filepath.Base(file)), must(os.ReadFile(file)))
			}
		}
	}
	var all []*catalogue.Candidate
	var imports, pairs string
	for i, pkg := range must(typed.Load(t.Context(), typed.Config{Dir: dir, Env: alone, Patterns: []string{"./before/..."}})).Packages {
		id := filepath.Base(pkg.Dir)
		for _, c := range candidates(pkg) {
			if filepath.Base(c.From.File) == "refused.go" {
				t.Errorf("%s accepts %s", id, c.Func)
			} else if !slices.ContainsFunc(all, func(first *catalogue.Candidate) bool { return first.From == c.From && first.Conflicts(c) }) { // an alternative
				all = append(all, c)
			}
		}
		imports += fmt.Sprintf("import before%d %q\nimport after%[1]d %[3]q\n", i, pkg.PkgPath, "m/after/"+id)
		for node := range pkg.Root().All((*ast.FuncDecl)(nil)) {
			if name := node.Syntax().(*ast.FuncDecl).Name; name.IsExported() && node.Syntax().(*ast.FuncDecl).Recv == nil {
				pairs += fmt.Sprintf("{%q, before%d.%s, after%[2]d.%[3]s},\n", id+" "+name.Name, i, name)
			}
		}
	}
	changed := must(catalogue.Apply(all...))
	for path, text := range changed {
		writeFile(t, filepath.Join(dir, "after", must(filepath.Rel(filepath.Join(dir, "before"), path))), text)
	}

	t.Run("golden", func(t *testing.T) {
		for _, file := range must(filepath.Glob("testdata/*/*.go")) {
			name := must(filepath.Rel("testdata", file))
			if filepath.Base(name) == "refused.go" || filepath.Base(name) == "tagged.go" || !slices.Contains(ids, filepath.Dir(name)) {
				continue
			}
			got := changed[filepath.Join(dir, "before", name)]
			if *update {
				writeFile(t, file+".golden", got)
			}
			if len(got) == 0 || !bytes.Equal(got, must(os.ReadFile(file+".golden"))) {
				t.Errorf("%s became:\n%s", file, got)
			}
		}
	})

	t.Run("behaviour", func(t *testing.T) {
		writeFile(t, filepath.Join(dir, "agree.go"), must(os.ReadFile("testdata/agree.go")))
		writeFile(t, filepath.Join(dir, "pairs.go"), []byte("package main\n"+imports+"var pairs = []pair{\n"+pairs+"}\n"))
		goCommand(t, dir, nil, "run", ".")
		if proofs && runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
			goCommand(t, dir, []string{"GOARCH=386"}, "run", ".")
		}
	})

	t.Run("facts", func(t *testing.T) {
		overlay := must(source.NewOverlay(changed))
		defer overlay.Close()
		cfg := typed.Config{Dir: dir, Env: append([]string{"GOARCH=amd64"}, alone...), Patterns: []string{"./before/..."}}
		before := must(facts.Compile(t.Context(), cfg))
		cfg.Overlay = overlay
		after := must(facts.Compile(t.Context(), cfg))
		for _, c := range all {
			if !c.Needed(before) || !c.Worked(before, after) {
				t.Errorf("%s in %s: needed %v, worked %v", c.ID, c.Func, c.Needed(before), c.Worked(before, after))
			}
			if c.Worked(before, before) {
				t.Errorf("%s in %s worked without being applied", c.ID, c.Func)
			}
		}
	})

	t.Run("again", func(t *testing.T) {
		for _, pkg := range must(typed.Load(t.Context(), typed.Config{Dir: dir, Env: alone, Patterns: []string{"./after/..."}})).Packages {
			for _, c := range candidates(pkg) {
				if slices.ContainsFunc(all, func(first *catalogue.Candidate) bool { return first.ID == c.ID && first.Func == c.Func }) {
					t.Errorf("%s would rewrite its own work in %s", c.ID, c.Func)
				}
			}
		}
	})
}
