package facts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// The tests in this file compare the facts with other output of the compiler, on
// code that is not ours. They follow GOARCH and GOTOOLCHAIN. HOTPATH_PROOF can
// name more packages, of the standard library or of the module in HOTPATH_PROOF_DIR.

func proofPackages() (dir string, paths []string) {
	if paths = strings.Fields(os.Getenv("HOTPATH_PROOF")); len(paths) == 0 {
		paths = []string{"compress/flate", "encoding/json"}
	}
	return os.Getenv("HOTPATH_PROOF_DIR"), paths
}

// proofEnv lets HOTPATH_PROOF_ENV change the target without changing the test's own.
func proofEnv() []string { return strings.Fields(os.Getenv("HOTPATH_PROOF_ENV")) }

func goOutput(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), proofEnv()...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%.2000s", args[0], err, out)
	}
	return out
}

// A tally counts things by a key such as their position.
type tally map[string]int

// compare fails if the counts differ by more than that share of the total.
func (got tally) compare(t *testing.T, what string, want tally, tolerance float64) {
	t.Helper()
	keys := maps.Clone(got)
	maps.Copy(keys, want)
	total, wrong := 0, 0
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if total += want[key]; got[key] != want[key] {
			wrong += max(got[key]-want[key], want[key]-got[key])
			t.Logf("%s at %s: got %d, want %d", what, key, got[key], want[key])
		}
	}
	t.Logf("%d %s, %d wrong", total, what, wrong)
	if total == 0 || float64(wrong) > tolerance*float64(total) {
		t.Fail()
	}
}

func TestAgainstCompiler(t *testing.T) {
	dir, paths := proofPackages()
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			p, err := Compile(t.Context(), typed.Config{Dir: dir, Env: proofEnv(), Patterns: []string{path}})
			if err != nil {
				t.Fatal(err)
			}
			if len(p.Unrecognised) > 0 {
				t.Errorf("not recognised: %q", p.Unrecognised)
			}
			logs, dumps := t.TempDir(), t.TempDir()
			flags := "-gcflags=-m=2 -S -json=0,file://" + filepath.ToSlash(logs)
			spilling := mostSpilling(p)
			for _, f := range spilling {
				_, name := SplitSymbol(f.Name)
				flags += fmt.Sprintf(" -d=ssa/trim/dump=%s,ssa/genssa/dump=%[1]s", name)
			}
			// In the go command's own environment, GOSSADIR would rebuild every dependency.
			raw := goOutput(t, dir, "build", "-toolexec=env 'GOSSADIR="+dumps+"'", flags, path)
			compareBounds(t, p, logs)
			compareCosts(t, p, raw)
			compareAllocs(t, p, raw)
			compareSpills(t, spilling, dumps)
		})
	}
}

// compareBounds uses the log of -json, which Compile does not read. It has the
// inlined position of each check too.
func compareBounds(t *testing.T, p *Program, logs string) {
	pkg := p.Named()[0]
	got, want := tally{}, tally{}
	for _, f := range p.Funcs {
		for _, b := range f.Bounds {
			if filepath.Dir(b.Pos.File) == pkg.Dir {
				got[fmt.Sprintf("%s:%d:%d slice=%v inner=%d", filepath.Base(b.Pos.File), b.Pos.Line, b.Pos.Col, b.Slice, b.Innermost().Line)]++
			}
		}
	}
	type span struct{ Start struct{ Line, Character int } }
	err := filepath.WalkDir(logs, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		var header struct{ File string }
		decoder := json.NewDecoder(bytes.NewReader(data))
		for err == nil && decoder.More() {
			if header.File == "" {
				err = decoder.Decode(&header)
				continue
			}
			var d struct {
				Code               string
				Range              span
				RelatedInformation []struct{ Location struct{ Range span } }
			}
			if err = decoder.Decode(&d); strings.HasSuffix(d.Code, "InBounds") && filepath.Dir(header.File) == pkg.Dir {
				at, inner := d.Range.Start, d.Range.Start.Line
				for _, related := range d.RelatedInformation {
					inner = related.Location.Range.Start.Line
				}
				want[fmt.Sprintf("%s:%d:%d slice=%v inner=%d", filepath.Base(header.File), at.Line, at.Character, d.Code == "isSliceInBounds", inner)]++
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	got.compare(t, "bounds checks", want, 0)
}

// compareCosts keeps to declared functions: a closure may be judged and then not compiled.
func compareCosts(t *testing.T, p *Program, raw []byte) {
	got, want := tally{}, tally{}
	closure := regexp.MustCompile(`\.(func|deferwrap|gowrap)?\d+|-range|\[|^init$`)
	for _, m := range regexp.MustCompile(`(?m): cannot inline (\S+): function too complex: cost (\d+) exceeds budget (\d+)$`).FindAllSubmatch(raw, -1) {
		if !closure.Match(m[1]) {
			want[fmt.Sprintf("%s cost=%s budget=%s", m[1], m[2], m[3])]++
		}
	}
	for _, f := range p.Funcs {
		if _, name := SplitSymbol(f.Name); f.Inlining.Budget > 0 && !closure.MatchString(name) {
			got[fmt.Sprintf("%s cost=%d budget=%d", name, f.Inlining.Cost, f.Inlining.Budget)]++
		}
	}
	got.compare(t, "functions too costly to inline", want, 0)
}

// compareAllocs uses the relocations, which Compile does not read either.
func compareAllocs(t *testing.T, p *Program, raw []byte) {
	got, want := tally{}, tally{}
	allocator := regexp.MustCompile(`(?m)^\trel \S+ t=R_CALL\w* (runtime\.(newobject|mallocgc|convT|make|grow|moveSlice|concat|` +
		`intstring|slice\w+tostring|stringtoslice|mapassign|newproc|deferproc\b|deferprocat|deferrangefunc)\w*)`)
	for _, m := range allocator.FindAllSubmatch(raw, -1) {
		want[string(m[1])]++
	}
	for _, f := range p.Funcs {
		for _, a := range f.Allocs {
			got[a.Helper]++
			if a.Kind <= MakeSlice && a.Escape == nil && !f.Wrapper {
				t.Errorf("no escape explains %s at %s", a.Helper, a.Pos)
			}
		}
	}
	got.compare(t, "allocations", want, 0)
}

var (
	spillLabel  = regexp.MustCompile(`(?m)^\s*(?:\S+ )?(v\d+) = (StoreReg|LoadReg) `)
	namedSlot   = regexp.MustCompile(`(\S+?)([-+]\d+)?\((R?SP|FP)\)`)
	dumpedInstr = regexp.MustCompile(`(?m)^\s*(v\d+)\s+\d+ \(\S+\)\s+\S+\t(.*)$`)
)

// mostSpilling returns the functions with the most moves in loops.
func mostSpilling(p *Program) []*Func {
	const functions = 8
	pkg := p.Named()[0]
	funcs := slices.DeleteFunc(slices.Clone(p.Funcs), func(f *Func) bool { return f.Package != pkg || strings.Contains(f.Name, "[") })
	inLoops := func(f *Func) (n int) {
		for _, s := range f.Spills {
			n += len(s.Moves)
		}
		return n
	}
	slices.SortStableFunc(funcs, func(a, b *Func) int { return inLoops(b) - inLoops(a) })
	return funcs[:min(functions, len(funcs))]
}

// compareSpills uses the labels that the register allocator puts on its own moves.
func compareSpills(t *testing.T, funcs []*Func, dumps string) {
	files, err := os.ReadDir(dumps)
	if err != nil {
		t.Fatal(err)
	}
	got, want := tally{}, tally{}
	for _, f := range funcs {
		_, name := SplitSymbol(f.Name)
		read := func(pass string) []byte {
			wanted := regexp.MustCompile("^" + regexp.QuoteMeta(name) + `_\d+__` + pass)
			i := slices.IndexFunc(files, func(file fs.DirEntry) bool { return wanted.MatchString(file.Name()) })
			if i < 0 {
				t.Fatalf("no dump of %s for %s", pass, name)
			}
			data, err := os.ReadFile(filepath.Join(dumps, files[i].Name()))
			if err != nil {
				t.Fatal(err)
			}
			return data
		}
		labels := map[string]string{}
		for _, m := range spillLabel.FindAllSubmatch(read("trim"), -1) {
			labels[string(m[1])] = string(m[2])
		}
		// The dump is from before the frame is laid out, so only the slots' names agree.
		for _, m := range dumpedInstr.FindAllStringSubmatch(string(read("genssa")), -1) {
			if slot := namedSlot.FindStringSubmatch(m[2]); labels[m[1]] != "" && slot != nil {
				want[fmt.Sprint(name, " ", labels[m[1]], " ", slot[1])]++
			}
		}
		counted, inLoop := -1, map[string]bool{}
		for _, m := range slices.Backward(f.Code.Moves()) {
			in := f.Code.Instrs[m.Instr]
			label := map[bool]string{false: "StoreReg", true: "LoadReg"}[m.Reload]
			key := fmt.Sprint(name, " ", label, " ", namedSlot.FindStringSubmatch(in.Args)[1])
			// The prologue, which the dump lacks, saves some arguments again for the collector.
			prologue := !m.Reload && int(in.Line) == f.Pos.Line && f.Code.Depth(m.Instr) == 0 && got[key] == want[key]
			if m.Instr != counted && !prologue { // a pair is one instruction
				got[key]++
			}
			counted = m.Instr
			inLoop[key] = inLoop[key] || f.Code.Depth(m.Instr) > 0
		}
		// Outside loops, where nothing is reported, a defer's slot passes for a spill.
		for key, reported := range inLoop {
			if !reported && want[key] == 0 {
				delete(got, key)
			}
		}
	}
	// The listing cannot tell a reload from the load of a large parameter's field.
	got.compare(t, "saves and reloads", want, 0.005)
}
