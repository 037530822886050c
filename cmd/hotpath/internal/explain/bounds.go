package explain

import (
	"go/ast"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

func (e *explainer) bounds(f *facts.Func, check facts.Bounds) *Finding {
	finding := e.newFinding(Bounds, f, check.Site)
	n := e.find(check.Innermost(), func(n typed.Node) bool { return checked(n, check.Slice) })
	finding.Message = "bounds check"
	if check.Slice {
		finding.Message = "slice bounds check"
	}
	if n.IsConversion() {
		finding.Message = "length check in a conversion to an array"
	} else if n.OK() {
		finding.Message += " on " + facts.Shorten(n.String())
	}
	finding.Message += inlinedIn(check.Site)
	if finding.hits = e.near(f, check.Instr, 1, 1); !check.Slice {
		finding.Remedy = e.advise(catalogue.Bounds, n)
	}
	if e.heat != nil && check.Depth > 0 {
		finding.context = float64(e.heat.Cumulative[f.Name])
	}
	return finding
}

// checked reports whether n can need a bounds check, of a slicing or of an index.
func checked(n typed.Node, slicing bool) bool {
	if slicing {
		return typed.Is[*ast.SliceExpr](n) || n.IsConversion() && typed.ArrayOf(n.Type()) != nil
	}
	operand, index := n.Index()
	switch operand.Type().Underlying().(type) {
	case *types.Map, *types.Signature:
		return false
	}
	return operand.OK() && (typed.ArrayOf(operand.Type()) == nil || index.Const() == nil)
}
