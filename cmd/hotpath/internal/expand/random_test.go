package expand_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

var (
	firstSeed = flag.Int("seed", 0, "the first seed of TestRandomFunctions")
	seeds     = flag.Int("seeds", 25, "how many functions TestRandomFunctions tries")
	keep      = flag.String("keep", "", "a folder in which it leaves its programs")
)

var alone = []string{"GOWORK=off", "GOFLAGS="}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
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

func goCommand(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), alone, env)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%s go %s: %v\n%s", env, strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// expandAll writes the generated files of the module in dir.
func expandAll(t *testing.T, dir string) []*expand.Output {
	t.Helper()
	outputs, err := expand.Load(t.Context(), typed.Config{Dir: dir, Env: alone, Patterns: []string{"./..."}})
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range outputs {
		write(t, o.Path, string(o.Text))
		checkNotes(t, o)
	}
	return outputs
}

// checkNotes fails if o is a mere copy because its expansion did not compile.
func checkNotes(t *testing.T, o *expand.Output) {
	t.Helper()
	for _, note := range o.Notes {
		if strings.Contains(note.Text, "fault of hotpath") {
			t.Error(note)
		}
	}
}

// writeProgram writes one that compares the pairs of functions.
func writeProgram(t *testing.T, dir, functions, pairs string) {
	t.Helper()
	write(t, filepath.Join(dir, "go.mod"), "module m\n\ngo 1.26\n")
	write(t, filepath.Join(dir, "harness.go"), read(t, "testdata/harness.go"))
	write(t, filepath.Join(dir, "functions.go"), functions+"var all = []pair{\n"+pairs+"}\n")
}

// runEverywhere runs the program in dir here and, where this machine can, on a 32-bit target.
// The longer proofs add one that fuses products with sums.
func runEverywhere(t *testing.T, dir string) {
	t.Helper()
	t.Log(goCommand(t, dir, nil, "run", "."))
	if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		t.Log(goCommand(t, dir, []string{"GOARCH=386"}, "run", "."))
	}
	if os.Getenv("HOTPATH_PROOFS") != "" && cpu.X86.HasFMA && cpu.X86.HasAVX2 && cpu.X86.HasBMI2 {
		t.Log(goCommand(t, dir, []string{"GOAMD64=v3"}, "run", "."))
	}
}

func TestRandomFunctions(t *testing.T) {
	t.Parallel()
	const batch = 100
	for first := *firstSeed; first < *firstSeed+*seeds; first += batch {
		dir := t.TempDir()
		if *keep != "" {
			dir = filepath.Join(*keep, fmt.Sprint(first))
		}
		functions, pairs := "package main\n\nimport \"math/bits\"\n\nvar _ = bits.Len\n\n", ""
		for seed := first; seed < min(first+batch, *firstSeed+*seeds); seed++ {
			name := fmt.Sprint("f", seed)
			functions += randomFunction(name, uint64(seed))
			pairs += fmt.Sprintf("{%q, %[1]s, %[1]sFast},\n", name)
		}
		writeProgram(t, dir, functions, pairs)
		expandAll(t, dir)
		runEverywhere(t, dir)
	}
}
