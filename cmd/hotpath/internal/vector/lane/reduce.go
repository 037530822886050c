package lane

import "github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"

// MaxChunk is the most turns of one call of a kernel. Narrow accumulators rely on it.
const MaxChunk = 1 << 16

// maxSums is the most registers that accumulators get.
const maxSums = 8

// An accumulator holds a reduction, lane by lane.
type accumulator struct {
	*ssa.Reduction
	op     Op
	bits   int // of its lanes
	signed bool
	start  *Node
	copies int // registers, which the groups of a step use in turn
	first  int // the number of the first
}

// accumulate returns the node that adds one step's share to r.
func (g *Graph) accumulate(r *ssa.Reduction) *Node {
	w := g.Bits
	a := &accumulator{Reduction: r, op: plainOps[r.Op], bits: w, signed: r.Of.Fits(w, true), start: g.constant(w, 0)}
	g.order, g.pos = g.known, r.Of.Pos
	var share *Node
	switch a.op {
	case FAdd:
		if share = g.value(r.Of, r.Bits); r.Bits != w || len(r.Start) < g.Lanes() || len(r.Start) > maxSums*g.Lanes() {
			tooNarrow()
		}
	case FMin, FMax:
		share, a.start, a.signed = g.value(r.Of, r.Bits), g.value(r.Start[0], r.Bits), false
	case Add:
		share = g.addend(a)
	case Mul:
		share, a.start = g.value(r.Of, r.Bits), g.constant(w, 1)
	case And, Or, Xor:
		if a.op == And {
			a.start = g.constant(w, -1)
		}
		if r.Bits <= w && r.Of.Range != ssa.Bool {
			share = g.value(r.Of, r.Bits)
		} else {
			share = g.whole(r.Of, a.signed)
		}
	default:
		share = g.whole(r.Of, a.signed)
		if !a.signed {
			a.op = unsignedOps[a.op]
		}
		a.start = g.constant(w, map[Op]int64{Min: ones(w - 1), Max: ^ones(w - 1), MinU: -1}[a.op])
	}
	sum := g.make(Node{Op: Sum, Imm: int64(len(g.sums)), Loop: g.Loop})
	g.sums = append(g.sums, a)
	return g.fresh(Node{Op: SetSum, Imm: sum.Imm, Loop: g.Loop, Args: []*Node{g.merge(a, a.bits, sum, share)}})
}

func (g *Graph) merge(a *accumulator, bits int, x, y *Node) *Node {
	if a.Start != nil {
		bits = a.Bits
	}
	return g.combine(a.op, bits, x, y)
}

// addend returns a step's share of a sum, in lanes that cannot overflow within a call or that may wrap as the sum does.
func (g *Graph) addend(a *accumulator) *Node {
	w, of := g.Bits, a.Of
	if a.Bits <= w {
		return g.value(of, a.Bits)
	}
	a.signed = false
	if of.Lo < 0 {
		a.bits = 64
		raised := g.node(Add, w, g.whole(of, true), g.constant(w, -of.Lo))
		return g.node(Add, 64, g.widenSum(raised, w, 64), g.constant(64, of.Lo*int64(64/w)))
	}
	share := g.whole(of, false)
	for a.bits < a.Bits && of.Hi*MaxChunk/int64(g.Bytes()*8/a.bits)>>a.bits > 0 {
		a.bits *= 2
	}
	if w == 8 && g.Has(SumBytes, 8) {
		a.bits = 64
	}
	return g.widenSum(share, w, a.bits)
}

// sumsAround gives the accumulators their registers, and returns the effects that start and finish them.
func (g *Graph) sumsAround(groups int) (start, finish []*Node, registers int) {
	for _, a := range g.sums {
		if a.first, a.copies = registers, 1; a.op == FAdd {
			a.copies = len(a.Start) / g.Lanes()
		} else if groups > 1 && 2*len(g.sums) <= maxSums/2 {
			a.copies = 2
		}
		registers += a.copies
		var total *Node
		bits := a.bits
		for i := range int64(a.copies) {
			sum, first := g.fresh(Node{Op: Sum, Imm: int64(a.first) + i}), a.start
			if a.op == FAdd {
				at := &ssa.Value{N: int64(a.Output)}
				first = g.fresh(Node{Op: Parts, Imm: i, Value: at})
				finish = append(finish, g.fresh(Node{Op: SetParts, Imm: i, Value: at, Args: []*Node{sum}}))
			} else if total == nil {
				total = sum
			} else {
				total = g.merge(a, bits, total, sum)
			}
			start = append(start, g.fresh(Node{Op: SetSum, Imm: sum.Imm, Args: []*Node{first}}))
		}
		if a.op == FAdd {
			continue
		} else if a.op == Add && bits < a.Bits {
			total, bits = g.widenSum(total, bits, 64), 64
		}
		for n := g.Bytes() / 2; n >= bits/8; n /= 2 {
			total = g.merge(a, bits, total, g.make(Node{Op: Down, Imm: int64(n), Args: []*Node{total}}))
		}
		if a.Start != nil {
			bits = a.Bits
		}
		finish = append(finish, g.fresh(Node{Op: Result, Bits: bits, Imm: int64(a.Output), Signed: a.signed, Args: []*Node{total}}))
	}
	return start, finish, registers
}
