package front

import (
	"fmt"
	"go/token"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

func (l *lowerer) wrap(v *ssa.Value, k kind) *ssa.Value { return l.Wrap(v, k.bits, k.class == signed) }

func signBit(bits int) int64 { return 1 << (bits - 1) }

func (l *lowerer) floatConst(f float64, bits int) *ssa.Value {
	if bits == 32 {
		return l.Const(int64(math.Float32bits(float32(f))))
	}
	return l.Const(int64(math.Float64bits(f)))
}

// inGuard has the operations on floats that the guard makes, if no operand ever
// changes. The lanes then need no room for a float64 that only leads to a float32.
var inGuard = map[ssa.Op]string{ssa.FAdd: "$0 + $1", ssa.FSub: "$0 - $1", ssa.FMul: "$0 * $1", ssa.FDiv: "$0 / $1", ssa.FSqrt: "math.Sqrt(float64($0))"}

func (l *lowerer) float(op ssa.Op, bits int, args ...*ssa.Value) *ssa.Value {
	if text := inGuard[op]; text != "" && !slices.ContainsFunc(args, func(v *ssa.Value) bool { return !v.Uniform() }) {
		return l.guardFloat(strings.NewReplacer("$0", asGo("$0", kind{float, bits}), "$1", asGo("$1", kind{float, bits})).Replace(text), bits, args...)
	}
	return l.Float(op, bits, args...)
}

// asGo returns the number of kind k for which an int64 of the guard stands.
func asGo(v string, k kind) string {
	switch k.class {
	case float:
		return fmt.Sprintf("math.Float%dfrombits(uint%[1]d(%s))", k.bits, v)
	case unsigned:
		return "uint64(" + v + ")"
	}
	return v
}

func (l *lowerer) guardFloat(text string, bits int, args ...*ssa.Value) *ssa.Value {
	return l.Make(ssa.Value{Op: ssa.Input, Bits: bits, Args: args, Text: fmt.Sprintf("int64(math.Float%dbits(float%[1]d(%s)))", bits, text)})
}

func (l *lowerer) compare(op token.Token, k kind, x, y *ssa.Value) *ssa.Value {
	if op == token.GTR || op == token.GEQ {
		x, y = y, x
	}
	less := ssa.Lt
	if k.class == unsigned {
		less = ssa.LtU
	}
	switch strict := op == token.LSS || op == token.GTR; {
	case op == token.NEQ:
		return l.Not(l.compare(token.EQL, k, x, y))
	case k.class == float && op == token.EQL:
		return l.Float(ssa.FEq, k.bits, x, y)
	case k.class == float && strict:
		return l.Float(ssa.FLt, k.bits, x, y)
	case k.class == float:
		return l.Float(ssa.FLe, k.bits, x, y)
	case op == token.EQL:
		return l.Op(ssa.Eq, x, y)
	case strict:
		return l.Op(less, x, y)
	}
	return l.Not(l.Op(less, y, x))
}

var (
	floatOps   = map[token.Token]ssa.Op{token.ADD: ssa.FAdd, token.SUB: ssa.FSub, token.MUL: ssa.FMul, token.QUO: ssa.FDiv}
	integerOps = map[token.Token]ssa.Op{token.ADD: ssa.Add, token.SUB: ssa.Sub, token.MUL: ssa.Mul, token.AND: ssa.And, token.OR: ssa.Or, token.XOR: ssa.Xor}
)

// arithmetic returns x op y, of kind k. Only for a shift does y's kind differ.
func (l *lowerer) arithmetic(op token.Token, k kind, x, y *ssa.Value, yKind kind) *ssa.Value {
	switch {
	case k.class == float:
		return l.float(floatOps[op], k.bits, x, y)
	case op == token.AND_NOT:
		return l.Op(ssa.And, x, l.Not(y))
	case op == token.QUO || op == token.REM:
		return l.wrap(l.divide(x, y, k, op == token.REM), k)
	case op != token.SHL && op != token.SHR:
		return l.wrap(l.Op(integerOps[op], x, y), k)
	}
	if yKind.class == signed {
		l.leaveIf(l.OpN(ssa.Lt, y, 0))
	}
	switch count := l.OpN(ssa.MinU, y, 64); {
	case op == token.SHL:
		return l.wrap(l.Op(ssa.Shl, x, count), k)
	case k.class == signed:
		return l.Op(ssa.Sar, x, l.OpN(ssa.MinU, y, 63))
	default:
		return l.Op(ssa.Shr, x, count)
	}
}

func (l *lowerer) divide(x, y *ssa.Value, k kind, remainder bool) *ssa.Value {
	var q *ssa.Value
	switch {
	case y.Op != ssa.Const || y.N == 0:
		if (!x.Uniform() || !y.Uniform()) && l.probing == 0 {
			l.refuse("divide by a constant, or shift", "integers are divided by a variable, which vector units cannot do")
		}
		l.require(l.OpN(ssa.Eq, y, 0))
		if q = l.Op(ssa.QuoU, x, y); k.class == signed {
			q = l.Op(ssa.Quo, x, y)
		}
	case k.class == unsigned || x.Lo >= 0 && y.N > 0:
		mask := int64(1)<<bits.Len64(uint64(y.N-1)) - 1
		if q = l.Divide(x, uint64(y.N)); remainder && mask == y.N-1 {
			return l.OpN(ssa.And, x, mask)
		} else if remainder {
			return l.OpN(ssa.And, l.Op(ssa.Sub, x, l.Op(ssa.Mul, q, y)), mask) // the mask only gives it a range
		}
	default:
		negateIf := func(cond, v *ssa.Value) *ssa.Value { return l.Op(ssa.Sub, l.Op(ssa.Xor, v, cond), cond) }
		width, negative := 8, l.OpN(ssa.Lt, x, 0)
		for !x.Fits(width, true) {
			width *= 2
		}
		q = l.Divide(l.Wrap(negateIf(negative, x), width, false), uint64(max(y.N, -y.N)))
		if q = negateIf(l.Op(ssa.Xor, negative, l.Bool(y.N < 0)), q); y.N != -1 {
			q = l.Wrap(q, width, true)
		}
		if remainder {
			return l.Wrap(l.Op(ssa.Sub, x, l.Op(ssa.Mul, q, y)), width, true)
		}
	}
	if remainder {
		return l.Op(ssa.Sub, x, l.Op(ssa.Mul, q, y))
	}
	return q
}

// magic is a float64 whose last bit is worth one, and stays so when less than 1<<51 is added or taken.
const magic = 0x1.8p52

// number converts v.
func (l *lowerer) number(v *ssa.Value, from, to kind) *ssa.Value {
	switch {
	case from == to:
		return v
	case to.class == float && v.Uniform():
		return l.guardFloat(asGo("$0", from), to.bits, v)
	case from.class == float && to.class == float:
		return l.resize(v, to.bits)
	case from.class == float:
		return l.truncate(v, from.bits, to)
	case to.class == float:
		return l.toFloat(v, from, to.bits)
	}
	return l.wrap(v, to)
}

// resize works a square root, absolute value or rounding of a float32 as one, which gives the same.
func (l *lowerer) resize(v *ssa.Value, bits int) *ssa.Value {
	if bits == 32 && len(v.Args) > 0 && v.Args[0].Op == ssa.FResize && v.Args[0].Bits == 64 {
		narrow := v.Args[0].Args[0]
		if mask, ok := v.ConstOperand(ssa.And); ok && mask == math.MaxInt64 {
			return l.abs(narrow, 32)
		} else if v.Op == ssa.FSqrt || v.Op == ssa.FRound {
			return l.Make(ssa.Value{Op: v.Op, Bits: 32, N: v.N, Args: []*ssa.Value{narrow}})
		}
	}
	return l.Float(ssa.FResize, bits, v)
}

func (l *lowerer) abs(v *ssa.Value, bits int) *ssa.Value { return l.OpN(ssa.And, v, signBit(bits)-1) }

// truncate leaves to the plain loop what is out of range, since the processor decides what becomes of that.
func (l *lowerer) truncate(v *ssa.Value, bits int, to kind) *ssa.Value {
	limit := 0x1p31
	if bits == 64 && to.bits == 64 {
		limit = 0x1p51
	} else if bits == 64 && to == (kind{unsigned, 32}) {
		limit = 0x1p32
	}
	l.leaveIf(l.Not(l.Float(ssa.FLt, bits, l.abs(v, bits), l.floatConst(limit, bits))))
	if to.class == unsigned && to.bits >= 32 {
		l.leaveIf(l.Float(ssa.FLe, bits, v, l.floatConst(-1, bits)))
	}
	if bits == 32 {
		return l.wrap(l.Float(ssa.FTo32, 32, v), to)
	}
	whole := l.Make(ssa.Value{Op: ssa.FRound, Bits: 64, N: ssa.Trunc, Args: []*ssa.Value{v}})
	return l.wrap(l.Op(ssa.Sub, l.Float(ssa.FAdd, 64, whole, l.floatConst(magic, 64)), l.floatConst(magic, 64)), to)
}

func (l *lowerer) toFloat(v *ssa.Value, from kind, bits int) *ssa.Value {
	high := ssa.Sar
	if from.class == unsigned {
		high = ssa.Shr
	}
	fits := func(n int) bool { return v.Fits(n, true) && (from.class == signed || v.Lo >= 0) }
	// Both halves and the product are exact, so only the sum rounds.
	halves := func(n int64) *ssa.Value {
		scaled := l.Float(ssa.FMul, bits, l.toFloat(l.OpN(high, v, n), from, bits), l.floatConst(math.Ldexp(1, int(n)), bits))
		return l.Float(ssa.FAdd, bits, scaled, l.toFloat(l.OpN(ssa.And, v, 1<<n-1), from, bits))
	}
	switch {
	case bits == 32 && fits(32):
		return l.Float(ssa.FFrom32, 32, v)
	case bits == 32 && fits(33):
		return halves(16)
	case bits == 64 && fits(52):
		return l.Float(ssa.FSub, 64, l.Op(ssa.Add, v, l.floatConst(magic, 64)), l.floatConst(magic, 64))
	case bits == 64:
		return halves(32)
	}
	// A float64 would round a large number, and the float32 round it again. So its
	// low bits become one, which is too low to show in the float32 but settles a tie.
	const low = 1<<12 - 1
	sticky := l.OpN(ssa.And, l.Op(ssa.Or, v, l.OpN(ssa.Add, l.OpN(ssa.And, v, low), low)), ^low)
	small := l.OpN(ssa.LtU, v, 1<<53)
	if from.class == signed {
		small = l.OpN(ssa.LtU, l.OpN(ssa.Add, v, 1<<52), 1<<53)
	}
	return l.Float(ssa.FResize, 32, l.toFloat(l.Select(small, v, sticky), from, 64))
}
