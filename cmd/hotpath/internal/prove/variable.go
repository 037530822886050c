package prove

import (
	"go/ast"
	"go/constant"
	"go/types"
	"go/version"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// IsLocal reports whether a function declares obj.
func IsLocal(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && obj.Parent() != nil && obj.Parent() != obj.Pkg().Scope() && obj.Parent().Parent() != obj.Pkg().Scope()
}

// Private reports whether, while the code at runs, v can change only by an
// assignment that names it there: not by a call, a pointer or a goroutine.
func Private(v *types.Var, at typed.Node) bool {
	if v == nil || !IsLocal(v) {
		return false
	}
	decl := at.Pkg.Decl(v)
	home := decl.Func()
	// Before Go 1.22, each pass of a range assigns the variables that it declares.
	if at.Func() != home && typed.Is[*ast.RangeStmt](decl.Parent()) && version.Compare(at.Pkg.TypesInfo.FileVersions[decl.File()], "go1.22") < 0 {
		return false
	}
	return !slices.ContainsFunc(at.Pkg.Uses(v), func(use typed.Node) bool {
		how := use.Access()
		return how == typed.Exposed || how == typed.Written && (use.Func() != home || at.Func() != home)
	})
}

// OnlyRead reports whether v is a local variable that keeps its first value.
func (p *Package) OnlyRead(v *types.Var) bool {
	return v != nil && IsLocal(v) && !slices.ContainsFunc(p.Uses(v), func(use typed.Node) bool { return use.Access() != typed.Read })
}

// ChangedIn reports whether the code in n assigns v or takes its address.
func (p *Package) ChangedIn(v *types.Var, n ast.Node) bool {
	return slices.ContainsFunc(p.Uses(v), func(use typed.Node) bool { return typed.Within(use.Syntax().Pos(), n) && use.Access() != typed.Read })
}

// UsedIn reports whether the code in n refers to obj.
func (p *Package) UsedIn(obj types.Object, n ast.Node) bool {
	return slices.ContainsFunc(p.Uses(obj), func(use typed.Node) bool { return typed.Within(use.Syntax().Pos(), n) })
}

// ConstantString returns the string that e is in every build, and the constant
// expression that gives it: e, or the value of a local variable that keeps it.
func (v *View) ConstantString(e ast.Expr) (value string, constantExpr ast.Expr, ok bool) {
	n := v.Expr(e)
	if local := v.Variable(e); v.OnlyRead(local) {
		n = v.Initial(local)
	}
	if n.Const() == nil || n.Const().Kind() != constant.String || !v.Portable(n.Syntax().(ast.Expr)) {
		return "", nil, false
	}
	return constant.StringVal(n.Const()), n.Syntax().(ast.Expr), true
}
