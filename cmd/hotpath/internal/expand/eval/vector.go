package eval

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
)

// Lanes compiles the loops of a function that are marked Vector. It gets the function
// before its arrays are split, and may get it again in another form.
type Lanes func(*code.Func)

// mark notes on out that it stands for the loop s. Until done is called, what is
// evaluated is within a marked loop if s is one.
func (e *evaluator) mark(out *code.Stmt, s ast.Stmt) (done func()) {
	outer := e.inLanes
	out.Pos, out.Vector = s.Pos(), e.directives.Has(s, directive.Vector)
	e.inLanes = outer || out.Vector
	return func() { e.inLanes = outer }
}

// reachesVector reports whether root has a marked loop, or calls a function that does.
func (e *evaluator) reachesVector(root ast.Node) bool {
	if known, ok := e.reaches[root]; ok || !e.anyVector {
		return known
	}
	e.reaches[root] = false // a cycle adds nothing
	for n := range ast.Preorder(root) {
		decl := e.calledDecl(n)
		if e.directives.Has(n, directive.Vector) || decl != nil && e.reachesVector(decl) {
			e.reaches[root] = true
			break
		}
	}
	return e.reaches[root]
}

// calledDecl returns the function of the package that n calls, if it is such a call.
func (e *evaluator) calledDecl(n ast.Node) *ast.FuncDecl {
	if call, ok := n.(*ast.CallExpr); ok {
		if callee := typeutil.StaticCallee(e.Info, call); callee != nil {
			return e.FuncDecl(callee)
		}
	}
	return nil
}

// asBranch writes down left && x.Y, or ||, as an if, so that the calls in x.Y can be inlined.
// Outside a marked loop it returns nil: there a call costs little.
func (e *evaluator) asBranch(x *ast.BinaryExpr, left *code.Expr) *code.Expr {
	t, calls := e.typeOf(x), false
	for n := range ast.Preorder(x.Y) {
		calls = calls || e.calledDecl(n) != nil
	}
	if !e.inLanes || !calls || e.frozen > 0 || e.unsettled || t != types.Typ[types.Bool] {
		return nil
	}
	e.flush(x.Pos())
	v := &code.Var{Name: "holds", Type: t}
	e.emit(code.NewAssign(v.Ref(), token.DEFINE, left))
	out := &code.Stmt{Kind: code.If, Rhs: []*code.Expr{v.Ref()}}
	if x.Op == token.LOR {
		out.Rhs[0] = &code.Expr{Op: code.Unary, Tok: token.NOT, Type: t, Args: []*code.Expr{v.Ref()}, Safe: true}
	}
	e.emit(out)
	skipped := e.clone()
	out.Body = e.collect(func() { e.emit(code.NewAssign(v.Ref(), token.ASSIGN, e.expr(x.Y))) })
	e.join(skipped)
	return v.Ref()
}
