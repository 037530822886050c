package ssa

import (
	"cmp"
	"go/token"
	"slices"
)

// BlockBytes is the part of a register within which every target can move bytes freely.
const BlockBytes = 16

// A Span is the bytes from Lo up to Hi.
type Span struct{ Lo, Hi int64 }

// Overlaps reports whether s and t share a byte.
func (s Span) Overlaps(t Span) bool { return s.Lo < t.Hi && t.Lo < s.Hi }

// An Access is a load or store, at an offset from the base of its stream.
type Access struct {
	Span
	Store    bool
	InKernel bool
	Table    bool
	Pos      token.Pos
}

// A Stream is the accesses whose addresses differ by constants.
type Stream struct {
	Base     *Value
	Accesses []Access
	Span     // of them all

	// Start is Base with the counters of inner loops at zero. For a stream that is
	// not Indirect, so is that of the marked loop.
	Start    Linear
	Stride   int64  // from one turn to the next
	Indirect bool   // the guard works out the address for each lane
	Inner    []Term // the multiples of inner counters

	Written, InKernel bool

	// Windows are what a kernel reads in each turn if the stream is Dense. They may
	// have more than the loads ask for.
	Windows []Span
}

// Dense reports whether one block of a register holds the data of whole turns.
func (s *Stream) Dense() bool { return !s.Indirect && s.Stride != 0 && abs(s.Stride) < BlockBytes }

// Fixed reports whether all lanes have the same address.
func (s *Stream) Fixed() bool { return !s.Indirect && s.Stride == 0 }

func abs(n int64) int64 { return max(n, -n) }

// Memory is what a kernel and its guard read and write.
type Memory struct {
	Streams []*Stream
	Pairs   []Pair // those that the guard must show to be apart

	// MaxStep is the most turns that may run at once.
	MaxStep int64
}

// A Pair is two streams, of which the first is written.
type Pair struct {
	A, B    *Stream
	MayJoin bool // they may also have one base
}

// StreamOf returns the stream that a kernel reaches c by.
func (m *Memory) StreamOf(c Cell) *Stream {
	return m.Streams[slices.IndexFunc(m.Streams, func(s *Stream) bool { return s.Base == c.Base })]
}

// Loops returns l and the loops in it, outer ones first.
func (l *Loop) Loops() []*Loop {
	loops := []*Loop{l}
	for _, e := range l.Effects {
		if e.Loop != nil {
			loops = append(loops, e.Loop.Loops()...)
		}
	}
	return loops
}

// Roots returns what the lanes must compute.
func (k *Kernel) Roots() (roots []*Value) {
	for _, l := range k.Loop.Loops() {
		for _, e := range l.Effects {
			roots = append(roots, e.Mask, e.Val)
		}
	}
	for _, r := range k.Reductions {
		roots = append(append(roots, r.Of), r.Start...)
	}
	return slices.DeleteFunc(roots, func(v *Value) bool { return v == nil })
}

// FindStreams fills in k.Memory, and refuses a loop whose turns depend on each other by way of memory.
func (k *Kernel) FindStreams(b *Builder) {
	k.MaxStep = MaxTurns
	guard := slices.Concat(k.Results, k.Siblings)
	add := func(addr *Value, size int64, a Access) {
		c := b.Cell(addr, size)
		a.Span = Span{c.Offset, c.Offset + size}
		k.addAccess(b, c.Base, a)
		guard = append(guard, addr)
	}
	for _, l := range k.Loop.Loops() {
		guard = append(guard, l.Count)
		for _, e := range l.Effects {
			if e.Addr != nil {
				add(e.Addr, e.Size, Access{Store: true, InKernel: true, Pos: e.Pos})
			}
		}
	}
	for _, e := range k.Final {
		add(e.Addr, e.Size, Access{Store: true, Pos: e.Pos})
		guard = append(guard, e.Val)
	}
	seen := map[*Value]bool{}
	for _, root := range k.Roots() {
		root.Walk(seen, func(v *Value) bool {
			switch {
			case v.Uniform():
				guard = append(guard, v)
			case v.Op == Load:
				add(v.Args[0], int64(v.Bits/8), Access{InKernel: true, Pos: v.Pos})
			case v.Op == Lookup && len(v.Args) > 1:
				add(v.Args[1], v.N, Access{Table: true, Pos: v.Pos})
			}
			return v.Op != Load && !v.Uniform()
		})
	}
	for _, c := range k.Checks {
		guard = append(guard, c.Value)
	}
	clear(seen)
	for i := 0; i < len(guard); i++ {
		guard[i].Walk(seen, func(v *Value) bool {
			if v.Op == Load && !v.Header {
				add(v.Args[0], int64(v.Bits/8), Access{Pos: v.Pos})
			}
			return true
		})
	}
	k.splitFixed()
	for _, s := range k.Streams {
		k.checkStream(s)
		if s.Dense() {
			k.findWindows(b, s)
		}
	}
	k.findPairs(b)
}

func (k *Kernel) addAccess(b *Builder, base *Value, a Access) {
	i := slices.IndexFunc(k.Streams, func(s *Stream) bool { return s.Base == base })
	if i < 0 {
		i, k.Streams = len(k.Streams), append(k.Streams, k.newStream(b, base, a.Pos))
	}
	k.Streams[i].add(a)
}

func (s *Stream) add(a Access) {
	if len(s.Accesses) == 0 {
		s.Span = a.Span
	}
	s.Accesses, s.Span = append(s.Accesses, a), Span{min(s.Lo, a.Lo), max(s.Hi, a.Hi)}
	s.Written, s.InKernel = s.Written || a.Store, s.InKernel || a.InKernel
}

// Root returns the pointer to which l adds an offset, or nil if it has none or several.
func (l Linear) Root() (root *Value) {
	for _, t := range l.Terms {
		if t.Pointer && (root != nil || t.Times != 1) {
			return nil
		} else if t.Pointer {
			root = t.Value
		}
	}
	return root
}

// ChangeGather is what to do about an index that depends on data.
const ChangeGather = "index by the loop's counter times a constant, or look up an array of at most 64 bytes"

func (k *Kernel) newStream(b *Builder, base *Value, pos token.Pos) *Stream {
	s, l := &Stream{Base: base}, b.Linear(base, 64)
	if l.Root() == nil {
		Refuse(pos, "choose between the elements instead", "a slice or pointer is chosen by a condition, or is nil")
	}
	for _, t := range l.Terms {
		switch {
		case t.Op == Counter && t.Loop.Depth > 1 && abs(t.Times) <= MaxStep:
			s.Inner = append(s.Inner, t)
			continue
		case !t.Scalar || t.Loop != nil && t.Loop.Depth > 1:
			Refuse(pos, ChangeGather, "an address depends on what the loop computes")
		case !t.Uniform() && (t.Op != Counter || abs(t.Times) > MaxStep):
			s.Indirect = true
		}
		s.Start.Terms = append(s.Start.Terms, t)
	}
	if !s.Indirect {
		s.Stride, s.Start = s.Start.Cut(k.Loop.Counter)
	}
	return s
}

// splitFixed makes a stream of each run of fields that the guard reads, since
// what lies between them may be an array that the kernel writes.
func (k *Kernel) splitFixed() {
	var streams []*Stream
	for _, s := range k.Streams {
		slices.SortStableFunc(s.Accesses, func(a, b Access) int { return cmp.Compare(a.Lo, b.Lo) })
		if !s.Fixed() || s.InKernel {
			streams = append(streams, s)
			continue
		}
		for i, a := range s.Accesses {
			if i == 0 || a.Lo > streams[len(streams)-1].Hi {
				streams = append(streams, &Stream{Base: s.Base, Start: s.Start})
			}
			streams[len(streams)-1].add(a)
		}
	}
	k.Streams = streams
}

// findWindows widens what a dense stream reads to whole strides, and has the guard check that there is room.
func (k *Kernel) findWindows(b *Builder, s *Stream) {
	root, width := s.Start.Root(), abs(s.Stride)
	object, align := k.Objects[root], int64(1)
	if width%object.Element == 0 {
		align = object.Element
	}
	if len(s.Start.Terms) == 1 && s.Lo >= 0 && s.Stride > 0 {
		align = width
	}
	_, offset := b.Linear(s.Base, 64).Cut(root)
	accesses := slices.Clone(s.Accesses)
	if s.Stride < 0 {
		slices.Reverse(accesses)
	}
	for _, a := range accesses {
		if a.Store || !a.InKernel || slices.ContainsFunc(s.Windows, func(w Span) bool { return w.Lo <= a.Lo && a.Hi <= w.Hi }) {
			continue
		}
		lo := max(a.Lo-(a.Lo%align+align)%align, a.Hi-width)
		if s.Stride < 0 {
			lo = min(a.Hi+(-a.Hi%align+align)%align-width, a.Lo)
		}
		s.Windows = append(s.Windows, Span{lo, lo + width})
		if lo < s.Lo {
			k.Checks = append(k.Checks, Check{b.OpN(Add, b.Sum(offset), lo), a.Pos})
		}
		if lo+width > s.Hi {
			k.Checks = append(k.Checks, Check{b.Op(Sub, object.Bytes, b.OpN(Add, b.Sum(offset), lo+width)), a.Pos})
		}
	}
}
