package front

import (
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// An inner loop of a constant count is unrolled if that makes at most smallLoop
// values, or if it cannot be kept and that makes at most hugeLoop.
const (
	smallLoop = 1000
	hugeLoop  = 100_000
)

// A carried is a cell that one turn leaves to the next.
type carried struct {
	ssa.Cell
	kind
	step *ssa.Value // what each turn adds, if that is all that it does

	start, phi, written *ssa.Value
}

// attempt takes back what run has done if it refuses, or unless keep.
func (l *lowerer) attempt(keep bool, run func()) *ssa.Refusal {
	state, journal, loop, probing, pos := l.clone(), l.journal, l.loop, l.probing, l.Pos
	junctions := map[*junction]junction{}
	for _, j := range l.targets {
		junctions[j] = junction{j.clone(), j.loop, j.escaped, j.order}
	}
	var effects int
	if loop != nil {
		effects = len(loop.Effects)
	}
	refusal := ssa.Try(run)
	if refusal == nil && keep {
		return nil
	}
	l.state, l.journal, l.loop, l.probing, l.Pos = state, journal, loop, probing, pos
	for j, before := range junctions {
		*j = before
	}
	if loop != nil {
		loop.Effects = loop.Effects[:effects]
	}
	return refusal
}

// turn runs the body and the post statement of s. Jumps name the loop as target.
func (l *lowerer) turn(s, target *code.Stmt) {
	l.upTo(jumpTarget{target, token.CONTINUE}, func() { l.stmts(s.Body) })
	l.stmts(s.Post)
}

func (l *lowerer) condition(s *code.Stmt) *ssa.Value {
	if len(s.Rhs) == 0 {
		return l.Bool(true)
	}
	return l.scalar(s.Rhs[0])
}

func (l *lowerer) inner(target *code.Stmt) {
	if target.Vector {
		l.refuse("mark only one of them", "a marked loop is within another")
	}
	s := Counted(target)
	for v, declared := range code.Declared(target.Init) {
		if declared && l.Addressed[v] {
			l.refuse("take the address of a copy", "a pointer may reach an inner loop's own variable, of which each turn has another")
		}
	}
	l.stmts(s.Init)
	unroll := func(budget int) *ssa.Refusal {
		return l.attempt(true, func() {
			l.upTo(jumpTarget{target, token.BREAK}, func() {
				for limit, turns := l.Count()+budget, 0; l.when != nil; turns++ {
					if cond := l.condition(s); cond.Is(0) {
						return
					} else if !cond.Is(-1) || l.Count() > limit || turns > budget {
						l.refuse("", "")
					}
					l.turn(s, target)
				}
			})
		})
	}
	if unroll(smallLoop) == nil {
		return
	}
	refusal := l.attempt(true, func() { l.upTo(jumpTarget{target, token.BREAK}, func() { l.keep(s, target) }) })
	if refusal == nil {
		return
	}
	if unrolled := unroll(hugeLoop); unrolled != nil && unrolled.Cause != "" {
		panic(unrolled)
	} else if unrolled != nil {
		panic(refusal)
	}
}

// Counted is code.Counted, but refuses a range that cannot be counted.
func Counted(s *code.Stmt) *code.Stmt {
	counted := s.Counted()
	if counted == nil && code.IsTypeParam(s.Rhs[0].Type) {
		ssa.Refuse(s.Pos, "before the loop, convert it to a type of this package, or a basic one", "the type of what the loop ranges over depends on a type parameter, on another package or on build tags")
	} else if counted == nil {
		ssa.Refuse(s.Pos, "range over a slice, an array in a variable, or an integer; for a string's bytes, over len(s)", "the loop ranges over runes, a map, a channel or the result of a call")
	}
	return counted
}

// begin starts a turn of a new loop, with symbols for what is carried.
func (l *lowerer) begin(cells []*carried) {
	loop := &ssa.Loop{Parent: l.loop, Depth: 1, Pos: l.Pos}
	if l.loop != nil {
		loop.Depth += l.loop.Depth
	}
	loop.Counter = l.New(ssa.Value{Op: ssa.Counter, Loop: loop, Scalar: true, Range: ssa.Range{Hi: ssa.MaxTurns}})
	phi := func(start *ssa.Value, r ssa.Range) *ssa.Value {
		return l.New(ssa.Value{Op: ssa.Phi, Args: []*ssa.Value{start}, Loop: loop, Range: r})
	}
	for _, c := range cells {
		c.start = l.read(c.Cell, c.kind)
	}
	for _, c := range cells {
		before, ok := l.find(l.state, c.Cell)
		if c.written = before.written; !ok {
			c.written = l.Bool(false)
		}
		if !c.written.Is(-1) {
			c.written = phi(c.written, ssa.Bool)
		}
		if c.step != nil {
			c.phi = l.after(c, loop.Counter)
		} else if c.phi = phi(c.start, c.bounds()); c.isHeader() {
			c.phi.Range = ssa.Any // a slice that the loop shortens is checked only later
		}
		l.cells[c.Cell] = held{c.kind, c.phi, c.written, true}
	}
	l.loop = loop
}

// after returns what c, which has a step, holds after so many turns.
func (l *lowerer) after(c *carried, turns *ssa.Value) *ssa.Value {
	return l.Wrap(l.Op(ssa.Add, c.start, l.Op(ssa.Mul, c.step, turns)), c.bits, c.class == signed)
}

// findCarried runs trial turns until it knows what they change.
func (l *lowerer) findCarried(s, target *code.Stmt) (cells []*carried) {
	found := map[ssa.Cell]kind{}
	for _, v := range code.Assigned(slices.Concat(s.Body, s.Post)) {
		// One that cannot be handled may be assigned only on the way out.
		if !typed.Under[*types.Basic](v.Type) && !typed.Under[*types.Slice](v.Type) || ssa.Try(func() { l.variable(v) }) != nil {
			continue
		}
		for _, f := range fieldsOf(v.Type) {
			c := ssa.Cell{Base: l.variable(v), Offset: f.offset, Size: f.size()}
			if _, ok := l.find(l.state, c); ok && isLocal(c) {
				found[c] = f.kind
			}
		}
	}
	const maxTrials = 8
	for range maxTrials {
		cells = nil
		for _, c := range sortedCells(found) {
			cells = append(cells, &carried{Cell: c, kind: found[c]})
		}
		tried, outside := maps.Clone(found), l.clone()
		if refusal := l.attempt(false, func() {
			l.probing++
			l.begin(cells)
			head := l.clone()
			if l.turn(s, target); l.when == nil {
				l.refuse("remove the directive", "the loop never makes a second turn")
			}
			// An address that seemed to stay may move, now that more is known to change.
			maps.DeleteFunc(found, func(c ssa.Cell, _ kind) bool { return !isLocal(c) })
			maps.Copy(found, l.changed(outside, head))
			for _, c := range cells {
				c.step = l.stepOf(c)
			}
		}); refusal != nil {
			panic(refusal)
		}
		if maps.Equal(found, tried) {
			return cells
		}
	}
	l.refuse("keep indexes in local variables", "the turns depend on each other by way of memory")
	return nil
}

// changed returns the cells that outlast a turn and differ from what they were at its head.
func (l *lowerer) changed(outside, head state) map[ssa.Cell]kind {
	cells := map[ssa.Cell]kind{}
	for c, h := range l.cells {
		_, existed := l.find(outside, c)
		if before, _ := l.find(head, c); h != before && (existed || !isLocal(c)) && !c.Base.Loop.Within(l.loop) {
			cells[c] = h.kind
		}
	}
	return cells
}

func (l *lowerer) stepOf(c *carried) *ssa.Value {
	if c.class == float || c.class == boolean {
		return nil
	}
	times, step := l.Linear(l.cells[c.Cell].val, c.bits).Cut(c.phi)
	if times != 1 || !step.All(func(v *ssa.Value) bool { return !v.Loop.Within(l.loop) && v.Scalar }) {
		return nil
	}
	return l.Sum(step)
}

// run makes the one real turn of a loop.
func (l *lowerer) run(s, target *code.Stmt, enter func()) []*carried {
	cells, outside := l.findCarried(s, target), l.clone()
	l.begin(cells)
	head := l.clone()
	enter()
	l.turn(s, target)
	for c := range l.changed(outside, head) {
		if !slices.ContainsFunc(cells, func(known *carried) bool { return known.Cell == c }) && l.probing == 0 {
			l.refuse("keep it in a local variable", "every turn stores to the same place")
		}
	}
	for _, c := range cells { // only a trial has reached the store, so nothing checks its address
		if !isLocal(c.Cell) && l.cells[c.Cell] == head.cells[c.Cell] && l.probing == 0 {
			l.refuse("remove it", "the loop has a store that no turn reaches")
		}
	}
	l.flush()
	return cells
}

// keep makes an inner loop of s.
func (l *lowerer) keep(s, target *code.Stmt) {
	cells := l.run(s, target, func() {
		before := len(l.checks)
		cond := l.condition(s)
		if len(l.loop.Effects) > 0 {
			l.refuse("move that into the loop's body", "the condition of an inner loop may panic for what is in the data")
		}
		// In a trial, the count may rest on what is not yet known to be a counter.
		if refusal := ssa.Try(func() { l.loop.Count = l.count(cond) }); refusal != nil && l.probing == 0 {
			panic(refusal)
		} else if refusal != nil {
			l.loop.Count = l.New(ssa.Value{Op: ssa.Input, Loop: l.loop.Parent, Range: ssa.Any})
		}
		// The first test is checked on its own, as the count may read what that protects. The
		// others follow, with the one that ends the loop: nothing may wrap or panic there either.
		for i, c := range l.checks[before:] {
			if step, first := l.Linear(c.Value, 64).Cut(l.loop.Counter); step != 0 {
				l.checks[before+i].Value = l.Sum(first)
				l.require(l.OpN(ssa.Add, c.Value, step))
			}
		}
		l.require(l.Op(ssa.Sub, l.Const(ssa.MaxTurns), l.loop.Count))
	})
	loop := l.loop
	last := func(phi, next *ssa.Value) *ssa.Value {
		if phi.Op == ssa.Phi && phi.Loop == loop {
			phi.Next = next
		}
		if !next.Loop.Within(loop) {
			return next
		}
		return l.Make(ssa.Value{Op: ssa.After, Args: []*ssa.Value{phi}})
	}
	for _, c := range cells {
		h := l.cells[c.Cell]
		if h.written = last(c.written, h.written); c.step != nil {
			h.val = l.after(c, loop.Count)
		} else {
			h.val = last(c.phi, h.val)
		}
		l.cells[c.Cell] = h
	}
	if loop.Stops() && l.stored {
		l.refuse("mark the inner loop instead, or make the test in a loop of its own", "an inner loop both stores and may leave or panic")
	}
	l.loop = loop.Parent
	l.loop.Effects = append(l.loop.Effects, ssa.Effect{Loop: loop, Pos: loop.Pos})
}

// count returns the turns for which cond holds. The guard checks that there is one.
func (l *lowerer) count(cond *ssa.Value) *ssa.Value {
	if cond.Op == ssa.And {
		return l.Op(ssa.Min, l.count(cond.Args[0]), l.count(cond.Args[1]))
	}
	if room := l.room(cond, l.loop); room != nil {
		step, rest := l.Linear(room, 64).Cut(l.loop.Counter)
		exact := step == -1 || cond.Op != ssa.Xor || cond.Args[0].Op != ssa.Eq
		if -ssa.MaxStep <= step && step < 0 && exact && rest.All(func(v *ssa.Value) bool { return v.Loop == nil || v.Loop.Depth == 1 }) {
			l.require(l.Sum(rest))
			return l.OpN(ssa.Add, l.Divide(l.Sum(rest), uint64(-step)), 1)
		}
	}
	l.refuse("count it up or down by a constant, to a bound that is known before the marked loop's turn begins", "the count of an inner loop depends on what the turn computes")
	return nil
}
