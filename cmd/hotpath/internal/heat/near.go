package heat

import (
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// fade is what is left of a sample for each function of interest between it and
// a line. The further off the time is, the less an edit of that line can do about it.
const fade = 0.25

// A Trace is a sample as one line on its stack sees it.
type Trace struct {
	Site                  // of the line
	Below   []facts.Frame // outermost first; only those compiled into a function of interest have a position
	Samples float64
	Hits    []*Hit // what the sample is charged to

	id    int
	faded float64
}

// addTraces notes s on every line of interest that is on its stack, inlined ones included.
func (m *Map) addTraces(s sample, hits []*Hit, heap bool) {
	m.traced++
	var below []facts.Frame
	faded := float64(s.count)
	for depth, pl := range s.stack {
		if pl.fn == nil || !m.scope.Ours(pl.fn) {
			below = slices.Concat([]facts.Frame{{Func: pl.name}}, below)
			continue
		}
		site := pl.fn.SiteAt(s.stack.instrs(depth, heap)[0])
		below = slices.Concat([]facts.Frame{{Func: pl.name, Pos: site.Pos}}, site.Via, below)
		for i := len(site.Via); i >= 0; i-- {
			line := below[i].Pos.WholeLine()
			// Recursion must not count a sample twice.
			if traces := m.traces[line]; len(traces) == 0 || traces[len(traces)-1].id != m.traced {
				m.traces[line] = append(traces, Trace{Site{pl.fn, site.Instr}, below[i+1:], float64(s.count), hits, m.traced, faded})
			}
		}
		faded *= fade
	}
}

// Through returns the samples that are on a line or below it. m may be nil.
func (m *Map) Through(line source.Pos) []Trace {
	if m == nil {
		return nil
	}
	return m.traces[line.WholeLine()]
}

// Near returns the samples that are on some lines of one file, or below them.
// Each counts once, and for less if it is in a function of interest further down.
func (m *Map) Near(from, to source.Pos) (samples float64) {
	counted := map[int]float64{}
	for line := from.Line; line <= to.Line; line++ {
		for _, t := range m.Through(source.Pos{File: from.File, Line: line}) {
			if more := t.faded - counted[t.id]; more > 0 {
				counted[t.id], samples = t.faded, samples+more
			}
		}
	}
	return samples
}
