package code

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// ReuseLoads keeps what a declaration such as a := h[0] loaded, for the reads of
// h[0] that follow before anything is stored. The compiler would merge the loads
// too, but may give the merged one the later line, and it orders a block's
// instructions by line: all that does not wait for a is then done first, and spilled.
func (f *Func) ReuseLoads() {
	u := f.usages()
	eachList(&f.Body, func(list []*Stmt) (out []*Stmt) {
		loaded := map[cell]*Var{}
		for _, s := range list {
			out = append(out, s)
			if s.Kind == Comment || s.Kind == Declare {
				continue
			}
			if s.Kind != Assign || slices.ContainsFunc(slices.Concat(s.Lhs, s.Rhs), (*Expr).acts) {
				clear(loaded)
				continue
			}
			reuse(s, loaded)
			if slices.ContainsFunc(s.Lhs, func(x *Expr) bool { return x.Op != Blank && (x.Op != Local || u.of(x.Var).shared) }) {
				clear(loaded)
				continue
			}
			copies := &Stmt{Kind: Assign, Tok: token.DEFINE}
			for i, x := range s.Rhs {
				if c, name := cellOf(x); c.root != nil && s.Tok == token.DEFINE && s.Lhs[i].Op == Local && !s.Lhs[i].Var.Temp {
					loaded[c] = &Var{Name: name, Type: x.Type}
					copies.Lhs, copies.Rhs = append(copies.Lhs, loaded[c].Ref()), append(copies.Rhs, s.Lhs[i].Clone())
				}
			}
			if len(copies.Lhs) > 0 {
				out = append(out, copies)
			}
		}
		return out
	})
}

// acts reports whether x has a call or a receive that may do anything.
func (x *Expr) acts() bool {
	return x.Has(func(y *Expr) bool { return (y.Op == Call || y.Op == Unary) && !y.Safe })
}

// cellOf returns the cell that x is, if it is one behind a pointer that does not change, and a name for it.
func cellOf(x *Expr) (c cell, name string) {
	if base, indirect := x.Base(); indirect && base.Op == Local && base.Var.Fixed && typed.Has(x.Type, types.IsInteger) {
		c.root = base.Var
		c.path, name = pathOf(x)
	}
	return c, name
}

func reuse(s *Stmt, loaded map[cell]*Var) {
	if c, _ := cellOf(s.Lhs[0]); loaded[c] != nil && s.Tok == token.ADD_ASSIGN {
		s.Tok, s.Rhs[0] = token.ASSIGN, add(s.Lhs[0].Clone(), s.Rhs[0])
	}
	for _, value := range s.Rhs {
		value.Walk(func(x *Expr) bool {
			if c, _ := cellOf(x); loaded[c] != nil {
				*x = *loaded[c].Ref()
			}
			return x.Op != Addr && x.Op != Member && x.Op != Verbatim
		})
	}
}
