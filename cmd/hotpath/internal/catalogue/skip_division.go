package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// skipDivision needs the remainder of a sum with a small constant, as in a ring, that
// is evaluated whenever its statement runs, and before any call in it.
var skipDivision = optimisation{id: "skip-division", cures: []Kind{Division}, gain: 0.8, advise: adviseSkipDivision}

func adviseSkipDivision(f *function, s Symptom) Remedy {
	n := s.Node
	const smallStep = 8
	x, remainder, y := n.Division()
	_, op, step := x.Binary()
	if k, ok := step.Int(); !remainder || !typed.Is[*ast.BinaryExpr](n) || op != token.ADD || !ok || k < 1 || k > smallStep || n.Any(typed.Node.IsRealCall) || !statementOf(n).OK() {
		return Remedy{}
	}
	name := f.fresh("next")
	outside := fmt.Sprintf("%s >= %s", name, y)
	if !typed.Has(x.Type(), types.IsUnsigned) {
		outside = name + " < 0 || " + outside
	}
	r := Remedy{
		Text: fmt.Sprintf("divide only when the sum leaves the range: put this before line %d, and write %s for %s", line(statementOf(n)), name, n),
		Code: code([]string{"%s := %s", "if %s {", "\t%[1]s %%= %[4]s", "}"}, name, x, outside, y),
	}
	if statementOf(n).Any(func(index typed.Node) bool {
		return typed.Is[*ast.IndexExpr](index) && index.Syntax().End() <= n.Syntax().Pos()
	}) {
		r.Caveat = fmt.Sprintf("a %s of zero then panics before an index that is out of range does", y)
	}
	return r
}
