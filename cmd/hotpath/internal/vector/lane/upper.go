package lane

import "github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"

// half is the width of the lanes that can hold a value in two registers. Without
// that, the one 64-bit counter of a 32-bit hash would halve its lanes.
const half = 32

// upper returns the upper half of v.
func (g *Graph) upper(v *ssa.Value) *Node {
	if g.Bits != half {
		tooNarrow()
	}
	key := demand{v, -half}
	if g.lowered[key] == nil {
		order := g.order
		if v.ID <= g.known {
			g.order = v.ID
		}
		n := g.computeUpper(v)
		g.lowered[key], g.order = n, order
	}
	return g.lowered[key]
}

func (g *Graph) computeUpper(v *ssa.Value) *Node {
	lower := func(i int) *Node { return g.value(v.Args[i], half) }
	upper := func(i int) *Node { return g.upper(v.Args[i]) }
	switch s, _ := g.cell(v); {
	case v.Fits(half, false):
		return g.constant(half, 0)
	case v.Uniform():
		return g.value(g.builder.OpN(ssa.Shr, v, half), half)
	case v.Fits(half, true):
		return g.shift(Sar, half, g.value(v, half), half-1)
	case s != nil:
		return g.word(g.originsOf(v)[half/8:])
	}
	switch v.Op {
	case ssa.Counter:
		n := g.make(Node{Op: Count, Bits: half, Imm: half, Loop: v.Loop})
		if v.Loop.Depth > 1 {
			return n
		}
		return g.node(Sub, half, n, g.greater(half, g.make(Node{Op: Count, Bits: half, Loop: v.Loop}), g.value(v, half), false))
	case ssa.Phi:
		n := g.fresh(Node{Op: Phi, Loop: v.Loop, Value: v})
		g.lowered[demand{v, -half}] = n
		n.Args = []*Node{upper(0)}
		n.Next = g.upper(v.Next)
		return n
	case ssa.After:
		return g.make(Node{Op: After, Value: v, Imm: half, Of: upper(0), Loop: v.Loop})
	case ssa.Add: // a carry is a mask, and so -1
		return g.node(Sub, half, g.plus(upper(0), upper(1)), g.greater(half, lower(0), g.value(v, half), false))
	case ssa.Sub:
		return g.plus(g.node(Sub, half, upper(0), upper(1)), g.greater(half, lower(1), lower(0), false))
	case ssa.And:
		return g.and(upper(0), upper(1))
	case ssa.Or:
		return g.or(upper(0), upper(1))
	case ssa.Xor:
		return g.xor(upper(0), upper(1))
	case ssa.Select:
		return g.choose(lower(0), upper(1), upper(2))
	case ssa.Shl, ssa.Shr, ssa.Sar:
		switch n := int(v.Args[1].N); {
		case v.Args[1].Op != ssa.Const:
		case v.Op != ssa.Shl:
			return g.shift(Shl+Op(v.Op-ssa.Shl), half, upper(0), n)
		case n >= half:
			return g.shift(Shl, half, lower(0), n-half)
		default:
			return g.or(g.shift(Shl, half, upper(0), n), g.shift(Shr, half, lower(0), half-n))
		}
	}
	tooNarrow()
	return nil
}

func (g *Graph) plus(x, y *Node) *Node {
	if x.is(0) {
		return y
	} else if y.is(0) {
		return x
	}
	return g.node(Add, half, x, y)
}

// shiftDown returns the lower half of x shifted right by n, which takes from both halves.
func (g *Graph) shiftDown(op Op, x *ssa.Value, n int) *Node {
	if high := g.upper(x); n < half {
		return g.or(g.shift(Shr, half, g.value(x, half), n), g.shift(Shl, half, high, half-n))
	}
	return g.shift(op, half, g.upper(x), n-half)
}
