package catalogue

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// avoidDefer needs a small callee with one unconditional defer, no other call, and no return before its end.
var avoidDefer = optimisation{id: "avoid-defer", cures: []Kind{NotInlined}, gain: 0.4, advise: adviseAvoidDefer}

func adviseAvoidDefer(f *function, s Symptom) Remedy {
	n := f.node
	statements := n.Body().Statements()
	i := slices.IndexFunc(statements, typed.Is[*ast.DeferStmt])
	if s.Why.Reason != "unhandled op DEFER" || i < 0 || f.object().Signature().Results().Len() > 0 || n.Any(typed.Is[*ast.ReturnStmt]) {
		return Remedy{}
	}
	call := statements[i].Sub(statements[i].Syntax().(*ast.DeferStmt).Call)
	callee := f.Decl(call.Callee()).Func()
	changes := func(x typed.Node) bool { return x.Local() != nil && !f.OnlyRead(x.Local()) }
	otherCall := func(n typed.Node) bool { return n != call && (n.IsRealCall() || n.Calls("panic")) }
	if !typed.Is[*ast.FuncDecl](callee) || len(call.Args()) > 0 || call.Any(changes) || n.Any(otherCall) ||
		callee.Any(func(n typed.Node) bool { return n.Calls("recover") }) || prove.Cost(n.Body(), callee.Body())-prove.CallCost > prove.InlineBudget {
		return Remedy{}
	}
	// A deferred method binds its receiver at once, so that must be a pointer that stays the same.
	if selector, ok := call.Syntax().(*ast.CallExpr).Fun.(*ast.SelectorExpr); ok {
		if _, pointer := call.Callee().(*types.Func).Signature().Recv().Type().(*types.Pointer); !pointer || call.Sub(selector.X).Local() == nil {
			return Remedy{}
		}
	}
	return Remedy{
		Text:   fmt.Sprintf("remove the defer on line %d, and end %s with", line(statements[i]), f.object().Name()),
		Code:   call.String(),
		Caveat: "that call is then skipped if a statement before it panics",
	}
}
