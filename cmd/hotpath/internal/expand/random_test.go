package expand_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
	"golang.org/x/tools/txtar"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

var (
	firstSeed = flag.Int("seed", 0, "the first seed of TestRandomFunctions")
	seeds     = flag.Int("seeds", 12, "how many functions TestRandomFunctions tries")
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

// A form is a way to build package subject, whose source has the directives.
type form func(t *testing.T, dir, functions string)

var toExpand = regexp.MustCompile(`//hotpath:expand (\w+)\nfunc \w+`)

func plain(t *testing.T, dir, functions string) {
	write(t, filepath.Join(dir, "functions.go"), toExpand.ReplaceAllString(functions, "func $1"))
}

func expanded(t *testing.T, dir, functions string) {
	write(t, filepath.Join(dir, "functions.go"), functions)
	expandAll(t, dir)
}

// edited returns the form with as many of the catalogue's edits as go together: its expansions, or the rest.
func edited(expansions bool) form {
	return func(t *testing.T, dir, functions string) {
		plain(t, dir, functions)
		cfg := typed.Config{Dir: dir, Env: alone, Tests: true}
		prog, err := typed.Load(t.Context(), cfg)
		if err != nil {
			t.Fatal(err)
		}
		found, _, err := catalogue.Find(prog.Packages[0], catalogue.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var chosen []*catalogue.Candidate
		counts := map[catalogue.ID]int{}
		for _, c := range found {
			if (c.ID == catalogue.Expand) == expansions && !slices.ContainsFunc(chosen, c.Conflicts) {
				chosen = append(chosen, c)
				counts[c.ID]++
			}
		}
		files, err := catalogue.Apply(chosen...)
		if t.Log(counts); err != nil || len(chosen) == 0 {
			t.Fatalf("%d edits: %v", len(chosen), err)
		}
		for path, text := range files {
			write(t, path, string(text))
		}
		if files, err = expand.Complete(t.Context(), cfg, slices.Collect(maps.Keys(files))); err != nil {
			t.Fatal(err)
		}
		for path, text := range files {
			write(t, path, string(text))
		}
	}
}

var compared = regexp.MustCompile(`(?m)^func (\w+?)(?:Plain)?` + regexp.QuoteMeta(signature))

// compareForms builds the functions in each form, and fails unless all do what the plain ones do.
func compareForms(t *testing.T, dir, functions string, forms map[string]form) {
	t.Helper()
	functions += "\nvar all = []named{\n"
	for _, m := range compared.FindAllStringSubmatch(functions, -1) {
		functions += fmt.Sprintf("{%q, %[1]s},\n", m[1])
	}
	functions += "}\n"
	write(t, filepath.Join(dir, "go.mod"), "module m\n\ngo 1.26\n")
	forms["plain"] = plain
	var imports, calls string
	for name, build := range forms {
		for _, f := range txtar.Parse([]byte(read(t, "testdata/modules/builds.txtar"))).Files {
			write(t, filepath.Join(dir, name, f.Name), string(f.Data))
		}
		write(t, filepath.Join(dir, name, "harness.go"), read(t, "testdata/harness.go"))
		build(t, filepath.Join(dir, name), functions)
		imports, calls = imports+fmt.Sprintf("%s \"m/%[1]s\"\n", name), calls+fmt.Sprintf("%q: %[1]s.Outcomes(),\n", name)
	}
	write(t, filepath.Join(dir, "main.go"), fmt.Sprintf(comparison, imports, calls))
	for _, target := range targets(t) {
		t.Log(target, goCommand(t, dir, target.env, slices.Concat([]string{"run"}, target.flags, []string{"."})...))
	}
}

const comparison = `package main

import (
%s)

func main() {
	forms, differences := map[string]map[string]string{
%s}, 0
	for form, outcomes := range forms {
		for call, want := range forms["plain"] {
			if got := outcomes[call]; got != want {
				if differences++; differences < 10 {
					println(call, "\n\tplain", want, "\n\t"+form, got)
				}
			}
		}
	}
	if println(len(forms["plain"]), "calls"); differences > 0 {
		panic(differences)
	}
}
`

type target struct{ env, flags []string }

// targets returns this machine's build, with and without the tag other. HOTPATH_PROOFS adds
// those that need the standard library built again: a 32-bit one, and two that fuse.
func targets(t *testing.T) []target {
	list := []target{{}, {flags: []string{"-tags=other"}}}
	if os.Getenv("HOTPATH_PROOFS") == "" || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return list
	}
	list = append(list, target{env: []string{"GOARCH=386"}})
	if cpu.X86.HasFMA && cpu.X86.HasAVX2 && cpu.X86.HasBMI2 {
		list = append(list, target{env: []string{"GOAMD64=v3"}})
	}
	if _, err := exec.LookPath("qemu-aarch64"); err == nil {
		list = append(list, target{[]string{"GOARCH=arm64"}, []string{"-exec=qemu-aarch64"}})
	} else if os.Getenv("HOTPATH_REQUIRE_TOOLS") != "" {
		t.Error(err)
	}
	return list
}

func TestRandomFunctions(t *testing.T) {
	t.Parallel()
	const batch = 100
	for first := *firstSeed; first < *firstSeed+*seeds; first += batch {
		dir := t.TempDir()
		if *keep != "" {
			dir = filepath.Join(*keep, fmt.Sprint(first))
		}
		functions := "package subject\n\nimport (\n\"fmt\"\n\"math/bits\"\n)\n\nvar _, _ = bits.Len, fmt.Sprint\n\n"
		for seed := first; seed < min(first+batch, *firstSeed+*seeds); seed++ {
			functions += randomFunction(fmt.Sprint("f", seed), uint64(seed))
		}
		compareForms(t, dir, functions, map[string]form{"expanded": expanded, "edited": edited(false), "fixed": edited(true)})
	}
}
