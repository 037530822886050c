package catalogue_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

func load(t testing.TB, files map[string]string) *typed.Package {
	dir := newModule(t)
	for name, text := range files {
		writeFile(t, filepath.Join(dir, name), []byte(text))
	}
	return must(typed.Load(t.Context(), typed.Config{Dir: dir, Env: alone, Tests: true})).Packages[0]
}

func TestRefusalsNameThePrecondition(t *testing.T) {
	const sum = "func sum(a, b []int) (n int) {\nfor i := range a {\nn += b[i] %s\n}\nreturn n\n}\n"
	for _, c := range []struct {
		id         catalogue.ID
		text, file string // a file that is beside it, by name
		other, why string
	}{
		{id: "check-length", text: fmt.Sprintf(sum, "\ni += a[0]"), why: "does not count an int by one"},
		{id: "check-length", text: fmt.Sprintf(sum, "\nb = b[1:]"), why: "no checked index"},
		{id: "check-length", text: "//go:nosplit\n" + fmt.Sprintf(sum, ""), why: "marked //go:nosplit"},
		{id: "check-length", text: fmt.Sprintf(sum, "* k"), file: "k.go", other: "//go:build !x\n\npackage p\n\nconst k = 2", why: "k may be something else"},
		{id: "check-length", text: fmt.Sprintf(sum, "* cap(a)"), file: "p_plan9.go", other: "package p\n\nfunc cap([]int) int", why: "cap may be something else"},
		{id: "check-length", text: fmt.Sprintf(sum, "") + "var x, y float64\nfunc f() { x *= y; sum(nil, nil); y += x }", why: "floats may round"},
		{id: "word-wide", text: "func f(d, s []byte) {\nfor i := range d {\nd[i] = s[2*i]\n}\n}", why: "not the next byte"},
		{id: "unsigned-guard", text: "func f(s string, i int, p **int) {\n*p = &i\nfor i < len(s) && s[i] == 0 {\ni++\n}\n}", why: "may change i"},
		{id: "stack-array", text: "func f(s string) int { return cap([]rune(s)) }", why: "see its capacity"},
		{
			id: "check-length", file: "p_plan9.go", other: "package p\n\nfunc (t *T) step() { t.b = nil }", why: "step may be something else",
			text: "type base struct{}\nfunc (base) step() {}\ntype T struct{ base; b []int }\nfunc (t *T) f(a []int) {\nfor i := range a {\na[i] = t.b[i]\nt.step()\n}\n}",
		},
		{
			id: "check-length", why: "to a limit that cannot change",
			text: "func f(ns, a []int, c chan int) {\nfor _, n := range ns {\ngo func() {\nfor i := 0; i < n; i++ {\na[i] = <-c\n}\n}()\n}\n}",
		},
		{id: "stack-array", text: "import \"slices\"\nfunc f(s string, g func(int, []byte) int) { slices.BinarySearchFunc([]int{0}, []byte(s), g) }", why: "see its capacity"},
		{
			id: "compile-once", text: "import \"regexp\"\nfunc f(s string) bool { return regexp.MustCompile(`a`).MatchString(s) }",
			file: "p_plan9.go", other: "package p\n\nvar early = f(\"\")", why: "initialiser",
		},
	} {
		files := map[string]string{"go.mod": "module m\n\ngo 1.21\n", "p.go": "package p\n\n" + c.text}
		if c.file != "" {
			files[c.file] = c.other
		}
		found, refused, err := catalogue.Find(load(t, files), catalogue.Options{})
		if err != nil || slices.ContainsFunc(found, func(f *catalogue.Candidate) bool { return f.ID == c.id }) ||
			!slices.ContainsFunc(refused, func(r catalogue.Refusal) bool { return r.ID == c.id && strings.Contains(r.Reason, c.why) }) {
			t.Errorf("%s is not refused with %q in\n%s\nbut: %v, %v", c.id, c.why, c.text, refused, err)
		}
	}
}

func TestEditsHoldInOtherBuilds(t *testing.T) {
	files := map[string]string{
		"go.mod":         "module m\n\ngo 1.17\n",
		"dep/dep.go":     "package dep\n\nfunc Size() Word { return 0 }\n\nvar Sizes []Word\n\nvar Most = most",
		"dep/word.go":    "//go:build !x\n\npackage dep\n\ntype Word = int\n\nconst most = 1",
		"constrained.go": "//go:build !x\n\npackage p\n\nvar limit = 3\n\ntype char = rune",
		"p.go": `//go:build go1.13

package p

import ("bytes"; "fmt"; "m/dep"; "strings")

func old(b *bytes.Buffer, s string) {
	for _, part := range strings.Split(s, ",") { fmt.Fprintf(b, "%d", len(part)) }
}
func result() string { return fmt.Sprint(dep.Size()) }
func inferred() string { return fmt.Sprint(dep.Most) }
func element() string { return fmt.Sprint(dep.Sizes[0]) }
func count() (out []int) {
	for i := 0; i < limit; i++ { out = append(out, 1) }
	return out
}
func last(a []string, c char) string {
	s := ""
	for _, x := range a { s += x }
	s += string(c)
	return s
}`,
	}
	var edited string
	for _, c := range find(load(t, files)) {
		for _, text := range must(catalogue.Apply(c)) {
			edited += string(text)
		}
	}
	for text, want := range map[string]bool{
		"cutString(": true, "strings.Cut(": false, "AppendInt": true, "AvailableBuffer": false, "Itoa": false,
		"0, 16)": true, "0, limit)": false, "WriteString(string(c))": true,
	} {
		if strings.Contains(edited, text) != want {
			t.Errorf("the edits have %s: %v", text, !want)
		}
	}
}

func TestEditsThatCanLoseSaySo(t *testing.T) {
	found := find(load(t, map[string]string{"p.go": `package p

import ("bytes"; "fmt"; "strings")

var wins = map[string]int{"a": 1}
var loses = map[string]int{"a": 1}

func winsKey(s string) int { return wins[s] }
func losesKey(b []byte) int { return loses[string(b)] }
func winsWrite(b *bytes.Buffer, n int) { fmt.Fprintf(b, "%d\n", n) }
func losesWrite(b *bytes.Buffer, s string) { fmt.Fprintf(b, "%s\n", s) }
func winsCount(n int) (out []int) {
	for i := 0; i < n; i++ { out = append(out, i) }
	return out
}
func losesCount(n int) (out []int) {
	for i := 0; i < n; i++ { out = append(out, i); i *= 2 }
	return out
}
func winsParts(s string) string {
	parts := strings.Split(s, ",")
	return parts[len(parts)-1]
}
func losesParts(s string) func() string {
	parts := strings.Split(s, ",")
	return func() string { return parts[len(parts)-1] }
}`}))
	for _, c := range found {
		if c.NeverLoses != strings.HasPrefix(c.Func, "wins") {
			t.Errorf("%s in %s: NeverLoses is %v", c.ID, c.Func, c.NeverLoses)
		}
	}
	if len(found) != 8 {
		t.Errorf("found %d edits, want one in each function", len(found))
	}
}

// chain has n functions, each of which has a use for several edits and calls the next.
func chain(n int) map[string]string {
	var text strings.Builder
	text.WriteString("package p\n\nvar table = [4]int{3, 1, 4, 1}\n\ntype T struct{ b []int }\n")
	for i := range n {
		fmt.Fprintf(&text, `
// f%d is one of many.
func (t *T) f%[1]d(a []int) (n int) {
	held := make([]int, len(a))
	for i := range a {
		n += t.b[i] + held[i] + t.f%d(a[:i]) // the next
	}
	for i := range table {
		n += a[table[i]]
	}
	return n
}
`, i, i+1)
	}
	fmt.Fprintf(&text, "\nfunc (t *T) f%d([]int) int { return 0 }\n", n)
	return map[string]string{"p.go": text.String()}
}

func TestColdFunctionsAreNotSearched(t *testing.T) {
	hot := func(from, _ source.Pos) bool { return from.Line < 10 }
	found, _, err := catalogue.Find(load(t, chain(3)), catalogue.Options{Hot: hot})
	if err != nil || len(found) == 0 || slices.ContainsFunc(found, func(c *catalogue.Candidate) bool { return c.Func != "T.f0" }) {
		t.Errorf("found %d, %v", len(found), err)
	}
}

// The time for each function should not grow with their number.
func BenchmarkFind(b *testing.B) {
	for _, n := range []int{300, 3000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			pkg := load(b, chain(n))
			for b.Loop() {
				find(pkg)
			}
		})
	}
}

func TestAnImportedVariableMayTakeItsTypeFromAnotherBuild(t *testing.T) {
	for constraint, want := range map[string]int{"": 1, "//go:build !other\n\n": 0} {
		found := find(load(t, map[string]string{
			"p.go":       "package p\n\nimport (\n\"fmt\"\n\"m/dep\"\n)\n\nfunc f() string { return fmt.Sprintf(\"%d\", dep.V) }\n",
			"dep/dep.go": "package dep\n\nvar V = k\n",
			"dep/k.go":   constraint + "package dep\n\nconst k = 1\n",
		}))
		if len(found) != want {
			t.Errorf("with %q: %d edits, want %d", constraint, len(found), want)
		}
	}
}
