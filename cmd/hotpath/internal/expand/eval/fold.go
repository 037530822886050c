package eval

import (
	"go/constant"
	"go/token"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// width returns the bits of an integer type on the narrowest target.
func width(t types.Type) int {
	if !typed.Has(t, types.IsInteger) {
		return 8
	}
	return 8 * int(types.SizesFor("gc", "386").Sizeof(t))
}

// wrap returns what a variable of type t makes of val, or nil if that depends on the target.
func wrap(val constant.Value, t types.Type) constant.Value {
	if val.Kind() == constant.Bool {
		return val
	}
	power := func(n int) constant.Value { return constant.Shift(constant.MakeInt64(1), token.SHL, uint(n)) }
	bits := width(t)
	wrapped := constant.BinaryOp(val, token.AND, constant.BinaryOp(power(bits), token.SUB, constant.MakeInt64(1)))
	if !typed.Has(t, types.IsUnsigned) && constant.Compare(wrapped, token.GEQ, power(bits-1)) {
		wrapped = constant.BinaryOp(wrapped, token.SUB, power(bits))
	}
	switch t.Underlying().(*types.Basic).Kind() {
	case types.Int, types.Uint, types.Uintptr:
		if constant.Compare(wrapped, token.NEQ, val) {
			return nil
		}
	}
	return wrapped
}

func result(val constant.Value, t types.Type, loops uint64) *code.Expr {
	if val = wrap(val, t); val == nil {
		return nil
	}
	x := code.NewConst(val, t)
	x.Loops = loops
	return x
}

// fold returns x op y, of type t, as variables would give it. It returns nil if
// an operand is not known, or the operation panics, or depends on the target.
func fold(op token.Token, x, y *code.Expr, t types.Type) *code.Expr {
	if x.Op != code.Const || y.Op != code.Const {
		return nil
	}
	loops := x.Loops | y.Loops
	switch {
	case op.Precedence() == token.EQL.Precedence():
		return result(constant.MakeBool(constant.Compare(x.Val, op, y.Val)), t, loops)
	case code.IsShift(op):
		n, ok := y.Int()
		if !ok {
			return nil
		}
		const enough = 64 // to leave no bit of any type
		return result(constant.Shift(x.Val, op, uint(min(n, enough))), t, loops)
	case op == token.QUO || op == token.REM:
		if constant.Sign(y.Val) == 0 {
			return nil
		} else if op == token.QUO {
			op = token.QUO_ASSIGN // go/constant's name for division of integers
		}
	}
	return result(constant.BinaryOp(x.Val, op, y.Val), t, loops)
}

// foldUnary is fold for op x.
func foldUnary(op token.Token, x *code.Expr) *code.Expr {
	if x.Op != code.Const {
		return nil
	}
	return result(constant.UnaryOp(op, x.Val, 0), x.Type, x.Loops)
}
