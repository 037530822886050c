package explain

import (
	"go/ast"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// loops reports the loops in f's code that have a faster form as a whole.
func (e *explainer) loops(f *facts.Func) (found []*Finding) {
	seen := map[typed.Node]bool{}
	for _, loop := range f.Code.Loops() { // outer ones first
		site := f.SiteAt(loop.Branch)
		unrolled := func(outer *Finding) bool {
			return (outer.Remedy.ID == catalogue.Expand || outer.Remedy.ID == catalogue.Vector) && outer.instrs[site.Instr]
		}
		for _, frame := range frames(f, site) {
			n := e.at(frame.Pos).Up((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil))
			if !n.OK() || seen[n] || slices.ContainsFunc(found, unrolled) {
				continue
			}
			seen[n] = true
			finding := e.newFinding(Loop, f, site)
			e.claimLoop(finding, n)
			if advice := e.advisor.Advise(catalogue.Symptom{Kind: catalogue.Loop, Node: n, Hot: len(finding.hits) > 0}); advice.ID != "" {
				e.place(finding, facts.Frame{Func: frame.Func, Pos: n.Pos()}, nil)
				finding.Remedy, finding.Message, finding.origin = advice, advice.Problem, n.Pos()
				found = append(found, finding)
			}
		}
	}
	return found
}

// claimLoop gives a finding the instructions of the loop n, their samples, and
// those of the user's functions that they call.
func (e *explainer) claimLoop(finding *Finding, n typed.Node) {
	f, from, to := finding.In, n.Pos(), source.PosOf(n.Pkg.Fset, n.Syntax().End())
	inside := func(frame facts.Frame) bool {
		return frame.Pos.File == from.File && from.Line <= frame.Pos.Line && frame.Pos.Line <= to.Line
	}
	finding.instrs = map[int]bool{}
	for i := range f.Code.Instrs {
		if f.Code.Depth(i) > 0 && slices.ContainsFunc(frames(f, f.SiteAt(i)), inside) {
			finding.instrs[i] = true
			finding.hits = append(finding.hits, filter(append(e.heat.HitsAt(f, i), e.heat.HitsFrom(f, i)...), flat)...)
		}
	}
}
