package code

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// OrderSums adds the terms of each sum of integers in the order in which they are
// ready, so that a chain of dependent steps waits for one addition and not for all.
func (f *Func) OrderSums() {
	eachList(&f.Body, func(list []*Stmt) []*Stmt {
		ready := readiness{}
		for _, s := range list {
			if s.Kind == Assign {
				ready.assign(s)
			}
		}
		return list
	})
}

// A readiness has the length of the chain of operations behind each variable.
type readiness map[*Var]int

func (r readiness) of(x *Expr) (steps int) {
	if x == nil {
		return 0
	}
	for _, arg := range x.Args {
		steps = max(steps, r.of(arg))
	}
	if x.Op == Binary || x.Op == Unary || x.Op == Call {
		return steps + 1
	}
	return max(steps, r[x.Var])
}

func (r readiness) assign(s *Stmt) {
	if s.Tok == token.ADD_ASSIGN && s.Lhs[0].Op == Local {
		if sum := add(s.Lhs[0].Clone(), s.Rhs[0]); r.order(sum) {
			s.Tok, s.Rhs[0] = token.ASSIGN, sum
		}
	}
	var times []int
	for _, x := range s.Rhs {
		x.Walk(func(y *Expr) bool { return !r.order(y) })
		times = append(times, r.of(x))
	}
	for i, x := range s.Lhs {
		if x.Op == Local && s.pairwise() {
			r[x.Var] = times[i]
		} else if x.Op == Local {
			r[x.Var] = slices.Max(append(times, r[x.Var])) + 1
		}
	}
}

func add(x, y *Expr) *Expr {
	return &Expr{Op: Binary, Tok: token.ADD, Type: x.Type, Args: []*Expr{x, y}, Safe: true}
}

// termsOf returns the operands of a chain of op.
func termsOf(x *Expr, op token.Token) []*Expr {
	if x.Op == Binary && x.Tok == op {
		return append(termsOf(x.Args[0], op), termsOf(x.Args[1], op)...)
	}
	return []*Expr{x}
}

// order rearranges sum, if it is one and that shortens it, and reports whether it did.
func (r readiness) order(sum *Expr) bool {
	terms := termsOf(sum, token.ADD)
	if len(terms) < 3 || !typed.Has(sum.Type, types.IsInteger) || sum.acts() {
		return false
	}
	count := func(match func(*Expr) bool) int {
		return len(terms) - len(slices.DeleteFunc(slices.Clone(terms), match))
	}
	// Two constants could overflow as such, and two panics change places.
	if count(func(x *Expr) bool { return x.Constant || x.Loose() }) > 1 || count(func(x *Expr) bool { return !x.Total() }) > 1 {
		return false
	}
	slices.SortStableFunc(terms, func(x, y *Expr) int { return cmp.Compare(r.of(x), r.of(y)) })
	if r.of(terms[len(terms)-1]) == r.of(terms[len(terms)-2]) {
		return false
	}
	// The compiler adds a constant last, but leaves a load from its table in place.
	changed := false
	var ordered *Expr
	for _, x := range terms {
		if x.Entry != nil {
			x, changed = x.Entry.Clone(), true
		}
		if ordered != nil {
			x = add(ordered, x)
		}
		ordered = x
	}
	if changed = changed || r.of(ordered) < r.of(sum); changed {
		*sum = *ordered
	}
	return changed
}
