package typed

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
)

// These answer for bare syntax what the methods of Node do for a Node.

// IsSyntax reports whether n is a T.
func IsSyntax[T ast.Node](n ast.Node) bool {
	_, ok := n.(T)
	return ok
}

// AnySyntax reports whether n, or any syntax in it, matches.
func AnySyntax(n ast.Node, match func(ast.Node) bool) bool {
	for inner := range ast.Preorder(n) {
		if match(inner) {
			return true
		}
	}
	return false
}

// Within reports whether pos is in n.
func Within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

// Sides returns the two sides of x = y, x := y or var x = y.
func Sides(stmt ast.Node) (targets, values []ast.Expr) {
	switch stmt := stmt.(type) {
	case *ast.AssignStmt:
		if stmt.Tok == token.ASSIGN || stmt.Tok == token.DEFINE {
			return stmt.Lhs, stmt.Rhs
		}
	case *ast.DeclStmt:
		if decl := stmt.Decl.(*ast.GenDecl); decl.Tok == token.VAR && len(decl.Specs) == 1 {
			return Sides(decl.Specs[0])
		}
	case *ast.ValueSpec:
		for _, name := range stmt.Names {
			targets = append(targets, name)
		}
		return targets, stmt.Values
	}
	return nil, nil
}

// Expr returns the Node of e, without any parentheses around it.
func (pkg *Package) Expr(e ast.Expr) Node { return pkg.Root().Sub(e) }

// TypeOf returns the type of e, or the invalid type.
func (pkg *Package) TypeOf(e ast.Expr) types.Type { return pkg.Find(e).Type() }

// IsBasic reports whether the type of e is basic, with one of the properties in info.
func (pkg *Package) IsBasic(e ast.Expr, info types.BasicInfo) bool { return Has(pkg.TypeOf(e), info) }

// IsInt reports whether e has the type int itself.
func (pkg *Package) IsInt(e ast.Expr) bool {
	return types.Identical(types.Default(pkg.TypeOf(e)), types.Typ[types.Int])
}

// IsConstant reports whether e is constant in this build.
func (pkg *Package) IsConstant(e ast.Expr) bool { return pkg.TypesInfo.Types[e].Value != nil }

// Builtin returns the name of the built-in function that n calls, or "".
func (pkg *Package) Builtin(n ast.Node) string {
	if builtin, ok := pkg.Find(n).Callee().(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

// LengthOf returns x if e is len(x), and otherwise nil.
func (pkg *Package) LengthOf(e ast.Expr) ast.Expr {
	if e = ast.Unparen(e); pkg.Builtin(e) == "len" {
		return e.(*ast.CallExpr).Args[0]
	}
	return nil
}

// Variable returns the variable that the identifier e names, or nil.
func (pkg *Package) Variable(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if v, ok := pkg.TypesInfo.ObjectOf(id).(*types.Var); ok && !v.IsField() {
		return v
	}
	return nil
}

// Same reports whether x and y apply the same operations to the same objects.
func (pkg *Package) Same(x, y ast.Expr) bool {
	x, y = ast.Unparen(x), ast.Unparen(y)
	objects := func(e ast.Expr) (list []types.Object) {
		for n := range ast.Preorder(e) {
			if id, ok := n.(*ast.Ident); ok {
				list = append(list, pkg.TypesInfo.ObjectOf(id))
			}
		}
		return list
	}
	return reflect.TypeOf(x) == reflect.TypeOf(y) && slices.Equal(objects(x), objects(y)) && types.ExprString(x) == types.ExprString(y)
}
