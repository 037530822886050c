package front

import (
	"go/token"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// maxPartialSums is their greatest size in bytes.
const maxPartialSums = 256

// A partial is a statement such as sums[i%8] += x.
type partial struct {
	place
	kind
	of  *ssa.Value
	pos token.Pos
}

func (l *lowerer) addPartial(p place, k kind, x *ssa.Value) {
	if l.probing > 0 {
		return
	}
	n := p.table / k.size()
	// The index is turn%n, if the counter starts at a multiple of n.
	index := p.index
	if shift, ok := index.ConstOperand(ssa.Shl); ok && 1<<shift == k.size() {
		index = index.Args[0]
	}
	mask, ok := index.ConstOperand(ssa.And)
	if ok = ok && mask == n-1 && n&mask == 0; ok {
		step, start := l.Linear(index.Args[0], 8).Cut(l.loop.Counter)
		ok = step == 1 && start.All((*ssa.Value).Uniform) && start.Const&mask == 0
		l.require(l.Not(l.OpN(ssa.Eq, l.OpN(ssa.And, l.Sum(start), mask), 0)))
	}
	if !ok || l.loop.Depth > 1 || !p.addr.Uniform() || slices.ContainsFunc(l.partials, func(q partial) bool { return q.addr == p.addr }) {
		l.refuse("add once in a turn to sums[i%n], where i counts from 0, and n is a power of two and the length of the array", "the lanes cannot follow the order of these sums")
	}
	// To add -0 changes nothing.
	l.partials = append(l.partials, partial{p, k, l.Select(l.when, x, l.Const(signBit(k.bits))), l.Pos})
}

// partialSums makes reductions of the sums that take turns, and of those in cells,
// to each of which every turn adds.
func (l *lowerer) partialSums(cells []*carried, final map[ssa.Cell]*ssa.Value) {
	add := func(k kind, of *ssa.Value, start []*ssa.Value, pos token.Pos) (results []*ssa.Value) {
		if n := len(start); n&(n-1) != 0 || int64(n)*k.size() < ssa.BlockBytes {
			ssa.Refuse(pos, changeFloatSum, "a sum of floats would round otherwise if lanes worked on it")
		}
		l.out.Reductions = append(l.out.Reductions, &ssa.Reduction{Op: ssa.FAdd, Of: of, Bits: k.bits, Start: start, Output: l.out.Outputs})
		for range start {
			results = append(results, l.output(k.bounds()))
		}
		return results
	}
	needed := l.out.Roots()
	for _, c := range l.checks {
		needed = append(needed, c.Value)
	}
	for _, p := range l.partials {
		needed = append(needed, p.of)
	}
	for _, c := range sortedCells(l.cells) {
		if final[c] != nil {
			needed = append(needed, final[c])
		}
	}
	for _, p := range l.partials {
		var start []*ssa.Value
		for at := int64(0); at < p.table; at += p.size() {
			start = append(start, l.read(l.Cell(l.OpN(ssa.Add, p.addr, at), p.size()), p.kind))
		}
		for i, v := range add(p.kind, p.of, start, p.pos) {
			l.finish(l.Cell(l.OpN(ssa.Add, p.addr, int64(i)*p.size()), p.size()), held{kind: p.kind, val: v})
		}
		isRead := func(v *ssa.Value) bool {
			return slices.Contains(start, v) || v.Op == ssa.Lookup && slices.Contains(v.Args, p.addr)
		}
		if slices.ContainsFunc(needed, func(v *ssa.Value) bool { return v.Has(isRead) }) {
			l.refuse("read them after the loop", "the loop reads its partial sums")
		}
	}
	addend := func(c *carried) *ssa.Value {
		args := l.cells[c.Cell].val.Args
		return args[1-slices.Index(args, c.phi)]
	}
	for len(cells) > 0 {
		first, n := addend(cells[0]), 1
		for n < len(cells) && l.alike(first, addend(cells[n]), int64(n), map[*ssa.Value]*ssa.Value{}) {
			n++
		}
		var start []*ssa.Value
		for _, c := range cells[:n] {
			start = append(start, c.start)
			l.out.Siblings = append(l.out.Siblings, addend(c))
		}
		for i, v := range add(cells[0].kind, first, start, l.cells[cells[0].Cell].val.Pos) {
			final[cells[i].Cell] = v
		}
		if l.out.Parts > 1 && l.out.Parts != n || len(l.partials) > 0 {
			l.refuse("keep equally many of each", "the loop has partial sums of different forms")
		}
		l.out.Parts, cells = n, cells[n:]
	}
}

// alike reports whether y is x with every load moved on by n elements.
func (l *lowerer) alike(x, y *ssa.Value, n int64, seen map[*ssa.Value]*ssa.Value) bool {
	switch {
	case seen[x] != nil:
		return seen[x] == y
	case x.Loop == nil:
		return x == y
	case x.Op != y.Op || x.N != y.N || x.Bits != y.Bits || x.Text != y.Text || x.Op == ssa.Counter || x.Op == ssa.Phi || x.Op == ssa.After:
		return false
	case x.Op == ssa.Load:
		return l.Tidy(l.Op(ssa.Sub, y.Args[0], x.Args[0])).Is(n * int64(x.Bits/8))
	}
	seen[x] = y
	return slices.EqualFunc(x.Args, y.Args, func(a, b *ssa.Value) bool { return l.alike(a, b, n, seen) })
}

// reroll checks that a loop whose turns each add to all its partial sums can be run
// with one lane for each sum.
func (l *lowerer) reroll() {
	k := l.out.Kernel
	if k.Parts == 1 {
		return
	}
	ok := len(k.Loop.Effects) == 0 && !slices.ContainsFunc(k.Reductions, func(r *ssa.Reduction) bool { return r.Op != ssa.FAdd })
	for _, s := range k.Streams {
		ok = ok && (!s.InKernel || !slices.ContainsFunc(s.Accesses, func(a ssa.Access) bool { return s.Stride != int64(k.Parts)*(a.Hi-a.Lo) }))
	}
	if !ok {
		l.refuse("write it as sums[i%n] += x, with one element in a turn", "a loop that adds to all its partial sums in each turn may do nothing else, and must read its elements in order")
	}
}
