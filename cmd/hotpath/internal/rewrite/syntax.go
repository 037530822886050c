package rewrite

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

func is[T any](x any) bool {
	_, ok := x.(T)
	return ok
}

func within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

// has reports whether n, or any syntax in it, matches.
func has(n ast.Node, match func(ast.Node) bool) bool {
	for inner := range ast.Preorder(n) {
		if match(inner) {
			return true
		}
	}
	return false
}

// role returns the field of its parent that holds n.
func role(n typed.Node) edge.Kind {
	kind, _ := n.Cursor.ParentEdge()
	return kind
}

// inList reports whether several statements may stand in the place of stmt.
func inList(stmt typed.Node) bool {
	kind := role(stmt)
	return kind == edge.BlockStmt_List || kind == edge.CaseClause_Body || kind == edge.CommClause_Body
}

// onlyElse returns the one statement in the else block of n, or nil. That is
// where a rewrite leaves the original code, which is not to be rewritten again.
func onlyElse(n ast.Node) ast.Node {
	if branch, ok := n.(*ast.IfStmt); ok {
		if block, ok := branch.Else.(*ast.BlockStmt); ok && len(block.List) == 1 {
			return block.List[0]
		}
	}
	return nil
}

// under returns the underlying type of e, which is invalid if e has none.
func (p *pass) under(e ast.Expr) types.Type {
	if t := p.TypesInfo.TypeOf(e); t != nil {
		return t.Underlying()
	}
	return types.Typ[types.Invalid]
}

func (p *pass) isBasic(e ast.Expr, info types.BasicInfo) bool {
	basic, ok := p.under(e).(*types.Basic)
	return ok && basic.Info()&info != 0
}

// isInt reports whether e has the type int itself.
func (p *pass) isInt(e ast.Expr) bool {
	return types.Identical(types.Default(p.TypesInfo.TypeOf(e)), types.Typ[types.Int])
}

func (p *pass) isConstant(e ast.Expr) bool { return p.TypesInfo.Types[e].Value != nil }

// intValue returns the value of e, if that is an integer constant.
func (p *pass) intValue(e ast.Expr) (int64, bool) {
	if !p.isConstant(e) {
		return 0, false
	}
	if value := constant.ToInt(p.TypesInfo.Types[e].Value); value.Kind() == constant.Int {
		return constant.Int64Val(value)
	}
	return 0, false
}

// builtin returns the name of the built-in function that n calls, or "".
func (p *pass) builtin(n ast.Node) string {
	if call, ok := n.(*ast.CallExpr); ok {
		if b, ok := typeutil.Callee(p.TypesInfo, call).(*types.Builtin); ok {
			return b.Name()
		}
	}
	return ""
}

// lengthOf returns x if e is len(x), and otherwise nil.
func (p *pass) lengthOf(e ast.Expr) ast.Expr {
	if e = ast.Unparen(e); p.builtin(e) == "len" {
		return e.(*ast.CallExpr).Args[0]
	}
	return nil
}

func (p *pass) isConversion(call *ast.CallExpr) bool { return p.TypesInfo.Types[call.Fun].IsType() }

// mentions reports whether the function uses the package with this path.
func (f *function) mentions(path string) bool {
	return has(f.decl, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		obj := f.TypesInfo.Uses[id]
		return obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == path
	})
}

// definition returns the declaration of fn, if it has a body in this package
// and no other under other build constraints.
func (p *pass) definition(fn *types.Func) *ast.FuncDecl {
	decl, ok := p.Decl(fn.Origin()).Func().Syntax().(*ast.FuncDecl)
	if !ok || p.TypesInfo.Defs[decl.Name] != fn.Origin() || decl.Body == nil || p.declared[declaredName(decl)] != 1 {
		return nil
	}
	return decl
}
