package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A loop is an innermost loop whose counter, an int that only its header changes
// and nothing reads afterwards, takes values from first up to but not including end. Both are invariant.
type loop struct {
	*function
	node    typed.Node
	body    *ast.BlockStmt
	effects effects

	counter    *types.Var
	first, end sum
	descends   bool

	// guard holds if the loop runs at all, with 0 <= first, and all that has
	// been added to it can be evaluated.
	guard guard
}

// countedLoops yields those loops of the function that can be written twice.
func (f *function) countedLoops() iter.Seq[*loop] {
	return func(yield func(*loop) bool) {
		for node := range f.node.All((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
			if l := (&loop{function: f, node: node}); l.analyse() && !yield(l) {
				return
			}
		}
	}
}

func (l *loop) analyse() bool {
	threeClause, _ := l.node.Syntax().(*ast.ForStmt)
	ranged, _ := l.node.Syntax().(*ast.RangeStmt)
	if ranged != nil {
		l.body = ranged.Body
	} else {
		l.body = threeClause.Body
	}
	if !inList(l.node) || !l.predeclared(l.node.Syntax().Pos(), "len", "int", "nil") || has(l.body, func(n ast.Node) bool {
		return is[*ast.ForStmt](n) || is[*ast.RangeStmt](n) || is[*ast.FuncLit](n) || is[*ast.LabeledStmt](n) || is[*ast.TypeSpec](n)
	}) {
		return false
	}
	if l.isGuarded() {
		return false
	}
	l.addEffects(&l.effects, l.body)
	if ranged != nil && !l.readRange(ranged) || ranged == nil && !l.readClauses(threeClause) || l.changedIn(l.counter, l.body) {
		return false
	}
	first, knownFirst := l.first.value()
	count, knownCount := l.count().value()
	if !knownFirst {
		l.guard.add(fmt.Sprint("0 <= ", l.first))
	}
	if !knownFirst || !knownCount {
		l.guard.add(fmt.Sprint(l.first, " < ", l.end)) // false too if end has wrapped around
	}
	return first >= 0 && (!knownCount || count > 0)
}

// isGuarded reports whether the loop is in either half of what guarded writes.
func (l *loop) isGuarded() bool {
	branch, ok := l.node.Parent().Parent().Syntax().(*ast.IfStmt)
	if !ok || !has(branch.Cond, func(n ast.Node) bool { return l.builtin(n) == "len" }) {
		return false
	}
	original := onlyElse(branch)
	return is[*ast.ForStmt](original) || is[*ast.RangeStmt](original)
}

func (l *loop) readRange(s *ast.RangeStmt) (ok bool) {
	if s.Tok != token.DEFINE || !l.setCounter(s.Key) {
		return false
	}
	if l.isInt(s.X) {
		l.end, ok = l.sum(s.X, &l.guard)
		return ok
	}
	l.end = l.length(s.X)
	return l.indexable(s.X, &l.guard)
}

func (l *loop) readClauses(s *ast.ForStmt) bool {
	init, _ := s.Init.(*ast.AssignStmt)
	cond, _ := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	post, _ := s.Post.(*ast.IncDecStmt)
	if init == nil || cond == nil || post == nil || len(init.Lhs) != 1 || !l.setCounter(init.Lhs[0]) ||
		l.variable(cond.X) != l.counter || l.variable(post.X) != l.counter || l.usedIn(l.counter, cond.Y) {
		return false
	}
	if init.Tok != token.DEFINE && !l.onlyCounts() {
		return false
	}
	// An outer variable with the counter's name would be taken for it in a sum.
	if has(init.Rhs[0], func(n ast.Node) bool { id, ok := n.(*ast.Ident); return ok && id.Name == l.counter.Name() }) {
		return false
	}
	start, okStart := l.sum(init.Rhs[0], &l.guard)
	limit, okLimit := l.sum(cond.Y, &l.guard)
	one := sum{offset: 1}
	switch l.descends = post.Tok == token.DEC; {
	case !l.descends && cond.Op == token.LSS:
		l.first, l.end = start, limit
	case !l.descends && cond.Op == token.LEQ:
		l.first, l.end = start, limit.plus(one)
	case l.descends && cond.Op == token.GEQ:
		l.first, l.end = limit, start.plus(one)
	case l.descends && cond.Op == token.GTR:
		l.first, l.end = limit.plus(one), start.plus(one)
	default:
		return false
	}
	return okStart && okLimit
}

// onlyCounts reports whether a counter that is declared before the loop might
// as well be the loop's own: it is used only in loops that begin by setting it,
// and none of them is around this one.
func (l *loop) onlyCounts() bool {
	sets := func(n ast.Node, use token.Pos) bool {
		targets, values := assignment(n.(*ast.ForStmt).Init)
		return len(targets) == 1 && l.variable(targets[0]) == l.counter && !within(use, values[0])
	}
	inSettingLoop := func(n typed.Node, use token.Pos) bool {
		for outer := range n.Cursor.Enclosing((*ast.ForStmt)(nil)) {
			if sets(outer.Node(), use) {
				return true
			}
		}
		return false
	}
	return l.counter.Kind() == types.LocalVar && l.private(l.counter, l.node) && !inSettingLoop(l.node.Parent(), token.NoPos) &&
		!slices.ContainsFunc(l.usesOf(l.counter), func(use typed.Node) bool {
			return use.Func() != l.node.Func() || !inSettingLoop(use, use.Syntax().Pos())
		})
}

func (l *loop) setCounter(e ast.Expr) bool {
	l.counter = l.variable(e)
	return l.counter != nil && l.counter.Name() != "_" && l.isInt(e)
}

func (l *loop) count() sum { return l.end.minus(l.first) }

func (l *loop) declares(obj types.Object) bool {
	return obj != nil && (obj == l.counter || within(obj.Pos(), l.node.Syntax()))
}

// A window is the elements of x that an index such as x[i+k] visits in a loop.
type window struct {
	x     ast.Expr
	start sum
	guard guard // holds if they all exist
	plain bool  // the compiler can see that they do
}

// window returns the window of e, if its index is the counter plus an invariant.
func (l *loop) window(e *ast.IndexExpr) (w window, ok bool) {
	if !l.usedIn(l.counter, e.Index) || !l.indexable(e.X, &w.guard) {
		return w, false
	}
	index, ok := l.sum(e.Index, &w.guard)
	shift := index.minus(sum{terms: []term{{text: l.counter.Name()}}})
	if !ok || slices.ContainsFunc(shift.terms, func(t term) bool { return t.text == l.counter.Name() }) {
		return w, false
	}
	w.x, w.start = e.X, l.first.plus(shift)
	length := l.length(e.X)
	room := length.minus(w.start)
	spare := room.minus(l.count())
	for _, s := range []sum{w.start, room, spare, length.minus(l.count())} {
		if value, _ := s.value(); value < 0 {
			return w, false // the guard would never hold, or the window not compile
		}
	}
	_, knownStart := w.start.value()
	_, knownSpare := spare.value()
	_, knownLength := length.value()
	w.plain = knownSpare && (knownLength && knownStart || l.private(l.variable(e.X), l.node) && w.start.isZero())
	if !knownStart && !shift.isZero() {
		w.guard.add(fmt.Sprint("0 <= ", w.start))
	}
	switch {
	case spare.isZero() || len(spare.terms) == 0 && knownStart:
	case shift.isZero():
		w.guard.add(fmt.Sprint(l.end, " <= ", length))
	default:
		w.guard.add(fmt.Sprint(l.count(), " <= ", room))
	}
	return w, true
}

// slice returns an expression for the window, whose length is count.
func (l *loop) slice(w window, count string) string {
	x := l.text(w.x)
	if is[*ast.StarExpr](w.x) {
		x = "(" + x + ")"
	}
	if w.start.isZero() {
		return fmt.Sprintf("%s[:%s]", x, count)
	}
	return fmt.Sprintf("%s[%s:][:%s]", x, w.start, count)
}

// guarded returns the edit that runs fast if the guard holds, and the loop if not.
func (l *loop) guarded(fast string) edit {
	stmt := l.node.Syntax()
	return replace(stmt, fmt.Sprintf("if %s {\n%s\n} else {\n%s\n}", l.guard, fast, l.text(stmt)))
}
