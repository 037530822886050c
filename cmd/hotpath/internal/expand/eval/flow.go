package eval

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A flow is what is known at a point of the function.
type flow struct {
	known map[*code.Var]*code.Expr
	dead  bool // the point is never reached
}

func (f flow) clone() flow { return flow{maps.Clone(f.known), f.dead} }

// join leaves in f what also holds in g, which it may keep.
func (f *flow) join(g flow) {
	if f.dead && !g.dead {
		*f = g
	} else if !g.dead {
		maps.DeleteFunc(f.known, func(v *code.Var, x *code.Expr) bool { return g.known[v] == nil || !equal(x, g.known[v]) })
	}
}

func equal(x, y *code.Expr) bool { return constant.Compare(x.Val, token.EQL, y.Val) }

// An exit is a place that jumps go to.
type exit struct {
	tok  token.Token
	stmt *code.Stmt
	flow flow // what holds at all of the jumps so far
}

func newExit(tok token.Token, stmt *code.Stmt) *exit {
	return &exit{tok: tok, stmt: stmt, flow: flow{dead: true}}
}

// newBlock returns the end of a block that is yet to be filled.
func newBlock(label string) *exit {
	return newExit(token.GOTO, &code.Stmt{Kind: code.Block, Text: label})
}

// fill writes down what run does, as the block that x is the end of.
func (e *evaluator) fill(x *exit, run func()) {
	if e.dead {
		return
	}
	x.stmt.Body = e.collect(run)
	if x.flow.dead {
		e.out = append(e.out, x.stmt.Body...)
	} else {
		e.out = append(e.out, x.stmt)
	}
	e.join(x.flow)
}

func (e *evaluator) jump(x *exit) {
	e.emit(&code.Stmt{Kind: code.Jump, Tok: x.tok, Target: x.stmt})
	x.flow.join(e.clone())
	e.dead = true
}

// A target is a loop or switch of the source.
type target struct {
	label       string
	leave, next *exit // next is nil for a switch
}

// within runs the statements as the body of t.
func (e *evaluator) within(t *target, list []ast.Stmt) {
	e.targets = append(e.targets, t)
	e.stmts(list)
	e.targets = e.targets[:len(e.targets)-1]
}

func (e *evaluator) branch(s *ast.BranchStmt) {
	for _, t := range slices.Backward(e.targets) {
		switch {
		case s.Label != nil && s.Label.Name != t.label:
		case s.Tok == token.BREAK:
			e.jump(t.leave)
			return
		case t.next != nil:
			e.jump(t.next)
			return
		}
	}
}

func (e *evaluator) ifStmt(s *ast.IfStmt) {
	e.stmt(s.Init)
	cond := e.expr(s.Cond)
	if e.dead {
		return
	}
	if cond.Op == code.Const {
		if e.gains |= cond.Loops; constant.BoolVal(cond.Val) {
			e.stmt(s.Body)
		} else {
			e.stmt(s.Else)
		}
		return
	}
	out := &code.Stmt{Kind: code.If, Rhs: []*code.Expr{cond}}
	e.emit(out)
	other := e.clone()
	out.Body = e.collect(func() { e.stmt(s.Body) })
	e.flow, other = other, e.flow
	out.Else = e.collect(func() { e.stmt(s.Else) })
	e.join(other)
}

// A clause is a case of a switch.
type clause struct {
	values []*code.Expr // none for the default
	body   []ast.Stmt   // without its fallthrough
	falls  bool
}

func (e *evaluator) switchStmt(s *ast.SwitchStmt, label string) {
	e.stmt(s.Init)
	out := &code.Stmt{Kind: code.Switch, Text: label}
	tag := code.NewConst(constant.MakeBool(true), types.Typ[types.Bool])
	if s.Tag != nil {
		tag = e.expr(s.Tag)
		out.Rhs = []*code.Expr{tag}
	}
	if e.dead {
		return
	}
	clauses := e.clauses(s)
	if first, known := e.choose(tag, clauses); known {
		t := &target{label: label, leave: newBlock("done")}
		e.fill(t.leave, func() {
			for _, c := range clauses[first:] {
				if e.within(t, c.body); !c.falls {
					break
				}
			}
		})
		return
	}
	e.emit(out)
	t := &target{label: label, leave: newExit(token.BREAK, out)}
	entry, fallen := e.flow, flow{dead: true}
	for _, c := range clauses {
		for i, x := range c.values {
			if !typed.Has(x.Type, types.IsBoolean) {
				c.values[i] = bare(e.unfold(x), tag.Type) // two equal constants would not compile
			}
		}
		e.flow = entry.clone()
		e.join(fallen)
		out.Body = append(out.Body, &code.Stmt{Kind: code.Case, Rhs: c.values, Body: e.collect(func() {
			if e.within(t, c.body); c.falls {
				e.emit(&code.Stmt{Kind: code.Jump, Tok: token.FALLTHROUGH})
			}
		})})
		if fallen = e.flow; !c.falls {
			t.leave.flow.join(e.flow)
			fallen.dead = true
		}
	}
	e.flow = entry
	e.dead = slices.ContainsFunc(clauses, func(c clause) bool { return c.values == nil })
	e.join(t.leave.flow)
}

func (e *evaluator) clauses(s *ast.SwitchStmt) (clauses []clause) {
	defer e.freeze()()
	for _, stmt := range s.Body.List {
		source := stmt.(*ast.CaseClause)
		c := clause{body: source.Body}
		for _, x := range source.List {
			c.values = append(c.values, e.expr(x))
		}
		for i, stmt := range c.body {
			if jump, ok := stmt.(*ast.BranchStmt); ok && jump.Tok == token.FALLTHROUGH {
				c.body, c.falls = c.body[:i], true
			}
		}
		clauses = append(clauses, c)
	}
	return clauses
}

// choose returns the index of the clause that runs, or len(clauses) if none does.
func (e *evaluator) choose(tag *code.Expr, clauses []clause) (index int, known bool) {
	if tag.Op != code.Const {
		return 0, false
	}
	index, loops := len(clauses), tag.Loops
search:
	for i, c := range clauses {
		if c.values == nil {
			index = i
		}
		for _, x := range c.values {
			if x.Op != code.Const {
				return 0, false
			}
			if loops |= x.Loops; equal(tag, x) {
				index = i
				break search
			}
		}
	}
	e.gains |= loops
	return index, true
}
