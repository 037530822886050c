package code

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Counted returns the loop s as a For that can be entered at any turn. Its Init may have
// several statements, and its jumps still name s. It returns nil for a range that has no count.
func (s *Stmt) Counted() *Stmt {
	if s.Kind == For {
		return s
	}
	loop := &Stmt{Kind: For, Text: s.Text, Pos: s.Pos, Vector: s.Vector}
	define := func(name string, x *Expr) *Expr {
		v := &Var{Name: name, Type: x.Type}
		loop.Init = append(loop.Init, NewAssign(v.Ref(), token.DEFINE, x))
		return v.Ref()
	}
	named := func(i int) bool { return i < len(s.Lhs) && s.Lhs[i].Op != Blank }
	over, t := s.Rhs[0].Clone(), types.Type(types.Typ[types.Int])
	switch {
	case typed.Has(over.Type, types.IsInteger):
		if t = over.Type; named(0) && typed.Has(s.Lhs[0].Type, types.IsInteger) {
			t = s.Lhs[0].Type
		}
		if !over.Constant && over.Loose() {
			over = NewConvert(NewType(t), over)
		}
	case typed.ArrayOf(over.Type) == nil && !typed.Under[*types.Slice](over.Type), !named(1) && typed.ArrayOf(over.Type) != nil && over.Has(func(x *Expr) bool { return x.Op == Call || x.Tok == token.ARROW }):
		return nil
	}
	// Go evaluates the operand once, and an array whose elements the loop does not take not at all.
	if !over.Constant && over.Table == nil && (over.Op != Local || !over.Var.Fixed) && (named(1) || typed.ArrayOf(over.Type) == nil) {
		over = define("over", over)
	}
	zero := NewConst(constant.MakeInt64(0), t)
	zero.Bare = t == types.Typ[types.Int]
	turn, limit := define("turn", zero), over
	if !typed.Has(over.Type, types.IsInteger) {
		limit = &Expr{Op: Call, Type: t, Args: []*Expr{{Op: Global, Text: "len", Safe: true}, over}, Safe: true}
	}
	loop.Rhs = []*Expr{{Op: Binary, Tok: token.LSS, Type: types.Typ[types.Bool], Args: []*Expr{turn, limit}, Safe: true}}
	loop.Post = []*Stmt{{Kind: Assign, Tok: token.INC, Lhs: []*Expr{turn.Clone()}, Pos: s.Pos}}
	take := &Stmt{Kind: Assign, Tok: s.Tok, Pos: s.Pos}
	if named(0) {
		take.Lhs, take.Rhs = append(take.Lhs, s.Lhs[0].Clone()), append(take.Rhs, turn.Clone())
	}
	if named(1) {
		element := over.Type.Underlying().(interface{ Elem() types.Type }).Elem()
		if array := typed.ArrayOf(over.Type); array != nil {
			element = array.Elem()
		}
		take.Lhs, take.Rhs = append(take.Lhs, s.Lhs[1].Clone()), append(take.Rhs, &Expr{Op: Index, Type: element, Args: []*Expr{over.Clone(), turn.Clone()}})
	}
	if loop.Body = s.Body; len(take.Lhs) > 0 {
		loop.Body = append([]*Stmt{take}, s.Body...)
	}
	return loop
}

// EditLoops replaces each loop that is marked Vector by what edit returns for it, in the order of the source.
func (f *Func) EditLoops(edit func(*Stmt) []*Stmt) {
	var visit func(list *[]*Stmt)
	visit = func(list *[]*Stmt) {
		for i := 0; i < len(*list); i++ {
			if s := (*list)[i]; s.Vector {
				with := edit(s)
				*list = slices.Concat((*list)[:i], with, (*list)[i+1:])
				i += len(with) - 1
			} else {
				visit(&s.Body)
				visit(&s.Else)
			}
		}
	}
	visit(&f.Body)
}

// HasVector reports whether list has a loop that is marked Vector.
func HasVector(list []*Stmt) (found bool) {
	Each(list, func(s *Stmt) { found = found || s.Vector })
	return found
}

// Addressed returns the variables that a pointer or copied text may reach.
func (f *Func) Addressed() map[*Var]bool {
	u, addressed := usages{}, map[*Var]bool{}
	for v := range Mentioned(f.Body) {
		u[v] = &usage{}
	}
	Each(f.Body, func(s *Stmt) {
		for _, x := range slices.Concat(s.Lhs, s.Rhs) {
			u.read(x, 0)
		}
	})
	for v, use := range u {
		addressed[v] = use.shared
	}
	return addressed
}

// ReadOutside returns the variables that may be read other than in a turn of loop.
func (f *Func) ReadOutside(loop *Stmt) map[*Var]bool {
	turn := &Stmt{Kind: For, Post: loop.Post, Body: loop.Body} // not what runs before the first
	if loop.Kind == For {
		turn.Rhs = loop.Rhs
	}
	all, inside, read := f.usages(), (&Func{Body: []*Stmt{turn}}).usages(), map[*Var]bool{}
	for v, use := range all {
		read[v] = use.shared || use.reads > inside.of(v).reads
	}
	return read
}

// Mentioned returns the variables that list names.
func Mentioned(list []*Stmt) map[*Var]bool {
	vars := map[*Var]bool{}
	Each(list, func(s *Stmt) {
		s.walk(func(x *Expr) bool {
			if x.Op == Local {
				vars[x.Var] = true
			}
			return true
		})
	})
	return vars
}

// Declared returns the variables and constants that list declares.
func Declared(list []*Stmt) map[*Var]bool {
	vars := map[*Var]bool{}
	Each(list, func(s *Stmt) {
		for _, x := range s.Lhs {
			vars[x.Var] = vars[x.Var] || s.Tok == token.DEFINE || s.Kind == Declare || s.Kind == Consts
		}
	})
	return vars
}

// Assigned returns the variables from outside list that it assigns as a whole, in order.
func Assigned(list []*Stmt) (vars []*Var) {
	seen := Declared(list)
	Each(list, func(s *Stmt) {
		for _, x := range s.Lhs {
			if x.Op == Local && !seen[x.Var] {
				vars, seen[x.Var] = append(vars, x.Var), true
			}
		}
	})
	return vars
}

// Same reports whether x and y are written alike, and name the same things.
func (x *Expr) Same(y *Expr) bool {
	if x == nil || y == nil {
		return x == y
	}
	return x.Op == y.Op && x.Op != Const && x.Text == y.Text && x.Tok == y.Tok && x.Var == y.Var && x.Pkg == y.Pkg && slices.Equal(x.Parts, y.Parts) &&
		(x.Type == y.Type || x.Type != nil && y.Type != nil && types.Identical(x.Type, y.Type)) && slices.EqualFunc(x.Args, y.Args, (*Expr).Same)
}

// Copy returns a copy of list. Where replace returns statements, they stand for that one
// and the rest of its list. Where rewrite returns an expression, it stands for that node.
func Copy(list []*Stmt, replace func(*Stmt) []*Stmt, rewrite func(*Expr) *Expr) []*Stmt {
	copies := map[*Stmt]*Stmt{}
	var exprs func([]*Expr) []*Expr
	exprs = func(list []*Expr) (out []*Expr) {
		for _, x := range list {
			if x == nil {
				out = append(out, nil)
			} else if y := rewrite(x); y != nil {
				out = append(out, y)
			} else {
				out = append(out, new(*x))
				out[len(out)-1].Args = exprs(x.Args)
			}
		}
		return out
	}
	var stmts func([]*Stmt) []*Stmt
	stmts = func(list []*Stmt) (out []*Stmt) {
		for _, s := range list {
			if with := replace(s); with != nil {
				return append(out, with...)
			}
			c := new(*s)
			copies[s], c.Target, c.Lhs, c.Rhs = c, copies[s.Target], exprs(s.Lhs), exprs(s.Rhs)
			for _, inner := range c.lists() {
				*inner = stmts(*inner)
			}
			out = append(out, c)
		}
		return out
	}
	return stmts(list)
}
