package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
)

// kinds has guesses for each kind of finding. gain is the share of its samples
// that a programmer might save without advice. Without a profile, weight is its
// relative cost, which each loop around it multiplies.
var kinds = map[Kind]struct{ gain, weight float64 }{
	Alloc:    {0.3, 16},
	Callee:   {0.3, 12},
	Discard:  {0.9, 0}, // which needs a profile
	Op:       {0.3, 8},
	Loop:     {0, 12}, // which is never without advice
	Inline:   {0.15, 6},
	Indirect: {0.15, 4},
	Bounds:   {0.15, 2},
	Spill:    {0.1, 1},
}

const (
	loopFactor = 3
	noiseGain  = 0.001
)

func (e *explainer) findings(f *facts.Func) []*Finding {
	loops := e.loops(f)
	all := slices.Concat(loops, e.callees(f), e.ops(f), e.discards[f])
	for _, call := range f.Calls {
		all = append(all, e.inline(f, call), e.indirect(f, call), e.allocatingCall(f, call))
	}
	for _, check := range f.Bounds {
		all = append(all, e.bounds(f, check))
	}
	for _, a := range f.Allocs {
		all = append(all, e.alloc(f, a))
	}
	for _, s := range f.Spills {
		all = append(all, e.spill(f, s))
	}
	all = slices.DeleteFunc(all, func(finding *Finding) bool { return finding == nil })
	for _, finding := range all {
		finding.inherit(loops)
		finding.RemedyID = finding.Remedy.ID
		finding.gain = cmp.Or(finding.Remedy.Gain, kinds[finding.Kind].gain)
		if finding.noise = finding.noise || strings.HasPrefix(finding.Callee, "testing."); finding.noise {
			finding.gain = noiseGain
		}
		if finding.heat = total(finding.hits); e.heat != nil {
			finding.Samples = new(round(finding.heat))
		}
	}
	return all
}

// inherit gives f the advice for a loop around it, if following that removes f too.
func (f *Finding) inherit(loops []*Finding) {
	if f.Remedy.ID != "" && f.Remedy.ID != catalogue.Expand || f.noise || !slices.Contains([]Kind{Inline, Bounds, Spill}, f.Kind) {
		return
	}
	for _, loop := range loops {
		if loop.Remedy.ID == catalogue.Expand && loop.instrs[f.instr] {
			f.Remedy = loop.Remedy
			f.Remedy.Gain = kinds[f.Kind].gain
		}
	}
}

// newFinding fills in what all kinds share.
func (e *explainer) newFinding(kind Kind, f *facts.Func, site facts.Site) *Finding {
	finding := &Finding{Kind: kind, Func: f.Name, In: f, LoopDepth: site.Depth + f.Depth(), instr: site.Instr, panics: site.Panics}
	finding.weight = kinds[kind].weight * math.Pow(loopFactor, float64(finding.LoopDepth))
	if site.Pos.File == "" { // an instruction without a position
		site.Pos = f.Pos
	}
	e.place(finding, facts.Frame{Func: f.Name, Pos: site.Pos}, site.Via)
	finding.LineIn = finding.Line
	origin, _ := e.usersFrame(f, site)
	finding.origin = origin.Pos
	return finding
}

// place puts a finding at frame, from where the inlined calls via lead on.
func (e *explainer) place(finding *Finding, frame facts.Frame, via []facts.Frame) {
	pos := e.prog.Source.WithCol(frame.Pos)
	finding.Func, finding.File, finding.Line, finding.Column = frame.Func, pos.File, pos.Line, pos.Col
	finding.Source, finding.Via = strings.TrimSpace(e.prog.Source.Line(pos)), nil
	for _, inlined := range via {
		finding.Via = append(finding.Via, Via{inlined.Func, inlined.Pos.File, inlined.Pos.Line})
	}
}

// near returns the hits on the instructions from i-before to i+after. A sample
// tends to land on the instruction after the one that took the time.
func (e *explainer) near(f *facts.Func, i, before, after int) (hits []*heat.Hit) {
	for j := i - before; j <= i+after && i >= 0; j++ {
		hits = append(hits, filter(e.heat.HitsAt(f, j), flat)...)
	}
	return hits
}

func flat(h *heat.Hit) bool  { return h.Callee == "" }
func below(h *heat.Hit) bool { return h.Callee != "" }

func filter[T any](s []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(s), func(x T) bool { return !keep(x) })
}

func total(hits []*heat.Hit) (samples float64) {
	for _, h := range hits {
		samples += h.Samples
	}
	return samples
}

func round(samples float64) int64 { return int64(math.Round(samples)) }

// inlinedIn says which inlined function a site is in.
func inlinedIn(site facts.Site) string {
	if len(site.Via) == 0 {
		return ""
	}
	return fmt.Sprintf(" in inlined %s (%s)", facts.ShortName(site.Via[len(site.Via)-1].Func), baseLine(site.Innermost()))
}

func (e *explainer) spill(f *facts.Func, s facts.Spill) *Finding {
	finding := e.newFinding(Spill, f, s.Site)
	finding.context, finding.variety = e.heat.At(f, s.Instr).Below, s.Cause
	finding.Vars, finding.Message = s.Vars, s.String()
	finding.noise = s.Cause != "" // it only restates the call
	counted := -1
	for _, m := range s.Moves {
		for i := max(m.Instr, counted+1); i <= m.Instr+1; i++ {
			finding.hits = append(finding.hits, e.near(f, i, 0, 0)...)
			counted = i
		}
	}
	return finding
}
