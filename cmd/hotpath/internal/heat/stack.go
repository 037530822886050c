package heat

import (
	"slices"
	"strings"
)

// A sample is one of a profile's stacks, with how often it was seen.
type sample struct {
	stack        stack
	count, bytes int64
}

// A stack is the places of a sample, innermost first. That of a sample is never empty.
type stack []*place

func (m *Map) samples(p *Profile) (samples []sample) {
	places := locate(m.prog, p, m.scope)
	for _, s := range p.pprof.Sample {
		var st stack
		for i, loc := range s.Location {
			// On a busy machine the profiler's signal often arrives together
			// with a preemption. The time was spent in what that interrupted.
			if st = append(st, places[loc]); places[loc].name == "runtime.asyncPreempt" && i+1 < len(s.Location) {
				st = nil
			}
		}
		if count, bytes := p.values(s); len(st) > 0 && count != 0 {
			samples = append(samples, sample{st, count, bytes})
		}
	}
	return samples
}

// instrs returns the instructions that the frame at depth can have been at.
func (s stack) instrs(depth int, heap bool) []int {
	if depth > 0 {
		return s[depth].calls(s[depth-1].name)
	} else if heap { // whose stacks leave out the allocator
		return s[0].calls("")
	}
	return s[0].instrs
}

// has reports whether the name of a function on s starts with one of prefixes.
func (s stack) has(prefixes ...string) bool {
	return slices.ContainsFunc(s, func(pl *place) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(pl.name, prefix) })
	})
}

func (s stack) allocates() bool { return s.has("runtime.mallocgc") }

func (s stack) collects() bool {
	return s.has("runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.gcStart", "runtime.gcMark", "runtime.gcDrain",
		"runtime.bgsweep", "runtime.sweepone", "runtime.bgscavenge", "runtime._GC",
		"runtime.wbBufFlush", "runtime.gcWriteBarrier", "gcWriteBarrier")
}

// inRuntime reports whether s is one of the runtime's own stacks.
func (s stack) inRuntime() bool {
	return !slices.ContainsFunc(s, func(pl *place) bool {
		// Some of its assembly has no package.
		return !(stack{pl}).has("runtime.", "internal/runtime/") && (strings.Contains(pl.name, ".") || pl.name == unnamed)
	})
}

// untimed reports whether a benchmark's timer was stopped, or the testing
// package was at work between or around the runs of a benchmark.
func (s stack) untimed() bool {
	for i, pl := range s {
		if pl.untimed || pl.name == "testing.(*B).Run" || i > 0 && pl.name == "testing.(*B).runN" && s[i-1].name == "runtime.GC" {
			return true
		}
	}
	return s.has("testing.(*B).StartTimer", "testing.(*B).StopTimer", "testing.(*B).ResetTimer", "testing.(*M).")
}
