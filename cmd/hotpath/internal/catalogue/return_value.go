package catalogue

import (
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// returnValue needs an unexported function that only returns &T{...}, with no defer to see or
// change that, and whose callers only read the result's fields.
var returnValue = optimisation{id: "return-value", cures: []Kind{Escape}, gain: 0.8, advise: adviseReturnValue}

func adviseReturnValue(f *function, s Symptom) Remedy {
	n := s.Node
	fn := f.object()
	if !f.SeesAllUses(fn) || fn.Signature().Recv() != nil || fn.Signature().Results().Len() != 1 ||
		!typed.Is[*ast.ReturnStmt](n.Parent()) || !typed.Is[*ast.FuncDecl](n.Func()) ||
		f.node.Any(typed.Is[*ast.DeferStmt]) || !types.Identical(fn.Signature().Results().At(0).Type(), n.Type()) {
		return Remedy{}
	}
	values, ok := results(n, 0)
	readsField := func(use typed.Node) bool {
		return use.Role() == edge.SelectorExpr_X && use.Parent().Var() != nil && use.Parent().Access() == typed.Read
	}
	onlyRead := func(use typed.Node) bool {
		call := use.Parent()
		x := call.AssignedTo()
		return use.Role() == edge.CallExpr_Fun &&
			(readsField(call) || x.Local() != nil && x.Pkg.Decl(x.Local()) == x && all(x.Pkg.Uses(x.Local()), readsField))
	}
	if !ok || !all(values, func(n typed.Node) bool { return literal(n).OK() }) || !all(f.Uses(fn), onlyRead) {
		return Remedy{}
	}
	return Remedy{
		Text: fmt.Sprintf("callers only read its fields, so let %s return a %s", fn.Name(), n.TypeString(literal(n).Type())),
		Code: "return " + literal(n).String(),
	}
}
