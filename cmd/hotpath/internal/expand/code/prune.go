package code

import (
	"go/token"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Prune removes the variables that nothing reads, which would not compile, and
// statements that do nothing.
func (f *Func) Prune() {
	for {
		p := pruner{usages: f.usages(), targets: map[*Stmt]bool{}}
		Each(f.Body, func(s *Stmt) { p.targets[s.Target] = true })
		if f.Body = p.list(f.Body, nil); !p.changed {
			return
		}
	}
}

type pruner struct {
	usages
	targets map[*Stmt]bool
	changed bool
}

// list goes backwards, so that a chain of unread variables goes in one pass.
// exits has the blocks that end where list does.
func (p *pruner) list(list, exits []*Stmt) []*Stmt {
	var kept []*Stmt
	for _, s := range slices.Backward(list) {
		switch {
		case !p.keep(s, exits):
			p.changed = true
		case s.Kind == Block && !p.targets[s]:
			for _, inner := range slices.Backward(s.Body) {
				kept = append(kept, inner)
			}
			p.changed = true
		default:
			kept, exits = append(kept, s), nil
		}
	}
	slices.Reverse(kept)
	return kept
}

func (p *pruner) keep(s *Stmt, exits []*Stmt) bool {
	switch s.Kind {
	case Block:
		exits = append(slices.Clip(exits), s)
	case If, Marked:
	case Jump:
		return s.Tok != token.GOTO || !slices.Contains(exits, s.Target)
	default:
		exits = nil
	}
	for _, inner := range s.lists() {
		*inner = p.list(*inner, exits)
	}
	switch s.Kind {
	case Assign:
		return p.keepAssign(s)
	case Declare, Consts:
		return slices.ContainsFunc(s.Lhs, func(x *Expr) bool { return !p.unread(x) })
	case If:
		return len(s.Body)+len(s.Else) > 0 || !s.Rhs[0].Total()
	case Marked:
		return slices.ContainsFunc(s.Body, func(inner *Stmt) bool { return inner.Kind != Comment })
	case Range:
		// Without a value to take, the loop would not look at the array, and so not panic.
		if x := s.Rhs[0]; len(s.Lhs) == 2 && s.Lhs[1].Op == Local && p.unread(s.Lhs[1]) && (typed.ArrayOf(x.Type) != nil && (!x.Total() || IsReference(x.Type)) || IsTypeParam(x.Type)) {
			use := &Expr{Op: Verbatim, Parts: []string{"_ = ", ""}, Args: []*Expr{s.Lhs[1].Clone()}}
			s.Body = slices.Insert(s.Body, 0, &Stmt{Kind: Do, Rhs: []*Expr{use}})
			p.read(use, 1)
		}
		p.blank(s)
	}
	return true
}

func (p *pruner) unread(x *Expr) bool {
	return x.Op == Blank || x.Op == Local && !x.Var.Result && p.of(x.Var).reads == 0
}

func (p *pruner) keepAssign(s *Stmt) bool {
	if s.updates() {
		return !p.unread(s.Lhs[0])
	}
	for i := len(s.Lhs) - 1; i >= 0 && s.pairwise(); i-- {
		lhs, rhs := s.Lhs[i], s.Rhs[i]
		idle := lhs.Op == Local && lhs.Var == rhs.Var && len(s.Lhs) == 1
		if idle || p.unread(lhs) && rhs.Total() {
			p.read(rhs, -1)
			s.Lhs, s.Rhs, p.changed = slices.Delete(s.Lhs, i, i+1), slices.Delete(s.Rhs, i, i+1), true
		} else if p.unread(lhs) && lhs.Op == Local && rhs.Loose() {
			s.Rhs[i] = NewConvert(NewType(rhs.Type), rhs)
		}
	}
	p.blank(s)
	return len(s.Lhs) > 0
}

// blank puts _ for the unread variables that s assigns.
func (p *pruner) blank(s *Stmt) {
	named := false
	for i, x := range s.Lhs {
		if p.unread(x) {
			s.Lhs[i] = NewBlank()
		} else {
			named = true
		}
	}
	if !named {
		s.Tok = token.ASSIGN
	}
}

// UseStored puts _ = v before the copied text that assigns v, if nothing else uses
// v. It must follow the last Prune.
func (f *Func) UseStored() {
	u := f.usages()
	stored := func(s *Stmt, visit func(*Var)) {
		s.walk(func(x *Expr) bool {
			if x.Stored {
				visit(x.Var)
			}
			return true
		})
	}
	Each(f.Body, func(s *Stmt) { stored(s, func(v *Var) { u.of(v).reads-- }) })
	eachList(&f.Body, func(list []*Stmt) (out []*Stmt) {
		for _, s := range list {
			stored(s, func(v *Var) {
				if use := u.of(v); use.reads == 0 && !v.Result {
					use.reads, out = 1, append(out, NewAssign(NewBlank(), token.ASSIGN, v.Ref()))
				}
			})
			out = append(out, s)
		}
		return out
	})
}
