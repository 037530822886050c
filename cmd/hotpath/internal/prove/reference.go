package prove

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// HidesCapacity reports whether what is done with the slice n is the same for any capacity.
func (v *View) HidesCapacity(n typed.Node) bool { return v.hidesCapacity(n, map[*types.Var]bool{}) }

func (v *View) hidesCapacity(n typed.Node, seen map[*types.Var]bool) bool {
	kind, position := n.Cursor.ParentEdge()
	switch parent := n.Parent().Syntax(); kind {
	case edge.IndexExpr_X, edge.RangeStmt_X, edge.AssignStmt_Lhs, edge.BinaryExpr_X, edge.BinaryExpr_Y:
		return true
	case edge.ParenExpr_X:
		return v.hidesCapacity(n.Parent(), seen)
	case edge.SliceExpr_X:
		cut := parent.(*ast.SliceExpr)
		return !cut.Slice3 && (cut.High == nil || v.withinLength(cut)) && v.hidesCapacity(n.Parent(), seen)
	case edge.AssignStmt_Rhs, edge.ValueSpec_Values:
		targets, _ := typed.Sides(parent)
		return targets != nil && v.variableHidesCapacity(v.Variable(targets[position]), seen)
	case edge.CallExpr_Args:
		return v.callHidesCapacity(parent.(*ast.CallExpr), position, seen)
	}
	return false
}

// withinLength reports whether cut is x[:len(x)], perhaps less a constant.
func (v *View) withinLength(cut *ast.SliceExpr) bool {
	high := cut.High
	if less, ok := high.(*ast.BinaryExpr); ok && less.Op == token.SUB && typed.IsSyntax[*ast.BasicLit](less.Y) {
		high = less.X
	}
	// The message of a panic for a negative bound does not give the capacity.
	return v.Variable(cut.X) != nil && v.Variable(cut.X) == v.Variable(v.LengthOf(high))
}

func (v *View) variableHidesCapacity(local *types.Var, seen map[*types.Var]bool) bool {
	if local == nil || !IsLocal(local) || local.Kind() == types.ResultVar || !typed.Under[*types.Slice](local.Type()) || !v.Settled(local) {
		return false
	}
	if seen[local] {
		return true
	}
	seen[local] = true
	return !slices.ContainsFunc(v.Uses(local), func(use typed.Node) bool { return !v.hidesCapacity(use, seen) })
}

func (v *View) callHidesCapacity(call *ast.CallExpr, position int, seen map[*types.Var]bool) bool {
	if v.Unsettled(call.Fun).OK() {
		return false
	}
	switch v.Builtin(call) {
	case "len", "copy", "clear":
		return true
	case "append":
		return position == 1 && call.Ellipsis.IsValid()
	}
	fn := typeutil.StaticCallee(v.TypesInfo, call)
	if fn == nil {
		return v.Find(call).IsConversion() && v.IsBasic(call, types.IsString)
	}
	signature := fn.Origin().Signature()
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if sel := v.TypesInfo.Selections[selector]; signature.Variadic() || sel != nil && sel.Kind() == types.MethodExpr {
		return false
	}
	switch fn.Pkg().Path() {
	case "bytes", "slices", "unicode/utf8", "crypto/md5", "crypto/sha1", "crypto/sha256", "crypto/sha512":
		// Those that return no slice keep none, though one hands its target to the caller's function.
		return signature.Recv() == nil && (fn.Name() != "BinarySearchFunc" || position == 0) && !slices.ContainsFunc(slices.Collect(signature.Results().Variables()), func(result *types.Var) bool {
			return !typed.Under[*types.Basic](result.Type()) && !typed.Under[*types.Array](result.Type())
		})
	}
	return v.Definition(fn) != nil && v.variableHidesCapacity(signature.Params().At(position), seen)
}

// Confined reports whether no mention of the slice, array or pointer v can keep
// a reference to its memory, other than those that allowed accepts.
func (p *Package) Confined(v *types.Var, allowed func(typed.Node) bool) bool {
	owner := p.Decl(v).Func()
	confined := func(use typed.Node) bool {
		for use.Role() == edge.SliceExpr_X {
			use = use.Parent()
		}
		switch parent := use.Parent(); {
		case use.Func() != owner:
			return false
		case use.Role() == edge.IndexExpr_X:
			return parent.Access() != typed.Exposed
		case use.Role() == edge.RangeStmt_X:
			// The values of an array come from a copy, and those of a pointer to it do not.
			_, array := use.Type().Underlying().(*types.Array)
			return !array || parent.Syntax().(*ast.RangeStmt).Value == nil
		case typed.Is[*ast.GoStmt](parent.Parent()), typed.Is[*ast.DeferStmt](parent.Parent()):
			return false
		case parent.Calls("len", "cap", "copy", "clear"):
			return true
		case parent.IsConversion():
			return typed.Has(parent.Type(), types.IsString)
		}
		callee, _ := use.Parent().Callee().(*types.Func)
		if callee != nil && callee.Pkg() != nil && callee.Pkg().Path() == "encoding/binary" && strings.Contains(callee.Name(), "int") {
			return !strings.HasPrefix(callee.Name(), "Append")
		}
		return allowed(use)
	}
	return !slices.ContainsFunc(p.Uses(v), func(use typed.Node) bool { return !confined(use) })
}
