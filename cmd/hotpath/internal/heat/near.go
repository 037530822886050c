package heat

import "github.com/hotpath/hotpath/cmd/hotpath/internal/source"

// fade is what is left of a sample for each function of interest between it and
// a line. The further off the time is, the less an edit of that line can do about it.
const fade = 0.25

// A trace is a sample as one line on its stack sees it.
type trace struct {
	sample int
	weight float64
}

// addTraces notes s on every line of interest that is on its stack, inlined ones included.
func (m *Map) addTraces(s sample, heap bool) {
	m.traced++
	weight := float64(s.count)
	for depth, pl := range s.stack {
		if pl.fn == nil || !m.scope.Ours(pl.fn) {
			continue
		}
		site := pl.fn.SiteAt(s.stack.instrs(depth, heap)[0])
		lines := []source.Pos{site.Pos}
		for _, frame := range site.Via {
			lines = append(lines, frame.Pos)
		}
		for _, pos := range lines {
			m.traces[pos.WholeLine()] = append(m.traces[pos.WholeLine()], trace{m.traced, weight})
		}
		weight *= fade
	}
}

// Near returns the samples that are on some lines of one file, or below them.
// Each counts once, and for less if it is in a function of interest further down.
func (m *Map) Near(from, to source.Pos) (samples float64) {
	weights := map[int]float64{}
	for line := from.Line; line <= to.Line; line++ {
		for _, t := range m.traces[source.Pos{File: from.File, Line: line}] {
			if more := t.weight - weights[t.sample]; more > 0 {
				weights[t.sample], samples = t.weight, samples+more
			}
		}
	}
	return samples
}
