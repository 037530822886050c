package code

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// forwardWindow is how many statements an expression may move down.
const forwardWindow = 32

// Forward puts the values of arguments and results where they are used, so that
// a small helper becomes an expression again. It leaves their variables to Prune.
func (f *Func) Forward() {
	u := f.usages()
	eachList(&f.Body, func(list []*Stmt) []*Stmt {
		for at, s := range list {
			if s.Tok != token.DEFINE || !s.pairwise() {
				continue
			}
			for i, lhs := range s.Lhs {
				if lhs.Op == Local && lhs.Var.Temp && u.forward(lhs.Var, s.Rhs[i], list[at+1:min(at+1+forwardWindow, len(list))]) {
					s.Lhs[i], s.Rhs[i] = NewBlank(), NewInt(0)
				}
			}
		}
		return list
	})
}

// movable reports whether x has the same value, and no effect, wherever it is
// evaluated, until one of its variables is assigned.
func (u usages) movable(x *Expr) bool {
	return x.Total() && !x.Has(func(y *Expr) bool {
		switch y.Op {
		case Local:
			return u.of(y.Var).shared || typed.Under[*types.Array](y.Type) || typed.Under[*types.Struct](y.Type)
		case Global:
			return !y.Constant && y.Table == nil && y.Type != nil
		case Deref, Addr, Slice, Composite:
			return true
		case Index, Field:
			return y.Args[0].Table == nil
		}
		return false
	})
}

func (u usages) forward(v *Var, value *Expr, after []*Stmt) bool {
	// A constant could make an error of what is a panic or a wrap-around.
	use := u.of(v)
	if use.shared || use.writes != 1 || use.reads != 1 && value.Op != Local || value.Constant || value.Loose() || !u.movable(value) {
		return false
	}
	var uses []*Expr
	for _, s := range after {
		if s.Kind == For || s.Kind == Range {
			break
		}
		s.walk(func(x *Expr) bool {
			if x.Var == v {
				uses = append(uses, x)
			}
			return true
		})
		if len(uses) == use.reads || len(s.Body)+len(s.Else) > 0 || s.changes(value) {
			break
		}
	}
	if len(uses) != use.reads {
		return false
	}
	u.read(value, len(uses)-1)
	for _, x := range uses {
		*x = *value.Clone()
	}
	return true
}

// changes reports whether s itself assigns a variable that is in x.
func (s *Stmt) changes(x *Expr) bool {
	return slices.ContainsFunc(s.Lhs, func(lhs *Expr) bool {
		v := lhs.Owner()
		return v != nil && x.Has(func(y *Expr) bool { return y.Var == v })
	})
}
