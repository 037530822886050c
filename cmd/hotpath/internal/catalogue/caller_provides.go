package catalogue

import (
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// callerProvides needs a slice from make that is returned, and that neither the
// function nor a caller in its package is seen to keep.
var callerProvides = optimisation{id: CallerProvides, cures: []Kind{Escape}, gain: 0.5, advise: adviseCallerProvides}

func adviseCallerProvides(f *function, s Symptom) Remedy {
	n := s.Node
	v, fn, args := holder(n), f.object(), n.Args()
	returned := func(use typed.Node) bool { return typed.Is[*ast.ReturnStmt](use.Parent()) }
	if v == nil || !n.Calls("make") || len(args) != 2 || elem(v.Type()) == nil || n.Loop().OK() ||
		!typed.Is[*ast.FuncDecl](n.Func()) || !f.Confined(v, returned) || args[1].Any(typed.Node.IsRealCall) {
		return Remedy{}
	}
	if slices.ContainsFunc(f.Uses(fn), func(use typed.Node) bool { return stored(use.Parent()) }) {
		return Remedy{} // one buffer would make those results the same
	}
	dst := f.fresh("dst")
	return Remedy{
		Text:   fmt.Sprintf("add a variant of %s that takes %s %s, for callers with a buffer to reuse, and starts", fn.Name(), dst, n.TypeString(v.Type())),
		Code:   code([]string{"%s := slices.Grow(%s[:0], %s)[:%[3]s]", "clear(%[1]s)"}, v.Name(), dst, args[1]),
		Caveat: fmt.Sprintf("it overwrites %s, so a caller must be done with the last result, and pass nothing that overlaps the input", dst),
	}
}

// stored reports whether the value of n goes, directly or by way of a local, into
// a field, an element or a channel.
func stored(n typed.Node) bool {
	directly := func(n typed.Node) bool {
		kind, i := n.Cursor.ParentEdge()
		if call := n.Parent(); kind == edge.CallExpr_Args && call.Calls("append") {
			return i > 0 && !call.Syntax().(*ast.CallExpr).Ellipsis.IsValid()
		}
		to := n.AssignedTo()
		return kind == edge.CompositeLit_Elts || kind == edge.KeyValueExpr_Value || kind == edge.SendStmt_Value ||
			to.OK() && !typed.Is[*ast.Ident](to)
	}
	v := n.AssignedTo().Local()
	return directly(n) || v != nil && slices.ContainsFunc(n.Pkg.Uses(v), directly)
}
