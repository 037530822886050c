package explain

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// fixtureName returns checkLength for check-length.
func fixtureName(id catalogue.ID) string {
	return regexp.MustCompile(`-.`).ReplaceAllStringFunc(string(id), func(s string) string { return strings.ToUpper(s[1:]) })
}

// edited returns the files that fix would write for each edit in the fixture, by the name of its function.
func edited(t *testing.T, r *Report) map[string]string {
	found, _, err := catalogue.Find(r.Types.Packages[0], catalogue.Options{})
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, c := range found {
		files, err := catalogue.Apply(c)
		if err != nil {
			t.Fatal(err)
		}
		texts[c.Func] += string(files[c.From.File])
	}
	return texts
}

// fixtureTest is run in the fixture. It has a line for each pair of functions.
const fixtureTest = `package remedies

import "testing"

var input = []byte("Two hundred bytes would do as well, but a line of sixty-four too")

func try(f func([]byte) int, p []byte) (n int, panicked bool) {
	defer func() { panicked = recover() != nil }()
	return f(p), false
}

func pair(t *testing.T, name string, allocates bool, before, after func([]byte) int) {
	for n := len(input); n >= 0; n-- {
		for _, p := range [][]byte{input[:n], input[:n:n], key[:n]} {
			b, bPanicked := try(before, p)
			if a, aPanicked := try(after, p); a != b || aPanicked != bPanicked {
				t.Fatalf("%%s(%%q): %%d, %%v before; %%d, %%v after", name, p, b, bPanicked, a, aPanicked)
			}
		}
	}
	if allocates {
		b := testing.AllocsPerRun(20, func() { before(input) })
		if a := testing.AllocsPerRun(20, func() { after(input) }); a >= b {
			t.Errorf("%%s: %%v allocations before, %%v after", name, b, a)
		}
	}
}

func TestPairs(t *testing.T) {
%s}
`

func write(t *testing.T, dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, dir string, opts Options) *Report {
	opts.Build = typed.Config{Dir: dir, Env: []string{"GOWORK=off"}}
	r, err := Run(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// shows reports whether source has each line of code, where "..." is anything.
func shows(source, code string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	// Advice avoids the names that After has taken, by adding a digit.
	numbered := regexp.MustCompile(`([a-z])2\b`)
	code, source = numbered.ReplaceAllString(code, "$1"), numbered.ReplaceAllString(source, "$1")
	for line := range strings.Lines(code) {
		line, _, _ = strings.Cut(line, " // ")
		pattern := strings.ReplaceAll(regexp.QuoteMeta(squeeze(line)), `\.\.\.`, ".{0,80}")
		if !regexp.MustCompile(pattern).MatchString(squeeze(source)) {
			return false
		}
	}
	return true
}

func TestRemedies(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/remedies")); err != nil {
		t.Fatal(err)
	}
	big, err := os.ReadFile("testdata/remedies/big.go.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "big.go", strings.ReplaceAll(string(big), "\tBULK\n", strings.Repeat("\tn = n*n + n>>3\n", 700)))
	r := run(t, dir, Options{})
	in := func(prefix string) []*Finding {
		return filter(r.Findings, func(f *Finding) bool { return strings.HasPrefix(facts.BaseName(f.In.Name), prefix) })
	}
	functions := map[string]bool{}
	for _, f := range r.Program.Funcs {
		functions[facts.BaseName(f.Name)] = true
	}

	var pairs strings.Builder
	edits := edited(t, r)
	for _, id := range catalogue.IDs() {
		if id == catalogue.Vector { // which needs a profile, and has a script of its own
			continue
		}
		base := fixtureName(id)
		advised := func(f *Finding) bool { return f.RemedyID == id }
		if wrong := filter(in(base+"Miss"), advised); len(wrong) > 0 {
			t.Errorf("%s is given where it does not fit:%s", id, list(wrong))
		}
		for n, name := 2, base; name == base || functions[name+"Before"]; n, name = n+1, base+strconv.Itoa(n) {
			before := in(name + "Before")
			i := slices.IndexFunc(before, advised)
			if i < 0 {
				t.Errorf("%sBefore does not get its remedy; it has:%s", name, list(before))
				continue
			}
			found := before[i]
			if !functions[name+"After"] { // the catalogue's own tests try its edits
				if !shows(edits[facts.BaseName(found.Func)], found.Remedy.Code) || found.Remedy.Code == "" || found.Remedy.Caveat != "" {
					t.Errorf("%sBefore is not shown the edit of fix: %s", name, found.Remedy)
				}
				continue
			}
			fmt.Fprintf(&pairs, "\tpair(t, %q, %v, %[1]sBefore, %[1]sAfter)\n", name, found.Kind == Alloc)
			if !shows(strings.Join(r.Program.Source.Lines(found.File), "\n"), found.Remedy.Code) {
				t.Errorf("%sAfter does not follow the advice: %s", name, found.Remedy)
			}
			// The fixture counts allocations, and a division stays for the rare case. Of
			// other kinds, nothing may stay in a loop, and less must stay in all.
			same := func(f *Finding) bool { return f.Kind == found.Kind }
			before, after := filter(before, same), filter(in(name+"After"), same)
			inLoop := func(f *Finding) bool { return f.LoopDepth > 0 }
			if found.Kind != Alloc && id != "skip-division" &&
				(slices.ContainsFunc(after, inLoop) || !slices.ContainsFunc(before, inLoop) && len(after) >= len(before)) {
				t.Errorf("%sAfter still has:%s", name, list(after))
			}
		}
	}
	write(t, dir, "pairs_test.go", fmt.Sprintf(fixtureTest, pairs.String()))
	test := exec.Command("go", "test", "-vet=off")
	test.Dir, test.Env = dir, append(os.Environ(), "GOWORK=off")
	if out, err := test.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}

	for name, want := range map[string]Cause{
		"concreteResult": Boxed, "keepLength": SelfPointer, "stackArray": VariableMake, "stackArray2": String,
		"scratchInOwner": InterfaceArgument, "returnValue": Returned, "usePool": TooLarge, "reserveCapacity": Append,
	} {
		if found := in(name + "Before"); !slices.ContainsFunc(found, func(f *Finding) bool { return f.Cause == want }) {
			t.Errorf("%sBefore has no allocation with cause %s:%s", name, want, list(found))
		}
	}
}

func TestEveryRemedyIsDocumented(t *testing.T) {
	doc, err := os.ReadFile("../../../../docs/rewrites.md")
	if os.IsNotExist(err) {
		t.Skip("the module is outside its repository")
	} else if err != nil {
		t.Fatal(err)
	}
	for _, id := range catalogue.IDs() {
		if !strings.Contains(string(doc), "`"+string(id)+"`") {
			t.Errorf("no row for %s", id)
		}
	}
}

func list(findings []*Finding) (text string) {
	for _, f := range findings {
		text += fmt.Sprintf("\n\t%s: %s: %s; %s", f.Pos(), f.Kind, f.Message, f.Remedy)
	}
	return text
}
