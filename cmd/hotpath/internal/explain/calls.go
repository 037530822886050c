package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/machine"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Without advice, inlining is hopeless for a callee that costs more than this many budgets.
const reachableBudgets = 2

func (e *explainer) inline(f *facts.Func, call facts.Call) *Finding {
	why, known := e.prog.WhyNotInlined(f, call)
	if !known || call.Delayed {
		return nil
	}
	callee := e.prog.Callee(call.Callee, f)
	if callerTooBig := callee.Inlining.Possible && why.Budget > 0; !mine(callee.Package) && !callerTooBig {
		return nil
	}
	finding := e.newFinding(Inline, f, call.Site)
	finding.Caller, finding.Callee = f.Name, call.Callee
	finding.Message = fmt.Sprintf("%s is not inlined: %s", facts.ShortName(call.Callee), plainReason(why.Reason))
	if why.Budget > 0 {
		finding.Func, finding.Cost, finding.Budget = call.Callee, why.Cost, why.Budget
		finding.Message += fmt.Sprintf(", cost %d is %d over the budget of %d", why.Cost, why.Cost-why.Budget, why.Budget)
	}
	if finding.noise = e.byBenchmark(f, call.Site); !finding.noise {
		finding.Remedy = e.advisor.Advise(catalogue.Symptom{
			Kind:   catalogue.NotInlined,
			Node:   e.find(call.Innermost(), typed.Is[*ast.CallExpr]),
			Callee: e.find(callee.Pos, typed.Is[*ast.FuncDecl]),
			Why:    why, Inlinable: callee.Inlining.Possible, Share: e.share(callee),
			Leaf: len(callee.Calls)+len(callee.Allocs)+len(callee.Code.Loops()) == 0,
		})
	}
	hopeless := finding.Remedy.ID == "" && (why.Budget == 0 || why.Cost > reachableBudgets*why.Budget)
	if finding.noise = finding.noise || hopeless; hopeless {
		finding.weight /= 2 * kinds[Inline].weight
	}

	// Inlining a small callee can speed up all of it, short of its loops. With
	// a large one it would save only the call.
	saved := func(h *heat.Hit) bool {
		return flat(h) && (h.Func.Code.AtEdge(h.Instr) || !finding.noise && h.Func.Code.Depth(h.Instr) == 0)
	}
	finding.hits = append(e.near(f, call.Instr, 2, 1), filter(e.heat.HitsFrom(f, call.Instr), saved)...)
	return finding
}

// share returns a function that gives the part of f's own samples that is on
// some of its lines, or nil if f has too few.
func (e *explainer) share(f *facts.Func) func(from, to int) float64 {
	if e.heat == nil || e.report.Profile == "heap" || e.heat.Flat[f.Name] < heat.LeastSamples {
		return nil
	}
	return func(from, to int) float64 {
		var part, whole float64
		for i := range f.Code.Instrs {
			cell := e.heat.At(f, i)
			if whole += cell.Flat + cell.Below; from <= f.OuterPos(i).Line && f.OuterPos(i).Line <= to {
				part += cell.Flat + cell.Below
			}
		}
		return part / whole
	}
}

func plainReason(reason string) string {
	switch reason {
	case "unhandled op DEFER":
		return "it has a defer statement"
	case "unhandled op GO":
		return "it has a go statement"
	}
	return reason
}

func (e *explainer) indirect(f *facts.Func, call facts.Call) *Finding {
	if call.Callee != "" || call.Delayed || call.Depth+f.Depth() == 0 {
		return nil
	}
	finding := e.newFinding(Indirect, f, call.Site)
	finding.Message = fmt.Sprintf("%s is called through %s in a loop%s", cmp.Or(call.Expr, "a function"), call.Through(), inlinedIn(call.Site))
	atEdge := func(h *heat.Hit) bool { return flat(h) && h.Func.Code.AtEdge(h.Instr) }
	finding.hits = append(e.near(f, call.Instr, 3, 1), filter(e.heat.HitsFrom(f, call.Instr), atEdge)...)
	finding.context = e.heat.At(f, call.Instr).Below
	finding.noise = e.byBenchmark(f, call.Site)
	if usual, mixed := e.usualCallee(f, call.Instr); call.Dispatch == machine.Interface && !mixed && !finding.noise {
		finding.Remedy = e.advisor.Advise(catalogue.Symptom{Kind: catalogue.Indirect, Node: e.find(call.Innermost(), typed.Is[*ast.CallExpr]), Usual: usual})
	}
	return finding
}

// usualCallee returns the function that has four fifths of the samples below an
// indirect call. If there are samples but no such function, the callees are mixed.
func (e *explainer) usualCallee(f *facts.Func, instr int) (symbol string, mixed bool) {
	samples := map[string]float64{}
	from, outside := e.heat.HitsFrom(f, instr), filter(e.heat.HitsAt(f, instr), below)
	for _, h := range from {
		samples[h.Func.Name] += h.Samples
	}
	for _, h := range outside {
		samples[h.Callee] += h.Samples
	}
	whole := total(slices.Concat(from, outside))
	for name, part := range samples {
		if 5*part >= 4*whole {
			return name, false
		}
	}
	return "", whole > 0
}
