package front

import (
	"cmp"
	"go/types"
	"maps"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// maxTable is the size of the largest table that lanes can look up.
const maxTable = 64

// A state is what has been assigned on the way to a point of the turn. Stores wait
// here until the turn ends, so that all loads come before them.
type state struct {
	when  *ssa.Value // the lanes that get here; nil if none does
	cells map[ssa.Cell]held
}

type held struct {
	kind
	val     *ssa.Value
	written *ssa.Value // the lanes that have assigned it
	whole   bool       // val is right for the others too
}

func (s state) clone() state { return state{s.when, maps.Clone(s.cells)} }

func sortedCells[T any](cells map[ssa.Cell]T) []ssa.Cell {
	return slices.SortedFunc(maps.Keys(cells), func(a, b ssa.Cell) int {
		return cmp.Or(a.Base.ID-b.Base.ID, cmp.Compare(a.Offset, b.Offset))
	})
}

func isLocal(c ssa.Cell) bool { return c.Base.Op == ssa.Local }

func (l *lowerer) newLocal() *ssa.Value {
	return l.New(ssa.Value{Op: ssa.Local, Pointer: true, Range: ssa.Range{Lo: 1, Hi: 1 << 56}})
}

func (l *lowerer) find(s state, c ssa.Cell) (held, bool) {
	if h, ok := s.cells[c]; ok {
		return h, true
	}
	h, ok := l.initial[c]
	return h, ok
}

// join returns a for the lanes in which cond holds, and b for the others.
func (l *lowerer) join(cond *ssa.Value, a, b state) state {
	if a.when == nil {
		return b
	} else if b.when == nil {
		return a
	}
	differ := map[ssa.Cell]bool{}
	for _, s := range []state{a, b} {
		for c := range s.cells {
			if a.cells[c] != b.cells[c] {
				differ[c] = true
			}
		}
	}
	for _, c := range sortedCells(differ) {
		x, inA := l.find(a, c)
		y, inB := l.find(b, c)
		switch {
		case !inA && isLocal(c): // it is out of scope now
			x = y
		case !inB && isLocal(c):
		case !inA:
			x = held{y.kind, y.val, l.Op(ssa.And, l.Not(cond), y.written), false}
		case !inB:
			x = held{x.kind, x.val, l.Op(ssa.And, cond, x.written), false}
		default:
			x = held{x.kind, l.Select(cond, x.val, y.val), l.Select(cond, x.written, y.written), x.whole && y.whole}
		}
		b.cells[c] = x
	}
	return state{l.Op(ssa.Or, a.when, b.when), b.cells}
}

// A place is an address or, if it has an index, so many bytes into the table of that size at the address.
type place struct {
	addr, index *ssa.Value
	table       int64
}

func (l *lowerer) offset(p place, n int64) place {
	if p.index != nil {
		p.index = l.OpN(ssa.Add, p.index, n)
	} else {
		p.addr = l.OpN(ssa.Add, p.addr, n)
	}
	return p
}

func (l *lowerer) load(p place, t types.Type) (parts []*ssa.Value) {
	fields := l.layout(t)
	for _, f := range fields {
		if at := l.offset(p, f.offset); at.index != nil {
			parts = append(parts, l.lookup(at, f.kind))
		} else {
			c := l.cell(at.addr, f.kind)
			parts = append(parts, l.read(c, f.kind))
			l.observe(c)
		}
	}
	for i, f := range fields {
		if f.starts != nil && parts[i].Op == ssa.Load {
			l.describe(f.starts, parts[i:])
		}
	}
	return parts
}

func (l *lowerer) cell(addr *ssa.Value, k kind) ssa.Cell {
	c := l.Cell(addr, k.size())
	if !isLocal(c) && !l.Linear(c.Base, 64).All(func(v *ssa.Value) bool { return v.Op != ssa.Local }) {
		l.refuse("index it by constants, or by the counter of a loop that has a constant count", "an array that the loop declares is reached at a place that is not constant")
	}
	return c
}

func (l *lowerer) read(c ssa.Cell, k kind) *ssa.Value {
	if entry := l.tables[c]; entry != nil {
		return entry
	}
	h, ok := l.find(l.state, c)
	if isLocal(c) && !ok {
		l.refuse("index it within its bounds", "an index is out of range")
	} else if !isLocal(c) {
		l.noteLoad(c)
	}
	if ok && (h.whole || h.written.Is(-1)) {
		return h.val
	}
	raw := ssa.Value{Op: ssa.Load, Bits: k.bits, Args: []*ssa.Value{l.Address(c)}, Header: k.isHeader(), Pointer: k.class == pointer}
	if k.isHeader() {
		raw.Range = k.bounds()
	}
	v := l.decode(l.Make(raw), k)
	if ok {
		v = l.Select(h.written, h.val, v)
	}
	return v
}

// observe notes that the plain loop reads c here, whether or not a kernel needs the value.
func (l *lowerer) observe(c ssa.Cell) {
	if _, outer := l.initial[c]; outer && l.cells[c].val != nil && l.probing == 0 {
		l.observed = append(l.observed, l.cells[c].val)
	}
}

// noteLoad records the stores that the plain loop has made, and the kernel has not, when it reads c.
func (l *lowerer) noteLoad(c ssa.Cell) {
	if l.probing > 0 {
		return
	}
	for store := range l.cells {
		if !isLocal(store) && store.Base != c.Base && store.Offset < c.Offset+c.Size && c.Offset < store.Offset+store.Size {
			l.stale = append(l.stale, [2]ssa.Cell{c, store})
		}
	}
}

// decode returns the value of kind k that has these bits in memory, and encode is its inverse.
func (l *lowerer) decode(v *ssa.Value, k kind) *ssa.Value {
	switch k.class {
	case boolean:
		return l.Not(l.OpN(ssa.Eq, v, 0))
	case signed:
		return l.Wrap(v, k.bits, true)
	}
	return v
}

func (l *lowerer) encode(h held) *ssa.Value {
	if h.class == boolean {
		return l.OpN(ssa.And, h.val, 1)
	}
	return h.val
}

func (l *lowerer) lookup(p place, k kind) *ssa.Value {
	if k.isHeader() {
		l.refuse("look up numbers", "a table holds slices, strings or pointers")
	}
	if p.table > maxTable {
		l.refuse(ssa.ChangeGather, "an index does not move by a fixed step, and gathers are not compiled")
	}
	start := l.Cell(p.addr, p.table)
	v := ssa.Value{Op: ssa.Lookup, Bits: k.bits, N: p.table, Args: []*ssa.Value{p.index, p.addr}}
	if isLocal(start) {
		data := make([]byte, p.table)
		for _, c := range sortedCells(l.cells) {
			h := l.cells[c]
			if c.Base != start.Base || c.Offset < start.Offset || c.Offset >= start.Offset+p.table {
				continue
			} else if h.val.Op != ssa.Const {
				l.refuse("index it by constants, or by the counter of a loop that has a constant count", "an array that the loop computes is indexed by what is not a constant")
			}
			for i := range c.Size {
				data[c.Offset-start.Offset+i] = byte(l.encode(h).N >> (8 * i))
			}
		}
		v.Args, v.Text = v.Args[:1], string(data)
	} else if l.noteLoad(start); !p.addr.Uniform() && l.probing == 0 {
		l.refuse(ssa.ChangeGather, "each turn looks up a table of its own")
	}
	return l.decode(l.Make(v), k)
}

func (l *lowerer) store(p place, t types.Type, parts []*ssa.Value) {
	if p.index != nil {
		l.refuse("store at the loop's counter times a constant", "a store goes to an element that depends on the data")
	}
	measured, _ := l.SameLayout(t)
	for i, f := range l.layout(t) {
		c := l.cell(l.OpN(ssa.Add, p.addr, f.offset), f.kind)
		if !isLocal(c) && slices.ContainsFunc(measured, typed.Under[*types.Struct]) {
			l.refuse("assign its fields", "the loop stores a struct that another build may give other parts")
		} else if !isLocal(c) && f.isHeader() {
			l.refuse("keep it in a local variable during the loop", "the loop stores a pointer, slice, string or the like, which only Go code may do")
		}
		l.cells[c] = held{f.kind, parts[i], l.Bool(true), true}
	}
}

// flush ends a turn of the loop at hand with the stores whose addresses move in it.
func (l *lowerer) flush() {
	for _, c := range sortedCells(l.cells) {
		if h := l.cells[c]; c.Base.Loop.Within(l.loop) {
			delete(l.cells, c)
			if mask := l.Op(ssa.And, l.when, h.written); !mask.Is(0) {
				l.loop.Effects = append(l.loop.Effects, ssa.Effect{Addr: l.Address(c), Val: l.encode(h), Size: c.Size, Mask: mask, Pos: l.Pos})
				l.stored = true
			}
		}
	}
}
