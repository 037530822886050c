package vector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// A window is the bytes of a stream that one turn may touch, as Go: from lo up to
// hi, counted from the stream's pointer.
type window struct{ lo, hi string }

func (g *guard) window(s *ssa.Stream) window {
	w := window{"0", fmt.Sprint(s.Hi - s.Lo)}
	for _, t := range s.Inner {
		count := fmt.Sprint(t.Loop.Count.N)
		if i := slices.Index(g.args.Inputs, t.Loop.Count); i >= 0 {
			count = fmt.Sprintf("a.in[%d]", i)
		}
		if reach := fmt.Sprintf(" + %d*(%s-1)", t.Times, count); t.Times < 0 {
			w.lo += reach
		} else {
			w.hi += reach
		}
	}
	if len(s.Inner) == 0 {
		return w
	}
	return window{"(" + w.lo + ")", "(" + w.hi + ")"}
}

// overlaps writes the checks that no two of so many turns, from the one given, meet in memory. fail is the statement for when they might.
func (g *guard) overlaps(fail, from, turns string) {
	failIf := func(format string, args ...any) { g.line("if %s {\n%s\n}", fmt.Sprintf(format, args...), fail) }
	lanes := func(s *ssa.Stream) string {
		return fmt.Sprintf("a.lanes[%d][:%s]", slices.Index(g.args.Indirect, s), turns)
	}
	// pointer returns that of a direct stream in the first of the turns.
	pointer := func(s *ssa.Stream) string {
		var p string
		if i := slices.Index(g.args.Direct, s); i >= 0 {
			p = fmt.Sprintf("a.at[%d]", i)
		} else {
			p = g.address(s.Start, s.Lo)
		}
		if s.Stride == 0 || from == "0" {
			return p
		}
		return fmt.Sprintf("unsafe.Add(%s, %d*%s)", p, s.Stride, from)
	}
	for _, s := range g.Streams {
		if w := g.window(s); s.Written && s.Indirect {
			failIf("%s_meet(%s, %[2]s, %s-%s, %[4]s-%[3]s, 0, true)", g.prefix, lanes(s), w.lo, w.hi)
		} else if s.Written && len(s.Inner) > 0 {
			failIf("%s-%s > %d", w.hi, w.lo, max(s.Stride, -s.Stride))
		}
	}
	for _, p := range g.Pairs {
		s, t := p.A, p.B
		if s.Indirect && !t.Indirect {
			s, t = t, s
		}
		// A turn of t meets one of s if its pointer is more than lo and less than hi after that.
		v, w := g.window(s), g.window(t)
		lo, hi := v.lo+"-"+w.hi, v.hi+"-"+w.lo
		lo, hi = strings.TrimPrefix(lo, "0"), strings.TrimSuffix(hi, "-0")
		switch {
		case s.Indirect:
			failIf("%s_meet(%s, %s, %s, %s, %d, %t)", g.prefix, lanes(s), lanes(t), lo, hi, t.Lo-s.Lo, p.MayJoin)
		case t.Indirect:
			failIf("%s_meetAny(%s, %d, %s, %s, %s)", g.prefix, pointer(s), s.Stride, lanes(t), lo, hi)
		default:
			reach, span := turns, fmt.Sprintf("%d*(%s)", max(s.Stride, -s.Stride)+max(t.Stride, -t.Stride), turns)
			if s.Stride == t.Stride && !g.byLanes { // steps follow each other, so only the turns of one must stay apart
				reach, span = fmt.Sprintf("%s_pick(n < %d, n, %[2]d)", g.prefix, g.args.Lanes), fmt.Sprint(max(s.Stride, -s.Stride)*int64(g.args.Lanes))
			}
			// The first two tests save a call for what is far apart.
			cond := fmt.Sprintf("d > %[2]s-%[7]s && d < %[3]s+%[7]s && %[1]s_overlap(d, %[2]s, %[3]s, %[4]d, %[5]d, %[6]s)", g.prefix, lo, hi, s.Stride, t.Stride, reach, span)
			if join := t.Lo - s.Lo; p.MayJoin && len(s.Inner) == 0 {
				cond = fmt.Sprintf("d != %d && %s", join, cond)
			} else if stride := max(s.Stride, -s.Stride); p.MayJoin {
				cond = fmt.Sprintf("(d != %d || %s > d+%d || %s < d-%[3]d) && %[5]s", join, hi, stride, lo, cond)
			}
			failIf("d := int64(uintptr(%s) - uintptr(%s)); %s", pointer(t), pointer(s), cond)
		}
	}
}
