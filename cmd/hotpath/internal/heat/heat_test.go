package heat

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/machine"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

const fixture = `package p

import "sort"

func F(p []int, f func()) (sum int) {
	for i := range 100 {
		sum += p[i] * p[i/2] * p[i/3]
		f()
	}
	return sum
}

func Searches(p []int) int { return sort.Search(len(p), func(i int) bool { return p[i] > 0 }) }
`

// profileOf makes up a profile, from a binary that was built and loaded
// elsewhere, with i+1 samples on each instruction i in the loop. shift moves the
// source down, and skew changes the offsets as another compiler would.
func profileOf(f *facts.Func, shift int, skew uint64) *Profile {
	function := &profile.Function{Name: f.Name, Filename: "/build/p.go", StartLine: int64(f.Pos.Line + shift)}
	preempt := &profile.Location{Line: []profile.Line{{Function: &profile.Function{Name: "runtime.asyncPreempt"}}}}
	p := &profile.Profile{Location: []*profile.Location{preempt}}
	for i, in := range f.Code.Instrs {
		if f.Code.Depth(i) == 0 || in.File == "" {
			continue
		}
		loc := &profile.Location{
			Address: 0x55aa_0000_1240 + uint64(in.PC)*skew,
			Line:    []profile.Line{{Function: function, Line: int64(int(in.Line) + shift)}},
		}
		p.Location = append(p.Location, loc)
		p.Sample = append(p.Sample,
			&profile.Sample{Location: []*profile.Location{loc}, Value: []int64{int64(i)}},
			&profile.Sample{Location: []*profile.Location{preempt, loc}, Value: []int64{1}})
	}
	return &Profile{pprof: p}
}

func TestAdd(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module p\n\ngo 1.26\n", "p.go": fixture} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	prog, err := facts.Compile(t.Context(), typed.Config{Dir: dir, Env: []string{"GOWORK=off"}})
	if err != nil {
		t.Fatal(err)
	}
	f := prog.Lookup("p.F")[0]
	add := func(p *Profile) *Map {
		m := New(prog, Scope{Ours: func(*facts.Func) bool { return true }})
		m.Add(p)
		return m
	}
	byLine := func(m *Map) map[int32]float64 {
		lines := map[int32]float64{}
		for i, in := range f.Code.Instrs {
			lines[in.Line] += m.At(f, i).Flat
		}
		return lines
	}

	exact := add(profileOf(f, 0, 1))
	for i, in := range f.Code.Instrs {
		if got := exact.At(f, i).Flat; f.Code.Depth(i) > 0 && in.File != "" && got != float64(i+1) {
			t.Errorf("the same code: instruction %d has %v samples, want %d", i, got, i+1)
		}
	}
	rough := byLine(add(profileOf(f, 0, 3)))
	for line, want := range byLine(exact) {
		if got := rough[line]; got < want-0.01 || got > want+0.01 {
			t.Errorf("other code from the same source: line %d has %v samples, want %v", line, got, want)
		}
	}
	if moved := add(profileOf(f, 1, 1)); moved.Ours != 0 || moved.Stale != exact.Total {
		t.Errorf("moved source: %d samples taken as ours, %d as stale", moved.Ours, moved.Stale)
	}

	// F calls itself through f, so these samples are on line 7, and a call away from line 8.
	caller := &profile.Function{Name: f.Name, Filename: "/build/p.go", StartLine: int64(f.Pos.Line)}
	stack := []*profile.Location{{Line: []profile.Line{{Function: caller, Line: 7}}}, {Line: []profile.Line{{Function: caller, Line: 8}}}}
	nested := &Profile{pprof: &profile.Profile{Location: stack, Sample: []*profile.Sample{{Location: stack, Value: []int64{8}}}}}
	for lines, want := range map[[2]int]float64{{7, 7}: 8, {8, 8}: 2, {6, 9}: 8, {10, 10}: 0} {
		if got := add(nested).Near(source.Pos{File: f.Pos.File, Line: lines[0]}, source.Pos{File: f.Pos.File, Line: lines[1]}); got != want {
			t.Errorf("lines %v are near %v samples, want %v", lines, got, want)
		}
	}
	for line, want := range map[int]int64{8: 0, 9: 8} {
		m := New(nil, Scope{Untimed: map[source.Pos]bool{{File: filepath.Clean(caller.Filename), Line: line}: true}})
		if m.Add(nested); m.Cumulative[f.Name] != want {
			t.Errorf("without facts, and with line %d untimed: %d samples, want %d", line, m.Cumulative[f.Name], want)
		}
	}

	// The runtime can put the file and line of an inlined callee under the caller's name.
	searches := prog.Lookup("p.Searches")[0]
	in := searches.Code.Instrs[slices.IndexFunc(searches.Code.Instrs, func(in machine.Instr) bool { return filepath.Base(in.File) == "search.go" })]
	function := &profile.Function{Name: searches.Name, Filename: in.File, StartLine: int64(searches.Pos.Line)}
	loc := &profile.Location{Line: []profile.Line{{Function: function, Line: int64(in.Line)}}}
	misnamed := &profile.Profile{Location: []*profile.Location{loc}, Sample: []*profile.Sample{{Location: []*profile.Location{loc}, Value: []int64{7}}}}
	if m := add(&Profile{pprof: misnamed}); m.Ours != 7 || m.Stale != 0 {
		t.Errorf("a callee's line: %d samples taken as ours, %d as stale", m.Ours, m.Stale)
	}
}
