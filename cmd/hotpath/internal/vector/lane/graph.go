package lane

import (
	"cmp"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// Lower returns k in the lanes that cost least on t, or nil if none will do.
func Lower(k *ssa.Kernel, b *ssa.Builder, known int, t Target) (best *Graph) {
	for bits := 8; bits <= 64; bits *= 2 {
		g := &Graph{
			Kernel: k, Target: t, Bits: bits, builder: b, known: known,
			nodes: map[nodeKey]*Node{}, lowered: map[demand]*Node{}, origins: map[*ssa.Value]*[8]origin{}, phis: map[*ssa.Value]*Node{},
			effects: map[*ssa.Loop][]*Node{}, begins: map[*ssa.Loop]*Node{},
		}
		if int64(g.Lanes()) > k.MaxStep || ssa.Try(g.build) != nil || g.FewestGroups()*len(g.sums) > maxSums {
			continue
		}
		if best == nil || g.cost()*best.Lanes() < best.cost()*g.Lanes() {
			best = g
		}
	}
	if best != nil {
		best.balanceSums()
		if t.Has(ShuffleWords, 0) {
			best.shuffleWords()
		}
		if t.Has(Ternary, 0) {
			best.foldLogic()
		}
	}
	return best
}

func (g *Graph) build() {
	for _, loop := range g.Loop.Loops() {
		for _, e := range loop.Effects {
			switch g.pos = e.Pos; {
			case e.Loop != nil:
				g.order = e.Loop.Counter.ID
				g.begins[e.Loop] = g.fresh(Node{Op: Begin, Loop: e.Loop})
				g.effects[loop] = append(g.effects[loop], g.begins[e.Loop])
			case e.Addr == nil:
				g.order = e.Mask.ID
				g.effects[loop] = append(g.effects[loop], g.fresh(Node{Op: Stop, Loop: loop, Args: []*Node{g.value(e.Mask, g.Bits)}}))
			}
		}
		for _, r := range g.runsOf(loop.Effects) {
			g.effects[loop] = append(g.effects[loop], g.stores(r, loop)...)
		}
	}
	for _, r := range g.Reductions {
		g.effects[g.Loop] = append(g.effects[g.Loop], g.accumulate(r))
	}
}

// FewestGroups returns how many registers of lanes a step must have for the partial sums to stay in place.
func (g *Graph) FewestGroups() int {
	groups := 1
	for _, a := range g.sums {
		if a.op == FAdd {
			groups = max(groups, len(a.Start)/g.Lanes())
		}
	}
	return groups
}

// live returns the nodes that the effects need, each after its operands.
func (g *Graph) live() (list []*Node) {
	seen := map[*Node]bool{}
	var later []*Node
	var visit func(n *Node)
	visit = func(n *Node) {
		if n == nil || seen[n] {
			return
		}
		seen[n] = true
		for _, arg := range n.Args {
			visit(arg)
		}
		list, later = append(list, n), append(later, n.Next, n.Of)
	}
	for _, loop := range g.Loop.Loops() {
		later = append(later, g.effects[loop]...)
	}
	for i := 0; i < len(later); i++ {
		visit(later[i])
	}
	return list
}

// Weight is roughly the number of instructions of n.
func (g *Graph) Weight(n *Node) int {
	blocks := g.Bytes() / ssa.BlockBytes
	switch n.Op {
	case Const, Sum, Phi, After, SetSum:
		return 0
	case Rows, StoreRows:
		return blocks
	case StoreLanes:
		return 2 * g.Lanes()
	case Mul, Select, Stop:
		return 2
	}
	return 1
}

// cost estimates the work of a step with one group.
func (g *Graph) cost() (total int) {
	const turnsOfInnerLoop = 8
	for _, n := range g.live() {
		if n.Loop != nil {
			total += g.Weight(n) * (1 + turnsOfInnerLoop*(n.Loop.Depth-1))
		}
	}
	return total + 1
}

// depths returns for each node how long its loop's turn takes to get there, at the least.
func depths(list []*Node) map[*Node]int {
	depth := map[*Node]int{}
	for _, n := range list {
		setDepth(depth, n)
	}
	return depth
}

func setDepth(depth map[*Node]int, n *Node) {
	depth[n] = 0
	for _, arg := range n.Args {
		if arg.Loop == n.Loop && n.Op != Phi {
			depth[n] = max(depth[n], depth[arg]+1)
		}
	}
	depth[n] += n.latency() - 1
}

// Shape returns the work and the latency of the loop that has most to do, and whether that is an inner one.
func (g *Graph) Shape() (work, latency int, inner bool) {
	list := g.live()
	depth, works, latencies := depths(list), map[*ssa.Loop]int{}, map[*ssa.Loop]int{}
	for _, n := range list {
		works[n.Loop] += g.Weight(n)
		latencies[n.Loop] = max(latencies[n.Loop], depth[n])
	}
	hottest := slices.MaxFunc(g.Loop.Loops(), func(a, b *ssa.Loop) int { return cmp.Or(a.Depth-b.Depth, works[a]-works[b]) })
	return works[hottest], latencies[hottest], hottest != g.Loop
}

func useCounts(list []*Node) map[*Node]int {
	uses := map[*Node]int{}
	for _, n := range list {
		for _, arg := range n.Args {
			uses[arg]++
		}
		uses[n.Next]++
	}
	return uses
}

// balanceSums has each long sum add last what is ready last.
func (g *Graph) balanceSums() {
	list := g.live()
	uses, inner, depth := useCounts(list), map[*Node]bool{}, map[*Node]int{}
	for _, n := range list {
		for _, arg := range n.Args {
			if n.Op == Add && arg.Op == Add && arg.Bits == n.Bits && arg.Loop == n.Loop && uses[arg] == 1 && !n.serial {
				inner[arg] = true
			}
		}
	}
	for _, n := range list {
		if n.Op == Add && !inner[n] {
			var terms []*Node
			var orders []int
			var flatten func(m *Node)
			flatten = func(m *Node) {
				for _, arg := range m.Args {
					if inner[arg] {
						flatten(arg)
					} else {
						terms = append(terms, arg)
					}
				}
				orders = append(orders, m.order)
			}
			flatten(n)
			slices.Sort(orders)
			for g.pos = n.Pos; len(terms) > 2; orders = orders[1:] {
				slices.SortStableFunc(terms, func(a, b *Node) int { return depth[a] - depth[b] })
				// One chain, not a tree, which would hold more registers.
				g.order = max(orders[0], terms[0].order, terms[1].order)
				sum := g.fresh(Node{Op: Add, Bits: n.Bits, Loop: n.Loop, Args: slices.Clone(terms[:2])})
				depth[sum] = max(depth[terms[0]], depth[terms[1]])
				terms = append([]*Node{sum}, terms[2:]...)
			}
			n.Args = terms
		}
		setDepth(depth, n)
	}
}

// foldLogic makes one operation of each tree of logic that has at most three inputs.
func (g *Graph) foldLogic() {
	list := g.live()
	uses := useCounts(list)
	isLogic := func(n *Node) bool {
		return n.Op == And || n.Op == Or || n.Op == Xor || n.Op == AndNot || n.Op == Ternary
	}
	for _, n := range list {
		if !isLogic(n) {
			continue
		}
		for take := 1<<len(n.Args) - 1; take > 0; take-- { // which operands to take in
			var inputs []*Node
			column := func(m *Node) byte {
				if m.is(0xff) {
					return 0xff
				} else if !slices.Contains(inputs, m) {
					inputs = append(inputs, m)
				}
				return [...]byte{0xf0, 0xcc, 0xaa}[slices.Index(inputs, m)%3]
			}
			i, ok := -1, true
			table := truth(n, func(arg *Node) byte {
				if i++; take>>i&1 == 0 {
					return column(arg)
				} else if ok = ok && isLogic(arg) && uses[arg] == 1 && arg.Loop == n.Loop; !ok {
					return 0
				}
				return truth(arg, column)
			})
			if ok && len(inputs) > 0 && len(inputs) <= 3 {
				n.Op, n.Imm, n.Args = Ternary, int64(table), append(inputs, inputs[0], inputs[0])[:3]
				break
			}
		}
	}
}

// truth returns the table of a logical operation, given those of its operands.
func truth(n *Node, of func(*Node) byte) (table byte) {
	x, y := of(n.Args[0]), of(n.Args[1])
	switch n.Op {
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case AndNot:
		return x &^ y
	}
	z := of(n.Args[2])
	for i := range 8 {
		table |= byte(n.Imm>>(x>>i&1<<2|y>>i&1<<1|z>>i&1)&1) << i
	}
	return table
}

// Exchange swaps two operands of a Ternary, and keeps its meaning.
func (n *Node) Exchange(i, j int) {
	columns, at := []byte{0xf0, 0xcc, 0xaa}, -1
	columns[i], columns[j] = columns[j], columns[i]
	n.Imm = int64(truth(n, func(*Node) byte { at++; return columns[at] }))
	n.Args[i], n.Args[j] = n.Args[j], n.Args[i]
}
