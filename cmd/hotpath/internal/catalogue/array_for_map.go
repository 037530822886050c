package catalogue

import (
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// arrayForMap needs a map with bytes for keys that is only made and indexed.
var arrayForMap = optimisation{id: "array-for-map", cures: []Kind{InCallee}, gain: 0.9, advise: adviseArrayForMap}

func adviseArrayForMap(f *function, s Symptom) Remedy {
	n := s.Node
	m, _ := n.Index()
	t, ok := m.Type().Underlying().(*types.Map)
	if !ok || !isByte(t.Key().Underlying()) || !f.owned(m.Var()) || m.Var().IsField() || m.Sizeof(t.Elem()) > 16 || m.Sizeof(t.Elem()) == 0 {
		return Remedy{}
	}
	// Without len, range or a second result, an absent key cannot be told from a zero.
	indexed := func(use typed.Node) bool {
		_, twoResults := use.Parent().Type().(*types.Tuple)
		return use.Role() == edge.IndexExpr_X && !twoResults
	}
	initial := n.Pkg.Initial(m.Var())
	if !all(n.Pkg.Uses(m.Var()), indexed) || initial.Any(typed.Node.IsRealCall) || !initial.Calls("make") && !typed.Is[*ast.CompositeLit](initial) {
		return Remedy{}
	}
	r := Remedy{Text: "the keys are bytes, so an array will do"}
	r.Code = fmt.Sprintf("var %s [256]%s", m, m.TypeString(t.Elem()))
	if literal, ok := initial.Syntax().(*ast.CompositeLit); ok && len(literal.Elts) > 0 {
		if !all(literal.Elts, func(e ast.Expr) bool { return initial.Sub(e.(*ast.KeyValueExpr).Key).Const() != nil }) {
			return Remedy{}
		}
		r.Code = fmt.Sprintf("var %s = [256]%s{...}", m, m.TypeString(t.Elem()))
	}
	return r
}
