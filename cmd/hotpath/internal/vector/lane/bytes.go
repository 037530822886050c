package lane

import (
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// An origin is one byte of a value or, without a value, zero.
type origin struct {
	v *ssa.Value
	i int
}

// In a pattern of bytes, these stand for no index.
const (
	zero   = -1
	unused = -2
)

// originsOf follows the bytes of v back through what only moves or clears them.
// This is how loads are joined, and swaps and rotations become one shuffle.
func (g *Graph) originsOf(v *ssa.Value) *[8]origin {
	if g.origins[v] == nil {
		from := g.moved(v)
		if from == nil {
			from = new([8]origin)
			for i := range (v.Len() + 7) / 8 {
				from[i] = origin{v, i}
			}
		}
		g.origins[v] = from
	}
	return g.origins[v]
}

func (g *Graph) moved(v *ssa.Value) *[8]origin {
	if v.Uniform() {
		return nil
	}
	var out [8]origin
	n, constant := int64(0), len(v.Args) == 2 && v.Args[1].Op == ssa.Const
	if constant {
		n = v.Args[1].N
	}
	switch {
	case v.Op == ssa.Ext:
		copy(out[:v.Bits/8], g.originsOf(v.Args[0])[:])
	case v.Op == ssa.Shl && constant && n%8 == 0:
		copy(out[n/8:], g.originsOf(v.Args[0])[:])
	case v.Op == ssa.Shr && constant && n%8 == 0:
		copy(out[:], g.originsOf(v.Args[0])[n/8:])
	case v.Op == ssa.Rol && v.N%8 == 0:
		for i := range v.Bits / 8 {
			out[(i+int(v.N/8))%(v.Bits/8)] = g.originsOf(v.Args[0])[i]
		}
	case v.Op == ssa.And && constant:
		for i := range out {
			if b := byte(n >> (8 * i)); b == 0xff {
				out[i] = g.originsOf(v.Args[0])[i]
			} else if b != 0 {
				return nil
			}
		}
	case v.Op == ssa.Or || v.Op == ssa.Xor || v.Op == ssa.Add:
		out = *g.originsOf(v.Args[0])
		for i, from := range g.originsOf(v.Args[1]) {
			if from.v != nil && out[i].v != nil {
				return nil
			} else if from.v != nil {
				out[i] = from
			}
		}
	default:
		return nil
	}
	return &out
}

// cell returns where a value is loaded from, if each lane has an address of its own.
func (g *Graph) cell(v *ssa.Value) (s *ssa.Stream, offset int64) {
	if v.Op != ssa.Load || v.Uniform() {
		return nil, 0
	}
	c := g.builder.Cell(v.Args[0], 0)
	if s = g.StreamOf(c); s.Fixed() {
		return nil, 0
	}
	return s, c.Offset
}

// source tells apart the things that one shuffle can take bytes from.
func (g *Graph) source(v *ssa.Value) any {
	if s, _ := g.cell(v); s != nil {
		return s
	}
	return v
}

// asBytes returns the low d bits of v if they are bytes of one source, and that is the best way to them.
func (g *Graph) asBytes(v *ssa.Value, d int) *Node {
	from := g.originsOf(v)[:(d+7)/8]
	var source any
	for _, o := range from {
		if o.v != nil && source != nil && g.source(o.v) != source {
			return nil
		} else if o.v != nil {
			source = g.source(o.v)
		}
	}
	if leaf, ok := source.(*ssa.Value); ok {
		simple := slices.Contains(v.Args, leaf) && v.Op != ssa.Rol
		if leaf == v || simple || slices.ContainsFunc(from, func(o origin) bool { return o.i >= g.width() }) {
			return nil
		}
	}
	return g.word(from)
}

// word returns lanes that start with these bytes.
func (g *Graph) word(from []origin) (n *Node) {
	var done []any
	for _, first := range from {
		if first.v == nil || slices.Contains(done, g.source(first.v)) {
			continue
		}
		source := g.source(first.v)
		done = append(done, source)
		pattern, offsets := slices.Repeat([]int{unused}, g.width()), make([]int64, len(from))
		for i, o := range from {
			if pattern[i] = zero; o.v != nil && g.source(o.v) == source {
				_, offset := g.cell(o.v)
				pattern[i], offsets[i] = o.i, offset+int64(o.i)
			}
		}
		if s, ok := source.(*ssa.Stream); ok {
			n = g.or(n, g.gather(s, pattern, offsets))
		} else {
			n = g.or(n, g.permute(g.value(first.v, 8*slices.Max(pattern)+8), pattern))
		}
	}
	if n == nil {
		return g.constant(8, 0)
	}
	return n
}

// permute moves the bytes of x within each lane.
func (g *Graph) permute(x *Node, pattern []int) *Node {
	width := g.width()
	follows := func(from func(i int) int) bool {
		for i, p := range pattern {
			if want := from(i); p != unused && p != want && (p != zero || 0 <= want && want < width) {
				return false
			}
		}
		return true
	}
	known := width // the bytes from here on are zeros already
	if x.Op == LoadWide {
		known = int(x.Size)
	}
	mask, moves := make([]byte, width), false
	for i, p := range pattern {
		if moves = moves || p >= 0 && p != i; p == i {
			mask[i] = 0xff
		}
	}
	if !moves {
		if !slices.Contains(pattern[:known], zero) {
			return x
		}
		return g.and(x, g.bytes(mask))
	}
	for n := 1; n < width; n++ {
		switch {
		case follows(func(i int) int { return i + n }):
			return g.shift(Shr, g.Bits, x, 8*n)
		case g.Has(Ternary, 0) && g.Has(Rol, g.Bits) && follows(func(i int) int { return (i + width - n) % width }):
			return g.rotate(x, 8*n)
		}
	}
	var block []int
	for lane := 0; lane < ssa.BlockBytes; lane += width {
		for _, p := range pattern {
			if p >= 0 {
				p += lane
			}
			block = append(block, p)
		}
	}
	return g.shuffle(x, block)
}

// shuffle moves the bytes of x within each block.
func (g *Graph) shuffle(x *Node, pattern []int) *Node {
	indexes, same := make([]byte, ssa.BlockBytes), true
	for i, p := range pattern {
		if indexes[i] = 0x80; p >= 0 {
			indexes[i] = byte(p)
		}
		same = same && (p == i || p == unused)
	}
	if same {
		return x
	}
	if x.Op == Shuffle && x.Args[1].Op == Const {
		for i, p := range indexes {
			if p != 0x80 {
				indexes[i] = x.Args[1].Data[p]
			}
		}
		x = x.Args[0]
	}
	return g.node(Shuffle, 0, x, g.bytes(indexes))
}

// shuffleWords spares the register for a pattern that moves only whole words.
func (g *Graph) shuffleWords() {
	for _, n := range g.live() {
		if n.Op != Shuffle || n.Args[1].Op != Const {
			continue
		}
		words, pattern := int64(0), n.Args[1].Data
		for i := range ssa.BlockBytes {
			if first := pattern[i&^3]; first%4 != 0 || first >= ssa.BlockBytes || pattern[i] != first+byte(i%4) {
				words = -1
			} else {
				words |= int64(first/4) << (i / 4 * 2)
			}
		}
		if words >= 0 {
			n.Op, n.Imm, n.Args = ShuffleWords, words, n.Args[:1]
		}
	}
}
