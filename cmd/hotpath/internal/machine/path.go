package machine

import "strings"

// Together reports whether instructions i and j run equally often, unless the
// function panics: each path from the first leads to the second before it
// returns or comes round again, and no path reaches the second otherwise.
func (c *Code) Together(i, j int) bool {
	a, b := c.Instrs[i].block, c.Instrs[j].block
	follows := func(first, second int32) bool {
		return second != 0 && !c.escapes(first, second, func(b int32) bool { return b == first || len(c.blocks[b].succs) == 0 }) &&
			!c.escapes(second, first, func(b int32) bool { return b == second }) &&
			(first == 0 || !c.escapes(0, first, func(b int32) bool { return b == second }))
	}
	return a == b || follows(a, b) || follows(b, a)
}

// escapes reports whether a path from the end of block from reaches a goal
// without passing through the block avoid.
func (c *Code) escapes(from, avoid int32, goal func(int32) bool) bool {
	seen := map[int32]bool{avoid: true}
	for work := []int32{from}; len(work) > 0; work = work[1:] {
		for _, next := range c.blocks[work[0]].succs {
			if seen[next] || c.blocks[next].panics {
				continue
			}
			if goal(next) {
				return true
			}
			seen[next], work = true, append(work, next)
		}
	}
	return false
}

// AtEdge reports whether instruction i is in the prologue or an epilogue.
func (c *Code) AtEdge(i int) bool {
	const prologue, epilogue = 6, 3
	for j := i; j < min(i+epilogue, len(c.Instrs)); j++ {
		if c.Instrs[j].Op == "RET" {
			return c.Depth(i) == 0
		}
	}
	return i < prologue && c.Depth(i) == 0
}

// A Slow is a sort of instruction that takes tens of cycles.
type Slow uint8

// The sorts of slow instruction.
const (
	Divide      Slow = iota + 1 // of integers; by a constant, the compiler multiplies instead
	DivideFloat                 // by anything but a power of two
	Atomic                      // read, modify and write
	BlockMove                   // copy or clear
)

// Slow says which sort instruction i is, or 0, and which instruction is its
// last: on amd64 the listing gives a prefix a line of its own.
func (c *Code) Slow(i int) (sort Slow, last int) {
	switch in := &c.Instrs[i]; in.Op {
	case "DIVQ", "DIVL", "DIVW", "DIVB", "IDIVQ", "IDIVL", "IDIVW", "IDIVB",
		"DIV", "UDIV", "UDIVW", "SDIV", "SDIVW", "REM", "REMW", "UREM", "UREMW":
		return Divide, i
	case "DIVSD", "DIVSS", "FDIVD", "FDIVS":
		return DivideFloat, i
	case "LOCK":
		return Atomic, i + 1
	case "XCHGB", "XCHGL", "XCHGQ":
		if strings.Contains(in.Args, "(") { // between registers, it is padding
			return Atomic, i
		}
	case "LDADDALD", "LDADDALW", "CASALD", "CASALW", "SWPALD", "SWPALW":
		return Atomic, i
	case "REP":
		return BlockMove, i + 1
	}
	return 0, i
}
