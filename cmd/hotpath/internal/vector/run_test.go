package vector_test

import (
	"flag"
	"fmt"
	"go/ast"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

var keep = flag.String("keep", "", "a folder in which the tests leave their modules")

// proofs adds the tests that take longer.
var proofs = os.Getenv("HOTPATH_PROOFS") != ""

var alone = []string{"GOWORK=off", "GOFLAGS="}

// A module is a folder with one package.
type module struct {
	*testing.T
	dir string
}

func newModule(t *testing.T) module {
	t.Helper()
	m := module{t, t.TempDir()}
	if *keep != "" {
		m.dir = filepath.Join(*keep, t.Name())
		if err := os.RemoveAll(m.dir); err != nil {
			t.Fatal(err)
		}
	}
	m.write("go.mod", "module loops\n\ngo 1.26\n")
	return m
}

func (m module) write(name, text string) {
	m.Helper()
	if err := os.MkdirAll(filepath.Dir(filepath.Join(m.dir, name)), 0o777); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o666); err != nil {
		m.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (m module) load() ([]*expand.Output, error) {
	return expand.Load(m.Context(), typed.Config{Dir: m.dir, Env: alone, Patterns: []string{"."}})
}

// expand writes the generated files, and returns them.
func (m module) expand() []*expand.Output {
	m.Helper()
	outputs, err := m.load()
	if err != nil {
		m.Fatal(err)
	}
	for _, o := range outputs {
		m.write(filepath.Base(o.Path), string(o.Text))
	}
	return outputs
}

// refusals returns for each function NAME of the module the error of expanding it as NAMEFast.
func (m module) refusals() (errs []error) {
	m.Helper()
	prog, err := typed.Load(m.Context(), typed.Config{Dir: m.dir, Env: alone, Patterns: []string{"."}})
	if err != nil {
		m.Fatal(err)
	}
	p, err := expand.Open(prog.Packages[0])
	if err != nil {
		m.Fatal(err)
	}
	for _, decl := range p.Files[0].Syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && strings.Contains(p.Text(fn.Pos(), fn.End()), "//hotpath:vector") {
			_, err := p.Expand(fn, fn.Name.Name+"Fast", fn.Name.Name)
			errs = append(errs, err)
		}
	}
	return errs
}

var marked = regexp.MustCompile(`//hotpath:expand (\w+)Fast\n`)

// addPairs writes the files, and a test that compares each function NAME in them with NAMEFast.
func (m module) addPairs(files map[string]string) {
	m.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		m.Skip("the harness needs Linux, and a processor that has kernels")
	}
	var pairs []string
	for name, text := range files {
		m.write(name, text)
		for _, match := range marked.FindAllStringSubmatch(text, -1) {
			pairs = append(pairs, fmt.Sprintf("{%q, %[1]s, %[1]sFast, &%[1]sFast_level},\n", match[1]))
		}
	}
	slices.Sort(pairs)
	m.expand()
	m.write("harness_test.go", read(m.T, "testdata/harness_test.go")+"\nvar pairs = []pair{\n"+strings.Join(pairs, "")+"}\n")
}

func (m module) try(env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(m.Context(), "go", args...)
	cmd.Dir, cmd.Env = m.dir, slices.Concat(os.Environ(), alone, env)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (m module) run(env []string, args ...string) string {
	m.Helper()
	out, err := m.try(env, args...)
	if err != nil {
		lines := slices.DeleteFunc(strings.Split(out, "\n"), func(line string) bool {
			return strings.HasPrefix(line, "=== ") || strings.Contains(line, "--- PASS")
		})
		m.Errorf("%s go %s: %v\n%s", env, strings.Join(args, " "), err, strings.Join(lines[:min(len(lines), 80)], "\n"))
	}
	return out
}

func (m module) testHere() string {
	m.Helper()
	return m.run(nil, "test", "-v", "-vet=off", ".")
}

// testEmulated compares the pairs with NEON under qemu. HOTPATH_AVX512_EXEC may name a
// program that runs a binary on a processor with AVX-512.
func (m module) testEmulated() {
	m.Helper()
	if emulator := os.Getenv("HOTPATH_AVX512_EXEC"); emulator != "" {
		m.run([]string{"CGO_ENABLED=0"}, "test", "-v", "-vet=off", "-exec", emulator, "-run", "Pairs", ".", "-trials", "12")
	}
	if _, err := exec.LookPath("qemu-aarch64"); err == nil && runtime.GOARCH == "amd64" {
		m.run([]string{"GOARCH=arm64"}, "test", "-v", "-vet=off", "-exec", "qemu-aarch64", "-run", "Pairs", ".", "-trials", "16")
	} else if runtime.GOARCH == "amd64" && os.Getenv("HOTPATH_REQUIRE_TOOLS") != "" {
		m.Error(err)
	}
}

func TestLoops(t *testing.T) {
	t.Parallel()
	m, files := newModule(t), map[string]string{}
	paths, _ := filepath.Glob("testdata/loops/*.go")
	for _, path := range paths {
		files[filepath.Base(path)] = read(t, path)
	}
	m.addPairs(files)
	for line := range strings.Lines(m.testHere()) {
		if strings.Contains(line, "--- SKIP") && strings.Contains(line, "TestKernels") && hasKernels() {
			t.Errorf("a kernel never ran: %s", line)
		}
	}
	m.testEmulated()
	m.checkGates()
	if proofs {
		m.run(nil, "vet", ".")
	}
	if proofs && cpu.X86.HasAVX2 {
		m.plantFaults()
	}
}

func hasKernels() bool { return cpu.X86.HasAVX2 || runtime.GOARCH == "arm64" }
