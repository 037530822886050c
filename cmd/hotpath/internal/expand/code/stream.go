package code

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// The stretches that are streamed: those with more busy cells than there are
// registers, and with few assignments for each.
const (
	minStreamed = 17
	maxStreamed = 64
	maxPerCell  = 8
)

// A stream rearranges assignments whose cells would not fit in registers. Each
// value is computed when a store first needs it, and a cell is read in place
// until it is overwritten, so that few values are live at a time.
type stream struct {
	current map[*Var]*Var  // the latest value of each variable that was assigned
	values  map[*Var]*Expr // the definitions that are not yet written out
	inPlace map[*Var]*Expr // the cells that still have their first values
	out     []*Stmt
}

// streams reports whether list can be streamed, and is the kind that gains.
func (u usages) streams(list []*Stmt, cells int) bool {
	assignments := 0
	for _, s := range list {
		switch {
		case s.Kind == Comment || s.Kind == Declare:
			continue
		case s.Kind != Assign || !s.pairwise() && (!s.updates() || len(s.Rhs) == 0):
			return false
		}
		for i, x := range s.Lhs {
			value := s.Rhs[i]
			if x.Op != Local || u.of(x.Var).shared || !typed.Has(x.Type, types.IsInteger) || value.Loose() && value.Op != Const {
				return false
			}
			if value.Has(func(y *Expr) bool { return y.Op == Local && u.of(y.Var).shared }) {
				return false
			}
			assignments++
		}
	}
	return cells <= maxStreamed && assignments <= maxPerCell*cells
}

// streamed returns list, in which cells are variables, with their loads and stores.
func streamed(list []*Stmt, cells []*cellUsage) []*Stmt {
	st := stream{current: map[*Var]*Var{}, values: map[*Var]*Expr{}, inPlace: map[*Var]*Expr{}}
	for _, c := range cells {
		st.inPlace[c.held] = c.place
	}
	// The other variables get their last values together, at the end.
	assign, define := &Stmt{Kind: Assign, Tok: token.ASSIGN}, &Stmt{Kind: Assign, Tok: token.DEFINE}
	for _, s := range list {
		switch s.Kind {
		case Declare:
			st.out = append(st.out, s)
		case Assign:
			for _, v := range st.read(s) {
				last := assign
				if s.Tok == token.DEFINE {
					last = define
				}
				last.Lhs = append(last.Lhs, v.Ref())
			}
		}
	}
	for cells = slices.Clone(cells); len(cells) > 0; {
		var costs []int
		for _, c := range cells {
			costs = append(costs, st.cost(st.current[c.held], map[*Var]bool{}))
		}
		next := slices.Index(costs, slices.Min(costs))
		st.store(cells[next])
		cells = slices.Delete(cells, next, next+1)
	}
	for _, s := range []*Stmt{define, assign} {
		for _, x := range s.Lhs {
			s.Rhs = append(s.Rhs, st.current[x.Var].Ref())
			st.compute(st.current[x.Var])
		}
	}
	return append(st.out, define, assign)
}

// read gives each value that s assigns a variable of its own. It returns the
// variables, other than cells, that s is the first to assign.
func (st *stream) read(s *Stmt) (first []*Var) {
	values := s.Rhs
	if s.updates() {
		values = []*Expr{{Op: Binary, Tok: OpOf(s.Tok), Type: s.Lhs[0].Type, Args: []*Expr{s.Lhs[0].Clone(), s.Rhs[0]}, Safe: true}}
	}
	for _, x := range values {
		x.Walk(func(y *Expr) bool {
			if v := st.current[y.Var]; v != nil {
				y.Var = v
			}
			return true
		})
	}
	for i, x := range s.Lhs {
		if st.current[x.Var] == nil && st.inPlace[x.Var] == nil {
			first = append(first, x.Var)
		}
		if values[i].Op == Const {
			values[i] = NewConst(values[i].Val, x.Type)
		}
		v := &Var{Name: x.Var.Name, Type: x.Type, Temp: true}
		st.current[x.Var], st.values[v] = v, values[i]
	}
	return first
}

// cost returns how many values that are not in seen must yet be computed for v.
func (st *stream) cost(v *Var, seen map[*Var]bool) (n int) {
	if st.values[v] == nil || seen[v] {
		return 0
	}
	seen[v] = true
	st.values[v].Walk(func(x *Expr) bool { n += st.cost(x.Var, seen); return true })
	return n + 1
}

func (st *stream) compute(v *Var) {
	value := st.values[v]
	delete(st.values, v)
	value.Walk(func(x *Expr) bool {
		if place := st.inPlace[x.Var]; place != nil {
			*x = *place.Clone()
		} else {
			st.compute(x.Var)
		}
		return true
	})
	if value != nil {
		st.out = append(st.out, NewAssign(v.Ref(), token.DEFINE, value))
	}
}

// store writes the last value of c, having saved the first in case that is still needed.
func (st *stream) store(c *cellUsage) {
	st.compute(st.current[c.held])
	delete(st.inPlace, c.held)
	st.out = append(st.out, NewAssign(c.held.Ref(), token.DEFINE, c.place.Clone()), NewAssign(c.place.Clone(), token.ASSIGN, st.current[c.held].Ref()))
}
