package eval

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// The limits of an unrolling that the user did not ask for.
const (
	maxTurns     = 128
	maxLoopNodes = 20_000
	trialTurns   = 2 // within which it must gain

	// maxWasted is the steps after which a loop is tried no more. The loops around it
	// meet it again in each of their own trials, so that would take exponential time.
	maxWasted = 50_000
)

// A waste is what went into the unrollings of one loop that were given up, and the last reason.
type waste struct {
	steps int
	why   string
}

// A loop is a for or range statement that may be unrolled.
type loop struct {
	stmt    ast.Stmt
	label   string
	body    *ast.BlockStmt
	counter *ast.Ident // for the comments; may be nil

	// start begins a turn, and reports whether there is one. If that is not
	// known, it gives the reason. bit marks the constants that it makes.
	start func(turn int, bit uint64) (more bool, unknown string)
}

// tryUnroll writes l out turn by turn. If that fails or gains nothing, it takes all back.
func (e *evaluator) tryUnroll(l loop) bool {
	forced := e.directives.Has(l.stmt, directive.Unroll)
	if e.directives.Has(l.stmt, directive.NoUnroll) || !forced && e.reachesVector(l.stmt) {
		return false
	}
	if w := e.wasted[l.stmt]; w.steps > maxWasted {
		e.note(l.stmt.Pos(), "the loop is kept: %s", w.why)
		return false
	}
	before, flow, steps := e.record, e.clone(), e.steps
	why := ""
	body := e.collect(func() {
		t := &target{label: l.label, leave: newBlock("done")}
		e.fill(t.leave, func() { why = e.turns(l, t, forced) })
	})
	if why != "" {
		e.record, e.flow, e.order = before, flow, order{}
		e.wasted[l.stmt] = waste{e.wasted[l.stmt].steps + e.steps - steps, why}
		if !e.inLanes { // there it may yet be unrolled
			e.note(l.stmt.Pos(), "the loop is kept: %s", why)
		}
		return false
	}
	e.out = append(e.out, body...)
	return true
}

// turns returns the reason to keep the loop after all, if there is one.
func (e *evaluator) turns(l loop, t *target, forced bool) string {
	bit := uint64(1) << e.depth
	e.depth++
	e.gains &^= bit
	defer func() { e.depth-- }()
	const overrule = "; //hotpath:unroll overrules that"
	assigned, nodes, turn := e.View.Assigned(l.stmt), e.nodes, 0
	for ; !e.dead; turn++ {
		e.grow()
		more, unknown := l.start(turn, bit)
		if unknown != "" {
			return unknown
		} else if !more {
			break
		}
		switch {
		case forced:
		case turn == trialTurns && e.gains&bit == 0:
			return "its index selects no variable" + overrule
		case turn == maxTurns:
			return fmt.Sprintf("it makes more than %d turns", maxTurns) + overrule
		case e.nodes-nodes > maxLoopNodes:
			return fmt.Sprintf("it would have more than %d nodes", maxLoopNodes) + overrule
		}
		for obj := range assigned {
			if x := e.env[obj]; x != nil && e.known[x.Var] != nil {
				marked := derived(e.known[x.Var])
				marked.Loops |= bit
				e.known[x.Var] = marked
			}
		}
		if x := e.env[e.Info.ObjectOf(l.counter)]; x != nil && e.value(x).Op == code.Const && len(l.body.List) > 1 {
			e.comment("%s = %s", l.counter.Name, e.value(x).Val)
		}
		t.next = newBlock("next")
		e.fill(t.next, func() { e.within(t, l.body.List) })
	}
	if turn == trialTurns && !forced && e.gains&bit == 0 {
		return "its index selects no variable" + overrule
	}
	if turn > 1 {
		e.unrolled++
	}
	for v, x := range maps.Clone(e.known) { // the bit is for the next loop to use
		if x.Loops&bit != 0 {
			e.known[v] = derived(x)
			e.known[v].Loops &^= bit
		}
	}
	return ""
}

const (
	unknownCount = "its count is not a constant that holds in every build"
	sharedIndex  = "a pointer or closure may outlive a turn of its variable"
)

// declared returns the variables that the := of a loop declares.
func (e *evaluator) declared(names ...ast.Expr) (objs []types.Object) {
	for _, name := range names {
		id, _ := name.(*ast.Ident)
		objs = append(objs, e.Info.Defs[id])
	}
	return objs
}

func (e *evaluator) anyShared(objs []types.Object) bool {
	return slices.ContainsFunc(objs, func(obj types.Object) bool { return obj != nil && e.Shared[obj] })
}

func (e *evaluator) forStmt(s *ast.ForStmt, label string) {
	l := loop{stmt: s, label: label, body: s.Body}
	var vars []types.Object
	if init, ok := s.Init.(*ast.AssignStmt); ok {
		l.counter, _ = init.Lhs[0].(*ast.Ident)
		vars = e.declared(init.Lhs...)
	}
	l.start = func(turn int, _ uint64) (bool, string) {
		if e.anyShared(vars) {
			return false, sharedIndex
		} else if turn == 0 {
			e.stmt(s.Init)
		} else {
			e.stmt(s.Post)
		}
		if s.Cond == nil {
			return true, ""
		} else if cond := e.expr(s.Cond); cond.Op == code.Const {
			return constant.BoolVal(cond.Val), ""
		}
		return false, unknownCount
	}
	if !e.tryUnroll(l) {
		e.keepFor(s, label, vars)
	}
}

func (e *evaluator) keepFor(s *ast.ForStmt, label string, vars []types.Object) {
	out := &code.Stmt{Kind: code.For, Text: label}
	if e.stmt(s.Init); e.dead {
		return
	}
	defer e.mark(out, s)()
	// Variables declared in the header are new in each turn, so they stay there.
	if n := len(e.out) - 1; slices.ContainsFunc(vars, func(obj types.Object) bool { return obj != nil }) {
		e.out, out.Init = e.out[:n], []*code.Stmt{e.out[n]}
	}
	thaw := e.freeze()
	if s.Cond != nil {
		first := e.expr(s.Cond)
		out.Runs = first.Op == code.Const && constant.BoolVal(first.Val)
		e.bound(s, vars)
	}
	e.forget(e.View.Assigned(s.Body, s.Post))
	if s.Cond != nil {
		out.Rhs = []*code.Expr{e.expr(s.Cond)}
	}
	head := e.clone()
	out.Post = e.collect(func() { e.stmt(s.Post) })
	thaw()
	e.flow = head
	left := e.keepBody(out, label, s.Body)
	e.dead = s.Cond == nil && !left
}

// bound records the range of i in a loop of the form for i := 0; i < 10; i++.
func (e *evaluator) bound(s *ast.ForStmt, vars []types.Object) {
	post, _ := s.Post.(*ast.IncDecStmt)
	cond, _ := s.Cond.(*ast.BinaryExpr)
	if len(vars) != 1 || vars[0] == nil || post == nil || post.Tok != token.INC || cond == nil || cond.Op != token.LSS || e.Info.Types[cond.Y].Value == nil {
		return
	}
	isCounter := func(x ast.Expr) bool { id, ok := x.(*ast.Ident); return ok && e.Info.Uses[id] == vars[0] }
	if !isCounter(post.X) || !isCounter(cond.X) || e.View.Assigned(s.Body)[vars[0]] {
		return
	}
	v := e.env[vars[0]].Var
	if _, ok := e.known[v].Int(); ok {
		if limit, ok := e.expr(cond.Y).Int(); ok {
			v.Below = limit
		}
	}
}

// keepBody writes down the loop out, and reports whether a break leaves it. All
// that is known on entry must hold in every turn.
func (e *evaluator) keepBody(out *code.Stmt, label string, body *ast.BlockStmt) (left bool) {
	e.emit(out)
	head := e.clone()
	t := &target{label: label, leave: newExit(token.BREAK, out), next: newExit(token.CONTINUE, out)}
	out.Body = e.collect(func() { e.within(t, body.List) })
	e.flow = head
	return !t.leave.flow.dead
}

// rangeOperand evaluates what s ranges over.
func (e *evaluator) rangeOperand(s *ast.RangeStmt) *code.Expr {
	// With no call left in it, an array would not be evaluated at all.
	if typed.ArrayOf(e.instance.apply(e.Info.TypeOf(s.X))) != nil && !takesValues(s) {
		defer e.freeze()()
	}
	return e.expr(s.X)
}

func takesValues(s *ast.RangeStmt) bool {
	id, ok := s.Value.(*ast.Ident)
	return s.Value != nil && (!ok || id.Name != "_")
}

// count returns how many turns a range over x makes.
func (e *evaluator) count(x *code.Expr) (n int, known bool) {
	if x.Op == code.Const && constant.Sign(x.Val) <= 0 {
		return 0, true
	} else if x.Op == code.Const {
		return x.Int()
	} else if typed.Has(x.Type, types.IsString) { // which has runes
		return 0, false
	}
	return e.length(x)
}

func (e *evaluator) rangeStmt(s *ast.RangeStmt, label string) {
	vars := e.declared(s.Key, s.Value)
	l := loop{stmt: s, label: label, body: s.Body}
	l.counter, _ = s.Key.(*ast.Ident)
	var over *code.Expr
	var n int
	l.start = func(turn int, bit uint64) (bool, string) {
		if turn == 0 {
			var why string
			if over, n, why = e.startRange(s, vars); why != "" {
				return false, why
			}
		}
		if turn == n {
			return false, ""
		}
		key := code.NewConst(constant.MakeInt64(int64(turn)), types.Typ[types.Int])
		if key.Loops = bit; over.Op == code.Const {
			key.Type = over.Type
		}
		if takesValues(s) {
			e.define(vars, []*code.Expr{key, e.value(e.index(over.Clone(), key.Clone(), e.instance.apply(vars[1].Type())))}, false)
		} else {
			e.define(vars[:1], []*code.Expr{key}, false)
		}
		return true, ""
	}
	if !e.tryUnroll(l) {
		e.keepRange(s, label, vars)
	}
}

// startRange evaluates what s ranges over, to unroll s.
func (e *evaluator) startRange(s *ast.RangeStmt, vars []types.Object) (over *code.Expr, n int, obstacle string) {
	if s.Tok == token.ASSIGN {
		return nil, 0, "it assigns variables that it does not declare"
	} else if e.anyShared(vars) {
		return nil, 0, sharedIndex
	}
	over = e.rangeOperand(s)
	ordered := func(x *code.Expr) bool { return x.Op == code.Call || x.Tok == token.ARROW }
	switch {
	case typed.ArrayOf(over.Type) == nil || takesValues(s):
		if over.Op != code.Const && over.Type != nil && !over.Loose() {
			held := e.hold(over, "over")
			if over.Op == code.Composite && isTable(over) && e.OnlyReads(s) {
				if held.Table = over.Clone(); takesValues(s) {
					e.folded = append(e.folded, vars[1].(*types.Var))
				}
			}
			over = held
		}
	case over.Has(ordered):
		return nil, 0, "it ranges over the result of a call"
	}
	n, known := e.count(over)
	if !known || n == 0 && typed.ArrayOf(over.Type) != nil {
		return nil, 0, unknownCount
	}
	return over, n, ""
}

func (e *evaluator) keepRange(s *ast.RangeStmt, label string, vars []types.Object) {
	over := e.rangeOperand(s)
	if e.dead {
		return
	}
	n, _ := e.count(over)
	out := &code.Stmt{Kind: code.Range, Tok: s.Tok, Text: label, Rhs: []*code.Expr{over}, Runs: n > 0}
	defer e.mark(out, s)()
	if s.Tok != token.ASSIGN {
		bare(over, types.Typ[types.Int])
	}
	e.forget(e.View.Assigned(s))
	thaw := e.freeze()
	for i, x := range []ast.Expr{s.Key, s.Value} {
		if vars[i] != nil && vars[i].Name() != "_" {
			if v := e.declare(vars[i]); i == 0 && v.Fixed {
				v.Below = n
			}
			out.Lhs = append(out.Lhs, e.env[vars[i]].Clone())
		} else if x != nil {
			out.Lhs = append(out.Lhs, e.place(x))
		}
	}
	thaw()
	e.keepBody(out, label, s.Body)
}
