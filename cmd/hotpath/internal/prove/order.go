package prove

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Go orders only the calls and receives of a statement. The compiler reads most
// other operands after all of them, but some as soon as it meets them.

// Boxed reports whether the value of x may be put in an interface where it stands.
// Whether that reads x early depends on its size and on how it is written.
func (p *Package) Boxed(x ast.Expr) bool {
	n := p.Find(x)
	_, i := n.Cursor.ParentEdge()
	var t types.Type
	switch parent := n.Parent().Syntax().(type) {
	case *ast.AssignStmt:
		if n.Role() != edge.AssignStmt_Rhs {
			return false
		} else if t = p.Info.TypeOf(parent.Lhs[i]); t == nil { // the blank identifier
			return false
		}
	case *ast.ValueSpec:
		t = p.Info.Defs[parent.Names[max(i, 0)]].Type()
	case *ast.ReturnStmt:
		sig, _ := p.Info.TypeOf(nameOrLiteral(n.Parent().Func().Syntax())).(*types.Signature)
		t = sig.Results().At(i).Type()
	case *ast.BinaryExpr:
		return types.IsInterface(p.Info.TypeOf(parent.X)) || types.IsInterface(p.Info.TypeOf(parent.Y))
	case *ast.CallExpr:
		if n.Role() != edge.CallExpr_Args {
			return false
		}
		t = p.parameter(parent, i)
	case *ast.CompositeLit:
		t = p.element(parent, nil, i)
	case *ast.KeyValueExpr:
		t = p.element(n.Parent().Parent().Syntax().(*ast.CompositeLit), parent.Key, 0)
	default:
		return false
	}
	return t == nil || types.IsInterface(t)
}

func nameOrLiteral(fn ast.Node) ast.Expr {
	if decl, ok := fn.(*ast.FuncDecl); ok {
		return decl.Name
	}
	return fn.(*ast.FuncLit)
}

// parameter returns the type that argument i is given, or nil if that is not known.
func (p *Package) parameter(call *ast.CallExpr, i int) types.Type {
	tv := p.Info.Types[call.Fun]
	sig, ok := tv.Type.Underlying().(*types.Signature)
	if tv.IsType() {
		return tv.Type
	} else if !ok || sig.Params().Len() == 0 {
		return nil
	}
	last := sig.Params().Len() - 1
	t := sig.Params().At(min(i, last)).Type()
	if slice, ok := t.(*types.Slice); ok && sig.Variadic() && i >= last && !call.Ellipsis.IsValid() {
		return slice.Elem()
	}
	return t
}

// element is parameter for the element of a literal that has this key, or else the place i.
func (p *Package) element(literal *ast.CompositeLit, key ast.Expr, i int) types.Type {
	switch t := p.Info.TypeOf(literal).Underlying().(type) {
	case *types.Struct:
		if key != nil {
			return p.Info.TypeOf(key)
		}
		return t.Field(max(i, 0)).Type()
	case *types.Array:
		return t.Elem()
	case *types.Slice:
		return t.Elem()
	}
	return nil
}

// CalleeEarly reports whether the compiler works out all of the function value in
// call before the calls among the arguments. It does if that has a call too, as
// stack[len(stack)-1](pop()) has.
func (p *Package) CalleeEarly(call *ast.CallExpr) bool {
	return typeutil.StaticCallee(p.Info, call) == nil && p.Calls(call.Fun) && p.Calls(call.Args...)
}

// Calls reports whether any of the expressions, which may be nil, has a call or a receive.
func (p *Package) Calls(list ...ast.Expr) bool {
	for _, x := range list {
		if x != nil && p.Find(x).Any(func(n typed.Node) bool {
			if call, ok := n.Syntax().(*ast.CallExpr); ok {
				return !p.Info.Types[call.Fun].IsType() && p.Info.Types[call].Value == nil
			}
			unary, ok := n.Syntax().(*ast.UnaryExpr)
			return ok && unary.Op == token.ARROW
		}) {
			return true
		}
	}
	return false
}
