package asm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
)

// A transfer is one of several moves that happen at once.
type transfer struct{ to, from location }

// pressure returns the most values that the loop at hand has live at once, and how often it uses each from outside.
func (f *function) pressure(begin *lane.Node) (most int, outer []*lane.Node) {
	body := f.program.Nodes[f.at+1 : f.ends[f.at]+1]
	inside, change, uses := map[*lane.Node]bool{}, map[int]int{}, map[*lane.Node]int{}
	define := func(n *lane.Node, at int) {
		if inside[n] = true; len(f.values[n].uses) > 0 && n.Op != lane.Sum {
			change[at]++
			change[slices.Max(f.values[n].uses)]--
		}
	}
	for _, phi := range begin.Phis {
		define(phi, f.at)
	}
	live := change[f.at]
	most = live
	for i, n := range body {
		for _, arg := range n.Args {
			if !inside[arg] {
				if uses[arg]++; uses[arg] == 1 {
					outer = append(outer, arg)
				}
			}
		}
		if define(n, f.at+1+i); n.Op == lane.Begin {
			for _, phi := range n.Phis {
				define(phi, f.at+1+i)
			}
		}
		live += change[f.at+1+i]
		most = max(most, live)
	}
	slices.SortStableFunc(outer, func(a, b *lane.Node) int { return uses[b] - uses[a] })
	return most, outer
}

// enterLoop chooses where things are at the head of a loop, and puts them there.
func (f *function) enterLoop(begin *lane.Node) (head map[*lane.Node]location) {
	const temporaries = 1
	most, outer := f.pressure(begin)
	phis := slices.SortedStableFunc(slices.Values(begin.Phis), func(a, b *lane.Node) int { return cmp.Compare(f.nextUse(a), f.nextUse(b)) })
	room := f.general() - temporaries
	if most > f.general() {
		room -= 2
	}
	for _, n := range f.holds { // what only passes through comes last
		if n != nil && !f.dies(n) && !slices.Contains(outer, n) && begin.Loop.Depth > 1 {
			outer = append(outer, n)
		}
	}
	kept := outer[:min(max(room-most, 0), len(outer))]
	for _, n := range f.holds {
		if n != nil && !f.dies(n) && !slices.Contains(kept, n) {
			f.save(n)
		}
	}

	// Each stays in the register that it has, or that its first value has, if it can.
	head = map[*lane.Node]location{}
	var taken uint64
	first := func(n *lane.Node) *lane.Node {
		if slices.Contains(phis, n) {
			return n.Args[0]
		}
		return n
	}
	wanted := slices.Concat(kept, phis[:min(len(phis), room)])
	for _, n := range wanted {
		if r := f.values[first(n)].register; r >= 0 && taken>>r&1 == 0 {
			head[n], taken = location{kind: inRegister, at: r}, taken|1<<r
		}
	}
	var moves []transfer
	for i, n := range slices.Concat(wanted, phis[min(len(phis), room):]) {
		for r := 0; head[n].kind == nowhere && i < len(wanted); r++ {
			if taken>>r&1 == 0 {
				head[n], taken = location{kind: inRegister, at: r}, taken|1<<r
			}
		}
		if head[n].kind == nowhere {
			head[n] = location{kind: inFrame, at: f.newSlot()}
			f.reserved[head[n].at] = true
		}
		moves = append(moves, transfer{head[n], f.where(first(n))})
	}
	f.transfer(moves)
	f.forgetRegisters()
	for _, n := range slices.Concat(kept, phis) {
		f.settle(n, head[n])
	}
	for _, phi := range phis {
		f.heads[phi] = head[phi]
	}
	return head
}

func (f *function) settle(n *lane.Node, at location) {
	if at.kind == inRegister {
		f.bind(n, at.at)
	} else {
		f.values[n].memory = at
	}
}

// closeLoop puts things where the loop's head has them, and leaves there what the loop gives.
func (f *function) closeLoop(end *lane.Node, head map[*lane.Node]location) {
	nodes := slices.SortedFunc(maps.Keys(head), func(a, b *lane.Node) int {
		return cmp.Or(cmp.Compare(head[a].kind, head[b].kind), head[a].at-head[b].at)
	})
	var moves []transfer
	for _, n := range nodes {
		from := n
		if slices.Contains(end.Phis, n) {
			from = n.Next
		}
		if at := f.where(from); f.values[from].memory == head[n] {
			moves = append(moves, transfer{head[n], head[n]})
		} else {
			moves = append(moves, transfer{head[n], at})
		}
	}
	f.transfer(moves)
	f.forgetRegisters()
	for _, phi := range end.Phis {
		if f.drop(phi); f.values[phi.Next].memory == head[phi] || f.reserved[f.values[phi.Next].memory.at] && phi.Next.Loop.Within(end.Loop) {
			f.values[phi.Next].memory = location{}
		}
	}
	unread := slices.Clone(end.Phis)
	for _, after := range f.program.Nodes[f.at+1:] {
		if after.Op != lane.After {
			break
		}
		f.settle(after, head[after.Of])
		unread = slices.DeleteFunc(unread, func(phi *lane.Node) bool { return phi == after.Of })
	}
	for _, n := range nodes {
		switch at := head[n]; {
		case !slices.Contains(end.Phis, n):
			f.settle(n, at)
		case at.kind == inFrame:
			if delete(f.reserved, at.at); slices.Contains(unread, n) {
				f.freeSlots = append(f.freeSlots, at.at)
			}
		}
		delete(f.heads, n)
	}
}

// transfer makes the moves as if at once. At least one register must be the goal of none.
func (f *function) transfer(moves []transfer) {
	var filled uint64
	var borrowed []int
	isSource := func(at location) bool {
		return slices.ContainsFunc(moves, func(m transfer) bool { return m.from == at })
	}
	redirect := func(from, to location) {
		for i := range moves {
			if moves[i].from == from {
				moves[i].from = to
			}
		}
	}
	evacuate := func(at, via location) {
		slot := location{kind: inFrame, at: f.newSlot()}
		borrowed = append(borrowed, slot.at)
		if at.kind != inRegister {
			f.move(via, at)
		}
		f.move(slot, via)
		redirect(at, slot)
	}
	spare := func() location {
		at := location{kind: inRegister, at: -1}
		for r := range f.general() {
			if filled>>r&1 == 0 && (at.at < 0 || isSource(at)) {
				at.at = r
			}
		}
		if isSource(at) {
			evacuate(at, at)
		}
		return at
	}
	for len(moves) > 0 {
		i := slices.IndexFunc(moves, func(m transfer) bool { return m.to == m.from })
		if i < 0 {
			i = slices.IndexFunc(moves, func(m transfer) bool { return !isSource(m.to) && m.to.kind != inRegister })
		}
		if i < 0 {
			i = slices.IndexFunc(moves, func(m transfer) bool { return !isSource(m.to) })
		}
		if i < 0 { // a cycle
			at, via := moves[0].to, spare()
			if at.kind == inRegister && isSource(at) {
				f.move(via, at)
				redirect(at, via)
			} else if isSource(at) {
				evacuate(at, via)
			}
			continue
		}
		if moves[i].to != moves[i].from && moves[i].to.kind != inRegister && moves[i].from.kind != inRegister {
			via := spare()
			f.move(via, moves[i].from)
			moves[i].from = via
		}
		m := moves[i]
		if moves = slices.Delete(moves, i, i+1); m.to != m.from {
			f.move(m.to, m.from)
		}
		if m.to.kind == inRegister {
			filled |= 1 << m.to.at
		}
	}
	f.freeSlots = append(f.freeSlots, borrowed...)
}
