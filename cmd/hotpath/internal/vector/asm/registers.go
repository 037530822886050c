package asm

import (
	"math"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
)

type locationKind uint8

const (
	nowhere locationKind = iota
	inRegister
	inFrame
	inTable
	inStream // where a load that has been put off would read
)

type location struct {
	kind locationKind
	at   int
	load *lane.Node
}

// A value is what the allocator knows of a node.
type value struct {
	register int      // or -1
	memory   location // a copy that is current, if there is one
	uses     []int    // those still to come; the end of a loop counts for what its next turn needs
	phi      *lane.Node
}

// An allocator goes through a program once. When it needs a register, it takes the
// one whose value is needed latest.
type allocator struct {
	at        int
	holds     []*lane.Node // by register; accumulators have the last ones
	values    map[*lane.Node]*value
	heads     map[*lane.Node]location // of the phis
	ends      map[int]int             // the place of each Begin's End
	freeSlots []int
	reserved  map[int]bool // the slots of open loops' phis
	locked    uint64       // the registers of the instruction at hand
}

func (f *function) startAllocation() {
	f.holds, f.values = make([]*lane.Node, f.registers), map[*lane.Node]*value{}
	f.heads, f.ends, f.reserved = map[*lane.Node]location{}, map[int]int{}, map[int]bool{}
	var open []int
	defined := map[*lane.Node]int{}
	outer := map[int][]*lane.Node{} // by Begin
	use := func(n *lane.Node, at int) {
		f.values[n].uses = append(f.values[n].uses, at)
		for _, begin := range open {
			if defined[n] < begin {
				outer[begin] = append(outer[begin], n)
			}
		}
	}
	for i, n := range f.program.Nodes {
		for _, arg := range n.Args {
			use(arg, i)
		}
		f.values[n], defined[n] = &value{register: -1}, i
		for _, phi := range n.Phis {
			if n.Op == lane.Begin {
				use(phi.Args[0], i)
				f.values[phi], defined[phi] = &value{register: -1}, i
			} else {
				use(phi.Next, i)
				f.values[phi.Next].phi = phi
			}
		}
		switch n.Op {
		case lane.Begin:
			open = append(open, i)
		case lane.End:
			begin := open[len(open)-1]
			open, f.ends[begin] = open[:len(open)-1], i
			for _, m := range outer[begin] {
				if v := f.values[m]; v.uses[len(v.uses)-1] != i {
					v.uses = append(v.uses, i)
				}
			}
		}
	}
}

func (f *function) general() int { return f.registers - f.program.Sums }

// nextUse returns where n is next needed, after the instruction at hand.
func (f *function) nextUse(n *lane.Node) int {
	for _, at := range f.values[n].uses {
		if at > f.at {
			return at
		}
	}
	return math.MaxInt
}

func (f *function) dies(n *lane.Node) bool { return f.nextUse(n) == math.MaxInt }

func (f *function) where(n *lane.Node) location {
	if v := f.values[n]; v.register >= 0 {
		return location{kind: inRegister, at: v.register}
	}
	return f.values[n].memory
}

func (f *function) newSlot() int {
	if n := len(f.freeSlots); n > 0 {
		slot := f.freeSlots[n-1]
		f.freeSlots = f.freeSlots[:n-1]
		return slot
	}
	f.frame += f.bytes
	return f.frame - f.bytes
}

func (f *function) bind(n *lane.Node, register int) {
	f.holds[register], f.values[n].register = n, register
}

func (f *function) unbind(n *lane.Node) {
	if v := f.values[n]; v.register >= 0 {
		f.holds[v.register], v.register = nil, -1
	}
}

// save makes sure that n is in memory, if it can in the place from which the next turn takes it.
func (f *function) save(n *lane.Node) {
	v := f.values[n]
	if v.memory.kind != nowhere {
		return
	}
	if v.memory = f.heads[v.phi]; v.memory.kind != inFrame || len(f.values[v.phi].uses) > 0 {
		v.memory = location{kind: inFrame, at: f.newSlot()}
	}
	f.move(v.memory, f.where(n))
}

// free returns a register that holds nothing, hint if that is one, or -1.
func (f *function) free(hint location) int {
	isFree := func(r int) bool { return f.holds[r] == nil && f.locked>>r&1 == 0 }
	if hint.kind == inRegister && isFree(hint.at) {
		return hint.at
	}
	for r := f.general() - 1; r >= 0; r-- { // phis take the first ones
		if isFree(r) {
			return r
		}
	}
	return -1
}

// victim returns the register that is best given up.
func (f *function) victim() int {
	best, latest := -1, -1
	for r, n := range f.holds[:f.general()] {
		if n == nil || f.locked>>r&1 != 0 {
			continue
		}
		distance := f.nextUse(n) - f.at
		if f.values[n].memory.kind != nowhere { // it needs no store
			distance *= 2
		}
		if distance > latest {
			best, latest = r, distance
		}
	}
	return best
}

// take returns a register for the instruction at hand.
func (f *function) take(hint location) int {
	r := f.free(hint)
	if r < 0 {
		r = f.victim()
		f.save(f.holds[r])
		f.unbind(f.holds[r])
	}
	f.locked |= 1 << r
	return r
}

// release frees what n was the last to need.
func (f *function) release(n *lane.Node) {
	f.locked = 0
	used := append(slices.Clip(n.Args), n)
	if n.Op == lane.Begin || n.Op == lane.End {
		used = f.program.Nodes[:f.at]
		for _, m := range used {
			if m.Op == lane.Begin {
				used = append(slices.Clip(used), m.Phis...)
			}
		}
		used = append(slices.Clip(used), n.Phis...)
	}
	for _, m := range used {
		v := f.values[m]
		for len(v.uses) > 0 && v.uses[0] <= f.at {
			v.uses = v.uses[1:]
		}
		if len(v.uses) == 0 {
			f.drop(m)
		}
	}
}

func (f *function) drop(n *lane.Node) {
	v := f.values[n]
	if f.unbind(n); v.memory.kind == inFrame && !f.reserved[v.memory.at] {
		f.freeSlots = append(f.freeSlots, v.memory.at)
	}
	v.memory = location{}
}

// postponed reports whether the load n is better left to the one instruction that needs it.
func (f *function) postponed(n *lane.Node) bool {
	uses := f.values[n].uses
	return n.Op == lane.Load && len(uses) == 1 && f.foldable(n) && !slices.ContainsFunc(f.program.Nodes[f.at:uses[0]+1], func(m *lane.Node) bool {
		return m.Op.Stores() || m.Op == lane.Begin || m.Op == lane.End
	})
}

func (f *function) instruction(n *lane.Node) {
	v := f.values[n]
	switch {
	case n.Op == lane.After: // closeLoop has placed it
	case n.Op == lane.Const:
		v.memory = location{kind: inTable, at: f.constant(n.Data)}
	case n.Op == lane.Sum:
		v.memory = location{kind: inRegister, at: f.general() + int(n.Imm)}
	case n.Op == lane.SetSum:
		if to := (location{kind: inRegister, at: f.general() + int(n.Imm)}); f.where(n.Args[0]) != to {
			f.move(to, f.where(n.Args[0]))
		}
	case f.postponed(n):
		v.memory = location{kind: inStream, load: n}
	default:
		f.comment(n.Pos)
		f.compute(n)
	}
}

func (f *function) compute(original *lane.Node) {
	n := new(*original)
	n.Args = slices.Clone(n.Args)
	r := f.rules[ruleKey{n.Op, n.Bits}]
	inRegisters := func(i int) bool { return f.where(n.Args[i]).kind == inRegister }
	if n.Op.Commutes() && r.inMemory() == 1 && !inRegisters(0) && (inRegisters(1) || f.dies(n.Args[0])) {
		n.Args[0], n.Args[1] = n.Args[1], n.Args[0]
	} else if n.Op == lane.Ternary {
		if i := slices.IndexFunc(n.Args, func(arg *lane.Node) bool { return f.dies(arg) && f.values[arg].register >= 0 }); i > 0 {
			n.Exchange(0, i)
		}
		if !inRegisters(1) {
			n.Exchange(1, 2)
		}
	}
	o := operands{args: f.fetch(n, r), temp: -1}
	if strings.Contains(string(r), "%t") {
		o.temp = f.take(location{})
	}
	if !n.Op.Effect() {
		o.result = f.result(original, n, r, o.args)
	}
	f.apply(r, n, o)
}

// fetch brings the operands of n to where its rule takes them.
func (f *function) fetch(n *lane.Node, r rule) (args []location) {
	for _, arg := range n.Args {
		if at := f.where(arg); at.kind == inRegister {
			f.locked |= 1 << at.at
		}
	}
	for i, arg := range n.Args {
		at := f.where(arg)
		const soon = 8
		stays := i == 0 && r.tied() || i == r.inMemory() && (f.nextUse(arg) > f.at+soon || f.free(location{}) < 0)
		if at.kind != inRegister && !stays {
			register := f.take(location{})
			f.move(location{kind: inRegister, at: register}, at)
			f.bind(arg, register)
		}
		args = append(args, f.where(arg))
	}
	return args
}

// result returns the register for the result of n, which is original with its operands in order.
func (f *function) result(original, n *lane.Node, r rule, args []location) (register int) {
	// Only in a single instruction can it take the place of any operand.
	single := !strings.Contains(string(r), ";")
	if next := f.program.Nodes[f.at+1]; next.Op == lane.SetSum && next.Args[0] == original && len(f.values[original].uses) == 1 && single && !r.tied() {
		f.values[original].memory = location{kind: inRegister, at: f.general() + int(next.Imm)}
		return f.values[original].memory.at
	}
	hint := f.heads[f.values[original].phi]
	for i, arg := range n.Args {
		if at := f.values[arg].register; at >= 0 && f.dies(arg) && (r.tied() && i == 0 && (single || !slices.Contains(n.Args[1:], arg)) || !r.tied() && single) {
			f.unbind(arg)
			if f.locked &^= 1 << at; r.tied() || hint.kind != inRegister || f.holds[hint.at] != nil {
				hint = args[i]
			}
		}
	}
	register = f.take(hint)
	if to := (location{kind: inRegister, at: register}); r.tied() && args[0] != to {
		f.move(to, args[0])
	}
	f.bind(original, register)
	return register
}

func (f *function) spillAll() {
	for _, n := range f.holds {
		if n != nil {
			f.save(n)
		}
	}
}

func (f *function) forgetRegisters() {
	for _, n := range f.holds {
		if n != nil {
			f.unbind(n)
		}
	}
}
