package code

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Kind is a kind of statement.
type Kind int

// The kinds of statement.
const (
	Assign  Kind = iota // Lhs Tok Rhs; what := declares is all new, and ++ and -- have no Rhs
	Declare             // var Lhs[0] Rhs[0]
	Consts              // Rhs[0], which declares the constants Lhs
	Do                  // Rhs[0], an expression or a Verbatim statement
	Send                // Rhs[0] <- Rhs[1]
	Return              // return Rhs
	If                  // if Rhs[0] Body else Else
	For                 // for Init; Rhs; Post Body
	Range               // for Lhs Tok range Rhs[0] Body
	Switch              // switch Rhs Body
	Case                // case Rhs: Body
	Block               // Body, which a goto can leave
	Marked              // Body, under Contracts; if Tok is DEFINE, what it declares outlives it
	Jump                // Tok Target
	Comment             // Text
)

// A Stmt is a statement.
type Stmt struct {
	Kind       Kind
	Tok        token.Token
	Lhs, Rhs   []*Expr
	Init, Post []*Stmt // at most one each
	Body, Else []*Stmt
	Target     *Stmt     // the loop, Switch or Block that a Jump goes on with or leaves
	Text       string    // also the name suggested for a label
	Runs       bool      // the body of the loop runs at least once
	Vector     bool      // the loop is to run in lanes
	Pos        token.Pos // of the source statement that it comes from
	Contracts  []string  // those of the source statement that a Marked stands for
}

// A Func is a function or method.
type Func struct {
	Recv       *Param
	TypeParams *Expr // with their brackets
	Params     []Param
	Results    []Param
	Variadic   bool
	Body       []*Stmt
}

// A Param is a parameter, receiver or result. A result may lack its Var.
type Param struct {
	Var  *Var
	Type *Expr
}

// NewAssign returns an assignment of one value, or with DEFINE a declaration.
func NewAssign(lhs *Expr, tok token.Token, rhs *Expr) *Stmt {
	return &Stmt{Kind: Assign, Tok: tok, Lhs: []*Expr{lhs}, Rhs: []*Expr{rhs}}
}

func (f *Func) inputs() []Param {
	if f.Recv != nil {
		return append([]Param{*f.Recv}, f.Params...)
	}
	return f.Params
}

func (s *Stmt) lists() [4]*[]*Stmt { return [...]*[]*Stmt{&s.Init, &s.Post, &s.Body, &s.Else} }

// pairwise reports whether s gives each of its Lhs the corresponding Rhs.
func (s *Stmt) pairwise() bool {
	return s.Kind == Assign && (s.Tok == token.DEFINE || s.Tok == token.ASSIGN) && len(s.Lhs) == len(s.Rhs)
}

// updates reports whether s reads what it assigns, as += does.
func (s *Stmt) updates() bool {
	return s.Kind == Assign && s.Tok != token.DEFINE && s.Tok != token.ASSIGN
}

// walk is Expr.Walk for the expressions of s, without those of statements in it.
func (s *Stmt) walk(visit func(*Expr) bool) {
	for _, x := range s.Lhs {
		x.Walk(visit)
	}
	for _, x := range s.Rhs {
		x.Walk(visit)
	}
}

// Each calls visit for every statement in list, at any depth, outer ones first.
func Each(list []*Stmt, visit func(*Stmt)) {
	for _, s := range list {
		visit(s)
		for _, inner := range s.lists() {
			Each(*inner, visit)
		}
	}
}

// eachList replaces list and every body in it by what edit returns, inner ones first.
func eachList(list *[]*Stmt, edit func([]*Stmt) []*Stmt) {
	for _, s := range *list {
		eachList(&s.Body, edit)
		eachList(&s.Else, edit)
	}
	if len(*list) > 0 {
		*list = edit(*list)
	}
}

// Nodes estimates the size of f as the compiler counts it.
func (f *Func) Nodes() (n int) {
	Each(f.Body, func(s *Stmt) {
		n++
		if s.Tok == token.DEFINE {
			n += 2 * len(s.Lhs)
		}
		s.walk(func(*Expr) bool { n++; return true })
	})
	return n
}

// A usage is what a function does with a variable.
type usage struct {
	reads, writes int
	shared        bool // it may be read or written where no expression shows it
}

type usages map[*Var]*usage

func (u usages) of(v *Var) *usage {
	if u[v] == nil {
		u[v] = &usage{shared: v.Result}
	}
	return u[v]
}

func (f *Func) usages() usages {
	u := usages{}
	Each(f.Body, func(s *Stmt) {
		for _, x := range s.Lhs {
			if v := x.Owner(); v != nil {
				u.of(v).writes++
			}
			// A variable that only updates itself is of no use.
			if x.Op != Local || s.updates() && !s.total() {
				u.read(x, 1)
			}
		}
		for _, x := range s.Rhs {
			u.read(x, 1)
		}
		if s.Kind == Consts { // its text has their names
			for _, x := range s.Lhs {
				u.read(x, -1)
			}
		}
	})
	return u
}

// read counts the variables in x as read n more times.
func (u usages) read(x *Expr, n int) {
	x.Walk(func(y *Expr) bool {
		switch {
		case y.Op == Local:
			u.of(y.Var).reads += n
		case y.Op == Verbatim:
			for _, arg := range y.Args {
				u.share(arg)
			}
		case y.Op == Addr, (y.Op == Slice || y.Op == Member) && !IsReference(y.Args[0].Type) && (y.Op == Member || !typed.Has(y.Args[0].Type, types.IsString)):
			u.share(y.Args[0])
		}
		return true
	})
}

func (u usages) share(x *Expr) {
	if v := x.Owner(); v != nil {
		u.of(v).shared = true
	}
}

// total reports whether the assignment s cannot panic, and has no effect but on its Lhs.
func (s *Stmt) total() bool {
	for _, x := range slices.Concat(s.Lhs, s.Rhs) {
		if !x.Total() {
			return false
		}
	}
	return !s.updates() || len(s.Rhs) == 0 || SafeOp(OpOf(s.Tok), s.Lhs[0], s.Rhs[0])
}

// loops reports whether the statements may have a loop.
func loops(list []*Stmt) (found bool) {
	Each(list, func(s *Stmt) {
		found = found || s.Kind == For || s.Kind == Range || s.Kind == Do && s.Rhs[0].Op == Verbatim && loopWord.MatchString(strings.Join(s.Rhs[0].Parts, " "))
	})
	return found
}

var loopWord = regexp.MustCompile(`\b(for|goto)\b`)

// Calls reports whether f calls a function, other than those that are single instructions.
func (f *Func) Calls() (found bool) {
	Each(f.Body, func(s *Stmt) {
		s.walk(func(x *Expr) bool {
			found = found || x.Op == Call && !x.Safe && x.Type != nil && types.Universe.Lookup(x.Args[0].Text) == nil
			return !found
		})
	})
	return found
}

// Globals returns the names of its own package that f refers to, but for those in copied text.
func (f *Func) Globals() map[string]bool {
	names := map[string]bool{}
	Each(f.Body, func(s *Stmt) {
		s.walk(func(x *Expr) bool {
			if x.Op == Global && len(x.Args) == 0 {
				names[x.Text] = true
			}
			return true
		})
	})
	return names
}
