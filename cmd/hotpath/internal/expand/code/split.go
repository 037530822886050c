package code

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"unicode"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// maxSplit is the length of the longest array that becomes variables.
const maxSplit = 128

// Split turns local arrays into a variable for each element, and returns how
// many it turned. The types that it may turn are those that plain accepts. It
// calls left for each array that stays.
func (f *Func) Split(plain func(types.Type) bool, left func(v *Var, why string)) (count int) {
	for { // an array of arrays takes a round for each level
		arrays, order := f.arrays()
		parts := splitter{}
		for _, v := range order {
			if arrays[v].obstacle(v, plain) == "" {
				for i := range int(typed.ArrayOf(v.Type).Len()) {
					parts[v] = append(parts[v], &Var{Name: numbered(v.Name, i), Type: typed.ArrayOf(v.Type).Elem(), Pos: v.Pos, Temp: v.Temp})
				}
			}
		}
		if len(parts) == 0 {
			for _, v := range order {
				left(v, arrays[v].obstacle(v, plain))
			}
			return count
		}
		count += len(parts)
		parts.apply(f)
		f.Prune()
	}
}

func numbered(name string, i int) string {
	if unicode.IsDigit(rune(name[len(name)-1])) {
		name += "_"
	}
	return name + strconv.Itoa(i)
}

// An arrayUsage is what a function does with a local array.
type arrayUsage struct {
	elements, wholes         int // how often one element is used, and how often all
	shared, varying, awkward bool
}

func (a *arrayUsage) obstacle(v *Var, plain func(types.Type) bool) string {
	n := int(typed.ArrayOf(v.Type).Len())
	switch {
	case a.shared:
		return "its address is taken"
	case a.varying:
		return "an index is not a constant in range"
	case !plain(v.Type):
		return "its type may differ between builds"
	case n > maxSplit:
		return fmt.Sprintf("it has more than %d elements", maxSplit)
	case a.awkward || a.elements == 0 || 2*a.elements < n*a.wholes:
		return "it is used as a whole"
	}
	return ""
}

func (f *Func) arrays() (map[*Var]*arrayUsage, []*Var) {
	u, arrays := f.usages(), map[*Var]*arrayUsage{}
	var order []*Var
	of := func(x *Expr) *arrayUsage {
		if x.Op != Local || !typed.Under[*types.Array](x.Type) || x.Var.carrier {
			return &arrayUsage{}
		}
		if arrays[x.Var] == nil {
			arrays[x.Var], order = &arrayUsage{shared: u.of(x.Var).shared}, append(order, x.Var)
		}
		return arrays[x.Var]
	}
	Each(f.Body, func(s *Stmt) {
		for i, x := range s.Lhs {
			if s.Kind == Range || s.Tok == token.ASSIGN && !spreads(s, i) {
				of(x).awkward = true
			}
		}
		for _, init := range s.Init {
			for _, x := range init.Lhs {
				of(x).awkward = true
			}
		}
		s.walk(func(x *Expr) bool {
			if x.Op != Index || x.Args[0].Op != Local {
				of(x).wholes++
			} else if x.Safe && x.Args[1].Op == Const {
				of(x.Args[0]).elements++
				return false
			} else {
				of(x.Args[0]).varying = true
			}
			return true
		})
	})
	return arrays, order
}

// spreads reports whether the ith value that s assigns can be taken an element at a time.
func spreads(s *Stmt, i int) bool {
	if !s.pairwise() || !typed.Under[*types.Array](s.Rhs[i].Type) {
		return false
	}
	x := s.Rhs[i]
	if x.Op == Composite {
		array := typed.ArrayOf(x.Type)
		return x.Keys != nil && slices.IsSorted(x.Keys) && (len(x.Keys) == int(array.Len()) || typed.Has(array.Elem(), types.IsNumeric))
	}
	base, _ := x.Base()
	return base.Op == Local || base.Op == Global
}

// A splitter has the variables that replace each array.
type splitter map[*Var][]*Var

func (parts splitter) apply(f *Func) {
	loads := map[*Stmt][]*Stmt{}
	Each(f.Body, func(s *Stmt) {
		if s.Kind == Assign {
			loads[s] = parts.assign(s)
		}
		if s.Kind != Declare {
			s.walk(parts.replace)
		}
	})
	eachList(&f.Body, func(list []*Stmt) (out []*Stmt) {
		for _, s := range list {
			if s.Kind != Declare || parts[s.Lhs[0].Var] == nil {
				out = append(append(out, s), loads[s]...)
				continue
			}
			for _, part := range parts[s.Lhs[0].Var] {
				out = append(out, &Stmt{Kind: Declare, Lhs: []*Expr{part.Ref()}, Rhs: []*Expr{NewType(part.Type)}})
			}
		}
		return out
	})
	for _, param := range slices.Backward(f.inputs()) {
		if v := param.Var; parts[v] != nil {
			v.carrier = true
			f.Body = slices.Insert(f.Body, 0, parts.load(v, v))
		}
	}
}

// load declares the parts of v, with the elements of from.
func (parts splitter) load(v, from *Var) *Stmt {
	s := &Stmt{Kind: Assign, Tok: token.DEFINE}
	for i, part := range parts[v] {
		s.Lhs, s.Rhs = append(s.Lhs, part.Ref()), append(s.Rhs, NewElement(from.Ref(), i))
	}
	return s
}

// assign makes s assign parts in place of arrays, and returns what must follow it.
func (parts splitter) assign(s *Stmt) (after []*Stmt) {
	for i := len(s.Lhs) - 1; i >= 0; i-- {
		v := s.Lhs[i].Var
		if parts[v] == nil {
			continue
		}
		if !spreads(s, i) {
			carrier := &Var{Name: v.Name, Type: v.Type, carrier: true}
			s.Lhs[i], after = carrier.Ref(), append(after, parts.load(v, carrier))
			continue
		}
		var lhs, rhs []*Expr
		for k, part := range parts[v] {
			lhs, rhs = append(lhs, part.Ref()), append(rhs, elementOf(s.Rhs[i], k, part.Type))
		}
		s.Lhs, s.Rhs = slices.Replace(s.Lhs, i, i+1, lhs...), slices.Replace(s.Rhs, i, i+1, rhs...)
	}
	return after
}

// elementOf returns element k of the array x, with the type t wherever it stands.
func elementOf(x *Expr, k int, t types.Type) *Expr {
	switch x.Op {
	case Deref:
		x = x.Args[0]
	case Composite:
		switch x = x.Element(k); {
		case x == nil:
			return NewConst(constant.MakeInt64(0), t)
		case x.Op == Composite && x.Args[0] == nil:
			x.Args[0] = NewType(t)
		case x.Loose() || !types.Identical(x.Type, t):
			return NewConvert(NewType(t), x)
		}
		return x
	}
	return NewElement(x.Clone(), k)
}

func (parts splitter) replace(x *Expr) bool {
	if x.Op == Index && parts[x.Args[0].Var] != nil {
		i, _ := x.Args[1].Int()
		*x = *parts[x.Args[0].Var][i].Ref()
	} else if vars := parts[x.Var]; vars != nil {
		*x = Expr{Op: Composite, Type: x.Type, Args: []*Expr{NewType(x.Type)}, Safe: true}
		for i, part := range vars {
			x.Args, x.Keys = append(x.Args, part.Ref()), append(x.Keys, i)
		}
	}
	return true
}
