package ssa

import (
	"math"
	"math/bits"
)

// A Range holds all that a value can be, read as a signed number.
type Range struct{ Lo, Hi int64 }

// Any is the range of a value of which nothing is known, and Bool that of a boolean.
var (
	Any  = Range{math.MinInt64, math.MaxInt64}
	Bool = Range{-1, 0}
)

// RangeOf returns the range of an integer type.
func RangeOf(bits int, signed bool) Range {
	switch {
	case bits >= 64:
		return Any
	case signed:
		return Range{-1 << (bits - 1), 1<<(bits-1) - 1}
	}
	return Range{0, 1<<bits - 1}
}

// Fits reports whether all of r are values of an integer type.
func (r Range) Fits(bits int, signed bool) bool {
	t := RangeOf(bits, signed)
	return t.Lo <= r.Lo && r.Hi <= t.Hi
}

// Len returns the number of low bits that can be ones.
func (r Range) Len() int {
	if r.Lo < 0 {
		return 64
	}
	return bits.Len64(uint64(r.Hi))
}

func (r Range) union(s Range) Range { return Range{min(r.Lo, s.Lo), max(r.Hi, s.Hi)} }

// corners returns the range of an operation that has its extremes at the ends of r and s.
func corners(r, s Range, op func(x, y int64) (z int64, exact bool)) Range {
	out := Range{math.MaxInt64, math.MinInt64}
	for _, x := range [...]int64{r.Lo, r.Hi} {
		for _, y := range [...]int64{s.Lo, s.Hi} {
			z, exact := op(x, y)
			if !exact {
				return Any
			}
			out = out.union(Range{z, z})
		}
	}
	return out
}

func rangeOf(v *Value) Range {
	var x, y Range
	if len(v.Args) > 0 {
		x, y = v.Args[0].Range, v.Args[min(1, len(v.Args)-1)].Range
	}
	switch v.Op {
	case Const:
		return Range{v.N, v.N}
	case After:
		return x
	case Add:
		return corners(x, y, func(x, y int64) (int64, bool) { return x + y, (x+y > x) == (y > 0) })
	case Sub:
		return corners(x, y, func(x, y int64) (int64, bool) { return x - y, (x-y < x) == (y > 0) })
	case Mul:
		return corners(x, y, func(x, y int64) (int64, bool) { return x * y, x == 0 || x*y/x == y && (x != -1 || y != math.MinInt64) })
	case Shl:
		return corners(x, y, func(x, y int64) (int64, bool) { return x << uint64(y), x<<uint64(y)>>uint64(y) == x })
	case Shr, Sar:
		if v.Op == Sar || x.Lo >= 0 {
			return corners(x, y, func(x, y int64) (int64, bool) { return x >> uint64(y), true })
		} else if y.Lo > 0 {
			return Range{0, int64(uint64(math.MaxUint64) >> y.Lo)}
		}
	case Div:
		if x.Lo < 0 {
			return Range{0, int64(math.MaxUint64 / uint64(v.N))}
		}
		return Range{int64(uint64(x.Lo) / uint64(v.N)), int64(uint64(x.Hi) / uint64(v.N))}
	case And, Or, Xor:
		return bitwiseRange(v.Op, x, y)
	case Pop:
		return Range{0, int64(x.Len())}
	case Min:
		return Range{min(x.Lo, y.Lo), min(x.Hi, y.Hi)}
	case Max:
		return Range{max(x.Lo, y.Lo), max(x.Hi, y.Hi)}
	case MinU:
		if y.Lo >= 0 {
			return Range{0, y.Hi}
		}
		return x.union(y)
	case MaxU:
		return x.union(y)
	case Select:
		return y.union(v.Args[2].Range)
	case Eq, Lt, LtU, FEq, FLt, FLe:
		return Bool
	case SExt, FTo32:
		return RangeOf(v.Bits, true)
	case Quo, QuoU:
	default:
		return RangeOf(v.Bits, false)
	}
	return Any
}

func bitwiseRange(op Op, x, y Range) Range {
	switch {
	case op == And && x.Lo >= 0 && y.Lo >= 0:
		return Range{0, min(x.Hi, y.Hi)}
	case op == And && x.Lo >= 0:
		return Range{0, x.Hi}
	case op == And && y.Lo >= 0:
		return Range{0, y.Hi}
	case op == And && x == Bool:
		return y.union(Range{})
	}
	both := x.union(y)
	n := bits.Len64(uint64(max(both.Hi, ^both.Lo)))
	if both.Lo >= 0 {
		return Range{0, 1<<n - 1}
	}
	return RangeOf(n+1, true)
}
