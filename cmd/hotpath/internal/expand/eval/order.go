package eval

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// An order is what has been evaluated of the current statement. The body of an
// inlined call goes before the statement, and must not overtake any of it.
type order struct {
	pending []*code.Expr // calls and the like, in their order

	// unsettled is set by an operand that the language lets the compiler read
	// before or after the calls to its right, and that it reads before them in
	// some cases. Only by leaving those calls in place is the outcome the same.
	unsettled bool
}

// freeze keeps statements from being put before the expressions that are
// evaluated until thaw is called: those that run only sometimes, or often.
func (e *evaluator) freeze() (thaw func()) {
	e.frozen++
	return func() { e.frozen-- }
}

// ordered records that x, like a call, happens before the calls to its right.
func (e *evaluator) ordered(x *code.Expr) *code.Expr {
	if _, tuple := x.Type.(*types.Tuple); !tuple && x.Type != nil && e.frozen == 0 {
		e.pending = append(e.pending, x)
	}
	return x
}

// flush makes the calls of this statement so far, so that an inlined one can
// follow them. Variables are read after all calls, as the compiler has it.
func (e *evaluator) flush(pos token.Pos) {
	for _, x := range e.pending {
		v := &code.Var{Name: "t", Type: x.Type, Fixed: true, Temp: true}
		e.emit(code.NewAssign(v.Ref(), token.DEFINE, e.convertTo(new(*x), x.Type, pos)))
		*x = *v.Ref()
	}
}

// unsettles reports whether the compiler may copy x, or an operand of it, as soon as it meets it.
func unsettles(x *code.Expr) bool {
	switch x.Op {
	case code.Assert:
		return true
	case code.Index:
		return typed.Under[*types.Map](x.Args[0].Type) || code.IsTypeParam(x.Args[0].Type)
	case code.Binary:
		return (x.Tok == token.EQL || x.Tok == token.NEQ) && (aggregate(x.Args[0].Type) || aggregate(x.Args[1].Type))
	case code.Convert: // which may be one of a string to a slice
		return code.IsTypeParam(x.Args[1].Type) && typed.Under[*types.Slice](x.Type)
	}
	return false
}

func aggregate(t types.Type) bool {
	return typed.Under[*types.Array](t) || typed.Under[*types.Struct](t) || code.IsTypeParam(t)
}

// steady reports whether it makes no difference when in its statement x is evaluated.
func (e *evaluator) steady(x *code.Expr) bool {
	return x == nil || x.Constant || x.Total() && !x.Has(func(y *code.Expr) bool {
		switch y.Op {
		case code.Local:
			return !e.tracked[y.Var] && !y.Var.Fixed
		case code.Const, code.Unary, code.Binary, code.Convert, code.TypeName, code.Package, code.Verbatim:
			return false
		case code.Global:
			return y.Type != nil && !y.Bare
		}
		return true
	})
}

// bounds evaluates those of a slice expression. The compiler reads each that is
// not a mere name before the calls in the next, which must therefore stay in place.
func (e *evaluator) bounds(source ...ast.Expr) (bounds []*code.Expr) {
	for i, x := range source {
		y := e.expr(x)
		if bounds = append(bounds, y); e.steady(y) || !e.Calls(source[i+1:]...) {
			continue
		}
		if _, name := ast.Unparen(x).(*ast.Ident); !name && (y.Op == code.Local || y.Op == code.Global) {
			panic(obstacle{x.Pos(), leftOpen})
		}
		defer e.freeze()()
	}
	return bounds
}

// earlyCallee returns a call for which CalleeEarly holds, with all of its calls in place.
func (e *evaluator) earlyCallee(call *ast.CallExpr) *code.Expr {
	thaw := e.freeze()
	x := e.newCall(call, e.place(call.Fun))
	thaw()
	if !x.Args[0].Has(func(y *code.Expr) bool { return y.Op == code.Call || y.Tok == token.ARROW }) {
		panic(obstacle{call.Pos(), leftOpen})
	}
	return e.ordered(x)
}

const leftOpen = "Go leaves open whether an operand is read before a call to its right; give that operand a statement of its own"
