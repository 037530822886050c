package contract

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Each sort of violation is a statement that breaks a contract, and one that keeps it.
var violations = []struct{ contract, broken, kept string }{
	{directive.NoBounds, "n += p[n]", "n += table[n&7]"},
	{directive.NoBounds, "n += at(p, n)", "n += twice(n)"},
	{directive.NoBounds, "n += len(p[n:])", "n += len(p)"},
	{directive.NoAlloc, "sink = new(int)", "sink = &total"},
	{directive.NoAlloc, "n += allocates()", "n += opaque(n)"},
	{directive.NoAlloc, "p = append(p, n); kept = p", "n += len(p)"},
	{directive.NoEscape, "{ x := n; sink = &x }", "{ x := n; n += read(&x) }"},
	{directive.NoEscape, "kept = make([]int, 4)", "n += read(new(int))"},
	{directive.Inline, "n += opaque(n)", "n += twice(n)"},
	{directive.Inline, "n += indirect(n)", "n += at(p, n)"},
	{directive.Inline, "f := func(x int) int { defer opaque(x); return x }\nn += f(n)", "f := func(x int) int { return x + n }\nn += f(n)"},
	{directive.NoSpill, "for _, x := range p { n += opaque(x) }", "for i := range 99 { total += i }"},
}

// Each place is a file's declarations. FUNC is where a contract on the function
// goes, STMT is the statement with its own, and @ makes names differ.
var places = map[string]string{
	"function":        "FUNC\nfunc F@(p []int, n int) int {\nSTMT\nreturn n\n}",
	"method":          "type T@ struct{}\nFUNC\nfunc (T@) M(p []int, n int) int {\nSTMT\nreturn n\n}",
	"generic":         "FUNC\nfunc G@[T any](_ T, p []int, n int) int {\nSTMT\nreturn n\n}\nvar V@ = G@[int8]",
	"generic_method":  "type T@[E any] struct{}\nFUNC\nfunc (*T@[E]) M(p []int, n int) int {\nSTMT\nreturn n\n}\nvar V@ = (*T@[string]).M",
	"closure":         "FUNC\nfunc F@() func([]int, int) int {\nreturn func(p []int, n int) int {\nSTMT\nreturn n\n}\n}",
	"inlined_closure": "FUNC\nfunc F@(p []int, n int) int {\ng := func() {\nSTMT\n}\ng()\nreturn n\n}",
	"range_inlined":   "FUNC\nfunc F@(p []int, n int) int {\nfor range once {\nSTMT\n}\nreturn n\n}",
	"range_called":    "func F@(p []int, n int) int {\nfor range onceOpaque {\nSTMT\n}\nreturn n\n}",
	"defer":           "FUNC\nfunc F@(p []int, m int) (n int) {\ndefer func() {\nSTMT\n}()\nreturn m\n}",
	"go":              "func F@() {\ngo func() {\np, n := kept, total\nSTMT\ntotal = n + len(p)\n}()\n}",
	"init":            "FUNC\nfunc init() {\np, n := kept, total\nSTMT\ntotal = n + len(p)\n}",
	"variable":        "var V@ = func(p []int, n int) int {\nSTMT\nreturn n\n}",
	"initialiser":     "var V@, W@ = func(p []int, n int) int {\nSTMT\nreturn n\n}(kept, total), func() {}",
	"case":            "FUNC\nfunc F@(p []int, n int) int {\nswitch total {\ncase 3:\nSTMT\n}\nreturn n\n}",
	"cgo":             "// static int one(void) { return 1; }\nimport \"C\"\nvar V@ = C.one()\nFUNC\nfunc F@(p []int, n int) int {\nSTMT\nreturn n\n}",
	"generated":       "FUNC\nfunc F@(p []int, n int) int {\n//line NAME:900\nSTMT\n//line NAME:1\nreturn n\n}",
	"in_test":         "FUNC\nfunc F@(p []int, n int) int {\nSTMT\nreturn n\n}",
}

// No code is compiled for these, so not even a contract that is kept may pass.
var nowhere = map[string]string{
	"dead_branch":    "func F@(p []int, n int) int {\nif debug {\nSTMT\n}\nreturn n\n}",
	"after_return":   "func F@(p []int, n int) int {\nif !debug {\nreturn 0\n}\nSTMT\nreturn n\n}",
	"unused_closure": "func F@(p []int, n int) int {\nif debug {\nindirect = func(n int) int {\nSTMT\nreturn n\n}\n}\nreturn n\n}",
	"no_instance":    "func G@[T any](p []int, n int) int {\nSTMT\nreturn n\n}",
	"blank":          "func _(p []int, n int) int {\nSTMT\nreturn n\n}",
}

const helpers = `package p

const debug = false

var (
	sink     *int
	total    int
	kept     []int
	table    [8]int
	indirect func(int) int
)

func at(p []int, i int) int { return p[i] }
func twice(n int) int       { return n * total }
func once(yield func() bool) { yield() }

//go:noinline
func onceOpaque(yield func() bool) { yield() }

//go:noinline
func opaque(n int) int { return n }

//go:noinline
func read(p *int) int { return *p }

//go:noinline
func allocates() int { sink = new(int); return 1 }
`

// TestPlanted plants each sort of violation in each sort of place, a file for
// each, among seeded filler that shifts the lines.
func TestPlanted(t *testing.T) {
	env, err := gocmd.Tool{}.Getenv(t.Context(), "CGO_ENABLED")
	if err != nil {
		t.Fatal(err)
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(17, 1))
	files := map[string]string{"go.mod": "module p\n\ngo 1.26\n", "helpers.go": helpers}
	want := map[string]Status{}
	plant := func(place, text, contract, stmt string, onFunc bool, status Status) {
		id := fmt.Sprint(len(files))
		name := id + "_" + contract + "_" + place + ".go"
		directive, doc := "//hotpath:"+contract+"\n", ""
		if onFunc {
			directive, doc = "", directive
		}
		filler := strings.Repeat([]string{"\n", "// remark\n", "total++\n"}[random.IntN(3)], random.IntN(3))
		files[name], want[name] = "package p\n"+strings.NewReplacer("FUNC\n", doc, "STMT", filler+directive+stmt, "@", id, "NAME", name).Replace(text), status
	}
	for _, v := range violations {
		for _, place := range slices.Sorted(maps.Keys(places)) {
			text := places[place]
			// Each file with cgo costs a run of the C compiler.
			if place == "cgo" && env["CGO_ENABLED"] != "1" {
				continue
			}
			plant(place, text, v.contract, v.broken, false, Broken)
			if place == "cgo" {
				continue
			}
			plant(place, text, v.contract, v.kept, false, "")
			if strings.Contains(text, "FUNC") && v.contract != directive.Inline && v.contract != directive.NoEscape {
				plant(place, text, v.contract, v.broken, true, Broken)
			}
		}
		for _, place := range slices.Sorted(maps.Keys(nowhere)) {
			plant(place, nowhere[place], v.contract, v.kept, false, Invalid)
		}
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	r, err := Check(t.Context(), typed.Config{Dir: dir, Env: []string{"GOWORK=off"}})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]Problem{}
	for _, p := range r.Problems {
		got[filepath.Base(p.File)] = p
	}
	for name, status := range want {
		if got[name].Status != status {
			t.Errorf("%s: got %q %s, want %q\n%s", name, got[name].Status, got[name].Message, status, files[name])
		}
	}
	if r.Contracts != len(want) {
		t.Errorf("checked %d contracts of %d", r.Contracts, len(want))
	}
}
