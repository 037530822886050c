package lane

import "slices"

// interleave lets operations from a little further on fill the time in which those
// before them wait for each other, as far as that takes no more than so many
// registers. A core does the same, but sees fewer operations at once.
func interleave(step []*Node, width, reach, registers int) (out []*Node) {
	uses, ready, live, clock := useCounts(step), map[*Node]int{}, 0, 0
	waiting := map[*Node]bool{}
	for _, n := range step {
		waiting[n] = true
		for _, phi := range n.Phis {
			if n.Op == End {
				uses[phi.Next]++
			}
		}
	}
	growth := func(n *Node) (by int) {
		if !n.Op.Effect() {
			by = 1
		}
		for i, arg := range n.Args {
			if arg.Loop == n.Loop && slices.Index(n.Args, arg) == i && uses[arg] <= count(n.Args, arg) {
				by--
			}
		}
		return by
	}
	for rest := slices.Clone(step); len(rest) > 0; {
		best, earliest := 0, 0
		for i, n := range rest[:min(reach, len(rest))] {
			if n.Op == Begin || n.Op == End {
				break
			} else if i > 0 && (n.Op.Effect() || n.serial || slices.ContainsFunc(n.Args, func(arg *Node) bool { return waiting[arg] }) || growth(n) > 0 && live >= registers) {
				continue
			}
			at := clock
			for _, arg := range n.Args {
				at = max(at, ready[arg])
			}
			if i == 0 || at < earliest {
				best, earliest = i, at
			}
		}
		n := rest[best]
		copy(rest[1:], rest[:best])
		rest, out, live, clock = rest[1:], append(out, n), live+growth(n), max(clock, earliest)+1
		if n.Op == Begin {
			live = len(n.Phis)
		}
		waiting[n], ready[n] = false, clock-1+width*n.latency()
		for _, arg := range n.Args {
			uses[arg]--
		}
	}
	return out
}

func count(list []*Node, n *Node) (times int) {
	for _, m := range list {
		if m == n {
			times++
		}
	}
	return times
}

// latency is in the time of an addition.
func (n *Node) latency() int {
	if Mul <= n.Op && n.Op <= MulPairs || n.Op == FAdd || n.Op == FMul || FSub <= n.Op && n.Op <= FTo32 {
		return 4
	}
	return 1
}
