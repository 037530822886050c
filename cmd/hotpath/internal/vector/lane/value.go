package lane

import (
	"math/big"
	"math/bits"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// A demand is the low bits of a value.
type demand struct {
	v    *ssa.Value
	bits int
}

// tooNarrow gives up this width of lane.
func tooNarrow() { panic(&ssa.Refusal{}) }

// value returns a node whose lanes agree with v in their low d bits.
func (g *Graph) value(v *ssa.Value, d int) *Node {
	if d > g.Bits {
		tooNarrow()
	}
	if n := g.lowered[demand{v, d}]; n != nil {
		return n
	}
	order, pos := g.order, g.pos
	if v.ID <= g.known {
		g.order, g.pos = v.ID, v.Pos
	}
	var n *Node
	switch {
	case v.Op == ssa.Const:
		n = g.constant(g.Bits, v.N)
	case v.Uniform():
		n = g.make(Node{Op: Input, Bits: g.Bits, Value: v})
	default:
		if n = g.asBytes(v, d); n == nil {
			n = g.compute(v, d)
		}
	}
	g.order, g.pos, g.lowered[demand{v, d}] = order, pos, n
	return n
}

// whole returns lanes that hold all of v, read as signed or as unsigned numbers.
func (g *Graph) whole(v *ssa.Value, signed bool) *Node {
	if !v.Fits(g.Bits, signed) {
		tooNarrow()
	}
	return g.value(v, g.Bits)
}

// ordered returns two operands so that comparing the lanes, as signed numbers or
// not, gives what comparing the values does.
func (g *Graph) ordered(v *ssa.Value, signed bool) (x, y *Node, lanesSigned bool) {
	a, b := v.Args[0], v.Args[1]
	fit := a.Fits(g.Bits, true) && b.Fits(g.Bits, true)
	return g.whole(a, fit), g.whole(b, fit), signed && fit
}

var (
	plainOps = map[ssa.Op]Op{
		ssa.Add: Add, ssa.Mul: Mul, ssa.And: And, ssa.Or: Or, ssa.Xor: Xor, ssa.Min: Min, ssa.Max: Max, ssa.MinU: MinU, ssa.MaxU: MaxU,
		ssa.FAdd: FAdd, ssa.FSub: FSub, ssa.FMul: FMul, ssa.FDiv: FDiv, ssa.FMin: FMin, ssa.FMax: FMax, ssa.FSqrt: FSqrt, ssa.FMA: FMA,
		ssa.FRound: FRound, ssa.FEq: FEq, ssa.FLt: FLt, ssa.FLe: FLe, ssa.FResize: FResize, ssa.FFrom32: FFrom32, ssa.FTo32: FTo32,
	}
	unsignedOps = map[Op]Op{Min: MinU, Max: MaxU, MinU: MinU, MaxU: MaxU}
)

func (g *Graph) compute(v *ssa.Value, d int) *Node {
	w := g.Bits
	arg := func(i int) *Node { return g.value(v.Args[i], d) }
	switch v.Op {
	case ssa.Counter:
		return g.counter(v.Loop)
	case ssa.Phi:
		return g.phi(v)
	case ssa.After:
		phi := g.phi(v.Args[0])
		return g.make(Node{Op: After, Value: v, Of: phi, Loop: v.Loop})
	case ssa.Load:
		return g.splat(v, d)
	case ssa.Lookup:
		return g.lookup(v, d)
	case ssa.Add:
		return g.combine(Add, w, arg(0), arg(1))
	case ssa.Sub:
		return g.node(Sub, w, arg(0), arg(1))
	case ssa.Mul:
		return g.product(v.Args[0], v.Args[1], d)
	case ssa.Div:
		return g.value(g.quotient(v.Args[0], uint64(v.N)), d)
	case ssa.And:
		return g.conjunction(v, d)
	case ssa.Or:
		return g.or(arg(0), arg(1))
	case ssa.Xor:
		if less := v.Args[0]; less.Op == ssa.Lt && v.Args[1].Is(-1) && g.Has(MaxU, w) && !g.Has(GtU, w) {
			if x, y, signed := g.ordered(less, true); !signed { // which saves moving the signs, and the negation
				return g.node(Eq, w, g.node(MaxU, w, x, y), x)
			}
		}
		return g.xor(arg(0), arg(1))
	case ssa.Shl, ssa.Shr, ssa.Sar:
		return g.shifted(v, d)
	case ssa.Rol:
		if v.Bits == w {
			return g.rotate(g.value(v.Args[0], w), int(v.N))
		}
		x := g.whole(v.Args[0], false)
		return g.zeroAbove(g.or(g.shift(Shl, w, x, int(v.N)), g.shift(Shr, w, x, v.Bits-int(v.N))), v.Bits, d)
	case ssa.Ext:
		return g.zeroAbove(g.value(v.Args[0], min(d, v.Bits)), v.Bits, d)
	case ssa.SExt:
		return g.signAbove(g.value(v.Args[0], min(d, v.Bits)), v.Bits, d)
	case ssa.Pop:
		return g.population(g.whole(v.Args[0], false))
	case ssa.Min, ssa.Max, ssa.MinU, ssa.MaxU:
		op := plainOps[v.Op]
		x, y, signed := g.ordered(v, op == Min || op == Max)
		if !signed {
			op = unsignedOps[op]
		}
		return g.combine(op, w, x, y)
	case ssa.Eq:
		x, y, _ := g.ordered(v, true)
		return g.node(Eq, w, x, y)
	case ssa.Lt, ssa.LtU:
		x, y, signed := g.ordered(v, v.Op == ssa.Lt)
		return g.greater(w, y, x, signed)
	case ssa.Select:
		return g.choose(g.value(v.Args[0], w), arg(1), arg(2))
	}
	return g.float(v, d)
}

func (g *Graph) zeroAbove(x *Node, bits, d int) *Node {
	if d <= bits {
		return x
	}
	return g.low(g.Bits, x, bits)
}

func (g *Graph) signAbove(x *Node, bits, d int) *Node {
	if d <= bits {
		return x
	}
	return g.extend(x, bits)
}

func (g *Graph) float(v *ssa.Value, d int) *Node {
	op, from := plainOps[v.Op], v.Bits
	if op == FResize {
		if from = 96 - v.Bits; g.Bits < 64 {
			tooNarrow()
		}
	}
	var args []*Node
	for _, arg := range v.Args {
		args = append(args, g.value(arg, from))
	}
	var n *Node
	switch op {
	case FMin, FMax:
		n = g.combine(op, v.Bits, args[0], args[1])
	case FMA:
		n = g.node(op, v.Bits, args[2], args[0], args[1])
	default:
		n = g.make(Node{Op: op, Bits: v.Bits, Imm: v.N, Args: args})
	}
	if v.Lo < 0 {
		return g.signAbove(n, v.Bits, d)
	}
	return g.zeroAbove(n, v.Bits, d)
}

func (g *Graph) counter(loop *ssa.Loop) *Node {
	n := g.make(Node{Op: Count, Bits: g.Bits, Loop: loop})
	if loop.Depth > 1 {
		return n
	}
	steps := make([]byte, g.Bytes())
	for i := range g.Lanes() {
		steps[i*g.width()] = byte(i)
	}
	return g.node(Add, g.Bits, n, g.bytes(steps))
}

func (g *Graph) phi(v *ssa.Value) *Node {
	if g.phis[v] == nil {
		n := g.fresh(Node{Op: Phi, Loop: v.Loop, Value: v})
		g.phis[v] = n
		n.Args = []*Node{g.value(v.Args[0], g.Bits)}
		n.Next = g.value(v.Next, g.Bits)
	}
	return g.phis[v]
}

func (g *Graph) conjunction(v *ssa.Value, d int) *Node {
	x, y := v.Args[0], v.Args[1]
	if y.Op == ssa.Const && y.N >= 0 {
		return g.and(g.value(x, max(min(d, y.Len()), 1)), g.value(y, d))
	}
	// lo < z && z < hi is one comparison, once lo+1 is moved to the least signed number.
	if x.Op == ssa.Lt && y.Op == ssa.Lt {
		if x.Args[1].Op == ssa.Const {
			x, y = y, x
		}
		lo, z, hi, w := x.Args[0], x.Args[1], y.Args[1], g.Bits
		if z == y.Args[0] && lo.Op == ssa.Const && hi.Op == ssa.Const && lo.N < hi.N && (z.Fits(w, true) || z.Fits(w, false)) {
			move := -1<<(w-1) - (lo.N + 1)
			return g.node(Gt, w, g.constant(w, hi.N+move), g.node(Add, w, g.value(z, w), g.constant(w, move)))
		}
	}
	return g.and(g.value(x, d), g.value(y, d))
}

func (g *Graph) shifted(v *ssa.Value, d int) *Node {
	x, count, w := v.Args[0], v.Args[1], g.Bits
	op := Shl + Op(v.Op-ssa.Shl)
	var from *Node
	switch n := int(count.Hi); {
	case op == Shl:
		from = g.value(x, d)
	case d+n <= w:
		from, op = g.value(x, d+n), Shr
	case op == Shr && x.Op == ssa.Mul && count.Op == ssa.Const && n >= w && w < 64 && !x.Fits(w, false):
		return g.shift(Shr, w, g.highProduct(g.whole(x.Args[0], false), g.whole(x.Args[1], false)), n-w)
	case count.Op == ssa.Const && !x.Fits(w, op == Sar):
		return g.shiftDown(op, x, n)
	default:
		from = g.whole(x, op == Sar)
	}
	if count.Op == ssa.Const {
		return g.shift(op, w, from, int(count.N))
	}
	return g.shiftBy(op, from, g.whole(count, false), count.Hi)
}

func (g *Graph) product(x, y *ssa.Value, d int) *Node {
	w, b := g.Bits, g.builder
	if y.Op == ssa.Const && y.N > 0 && bits.OnesCount64(uint64(y.N)) == 2 && w != 16 {
		high := int64(bits.Len64(uint64(y.N)) - 1)
		return g.node(Add, w, g.value(b.OpN(ssa.Shl, x, high), d), g.value(b.OpN(ssa.Mul, x, y.N-1<<high), d))
	}
	if w == 32 && g.Has(MulPairs, w) {
		switch {
		case d <= 16:
			return g.node(Mul, 16, g.value(x, d), g.value(y, d))
		case x.Fits(16, true) && y.Fits(16, true) && (x.Lo >= 0 || y.Lo >= 0):
			return g.node(MulPairs, w, g.value(x, w), g.value(y, w))
		case x.Fits(16, true) && y.Op == ssa.Const && y.Fits(16, true):
			return g.node(MulPairs, w, g.value(x, 16), g.constant(w, y.N&0xffff))
		case x.Fits(15, true) && y.Op == ssa.Const && y.Fits(17, true) && y.N&1 == 0:
			return g.node(MulPairs, w, g.shift(Shl, w, g.value(x, 16), 1), g.constant(w, y.N>>1&0xffff))
		}
	}
	if w == 64 && (d <= 32 || x.Len() <= 32 && y.Len() <= 32) {
		return g.node(MulEven, w, g.value(x, min(d, 32)), g.value(y, min(d, 32)))
	}
	return g.multiply(w, g.value(x, d), g.value(y, d), x.Len() <= w/2, y.Len() <= w/2)
}

// quotient returns x/d as products and shifts that suit the lanes.
func (g *Graph) quotient(x *ssa.Value, d uint64) *ssa.Value {
	w, b := uint(g.Bits), g.builder
	if !x.Fits(g.Bits, false) {
		tooNarrow()
	} else if bits.Len64(d) > g.Bits {
		return b.Const(0)
	}
	largest, divisor := new(big.Int).SetUint64(uint64(x.Hi)), new(big.Int).SetUint64(d)
	if x.Lo < 0 {
		largest.SetUint64(1<<64 - 1)
	}
	// x*m>>s is right if m is 2**s/d rounded up by so little that no x shows it.
	factor := func(s uint) (m *big.Int, exact bool) {
		power := new(big.Int).Lsh(big.NewInt(1), s)
		m = new(big.Int).Quo(power, divisor)
		m.Add(m, big.NewInt(1))
		excess := new(big.Int).Mul(m, divisor)
		return m, excess.Mul(excess.Sub(excess, power), largest).Cmp(power) < 0
	}
	high := func(m *big.Int) *ssa.Value {
		if w == 64 {
			return b.HighProduct(x, b.Const(int64(m.Uint64())))
		}
		return b.OpN(ssa.Shr, b.OpN(ssa.Mul, x, m.Int64()), int64(w))
	}
	length := uint(bits.Len64(d))
	for s := uint(0); s < w+length; s++ {
		switch m, exact := factor(s); {
		case exact && s >= w:
			return b.OpN(ssa.Shr, high(m), int64(s-w))
		case exact && uint(new(big.Int).Mul(m, largest).BitLen()) <= w && (w != 16 || !g.Has(MulHigh, 16)):
			return b.OpN(ssa.Shr, b.OpN(ssa.Mul, x, int64(m.Uint64())), int64(s))
		}
	}
	// The factor has one bit too many, which stands for one more x.
	m, _ := factor(w + length)
	part := high(m.SetBit(m, int(w), 0))
	rest := b.OpN(ssa.Shr, b.Wrap(b.Op(ssa.Sub, x, part), g.Bits, false), 1)
	return b.OpN(ssa.Shr, b.Wrap(b.Op(ssa.Add, rest, part), g.Bits, false), int64(length-1))
}

func (g *Graph) lookup(v *ssa.Value, d int) *Node {
	size, w := v.Bits/8, g.Bits
	if size > g.width() {
		tooNarrow()
	}
	index := g.value(v.Args[0], 8)
	if size > 1 {
		first, steps := make([]int, g.width()), make([]byte, g.width())
		for i := range size {
			steps[i] = byte(i)
		}
		index = g.node(Add, 8, g.permute(index, first), g.bytes(steps))
	}
	within := index
	if v.N > ssa.BlockBytes {
		within = g.low(8, index, 4)
	}
	var found *Node
	for at := int64(0); at < v.N; at += ssa.BlockBytes {
		block := g.make(Node{Op: Table, Value: v, Imm: at / ssa.BlockBytes})
		if len(v.Args) == 1 {
			block = g.bytes(append([]byte(v.Text[at:]), make([]byte, ssa.BlockBytes)...)[:ssa.BlockBytes])
		}
		if entry := g.node(Shuffle, 0, block, within); found == nil {
			found = entry
		} else {
			found = g.choose(g.node(Gt, 8, index, g.constant(8, at-1)), entry, found)
		}
	}
	return g.zeroAbove(found, min(v.Bits, w), d)
}
