package eval

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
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
		return code.Is[*types.Map](x.Args[0].Type) || code.IsTypeParam(x.Args[0].Type)
	case code.Binary: // a comparison
		return aggregate(x.Args[0].Type) || aggregate(x.Args[1].Type)
	case code.Convert:
		return types.IsInterface(x.Type) && boxesEarly(x.Args[1])
	}
	return false
}

func aggregate(t types.Type) bool {
	return code.Is[*types.Array](t) || code.Is[*types.Struct](t) || code.IsTypeParam(t)
}

// boxesEarly is unsettles for the conversion of x to an interface.
func boxesEarly(x *code.Expr) bool {
	if x.Op == code.Local || x.Op == code.Global || x.Op == code.Call { // these it need not copy
		return false
	}
	return aggregate(x.Type) || x.Op == code.Composite || x.Op == code.Addr && x.Args[0].Op == code.Composite
}

// operand is expr for a value that is assigned to a t, which is nil if it is not known.
func (e *evaluator) operand(x ast.Expr, t types.Type) *code.Expr {
	y := e.expr(x)
	e.unsettled = e.unsettled || (t == nil || types.IsInterface(t)) && boxesEarly(y)
	return y
}

// argument evaluates argument i of call.
func (e *evaluator) argument(call *ast.CallExpr, i int) *code.Expr {
	var t types.Type
	if sig, ok := e.typeOf(call.Fun).(*types.Signature); ok && !sig.Variadic() && i < sig.Params().Len() {
		t = sig.Params().At(i).Type()
	}
	return e.operand(call.Args[i], t)
}
