package lane

import (
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// An Order is a way to schedule. None is best for all loops, so each is tried.
type Order struct {
	ByNeed bool // compute a value when it is first needed, and not where the source does
	Eager  bool // also compute at once what frees a register
}

// Orders has them all.
var Orders = []Order{{}, {ByNeed: true}, {ByNeed: true, Eager: true}}

// A Program is a kernel's operations in order. Its first loop takes steps of several
// groups of lanes, if there is room, and its second of the fewest.
type Program struct {
	*Graph
	Nodes  []*Node
	Groups int
	Sums   int // the registers that accumulators take
}

type scheduler struct {
	*Graph
	Order
	byLoop map[*ssa.Loop][]*Node
	users  map[*Node][]*Node
	done   map[*Node]bool // it is placed, or will be once its operands are
	placed map[*Node]bool
	loop   *ssa.Loop
	out    []*Node
}

// Schedule returns the program whose first loop has so many groups.
func (g *Graph) Schedule(order Order, groups int) *Program {
	s := &scheduler{Graph: g, Order: order, byLoop: map[*ssa.Loop][]*Node{}, users: map[*Node][]*Node{}, done: map[*Node]bool{}, placed: map[*Node]bool{}}
	for _, n := range g.live() {
		s.byLoop[n.Loop] = append(s.byLoop[n.Loop], n)
		for _, arg := range append(slices.Clip(n.Args), n.Next) {
			s.users[arg] = append(s.users[arg], n)
		}
	}
	start, finish, sums := g.sumsAround(groups)
	for _, n := range slices.Concat(start, s.byLoop[nil]) {
		s.emit(n)
	}
	setup := s.take()
	s.body(g.fresh(Node{Op: Begin, Loop: g.Loop}))
	step := s.take()
	for _, n := range finish {
		s.emit(n)
	}
	paced := func(groups int) []*Node {
		const reach, slack = 16, 3 // measured on ChaCha20, which gains, and Keccak, which could lose
		return interleave(step, max((g.Overlap()-1)/groups, 1), reach, (g.Registers()+slack)/groups)
	}
	nodes := slices.Concat(setup, g.replicate(paced(groups), groups))
	if fewest := g.FewestGroups(); groups > fewest {
		nodes = append(nodes, g.replicate(paced(fewest), fewest)...)
	}
	return &Program{g, append(nodes, s.take()...), groups, sums}
}

func (s *scheduler) take() (list []*Node) {
	list, s.out = s.out, nil
	return list
}

// lazy reports whether n only brings data, and so is best done just before its first use.
func (n *Node) lazy() bool {
	return n.Op <= Rows || n.Op == ZipLow || n.Op == ZipHigh || (n.Op == Shuffle || n.Op == Or || n.Op == And) && n.Args[0].lazyData() && n.Args[1].lazyData()
}

func (n *Node) lazyData() bool { return n.Op != Phi && n.Op != After && n.Op != And && n.lazy() }

func (s *scheduler) emit(n *Node) {
	if s.done[n] {
		return
	}
	if n.Op == After {
		s.emit(s.begins[n.Of.Loop])
		return
	}
	if s.done[n] = true; n.Op.Effect() && n.Loop != nil {
		parent := n.Loop
		if n.Op == Begin {
			parent = parent.Parent
		}
		for _, e := range s.effects[parent] { // what may stop the step comes before what cannot be taken back
			if e == n || e.Op != Stop && e.Op != Begin {
				break
			}
			s.emit(e)
		}
	}
	if n.Op == Begin {
		s.body(n)
		return
	}
	for _, arg := range slices.SortedStableFunc(slices.Values(n.Args), func(a, b *Node) int { return rank(a) - rank(b) }) {
		s.emit(arg)
	}
	if n.Op.Stores() {
		for _, load := range s.byLoop[n.Loop] {
			if load.Op.Loads() && !s.done[load] && s.conflicts(n, load) {
				s.emit(load)
			}
		}
	}
	if s.out, s.placed[n] = append(s.out, n), true; s.Eager && n.Loop != nil {
		s.freeRegisters(n)
	}
}

// rank puts the operand that takes more work first.
func rank(n *Node) int {
	if n.lazy() {
		return 1
	}
	return 0
}

// freeRegisters emits the users of n, and of its operands, that are ready and are the last to need two values.
func (s *scheduler) freeRegisters(n *Node) {
	for _, value := range append(slices.Clip(n.Args), n) {
		if value.Loop == nil {
			continue
		}
		for _, user := range s.users[value] {
			if s.done[user] || user.Loop != s.loop || user.Op.Effect() || user.Op == Phi || user.serial || slices.ContainsFunc(user.Args, s.pending) {
				continue
			}
			freed := 0
			for _, arg := range slices.Compact(slices.Clone(user.Args)) {
				if arg.Loop == s.loop && !slices.ContainsFunc(s.users[arg], func(other *Node) bool { return other != user && (!s.done[other] || other.Op == Phi) }) {
					freed++
				}
			}
			if freed > 1 || freed == 1 && value == n && len(s.users[n]) == 1 {
				s.emit(user)
			}
		}
	}
}

func (s *scheduler) pending(n *Node) bool { return !s.placed[n] }

// body emits a loop, after all that it needs from outside.
func (s *scheduler) body(begin *Node) {
	loop := begin.Loop
	var phis, afters []*Node
	for _, inner := range loop.Loops() {
		for _, n := range s.byLoop[inner] {
			for _, arg := range append(slices.Clip(n.Args), n.Next) {
				if arg != nil && !arg.Loop.Within(loop) {
					s.emit(arg)
				}
			}
			if n.Op == Phi && inner == loop {
				phis = append(phis, n)
			}
		}
	}
	slices.SortStableFunc(phis, func(a, b *Node) int { return a.Value.ID - b.Value.ID })
	begin.Phis = phis
	for _, phi := range phis {
		s.done[phi], s.placed[phi] = true, true
	}
	s.out = append(s.out, begin)
	outer := s.loop
	s.loop = loop
	roots := slices.Clone(s.effects[loop])
	for _, n := range s.byLoop[loop] {
		if !s.ByNeed && !n.lazy() && !n.Op.Effect() {
			roots = append(roots, n)
		}
	}
	if !s.ByNeed {
		slices.SortStableFunc(roots, func(a, b *Node) int { return a.order - b.order })
	}
	for _, n := range roots {
		if !n.serial {
			s.emit(n)
		}
	}
	for _, phi := range phis {
		s.emit(phi.Next)
	}
	for _, n := range s.effects[loop] {
		s.emit(n)
	}
	s.loop = outer
	for _, n := range s.byLoop[loop.Parent] {
		if n.Op == After && n.Of.Loop == loop {
			afters, s.done[n], s.placed[n] = append(afters, n), true, true
		}
	}
	s.out = append(append(s.out, &Node{Op: End, Loop: loop, Phis: phis, Pos: begin.Pos}), afters...)
}

// replicate returns a step that does each operation for several groups of lanes in turn.
func (g *Graph) replicate(step []*Node, groups int) (out []*Node) {
	copies := map[*Node][]*Node{}
	of := func(n *Node, group int) *Node {
		if list := copies[n]; list != nil {
			return list[group%len(list)]
		}
		return n
	}
	clone := func(n *Node, group int) *Node {
		c := *n
		c.Args = slices.Clone(n.Args)
		for i, arg := range c.Args {
			c.Args[i] = of(arg, group)
		}
		c.Of, c.Lane = of(n.Of, group), n.Lane+group*g.Lanes()
		if n.Op == Sum || n.Op == SetSum {
			a := g.sums[n.Imm]
			c.Imm = int64(a.first + group%a.copies)
		}
		copies[n] = append(copies[n], &c)
		return &c
	}
	var serial []*Node
	for _, n := range step {
		switch {
		case n.serial:
			serial = append(serial, n)
		case n.Op == Begin || n.Op == End:
			if n.Op == End && n.Loop == g.Loop {
				for group := range groups {
					for _, m := range serial {
						out = append(out, clone(m, group))
					}
				}
			}
			mark := &Node{Op: n.Op, Loop: n.Loop, Pos: n.Pos, Imm: int64(groups * g.Lanes())}
			for _, phi := range n.Phis {
				for group := range groups {
					if n.Op == Begin {
						clone(phi, group)
					} else {
						of(phi, group).Next = of(phi.Next, group)
					}
					mark.Phis = append(mark.Phis, of(phi, group))
				}
			}
			out = append(out, mark)
		case n.Op == Stop:
			mask := of(n.Args[0], 0)
			for group := 1; group < groups; group++ {
				mask = &Node{Op: Or, Loop: n.Loop, Pos: n.Pos, Args: []*Node{mask, of(n.Args[0], group)}}
				out = append(out, mask)
			}
			out = append(out, &Node{Op: Stop, Loop: n.Loop, Pos: n.Pos, Args: []*Node{mask}})
		default:
			for group := range groups {
				if group == 0 || !n.shared {
					out = append(out, clone(n, group))
				}
			}
		}
	}
	return out
}
