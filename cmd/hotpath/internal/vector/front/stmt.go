package front

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

type jumpTarget struct {
	stmt *code.Stmt
	tok  token.Token
}

// A junction is a place that jumps go to.
type junction struct {
	state
	loop    *ssa.Loop
	escaped bool // some lanes have jumped past it
	order   int
}

// upTo runs what ends at a junction.
func (l *lowerer) upTo(target jumpTarget, run func()) {
	j, entry := &junction{loop: l.loop, order: len(l.targets)}, l.when
	l.targets[target] = j
	defer delete(l.targets, target)
	run()
	if l.state = l.join(j.when, j.state, l.state); l.when != nil && !j.escaped {
		l.when = entry
	}
}

func (l *lowerer) jump(s *code.Stmt) {
	j := l.targets[jumpTarget{s.Target, s.Tok}]
	if j == nil {
		l.leave([]*code.Stmt{s}, l.Bool(true))
		l.when = nil
		return
	} else if j.loop != l.loop {
		l.refuse("give the inner loop a count that is known before it starts", "an inner loop ends at a turn that may differ between lanes")
	}
	for _, other := range l.targets {
		other.escaped = other.escaped || other.order > j.order
	}
	j.state = l.join(l.when, l.state, j.state)
	l.state = state{}
}

// leaves reports whether every way through list ends the marked loop.
func (l *lowerer) leaves(list []*code.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	stays := false
	code.Each(list, func(s *code.Stmt) {
		stays = stays || s.Kind == code.Jump && l.targets[jumpTarget{s.Target, s.Tok}] != nil
	})
	switch last := list[len(list)-1]; last.Kind {
	case code.Return:
		return !stays
	case code.Jump:
		return !stays && last.Tok != token.FALLTHROUGH
	case code.Do:
		return !stays && last.Rhs[0].Op == code.Call && l.callee(last.Rhs[0]) == "panic"
	case code.If:
		return !stays && l.leaves(last.Body) && l.leaves(last.Else)
	case code.Marked:
		return !stays && l.leaves(last.Body)
	}
	return false
}

// leave hands the turn to the plain loop if cond holds, in which case that runs list.
func (l *lowerer) leave(list []*code.Stmt, cond *ssa.Value) {
	l.out.Exits[list[0]] = true
	mentioned := code.Mentioned(list)
	for _, p := range l.out.Params {
		if mentioned[p.Arg.Var] && !p.ByRef {
			for _, f := range fieldsOf(p.Type) {
				l.observe(ssa.Cell{Base: p.base, Offset: f.offset, Size: f.size()})
			}
		}
	}
	l.leaveIf(cond)
}

func (l *lowerer) stmts(list []*code.Stmt) {
	for _, s := range list {
		if l.when != nil {
			l.stmt(s)
		}
	}
}

func (l *lowerer) stmt(s *code.Stmt) {
	defer l.at(s.Pos)()
	l.out.Reached[s] = true
	switch s.Kind {
	case code.Comment, code.Consts:
	case code.Declare:
		l.declare(s.Lhs[0].Var, l.zero(s.Lhs[0].Type))
	case code.Assign:
		l.assign(s)
	case code.Marked:
		l.stmts(s.Body)
	case code.Block:
		l.upTo(jumpTarget{s, token.GOTO}, func() { l.stmts(s.Body) })
	case code.If:
		l.branch(l.scalar(s.Rhs[0]), s.Body, func() { l.stmts(s.Else) }, s.Else)
	case code.Switch:
		l.upTo(jumpTarget{s, token.BREAK}, func() { l.switchStmt(s) })
	case code.For, code.Range:
		l.inner(s)
	case code.Jump:
		l.jump(s)
	case code.Return:
		l.leave([]*code.Stmt{s}, l.Bool(true))
		l.when = nil
	case code.Do:
		l.do(s)
	default:
		l.refuse("move it out of the loop", "the loop sends on a channel")
	}
}

func (l *lowerer) do(s *code.Stmt) {
	switch x := s.Rhs[0]; {
	case l.leaves([]*code.Stmt{s}):
		l.leave([]*code.Stmt{s}, l.Bool(true))
		l.when = nil
	case x.Op == code.Call:
		l.call(x)
	case x.Op != code.Verbatim || x.Parts[0] != "_ = ":
		l.refuse("move it out of the loop", "the loop has a defer, go, select, receive, type switch or iterator")
	}
}

// branch runs body where cond holds and otherwise elsewhere. That runs rest, if rest is known.
func (l *lowerer) branch(cond *ssa.Value, body []*code.Stmt, otherwise func(), rest []*code.Stmt) {
	switch {
	case cond.Is(0):
		otherwise()
	case cond.Is(-1):
		l.stmts(body)
	case l.leaves(body):
		l.leave(body, cond)
		otherwise()
	case l.leaves(rest):
		l.leave(rest, l.Not(cond))
		l.stmts(body)
	default:
		entry, other := l.when, l.clone()
		yes, no := l.Op(ssa.And, entry, cond), l.Op(ssa.And, entry, l.Not(cond))
		l.when = yes
		l.stmts(body)
		taken := l.state
		l.state, l.when = other, no
		otherwise()
		both := taken.when == yes && l.when == no
		if l.state = l.join(cond, taken, l.state); both {
			l.when = entry
		}
	}
}

func (l *lowerer) switchStmt(s *code.Stmt) {
	tag := l.Bool(true)
	if len(s.Rhs) > 0 {
		tag = l.scalar(s.Rhs[0])
	}
	bodies := make([][]*code.Stmt, len(s.Body)+1)
	var fallback []*code.Stmt
	for i, c := range slices.Backward(s.Body) {
		if bodies[i] = c.Body; len(c.Body) > 0 && c.Body[len(c.Body)-1].Tok == token.FALLTHROUGH {
			bodies[i] = slices.Concat(c.Body[:len(c.Body)-1], bodies[i+1])
		}
		if len(c.Rhs) == 0 {
			fallback = bodies[i]
		}
	}
	var from func(i int)
	from = func(i int) {
		if i == len(s.Body) {
			l.stmts(fallback)
			return
		}
		cond := l.Bool(false)
		for _, x := range s.Body[i].Rhs {
			match := l.skippable(x)
			if len(s.Rhs) > 0 {
				match = l.compare(token.EQL, kindOf(s.Rhs[0].Type), tag, match)
			}
			cond = l.Op(ssa.Or, cond, match)
		}
		l.branch(cond, bodies[i], func() { from(i + 1) }, nil)
	}
	from(0)
}

func (l *lowerer) declare(v *code.Var, parts []*ssa.Value) {
	l.vars[v] = l.newLocal()
	l.store(place{addr: l.vars[v]}, v.Type, parts)
}

func (l *lowerer) zero(t types.Type) []*ssa.Value {
	return slices.Repeat([]*ssa.Value{l.Const(0)}, len(l.layout(t)))
}

func (l *lowerer) assign(s *code.Stmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		l.update(s)
		return
	}
	places := make([]place, len(s.Lhs))
	for i, x := range s.Lhs {
		if x.Op != code.Blank && s.Tok == token.ASSIGN {
			places[i] = l.place(x)
		}
	}
	var values [][]*ssa.Value
	for i, x := range s.Rhs {
		switch {
		case len(s.Rhs) < len(s.Lhs):
			for _, v := range l.expr(x) { // only calls that return integers get this far
				values = append(values, []*ssa.Value{v})
			}
		case s.Lhs[i].Op == code.Blank && isPlace(x):
			l.place(x)
			values = append(values, nil)
		default:
			values = append(values, l.exprAs(x, s.Lhs[i].Type))
		}
	}
	for i, x := range s.Lhs {
		switch {
		case x.Op == code.Blank:
		case s.Tok == token.DEFINE:
			l.declare(x.Var, values[i])
		default:
			l.store(places[i], x.Type, values[i])
		}
	}
}

func (l *lowerer) update(s *code.Stmt) {
	x := s.Lhs[0]
	p, k := l.place(x), l.basic(x.Type)
	op, y, yKind := token.ADD, l.one(k), k
	if s.Tok == token.DEC {
		op = token.SUB
	} else if s.Tok != token.INC {
		op, y, yKind = code.OpOf(s.Tok), l.scalar(s.Rhs[0]), kindOf(s.Rhs[0].Type)
	}
	if p.index != nil && k.class == float && op == token.ADD {
		l.addPartial(p, k, y)
		return
	}
	l.store(p, x.Type, []*ssa.Value{l.arithmetic(op, k, l.load(p, x.Type)[0], y, yKind)})
}
