package heat

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/machine"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A place is where a profile's location lies in the compiled code.
type place struct {
	name   string
	fn     *facts.Func // nil if its facts are not known
	instrs []int       // one if the address settles it, or else all those of the line
	stale  bool        // the function should be known, but the source differs

	untimed bool // a benchmark's timer is stopped there
}

// unnamed is the name of a place that the profile has no function for.
const unnamed = "?"

// locate finds the place of every location.
func locate(prog *facts.Program, p *Profile, scope Scope) map[*profile.Location]*place {
	// Profiles of older programs and of other profilers leave out type arguments.
	generics := map[string][]*facts.Func{}
	inlined := map[string]bool{}
	for _, f := range prog.Funcs {
		for _, call := range f.Inlined {
			inlined[call.Callee] = true
		}
		if elided := facts.ElideShapes(f.Name); elided != f.Name && !f.Wrapper {
			generics[elided] = append(generics[elided], f)
		}
	}
	places := map[*profile.Location]*place{}
	byFunc := map[*facts.Func][]*profile.Location{}
	for _, loc := range p.pprof.Location {
		pl := &place{name: unnamed}
		places[loc] = pl
		if len(loc.Line) == 0 || loc.Line[len(loc.Line)-1].Function == nil {
			continue
		}
		function := loc.Line[len(loc.Line)-1].Function
		pl.name = function.Name
		pl.untimed = slices.ContainsFunc(loc.Line, func(line profile.Line) bool {
			return line.Function != nil && scope.Untimed[source.Pos{File: filepath.Clean(line.Function.Filename), Line: int(line.Line)}]
		})
		candidates := prog.Lookup(pl.name)
		if len(candidates) == 0 {
			candidates = generics[facts.ElideShapes(pl.name)]
		}
		if i := slices.IndexFunc(candidates, func(f *facts.Func) bool { return declares(function, f) }); i >= 0 {
			pl.instrs = onLine(candidates[i], loc)
			pl.stale = len(pl.instrs) == 0 && !scope.SameBuild
			if len(pl.instrs) > 0 {
				pl.fn = candidates[i]
				byFunc[pl.fn] = append(byFunc[pl.fn], loc)
			}
			continue
		}
		pkg := prog.PackageOf(pl.name, nil)
		plainGo := path.Ext(function.Filename) == ".go" && !strings.HasSuffix(function.Filename, "_test.go")
		missing := pkg != nil && pkg.Diagnosed() && plainGo && !pkg.Standard && !inlined[pl.name]
		pl.stale = !scope.SameBuild && (missing || len(candidates) > 0 && path.Base(function.Filename) != "_testmain.go")
	}
	leaves := map[*profile.Location]bool{}
	for _, s := range p.pprof.Sample {
		if len(s.Location) > 0 && !p.Heap {
			leaves[s.Location[0]] = true
		}
		for i := 1; i < len(s.Location); i++ {
			if pl := places[s.Location[i-1]]; pl.name == "runtime.asyncPreempt" || pl.name == "runtime.sigpanic" {
				leaves[s.Location[i]] = true
			}
		}
	}
	for f, locs := range byFunc {
		pinpoint(f, locs, places, leaves)
		for _, loc := range locs {
			// The facts know the line's path here, wherever the profile was taken.
			places[loc].untimed = anyFrame(f.SiteAt(places[loc].instrs[0]), func(pos source.Pos) bool { return scope.Untimed[pos.WholeLine()] })
		}
	}
	return places
}

// anyFrame reports whether test holds for site, or in a call that is inlined there.
func anyFrame(site facts.Site, test func(source.Pos) bool) bool {
	return test(site.Pos) || slices.ContainsFunc(site.Via, func(frame facts.Frame) bool { return test(frame.Pos) })
}

// declares reports whether f starts where the profile says. Only the file's
// base name counts, since the program may have been built anywhere. The runtime
// takes it from the first sample that it sees, which may be in an inlined callee.
func declares(function *profile.Function, f *facts.Func) bool {
	inFile := func(in machine.Instr) bool { return filepath.Base(in.File) == path.Base(function.Filename) }
	return f.Wrapper || (function.StartLine == 0 || int(function.StartLine) == f.Pos.Line) &&
		(filepath.Base(f.Pos.File) == path.Base(function.Filename) || slices.ContainsFunc(f.Code.Instrs, inFile))
}

// onLine returns the instructions of f that agree with the lines of loc: those
// that agree in both the outermost and the innermost, or failing that, in the first.
func onLine(f *facts.Func, loc *profile.Location) []int {
	inner, outer := int(loc.Line[0].Line), int(loc.Line[len(loc.Line)-1].Line)
	var exact, rough []int
	for i := range f.Code.Instrs {
		if f.OuterPos(i).Line == outer {
			rough = append(rough, i)
			if int(f.Code.Instrs[i].Line) == inner {
				exact = append(exact, i)
			}
		}
	}
	if len(exact) > 0 {
		return exact
	}
	// The runtime sometimes puts the line of an inlined callee under the caller's name.
	if len(rough) == 0 {
		for i, in := range f.Code.Instrs {
			if in.Inline >= 0 && anyFrame(f.SiteAt(i), func(pos source.Pos) bool { return pos.Line == outer }) {
				rough = append(rough, i)
			}
		}
	}
	return rough
}

// funcAlignment divides the address of every function on amd64 and arm64.
const funcAlignment = 16

// pinpoint narrows places down from lines to instructions. A profile has
// addresses but not where each function starts, and its binary may be gone. So
// each location votes for every start that would put it on an instruction of
// the right line. If the profiled code is the code that we compiled, the true
// start gets nearly all the votes. Only leaves can be at anything but a call.
func pinpoint(f *facts.Func, locs []*profile.Location, places map[*profile.Location]*place, leaves map[*profile.Location]bool) {
	votes := map[uint64]int{}
	for _, loc := range locs {
		for _, i := range places[loc].instrs {
			for _, offset := range offsets(&f.Code, i, leaves[loc]) {
				if start := loc.Address - offset; loc.Address > offset && start%funcAlignment == 0 {
					votes[start]++
				}
			}
		}
	}
	var best uint64
	most, tied := 0, false
	for start, n := range votes {
		if n > most {
			best, most, tied = start, n, false
		} else if n == most {
			tied = true
		}
	}
	if tied || 4*most < 3*len(locs) {
		return
	}
	for _, loc := range locs {
		i := f.Code.At(int(loc.Address - best))
		if pl := places[loc]; slices.Contains(pl.instrs, i) {
			pl.instrs = []int{i}
		}
	}
}

// offsets returns those that a profile can hold for instruction i. A caller
// is recorded at its return address less one.
func offsets(code *machine.Code, i int, leaf bool) (offsets []uint64) {
	if leaf {
		offsets = append(offsets, uint64(code.Instrs[i].PC))
	}
	if code.Instrs[i].Op == "CALL" && i+1 < len(code.Instrs) {
		offsets = append(offsets, uint64(code.Instrs[i+1].PC)-1)
	}
	return offsets
}

// calls narrows the instructions of a caller down to the calls that can have led to callee.
func (pl *place) calls(callee string) []int {
	if len(pl.instrs) == 1 {
		return pl.instrs
	}
	instrs := pl.fn.Code.Instrs
	for _, fits := range []func(i int) bool{
		func(i int) bool { return callee != "" && instrs[i].Callee() == callee },
		func(i int) bool {
			return callee == "" && slices.ContainsFunc(pl.fn.Allocs, func(a facts.Alloc) bool { return a.Instr == i })
		},
		func(i int) bool { return instrs[i].Indirect() },
		func(i int) bool { return instrs[i].Op == "CALL" && !pl.fn.Code.Panics(i) },
	} {
		if found := slices.DeleteFunc(slices.Clone(pl.instrs), func(i int) bool { return !fits(i) }); len(found) > 0 {
			return found
		}
	}
	return pl.instrs
}
