package ssa

import (
	"go/token"
	"slices"
)

const changeOverlap = "give each turn elements of its own, or write to a second slice"

// maxSpan keeps displacements within what an instruction holds.
const maxSpan = 1 << 30

// minStep is the fewest turns that are worth running at once.
const minStep = 2

// checkStream limits the turns that run at once to those that cannot meet in s.
func (k *Kernel) checkStream(s *Stream) {
	if uint64(s.Hi-s.Lo) > maxSpan {
		Refuse(s.Accesses[0].Pos, "slice the far part off before the loop", "one turn reaches elements that are more than %d bytes apart", maxSpan)
	}
	if !s.Written || s.Indirect {
		return
	}
	if s.Fixed() {
		for i, a := range s.Accesses {
			// The guard reads a variable that the loop carries, once, and stores it at the end.
			others := slices.Delete(slices.Clone(s.Accesses), i, i+1)
			if a.Store && (a.InKernel || slices.ContainsFunc(others, func(r Access) bool { return r.Overlaps(a.Span) && (r.Store || r.Table || r.Span != a.Span) })) {
				Refuse(a.Pos, changeOverlap, "every turn writes the same elements")
			}
		}
		return
	}
	if len(s.Inner) > 0 { // the guard compares the length of a row with the stride
		if s.Hi-s.Lo > abs(s.Stride) {
			Refuse(s.Accesses[0].Pos, changeOverlap, "the inner loop of one turn reaches what another turn writes")
		}
		return
	}
	distance, pos := nearest(s.Accesses, s.Accesses, s.Stride)
	if k.MaxStep = min(k.MaxStep, distance); distance < minStep {
		Refuse(pos, changeOverlap, "a turn reads or writes what the turn before it has written")
	}
}

// nearest returns the fewest turns after which one of later meets what one of earlier
// has stored. To load what a later turn stores is harmless, as loads go first.
func nearest(earlier, later []Access, stride int64) (turns int64, pos token.Pos) {
	turns = MaxTurns
	for _, w := range earlier {
		for _, a := range later {
			ahead, reach := w.Lo-a.Hi, w.Hi-a.Lo // a meets w if it moves by more than the one, and less than the other
			if stride < 0 {
				ahead, reach = -reach, -ahead
			}
			if t := max(ahead, 0)/abs(stride) + 1; w.Store && t*abs(stride) < reach && t < turns {
				turns, pos = t, a.Pos
			}
		}
	}
	return turns, pos
}

func (k *Kernel) findPairs(b *Builder) {
	for i, s := range k.Streams {
		for j, t := range k.Streams {
			frozen := k.Objects[t.Start.Root()].Frozen
			if !s.Written || i == j || t.Written && j < i || frozen || s.Base == t.Base {
				continue
			}
			p := Pair{s, t, k.mayJoin(s, t)}
			k.Pairs = append(k.Pairs, p)
			if b.Sum(s.Start) == b.Sum(t.Start) && s.Overlaps(t.Span) && !p.MayJoin {
				Refuse(t.Accesses[0].Pos, changeOverlap+"; //hotpath:unroll on an inner loop may help", "elements are reached by two indexes that move differently, and are written by one of them")
			}
		}
	}
}

// mayJoin reports whether the kernel is right if s and t start at one address. For
// streams that have inner loops, the guard also checks that the lanes stay apart.
func (k *Kernel) mayJoin(s, t *Stream) bool {
	if s.Stride != t.Stride || s.Indirect != t.Indirect || s.Fixed() {
		return false
	}
	if len(s.Inner) > 0 && len(t.Inner) > 0 && s.Inner[0].Loop != t.Inner[0].Loop {
		// Loops that follow each other keep their order, and finish their stores.
		return !s.Base.Loop.Within(t.Inner[0].Loop) && !t.Base.Loop.Within(s.Inner[0].Loop) && s.Inner[0].Loop.Depth == 2 && t.Inner[0].Loop.Depth == 2
	}
	if t.Written || !slices.Equal(s.Inner, t.Inner) {
		return false
	}
	for pair := range k.Stale {
		if load, store := pair[0], pair[1]; load.Base == t.Base && store.Base == s.Base &&
			load.Offset < store.Offset+store.Size && store.Offset < load.Offset+load.Size {
			return false
		}
	}
	if s.Indirect || len(s.Inner) > 0 {
		return true
	}
	turns, _ := nearest(s.Accesses, t.Accesses, s.Stride)
	return turns == MaxTurns
}
