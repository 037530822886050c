package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// concreteResult needs an interface result that always holds one concrete type.
var concreteResult = optimisation{id: "concrete-result", cures: []Kind{Boxed}, gain: 0.7, advise: adviseConcreteResult}

func adviseConcreteResult(f *function, s Symptom) Remedy {
	n := s.Node
	fn := f.object()
	kind, i := n.Cursor.ParentEdge()
	if kind != edge.ReturnStmt_Results || !typed.Is[*ast.FuncDecl](n.Func()) || types.IsInterface(n.Type()) {
		return Remedy{}
	}
	values, ok := results(n, i)
	if !ok || !all(values, func(other typed.Node) bool { return types.Identical(other.Type(), n.Type()) }) {
		return Remedy{}
	}
	return Remedy{
		Text: fmt.Sprintf("%s always returns a %s: give the hot callers a variant that says so", fn.Name(), n.TypeString(n.Type())),
		Code: fmt.Sprintf("func ...%s(...) %s {", f.fresh(fn.Name()+"Concrete"), resultList(n, fn, i)),
	}
}

// resultList spells the results of f, with the type of n for result i.
func resultList(n typed.Node, f *types.Func, i int) string {
	if f.Signature().Results().Len() == 1 {
		return n.TypeString(n.Type())
	}
	vars := slices.Collect(f.Signature().Results().Variables())
	vars[i] = types.NewParam(token.NoPos, nil, vars[i].Name(), n.Type())
	return n.TypeString(types.NewTuple(vars...))
}
