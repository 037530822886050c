package explain

import (
	"go/types"
	"strconv"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/machine"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// ops reports the slow instructions in the user's own code: those with samples,
// and divisions of integers in a loop.
func (e *explainer) ops(f *facts.Func) (found []*Finding) {
	for i := range f.Code.Instrs {
		slow, last := f.Code.Slow(i)
		if slow == 0 {
			continue
		}
		site, hits := f.SiteAt(i), e.near(f, i, 0, last-i+1)
		frame, library := e.usersFrame(f, site)
		if len(library) > 0 || len(hits) == 0 && (slow != machine.Divide || site.Depth+f.Depth() == 0) {
			continue
		}
		finding := e.newFinding(Op, f, site)
		finding.hits, finding.variety = hits, strconv.Itoa(int(slow))
		switch slow {
		case machine.Atomic:
			finding.Message = "an atomic operation"
		case machine.BlockMove:
			finding.Message = "a large value is copied or cleared"
		default:
			n := e.find(frame.Pos, func(n typed.Node) bool {
				x, _, divisor := n.Division()
				integer := typed.Has(x.Type(), types.IsInteger)
				return x.OK() && n.Const() == nil && integer == (slow == machine.Divide) && (!integer || divisor.Const() == nil)
			})
			finding.Message = "division by a variable"
			if slow == machine.DivideFloat {
				finding.Message = "floating-point division"
			}
			if n.OK() {
				finding.Message += " in " + facts.Shorten(n.String())
				frame.Pos, finding.Remedy = n.Pos(), e.advise(catalogue.Division, n)
			}
		}
		e.place(finding, frame, nil)
		found = append(found, finding)
	}
	return found
}
