package lane

import (
	"math/bits"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

func ones(n int) int64 { return 1<<n - 1 }

func (g *Graph) and(x, y *Node) *Node {
	switch {
	case y.is(0xff), x.is(0):
		return x
	case x.is(0xff), y.is(0):
		return y
	case y.Op == Xor && y.Args[1].is(0xff):
		return g.node(AndNot, 0, x, y.Args[0])
	case x.Op == Xor && x.Args[1].is(0xff):
		return g.node(AndNot, 0, y, x.Args[0])
	}
	return g.node(And, 0, x, y)
}

// or takes nil for zero.
func (g *Graph) or(x, y *Node) *Node {
	if x == nil || x.is(0) {
		return y
	} else if y.is(0) {
		return x
	}
	return g.node(Or, 0, x, y)
}

func (g *Graph) xor(x, y *Node) *Node { return g.node(Xor, 0, x, y) }

// low keeps so many bits of each lane of width w.
func (g *Graph) low(w int, x *Node, n int) *Node { return g.and(x, g.constant(w, ones(n))) }

// extend gives each lane the sign of its low n bits.
func (g *Graph) extend(x *Node, n int) *Node {
	w := g.Bits
	if g.Has(Sar, w) {
		return g.shift(Sar, w, g.shift(Shl, w, x, w-n), w-n)
	}
	sign := g.constant(w, 1<<(n-1))
	return g.node(Sub, w, g.xor(g.low(w, x, n), sign), sign)
}

func (g *Graph) choose(mask, x, y *Node) *Node {
	if !g.Has(Select, 0) {
		return g.make(Node{Op: Ternary, Imm: 0xca, Args: []*Node{mask, x, y}})
	}
	if g.Has(SumBytes, 8) { // where a blend costs more than an and
		if x.Op == Add && x.Bits == g.Bits && x.Args[0] == y {
			return g.node(Add, g.Bits, y, g.and(mask, x.Args[1]))
		} else if y.Op == Add && y.Bits == g.Bits && y.Args[0] == x {
			return g.node(Add, g.Bits, x, g.node(AndNot, 0, y.Args[1], mask))
		}
	}
	return g.node(Select, 0, mask, x, y)
}

func (g *Graph) shift(op Op, w int, x *Node, n int) *Node {
	switch {
	case n == 0:
		return x
	case n >= w && op == Sar:
		return g.shift(Sar, w, x, w-1)
	case n >= w:
		return g.constant(w, 0)
	case op == Shl && n == 1:
		return g.node(Add, w, x, x)
	case g.Has(op, w):
		return g.make(Node{Op: op, Bits: w, Imm: int64(n), Args: []*Node{x}})
	case op == Shl:
		return g.and(g.shift(Shl, 2*w, x, n), g.constant(w, -1<<n))
	case op == Shr:
		return g.low(w, g.shift(Shr, 2*w, x, n), w-n)
	case n == w-1:
		return g.node(Gt, w, g.constant(w, 0), x)
	}
	sign := g.constant(w, 1<<(w-1-n))
	return g.node(Sub, w, g.xor(g.shift(Shr, w, x, n), sign), sign)
}

// shiftBy shifts each lane by its own count, which is at most limit.
func (g *Graph) shiftBy(op Op, x, count *Node, limit int64) *Node {
	w, by := g.Bits, op-Shl+ShlBy
	if g.Has(by, w) {
		return g.node(by, w, x, count)
	} else if op == Sar && g.Has(ShrBy, w) {
		sign := g.shift(Sar, w, x, w-1)
		return g.xor(g.node(ShrBy, w, g.xor(x, sign), count), sign)
	}
	for i := range bits.Len64(uint64(limit)) {
		bit := g.constant(w, 1<<i)
		x = g.choose(g.node(Eq, w, g.and(count, bit), bit), g.shift(op, w, x, 1<<i), x)
	}
	return x
}

func (g *Graph) rotate(x *Node, n int) *Node {
	w := g.Bits
	if g.Has(Rol, w) {
		return g.make(Node{Op: Rol, Bits: w, Imm: int64(n), Args: []*Node{x}})
	}
	return g.or(g.shift(Shl, w, x, n), g.shift(Shr, w, x, w-n))
}

func (g *Graph) greater(w int, x, y *Node, signed bool) *Node {
	if signed {
		return g.node(Gt, w, x, y)
	} else if g.Has(GtU, w) {
		return g.node(GtU, w, x, y)
	}
	sign := g.constant(w, 1<<(w-1))
	return g.node(Gt, w, g.xor(x, sign), g.xor(y, sign))
}

// combine returns x op y for an operation that can be a reduction.
func (g *Graph) combine(op Op, w int, x, y *Node) *Node {
	sign := func() *Node { return g.constant(w, 1<<(w-1)) }
	switch {
	case op == And || op == Or || op == Xor:
		return g.node(op, 0, x, y)
	case op == Add && y.Op == And && y.Args[1] == g.constant(w, 1) && y.Args[0].isMask(w):
		return g.node(Sub, w, x, y.Args[0])
	case g.Has(op, w):
		return g.node(op, w, x, y)
	case op == Mul:
		return g.multiply(w, x, y, false, false)
	case op == FMin: // both orders agree unless there is a NaN or two zeros, and then their or is right
		return g.or(g.node(FLess, w, x, y), g.node(FLess, w, y, x))
	case op == FMax:
		return g.xor(g.combine(FMin, w, g.xor(x, sign()), g.xor(y, sign())), sign())
	case op == Min || op == MinU:
		return g.choose(g.greater(w, x, y, op == Min), y, x)
	}
	return g.choose(g.greater(w, x, y, op == Max), x, y)
}

func (n *Node) isMask(w int) bool {
	switch n.Op {
	case And, Or, Xor, AndNot:
		return n.Args[0].isMask(w) && n.Args[1].isMask(w)
	case Eq, Gt, GtU, FEq, FLt, FLe:
		return n.Bits >= w
	}
	return n.is(0xff)
}

// multiply returns the low half of a product. A short operand has zeros in its upper half.
func (g *Graph) multiply(w int, x, y *Node, xShort, yShort bool) *Node {
	switch {
	case w == 64 && xShort && yShort:
		return g.node(MulEven, 64, x, y)
	case g.Has(Mul, w):
		return g.node(Mul, w, x, y)
	case w == 8:
		odd := g.node(Mul, 16, g.shift(Shr, 16, x, 8), g.and(y, g.constant(16, 0xff00)))
		return g.or(g.low(16, g.node(Mul, 16, x, y), 8), odd)
	}
	var cross *Node
	if !xShort {
		cross = g.node(MulEven, 64, g.shift(Shr, 64, x, 32), y)
	}
	if !yShort {
		if other := g.node(MulEven, 64, x, g.shift(Shr, 64, y, 32)); cross == nil {
			cross = other
		} else {
			cross = g.node(Add, 64, cross, other)
		}
	}
	return g.node(Add, 64, g.node(MulEven, 64, x, y), g.shift(Shl, 64, cross, 32))
}

// highProduct returns the upper half of an unsigned product, in lanes of at most 32 bits.
func (g *Graph) highProduct(x, y *Node) *Node {
	w := g.Bits
	if g.Has(MulHigh, w) {
		return g.node(MulHigh, w, x, y)
	}
	even := g.node(MulEven, 64, x, y)
	if w < 32 {
		even = g.node(Mul, 2*w, g.low(2*w, x, w), g.low(2*w, y, w))
	}
	odd := g.multiply(2*w, g.shift(Shr, 2*w, x, w), g.shift(Shr, 2*w, y, w), true, true)
	return g.or(g.shift(Shr, 2*w, even, w), g.and(odd, g.constant(2*w, -1<<w)))
}

// widenSum adds up the unsigned lanes of x, of width from, that lie within each lane of width to.
func (g *Graph) widenSum(x *Node, from, to int) *Node {
	if from == 8 && to == 64 && g.Has(SumBytes, 8) {
		return g.node(SumBytes, 8, x, g.constant(8, 0))
	}
	for ; from < to; from *= 2 {
		if g.Has(SumPairs, from) {
			x = g.node(SumPairs, from, x)
		} else {
			x = g.node(Add, 2*from, g.low(2*from, x, from), g.shift(Shr, 2*from, x, from))
		}
	}
	return x
}

func (g *Graph) population(x *Node) *Node {
	if g.Has(Pop, g.Bits) {
		return g.node(Pop, g.Bits, x)
	} else if g.Has(Pop, 8) {
		return g.widenSum(g.node(Pop, 8, x), 8, g.Bits)
	}
	var counts [ssa.BlockBytes]byte
	for i := range counts {
		counts[i] = byte(bits.OnesCount(uint(i)))
	}
	nibble := func(x *Node) *Node { return g.node(Shuffle, 0, g.bytes(counts[:]), g.low(8, x, 4)) }
	return g.widenSum(g.node(Add, 8, nibble(x), nibble(g.shift(Shr, 16, x, 4))), 8, g.Bits)
}
