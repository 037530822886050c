package ssa

import "slices"

// A Linear is Const plus a sum of multiples of values, which wraps around.
type Linear struct {
	Terms []Term // by ID
	Const int64
}

// A Term is a multiple of a value.
type Term struct {
	*Value
	Times int64
}

type linearKey struct {
	v    *Value
	bits int
}

// Linear returns v as a sum that agrees with it in the low bits.
func (b *Builder) Linear(v *Value, bits int) Linear {
	l, ok := b.linear[linearKey{v, bits}]
	if ok {
		return l
	}
	switch {
	case v.Op == Const:
		l.Const = v.N
	case v.Op == Add:
		l = b.Linear(v.Args[0], bits).Plus(b.Linear(v.Args[1], bits), 1)
	case v.Op == Sub:
		l = b.Linear(v.Args[0], bits).Plus(b.Linear(v.Args[1], bits), -1)
	case v.Op == Mul && v.Args[1].Op == Const:
		l = l.Plus(b.Linear(v.Args[0], bits), v.Args[1].N)
	case v.Op == Shl && v.Args[1].Op == Const:
		l = l.Plus(b.Linear(v.Args[0], bits), 1<<v.Args[1].N)
	case (v.Op == Ext || v.Op == SExt) && v.Bits >= bits:
		l = b.Linear(v.Args[0], bits)
	default:
		l.Terms = []Term{{v, 1}}
	}
	b.linear[linearKey{v, bits}] = l
	return l
}

// Plus returns l + times*m.
func (l Linear) Plus(m Linear, times int64) Linear {
	sum := Linear{slices.Clone(l.Terms), l.Const + times*m.Const}
	for _, t := range m.Terms {
		i, found := slices.BinarySearchFunc(sum.Terms, t.ID, func(u Term, id int) int { return u.ID - id })
		if !found {
			sum.Terms = slices.Insert(sum.Terms, i, Term{t.Value, 0})
		}
		sum.Terms[i].Times += times * t.Times
	}
	sum.Terms = slices.DeleteFunc(sum.Terms, func(t Term) bool { return t.Times == 0 })
	return sum
}

// Cut returns the multiple of v that l has, and the rest.
func (l Linear) Cut(v *Value) (times int64, rest Linear) {
	rest.Const = l.Const
	for _, t := range l.Terms {
		if t.Value == v {
			times = t.Times
		} else {
			rest.Terms = append(rest.Terms, t)
		}
	}
	return times, rest
}

// All reports whether every term is a multiple of a value that matches.
func (l Linear) All(match func(*Value) bool) bool {
	return !slices.ContainsFunc(l.Terms, func(t Term) bool { return !match(t.Value) })
}

// Sum returns l as a value.
func (b *Builder) Sum(l Linear) *Value {
	sum := b.Const(0)
	for _, t := range l.Terms {
		if t.Times > 0 {
			sum = b.Op(Add, sum, b.OpN(Mul, t.Value, t.Times))
		}
	}
	for _, t := range l.Terms {
		if t.Times < 0 {
			sum = b.Op(Sub, sum, b.OpN(Mul, t.Value, -t.Times))
		}
	}
	return b.OpN(Add, sum, l.Const)
}

// Tidy returns v with the terms that cancel left out.
func (b *Builder) Tidy(v *Value) *Value { return b.Sum(b.Linear(v, 64)) }

// Cell returns the cell at an address.
func (b *Builder) Cell(addr *Value, size int64) Cell {
	l := b.Linear(addr, 64)
	return Cell{b.Sum(Linear{Terms: l.Terms}), l.Const, size}
}

// Address returns that of c.
func (b *Builder) Address(c Cell) *Value { return b.OpN(Add, c.Base, c.Offset) }

// evenly returns x/n if x is a counter whose step is a multiple of n, or else nil.
func (b *Builder) evenly(x *Value, n int64) *Value {
	if x.Lo < 0 || n <= 0 || !x.Scalar || x.Loop == nil {
		return nil
	}
	l := b.Linear(x, 64)
	if len(l.Terms) != 1 || l.Terms[0].Op != Counter || l.Terms[0].Times%n != 0 || l.Const < 0 || abs(l.Terms[0].Times) > MaxStep {
		return nil
	}
	return b.Sum(Linear{[]Term{{l.Terms[0].Value, l.Terms[0].Times / n}}, l.Const / n})
}
