package lane

import (
	"math/bits"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// perBlock is the number of lanes in a block.
func (g *Graph) perBlock() int { return ssa.BlockBytes / g.width() }

// Stride returns the distance between the data of neighbouring lanes.
func (g *Graph) Stride(s *ssa.Stream) int64 { return s.Stride / int64(g.Parts) }

// pieces cuts a span into powers of two, of at most limit bytes.
func pieces(span ssa.Span, limit int) (list []ssa.Span) {
	for at := span.Lo; at < span.Hi; at = list[len(list)-1].Hi {
		list = append(list, ssa.Span{Lo: at, Hi: at + min(int64(limit), 1<<(bits.Len64(uint64(span.Hi-at))-1))})
	}
	return list
}

func (g *Graph) load(op Op, s *ssa.Stream, lane int, span ssa.Span) *Node {
	return g.make(Node{Op: op, Bits: g.Bits, Loop: s.Base.Loop, Address: Address{s, lane, span.Lo, span.Hi - span.Lo}})
}

// splat loads what all lanes of an inner loop read.
func (g *Graph) splat(v *ssa.Value, d int) *Node {
	c := g.builder.Cell(v.Args[0], 0)
	return g.zeroAbove(g.load(Splat, g.StreamOf(c), 0, ssa.Span{Lo: c.Offset, Hi: c.Offset + int64(min(v.Bits, g.Bits)/8)}), v.Bits, d)
}

// gather returns lanes whose bytes are those at offsets in s, wherever pattern has an index.
func (g *Graph) gather(s *ssa.Stream, pattern []int, offsets []int64) (n *Node) {
	// within returns the pattern for the part that lies in span, or nil if none does.
	within := func(span ssa.Span, taken []bool) (part []int) {
		for i, p := range pattern {
			if p >= 0 && !taken[i] && span.Lo <= offsets[i] && offsets[i] < span.Hi {
				if part == nil {
					part = slices.Clone(pattern)
					for j := range part {
						part[j] = min(part[j], zero)
					}
				}
				part[i], taken[i] = int(offsets[i]-span.Lo), true
			}
		}
		return part
	}
	taken := make([]bool, len(pattern))
	if windows := g.windows(s); windows != nil {
		for _, window := range windows {
			if part := within(window, taken); part != nil {
				n = g.or(n, g.gatherDense(s, window, part))
			}
		}
		return n
	}
	first := slices.IndexFunc(pattern, func(p int) bool { return p >= 0 })
	for i := range pattern[first:len(offsets)] {
		if i += first; pattern[i] < 0 || taken[i] {
			continue
		}
		piece := ssa.Span{Lo: offsets[i] - (offsets[i]-s.Lo)%ssa.BlockBytes}
		for _, piece = range pieces(ssa.Span{Lo: piece.Lo, Hi: min(piece.Lo+ssa.BlockBytes, s.Hi)}, ssa.BlockBytes) {
			if offsets[i] < piece.Hi {
				break
			}
		}
		var rows []*Node
		for lane := range g.perBlock() {
			rows = append(rows, g.load(Rows, s, lane, piece))
		}
		width := int64(g.width())
		column := (offsets[i] - piece.Lo) / width
		word := ssa.Span{Lo: piece.Lo + column*width, Hi: min(piece.Lo+column*width+width, piece.Hi)}
		n = g.or(n, g.permute(g.transposed(rows, int(column)), within(word, taken)))
	}
	return n
}

func (g *Graph) windows(s *ssa.Stream) (windows []ssa.Span) {
	if g.Parts == 1 {
		return s.Windows
	}
	for _, a := range s.Accesses {
		if a.InKernel {
			windows = append(windows, a.Span)
		}
	}
	return windows
}

// transposed returns the register whose lane i, in each block, is lane column of rows[i]. A row may be nil.
func (g *Graph) transposed(rows []*Node, column int) *Node {
	for bits, pairs := g.Bits, len(rows)/2; pairs > 0; bits, pairs = bits*2, pairs/2 {
		op := ZipLow
		if column&pairs != 0 {
			op = ZipHigh
		}
		zipped := make([]*Node, pairs)
		for i := range zipped {
			if x, y := rows[2*i], rows[2*i+1]; y != nil {
				zipped[i] = g.node(op, bits, x, y)
			} else if x != nil {
				zipped[i] = g.node(op, bits, x, x)
			}
		}
		rows = zipped
	}
	return rows[0]
}

// denseLayout returns the lane of a block whose data comes first, and how far on from there that of each lane lies.
func (g *Graph) denseLayout(stride int64) (first int, at func(lane int) int64) {
	if stride < 0 {
		first = g.perBlock() - 1
	}
	return first, func(lane int) int64 { return int64(lane-first) * stride }
}

func (g *Graph) gatherDense(s *ssa.Stream, window ssa.Span, pattern []int) (n *Node) {
	stride, width := g.Stride(s), int64(g.width())
	if stride == width {
		return g.permute(g.load(Load, s, 0, window), pattern)
	} else if stride > 0 && stride < width && stride&(stride-1) == 0 && g.Has(LoadWide, g.Bits) {
		return g.permute(g.load(LoadWide, s, 0, window), pattern)
	}
	first, at := g.denseLayout(stride)
	for _, piece := range pieces(ssa.Span{Hi: int64(g.perBlock()) * (window.Hi - window.Lo)}, ssa.BlockBytes) {
		var block []int
		for lane := range g.perBlock() {
			for _, p := range pattern {
				if from := at(lane) + int64(p); p >= 0 && piece.Lo <= from && from < piece.Hi {
					block = append(block, int(from-piece.Lo))
				} else {
					block = append(block, min(p, zero))
				}
			}
		}
		if slices.Max(block) >= 0 {
			n = g.or(n, g.shuffle(g.load(Rows, s, first, ssa.Span{Lo: window.Lo + piece.Lo, Hi: window.Lo + piece.Hi}), block))
		}
	}
	return n
}

// A run is neighbouring bytes that a turn stores under one condition.
type run struct {
	stream *ssa.Stream
	ssa.Span
	mask  *ssa.Value
	bytes []origin
}

// runsOf joins stores, which come in the order of their addresses.
func (g *Graph) runsOf(effects []ssa.Effect) (runs []*run) {
	for _, e := range effects {
		if e.Addr == nil {
			continue
		} else if e.Size > int64(g.width()) && (g.Bits != half || !e.Mask.Is(-1)) {
			tooNarrow()
		}
		c := g.builder.Cell(e.Addr, e.Size)
		if n := len(runs) - 1; n < 0 || runs[n].stream.Base != c.Base || runs[n].Hi != c.Offset || runs[n].mask != e.Mask {
			runs = append(runs, &run{stream: g.StreamOf(c), Span: ssa.Span{Lo: c.Offset, Hi: c.Offset}, mask: e.Mask})
		}
		from := slices.Clone(g.originsOf(e.Val)[:e.Size])
		if e.Size > 1 || from[0].i >= g.width() && from[0].v.Op != ssa.Load { // it is best computed as a whole
			for i := range from {
				if from[i] = (origin{e.Val, i}); e.Val.Op == ssa.Load && i >= e.Val.Bits/8 {
					from[i] = origin{} // it is widened, and these bytes are not its neighbours'
				} else if i >= g.width() {
					from[i] = origin{g.builder.OpN(ssa.Shr, e.Val, half), i - g.width()}
				}
			}
		}
		r := runs[len(runs)-1]
		r.Hi, r.bytes = r.Hi+e.Size, append(r.bytes, from...)
	}
	return runs
}

// stores returns the nodes that store r.
func (g *Graph) stores(r *run, loop *ssa.Loop) (list []*Node) {
	width, stride, size := int64(g.width()), r.stream.Stride, r.Hi-r.Lo
	g.order = 0
	for _, from := range r.bytes {
		if from.v != nil && from.v.ID <= g.known && from.v.ID > g.order {
			g.order, g.pos = from.v.ID, from.v.Pos
		}
	}
	words := func(span ssa.Span) (words []*Node) {
		for at := span.Lo; at < span.Hi; at += width {
			words = append(words, g.word(r.bytes[at-r.Lo:min(at+width, span.Hi)-r.Lo]))
		}
		return words
	}
	var mask []*Node
	narrow, whole := StoreNarrow, Store
	if !r.mask.Is(-1) {
		mask, narrow, whole = []*Node{g.value(r.mask, g.Bits)}, StoreNarrowIf, StoreIf
	}
	store := func(op Op, lane int, span ssa.Span, x *Node) {
		list = append(list, g.fresh(Node{Op: op, Bits: g.Bits, Loop: loop, Args: append([]*Node{x}, mask...), Address: Address{r.stream, lane, span.Lo, span.Hi - span.Lo}}))
	}
	switch {
	case size == stride && size == width && g.Has(whole, g.Bits):
		store(whole, 0, r.Span, words(r.Span)[0])
	case size == stride && size < width && size&(size-1) == 0 && g.Has(narrow, g.Bits):
		store(narrow, 0, r.Span, words(r.Span)[0])
	case mask == nil && r.stream.Dense() && size == max(stride, -stride):
		first, _ := g.denseLayout(stride)
		for _, piece := range pieces(ssa.Span{Hi: int64(g.perBlock()) * size}, ssa.BlockBytes) {
			store(StoreRows, first, ssa.Span{Lo: r.Lo + piece.Lo, Hi: r.Lo + piece.Hi}, g.interleaved(words(r.Span), stride, piece))
		}
	default:
		limit := ssa.BlockBytes
		if mask != nil {
			limit = g.width()
		}
		for _, piece := range pieces(r.Span, limit) {
			columns := words(piece)
			if len(columns) == 1 {
				store(StoreLanes, 0, piece, columns[0])
				continue
			}
			for lane := range g.perBlock() {
				store(StoreRows, lane, piece, g.transposed(append(columns, make([]*Node, g.perBlock()-len(columns))...), lane))
			}
		}
	}
	return list
}

// interleaved returns a piece of what the lanes of each block store, which is the words one after another.
func (g *Graph) interleaved(words []*Node, stride int64, piece ssa.Span) (n *Node) {
	_, at := g.denseLayout(stride)
	for column, word := range words {
		block := slices.Repeat([]int{unused}, ssa.BlockBytes)
		copy(block, slices.Repeat([]int{zero}, int(piece.Hi-piece.Lo)))
		for lane := range g.perBlock() {
			for i := range min(g.width(), int(max(stride, -stride))-column*g.width()) {
				if to := at(lane) + int64(column*g.width()+i); piece.Lo <= to && to < piece.Hi {
					block[to-piece.Lo] = lane*g.width() + i
				}
			}
		}
		if slices.Max(block) >= 0 {
			n = g.or(n, g.shuffle(word, block))
		}
	}
	return n
}

// conflicts reports whether a store could change what a load of the same step must see.
func (g *Graph) conflicts(store, load *Node) bool {
	s, t := store.Stream, load.Stream
	if s != t && !slices.ContainsFunc(g.Pairs, func(p ssa.Pair) bool { return p.MayJoin && (p.A == s && p.B == t || p.A == t && p.B == s) }) {
		return false
	}
	a, b := ssa.Span{Lo: store.Offset, Hi: store.Offset + store.Size}, ssa.Span{Lo: load.Offset, Hi: load.Offset + load.Size}
	return s.Dense() || a.Overlaps(b) || !s.Indirect && max(a.Hi, b.Hi)-min(a.Lo, b.Lo) > max(s.Stride, -s.Stride)
}
