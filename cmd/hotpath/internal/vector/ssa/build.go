package ssa

import (
	"go/token"
	"math/bits"
)

// A Builder makes values, as simple as it can.
type Builder struct {
	Pos    token.Pos // of the statement at hand
	values map[key]*Value
	count  int
	linear map[linearKey]Linear
}

type key struct {
	op   Op
	args [3]*Value
	n    int64
	bits int
	text string
}

// NewBuilder returns a Builder that has made nothing.
func NewBuilder() *Builder {
	return &Builder{values: map[key]*Value{}, linear: map[linearKey]Linear{}}
}

// Count returns how many values b has made.
func (b *Builder) Count() int { return b.count }

// New returns v as a value that equals no other.
func (b *Builder) New(v Value) *Value {
	b.count++
	v.ID, v.Pos = b.count, b.Pos
	return &v
}

// Make returns v as it is, with what follows from its operands.
func (b *Builder) Make(v Value) *Value {
	k := key{op: v.Op, n: v.N, bits: v.Bits, text: v.Text}
	copy(k.args[:], v.Args)
	if known := b.values[k]; known != nil {
		return known
	}
	v.Scalar = v.Op < FAdd && v.Op != Lookup
	for _, arg := range v.Args {
		v.Scalar = v.Scalar && arg.Scalar
		if v.Loop == nil || arg.Loop != nil && arg.Loop.Depth > v.Loop.Depth {
			v.Loop = arg.Loop
		}
	}
	if v.Op == After {
		v.Loop = v.Loop.Parent
	}
	if v.Range == (Range{}) {
		v.Range = rangeOf(&v)
	}
	if v.Lo == v.Hi && v.Op != Const {
		return b.Const(v.Lo)
	}
	b.values[k] = b.New(v)
	return b.values[k]
}

// Const returns the constant n.
func (b *Builder) Const(n int64) *Value { return b.Make(Value{Op: Const, N: n}) }

// Bool returns a constant boolean.
func (b *Builder) Bool(holds bool) *Value {
	if holds {
		return b.Const(-1)
	}
	return b.Const(0)
}

// Not returns ^x, which for a boolean is !x.
func (b *Builder) Not(x *Value) *Value { return b.OpN(Xor, x, -1) }

// OpN is Op with a constant operand.
func (b *Builder) OpN(op Op, x *Value, n int64) *Value { return b.Op(op, x, b.Const(n)) }

// Float returns an operation on floats.
func (b *Builder) Float(op Op, bits int, args ...*Value) *Value {
	return b.Make(Value{Op: op, Bits: bits, Args: args})
}

// Wrap returns what an integer type makes of x.
func (b *Builder) Wrap(x *Value, bits int, signed bool) *Value {
	switch {
	case x.Fits(bits, signed):
		return x
	case (x.Op == Ext || x.Op == SExt) && x.Bits >= bits:
		return b.Wrap(x.Args[0], bits, signed)
	case x.Op == Const && signed:
		return b.Const(x.N << (64 - bits) >> (64 - bits))
	case x.Op == Const:
		return b.Const(x.N & (1<<bits - 1))
	case signed:
		return b.Make(Value{Op: SExt, Bits: bits, Args: []*Value{x}})
	}
	return b.Make(Value{Op: Ext, Bits: bits, Args: []*Value{x}})
}

// Rotate returns the unsigned x of so many bits, rotated left.
func (b *Builder) Rotate(x *Value, bits int, n int64) *Value {
	if n &= int64(bits - 1); n == 0 {
		return x
	} else if x.Op == Const {
		return b.Wrap(b.Const(x.N<<n|int64(uint64(x.N)>>(int64(bits)-n))), bits, false)
	}
	return b.Make(Value{Op: Rol, Bits: bits, N: n, Args: []*Value{x}})
}

// Divide returns x/n, both unsigned.
func (b *Builder) Divide(x *Value, n uint64) *Value {
	switch {
	case x.Op == Const:
		return b.Const(int64(uint64(x.N) / n))
	case n&(n-1) == 0:
		return b.OpN(Shr, x, int64(bits.TrailingZeros64(n)))
	}
	if q := b.evenly(x, int64(n)); q != nil {
		return q
	}
	return b.Make(Value{Op: Div, N: int64(n), Args: []*Value{x}})
}

// Ones returns the number of ones in x.
func (b *Builder) Ones(x *Value) *Value {
	if x.Op == Const {
		return b.Const(int64(bits.OnesCount64(uint64(x.N))))
	}
	return b.Make(Value{Op: Pop, Args: []*Value{x}})
}

// Op returns an operation on two integers.
func (b *Builder) Op(op Op, x, y *Value) *Value {
	switch op {
	case Add, Mul, And, Or, Xor, Min, Max, MinU, MaxU, Eq:
		if y.Op != Const && (x.Op == Const || x.ID > y.ID) {
			x, y = y, x
		}
	}
	if x.Op == Const && y.Op == Const && op != Quo && op != QuoU {
		return b.Const(fold(op, x.N, y.N))
	}
	if x.Lo >= 0 && (y.Lo >= 0 || op == Sar) {
		if signed, ok := withoutSigns[op]; ok {
			op = signed
		}
	}
	v := b.byRanges(op, x, y)
	if v == nil && y.Op == Const {
		v = b.withConst(op, x, y.N)
	}
	if v == nil && (op == Or || op == Xor || op == Add) {
		if v = b.rotation(x, y); v == nil {
			v = b.rotation(y, x)
		}
	}
	if v == nil {
		v = b.Make(Value{Op: op, Args: []*Value{x, y}})
	}
	return v
}

// withoutSigns has the one operation that stands for two, if no operand is negative.
var withoutSigns = map[Op]Op{LtU: Lt, MinU: Min, MaxU: Max, Sar: Shr}

func fold(op Op, x, y int64) int64 {
	ux, uy := uint64(x), uint64(y)
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << uy
	case Shr:
		return int64(ux >> uy)
	case Sar:
		return x >> uy
	case Min:
		return min(x, y)
	case Max:
		return max(x, y)
	case MinU:
		return int64(min(ux, uy))
	case MaxU:
		return int64(max(ux, uy))
	}
	if op == Eq && x == y || op == Lt && x < y || op == LtU && ux < uy {
		return -1
	}
	return 0
}

func complements(x, y *Value) bool { return y.Op == Xor && y.Args[0] == x && y.Args[1].Is(-1) }

func (b *Builder) byRanges(op Op, x, y *Value) *Value {
	switch {
	case x == y && (op == Sub || op == Xor || op == Lt || op == LtU), op == Lt && x.Lo >= y.Hi, op == Eq && (x.Hi < y.Lo || y.Hi < x.Lo):
		return b.Const(0)
	case x == y && op == Eq, op == Lt && x.Hi < y.Lo:
		return b.Const(-1)
	case x == y && (op == And || op == Or), op == Min && x.Hi <= y.Lo, op == Max && x.Lo >= y.Hi:
		return x
	case op == Min && y.Hi <= x.Lo, op == Max && y.Lo >= x.Hi:
		return y
	case (op == And || op == Or) && (complements(x, y) || complements(y, x)):
		return b.Bool(op == Or)
	}
	return nil
}

func (b *Builder) withConst(op Op, x *Value, n int64) *Value {
	inner, nested := int64(0), false
	if op == Add || op == And || op == Or || op == Xor {
		inner, nested = x.ConstOperand(op)
	}
	switch {
	case nested:
		return b.OpN(op, x.Args[0], fold(op, inner, n))
	case op == Sub:
		return b.OpN(Add, x, -n)
	case n == 0 && (op == Add || op == Or || op == Xor || op == Shl || op == Shr || op == Sar):
		return x
	case n == 0 && (op == Mul || op == And || op == LtU), n >= 64 && (op == Shl || op == Shr):
		return b.Const(0)
	case op == Shr && n < 32 && b.evenly(x, 1<<n) != nil:
		return b.evenly(x, 1<<n)
	case op == Sar && n > 63:
		return b.OpN(Sar, x, 63)
	case op == Mul && n > 0 && n&(n-1) == 0:
		return b.OpN(Shl, x, int64(bits.TrailingZeros64(uint64(n))))
	case op == And && bits.TrailingZeros64(^uint64(n)) >= x.Len():
		return x
	case op == Or && n == -1:
		return b.Const(-1)
	case op == Xor && n == -1 && x.Op == Lt: // which the ranges would have decided, if a constant were at an end
		if l, r := x.Args[0], x.Args[1]; r.Op == Const {
			return b.Op(Lt, b.Const(r.N-1), l)
		} else if l.Op == Const {
			return b.OpN(Lt, r, l.N+1)
		}
	}
	return nil
}

// rotation finds x<<n | x>>(bits-n).
func (b *Builder) rotation(left, right *Value) *Value {
	bits := 64
	if left.Op == Ext {
		bits, left = left.Bits, left.Args[0]
	}
	n, ok := left.ConstOperand(Shl)
	if m, ok2 := right.ConstOperand(Shr); ok && ok2 && n+m == int64(bits) && left.Args[0] == right.Args[0] && left.Args[0].Fits(bits, false) {
		return b.Rotate(left.Args[0], bits, n)
	}
	return nil
}

// Select returns x if cond holds, or else y.
func (b *Builder) Select(cond, x, y *Value) *Value {
	switch {
	case cond.Is(-1), x == y:
		return x
	case cond.Is(0):
		return y
	case cond.Op == Xor && cond.Args[1].Is(-1):
		return b.Select(cond.Args[0], y, x)
	case x.Op == Select && x.Args[0] == cond:
		return b.Select(cond, x.Args[1], y)
	case y.Op == Select && y.Args[0] == cond:
		return b.Select(cond, x, y.Args[2])
	}
	if v := b.extreme(cond, x, y); v != nil {
		return v
	}
	switch {
	case y.Is(0):
		return b.Op(And, cond, x)
	case x.Is(0):
		return b.Op(And, b.Not(cond), y)
	case x.Is(-1):
		return b.Op(Or, cond, y)
	case y.Is(-1):
		return b.Op(Or, b.Not(cond), x)
	}
	return b.Make(Value{Op: Select, Args: []*Value{cond, x, y}})
}

// extreme finds the choice of the lesser or greater of two values.
func (b *Builder) extreme(cond, x, y *Value) *Value {
	least, most := Min, Max
	if cond.Op == LtU {
		least, most = MinU, MaxU
	} else if cond.Op != Lt {
		return nil
	}
	l, r := cond.Args[0], cond.Args[1]
	// l < 256 also tells whether l or 255 is less.
	near := func(bound, v *Value, by int64) bool {
		return bound == v || cond.Op == Lt && bound.Op == Const && v.Is(bound.N+by)
	}
	switch {
	case l == x && near(r, y, -1), r == y && near(l, x, 1):
		return b.Op(least, x, y)
	case l == y && near(r, x, -1), r == x && near(l, y, 1):
		return b.Op(most, x, y)
	}
	return nil
}

// HighProduct returns the upper half of the unsigned product of x and y, from products of their halves.
func (b *Builder) HighProduct(x, y *Value) *Value {
	low := func(v *Value) *Value { return b.Wrap(v, 32, false) }
	high := func(v *Value) *Value { return b.OpN(Shr, v, 32) }
	first := b.Op(Add, b.Op(Mul, high(x), low(y)), high(b.Op(Mul, low(x), low(y))))
	second := b.Op(Add, b.Op(Mul, low(x), high(y)), low(first))
	return b.Op(Add, b.Op(Add, b.Op(Mul, high(x), high(y)), high(first)), high(second))
}
