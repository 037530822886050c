package front

import (
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

const changeFloatSum = "keep partial sums, which fixes an order that lanes can follow: var sums [16]float32, then sums[i%16] += x in the loop, and add them up after it"

// marked lowers the marked loop, and works out what it leaves in the variables that it carries.
func (l *lowerer) marked(s *code.Stmt) {
	cells := l.run(s, s, func() { l.leaveIf(l.Not(l.condition(s))) })
	l.out.Loop = l.loop
	done := l.Make(ssa.Value{Op: ssa.Output, N: ssa.Done, Range: l.loop.Counter.Range})
	final := map[ssa.Cell]*ssa.Value{}
	var sums []*carried
	for _, c := range cells {
		next := l.cells[c.Cell].val
		switch {
		case c.step != nil:
			final[c.Cell] = l.after(c, done)
		case next == c.phi:
			final[c.Cell] = c.start
		case next.Uniform():
			final[c.Cell] = next
		case c.class == float && next.Op == ssa.FAdd && slices.Contains(next.Args, c.phi):
			sums = append(sums, c)
		default:
			final[c.Cell] = l.reduce(c, next)
		}
	}
	l.partialSums(sums, final)
	l.checkIndependent(cells, final)
	for _, c := range cells {
		if v := final[c.Cell]; !isLocal(c.Cell) {
			l.finish(c.Cell, held{kind: c.kind, val: v})
		}
	}
	for _, p := range l.out.Params {
		l.finishParam(p, final)
		l.out.Results = append(l.out.Results, p.Final...)
	}
}

func (l *lowerer) finish(c ssa.Cell, h held) {
	l.out.Final = append(l.out.Final, ssa.Effect{Addr: l.Address(c), Val: l.encode(h), Size: c.Size, Pos: l.Pos})
}

func (l *lowerer) paramOf(c ssa.Cell) *Param {
	root := l.Linear(c.Base, 64).Root()
	if i := slices.IndexFunc(l.out.Params, func(p *Param) bool { return p.base == root }); i >= 0 {
		return l.out.Params[i]
	}
	return nil
}

func (l *lowerer) nameOf(c ssa.Cell) string {
	if p := l.paramOf(c); p != nil {
		return l.Describe(p.Arg)
	}
	return "a variable in memory"
}

// checkIndependent refuses a loop in which a turn needs what an earlier one has computed.
func (l *lowerer) checkIndependent(cells []*carried, final map[ssa.Cell]*ssa.Value) {
	used := map[*ssa.Value]bool{}
	mark := func(v *ssa.Value) { v.Walk(used, func(*ssa.Value) bool { return true }) }
	for _, v := range l.out.Roots() {
		mark(v)
	}
	for _, loop := range l.loop.Loops() {
		for _, e := range loop.Effects {
			mark(e.Addr)
		}
	}
	for _, c := range cells {
		if c.step != nil {
			continue
		}
		next, name, isPhi := l.cells[c.Cell].val, l.nameOf(c.Cell), func(v *ssa.Value) bool { return v == c.phi }
		p := l.paramOf(c.Cell)
		switch pos := max(next.Pos, l.Pos); {
		case final[c.Cell] == nil && c.class == float && next.Has(isPhi) && next.Has(func(v *ssa.Value) bool { return v.Op == ssa.FLt && slices.Contains(v.Args, c.phi) }):
			ssa.Refuse(pos, "use the built-in min or max, which gives the same in any order", "which zero or NaN ends in %s depends on the order of the comparisons", name)
		case final[c.Cell] == nil && c.class == float && next.Has(isPhi):
			ssa.Refuse(pos, changeFloatSum, "%s would round otherwise if lanes worked on it", name)
		case used[c.phi] || final[c.Cell] == nil && (next.Has(isPhi) || slices.ContainsFunc(l.observed, func(v *ssa.Value) bool { return v.Has(isPhi) })):
			ssa.Refuse(pos, "only a counter, or a sum, product, and, or, xor, minimum or maximum that the loop does not otherwise read, can pass from turn to turn", "each turn needs %s from the turn before it", name)
		case final[c.Cell] == nil && (!isLocal(c.Cell) || l.Read[p.Arg.Var]):
			ssa.Refuse(pos, "declare it in the loop, and work out its last value after that", "%s keeps the value of the last turn", name)
		}
	}
}

func (l *lowerer) finishParam(p *Param, final map[ssa.Cell]*ssa.Value) {
	if p.ByRef {
		return
	}
	var before, after []*ssa.Value
	for _, f := range fieldsOf(p.Type) {
		c := ssa.Cell{Base: p.base, Offset: f.offset, Size: f.size()}
		before, after = append(before, l.initial[c].val), append(after, final[c])
	}
	if !slices.ContainsFunc(after, func(v *ssa.Value) bool { return v != nil }) {
		return
	} else if slices.Contains(after, nil) {
		l.refuse("declare it in the loop, or move it by a constant", "the loop makes %s from itself and from another slice", l.Describe(p.Arg))
	}
	if !typed.Under[*types.Slice](p.Type) && !typed.Has(p.Type, types.IsString) {
		if p.Final = after; typed.Under[*types.Pointer](p.Type) {
			l.refuse("declare it in the loop", "the loop moves the pointer %s", l.Describe(p.Arg))
		}
		return
	}
	moved := l.Op(ssa.Sub, after[0], before[0])
	low := l.Tidy(moved)
	if !l.Linear(low, 64).All(func(v *ssa.Value) bool { return !v.Pointer }) {
		l.refuse("set it after the loop", "the loop puts another slice or string in %s", l.Describe(p.Arg))
	}
	if len(after) == 3 {
		low = l.Tidy(l.Op(ssa.Sub, before[2], after[2]))
		if !l.Tidy(l.Op(ssa.Sub, moved, l.OpN(ssa.Mul, low, Size(elementOf(p.Type))))).Is(0) {
			l.refuse("move it by a constant, and leave its capacity alone", "the loop cuts %s by an amount that is not constant", l.Describe(p.Arg))
		}
	}
	p.Final = []*ssa.Value{low, l.Op(ssa.Add, low, after[1])}
}

func (l *lowerer) output(r ssa.Range) *ssa.Value {
	l.out.Outputs++
	return l.Make(ssa.Value{Op: ssa.Output, N: int64(l.out.Outputs - 1), Range: r})
}

// reduce returns the final value of c if the order of the turns does not matter to it, or else nil.
func (l *lowerer) reduce(c *carried, next *ssa.Value) *ssa.Value {
	ops := []ssa.Op{ssa.Add, ssa.Or, ssa.And, ssa.Xor, ssa.Min, ssa.Max, ssa.MinU, ssa.MaxU, ssa.Mul}
	if c.class == float {
		ops = []ssa.Op{ssa.FMin, ssa.FMax}
	} else if c.isHeader() {
		return nil
	}
	for _, op := range ops {
		r := reducer{l, c, op, map[*ssa.Value]*ssa.Value{}}
		of := r.share(next)
		if of == nil {
			continue
		}
		reduction := &ssa.Reduction{Op: op, Of: of, Bits: c.bits, Output: l.out.Outputs}
		l.out.Reductions = append(l.out.Reductions, reduction)
		if c.class == float {
			reduction.Start = []*ssa.Value{c.start}
			return l.output(c.bounds())
		}
		result := l.output(ssa.Any)
		if c.class == boolean {
			return l.Op(op, c.start, result)
		}
		return l.Wrap(l.Op(op, c.start, result), c.bits, c.class == signed)
	}
	return nil
}

type reducer struct {
	*lowerer
	c      *carried
	op     ssa.Op
	shares map[*ssa.Value]*ssa.Value
}

func (r reducer) needsPhi(v *ssa.Value) bool {
	return v.Has(func(w *ssa.Value) bool { return w == r.c.phi })
}

// share returns the x for which v is op(phi, x), or nil.
func (r reducer) share(v *ssa.Value) *ssa.Value {
	if _, done := r.shares[v]; !done {
		r.shares[v] = r.findShare(v)
	}
	return r.shares[v]
}

func (r reducer) findShare(v *ssa.Value) *ssa.Value {
	ordered := r.op >= ssa.Min
	switch {
	case v == r.c.phi:
		return r.identity()
	case (v.Op == ssa.Ext || v.Op == ssa.SExt) && v.Bits >= r.c.bits && !ordered:
		return r.share(v.Args[0])
	case v.Op == ssa.Select && !r.needsPhi(v.Args[0]):
		if x, y := r.share(v.Args[1]), r.share(v.Args[2]); x != nil && y != nil {
			return r.Select(v.Args[0], x, y)
		}
	case v.Op == r.op, v.Op == ssa.Sub && r.op == ssa.Add:
		inner, other := v.Args[0], v.Args[1]
		if v.Op != ssa.Sub && r.needsPhi(other) {
			inner, other = other, inner
		}
		switch x := r.share(inner); {
		case x == nil || r.needsPhi(other):
		case inner == r.c.phi && v.Op != ssa.Sub:
			return other
		case r.c.class == float:
			return r.float(v.Op, r.c.bits, x, other)
		default:
			return r.Op(v.Op, x, other)
		}
	}
	return nil
}

func (r reducer) identity() *ssa.Value {
	switch r.op {
	case ssa.Mul:
		return r.Const(1)
	case ssa.And, ssa.MinU:
		return r.Const(-1)
	case ssa.Min:
		return r.Const(r.c.bounds().Hi)
	case ssa.Max:
		return r.Const(r.c.bounds().Lo)
	case ssa.FMin, ssa.FMax:
		return r.c.start
	}
	return r.Const(0)
}
