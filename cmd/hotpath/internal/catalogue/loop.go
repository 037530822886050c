package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A loop is an innermost loop whose counter, an int that only its header changes
// and nothing reads afterwards, takes values from first up to but not including end. Both are invariant.
// Its Guard holds if the loop runs at all, with 0 <= first, and all that has
// been added to it can be evaluated.
type loop struct {
	*prove.Counter
	f          *function
	body       *ast.BlockStmt
	first, end sum
}

// countedLoops yields the function's innermost loops that match and can be written twice, and refuses the others that match.
func (f *function) countedLoops(match func(typed.Node) bool) iter.Seq[*loop] {
	return func(yield func(*loop) bool) {
		for n := range f.node.All((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
			if n.Body().Any(isLoop) || f.isGuarded(n) || !match(n) {
				continue
			}
			l := &loop{Counter: f.Counter(n), f: f, body: n.Body().Syntax().(*ast.BlockStmt)}
			if why := l.analyse(); why != "" {
				f.refuse(n.Syntax(), f.hasBounds(n.Syntax()), "%s", why)
			} else if !yield(l) {
				return
			}
		}
	}
}

func isLoop(n typed.Node) bool { return typed.Is[*ast.ForStmt](n) || typed.Is[*ast.RangeStmt](n) }

// analyse says why l is no such loop, or returns "".
func (l *loop) analyse() (why string) {
	switch {
	case l.Counter == nil || l.Var == nil || !isInt(l.Var.Type()) || l.Step != 1 && l.Step != -1:
		return "the loop does not count an int by one, in its header alone, to a limit that cannot change"
	case !inList(l.Loop) || l.Loop.Any(typed.Is[*ast.FuncLit]) || l.Loop.Any(typed.Is[*ast.LabeledStmt]) || l.Loop.Any(typed.Is[*ast.TypeSpec]):
		return "the loop has a label, a function literal or a type, so it cannot be written twice"
	case !l.f.predeclared(l.Loop.Syntax().Pos(), "len", "int", "nil"):
		return "len, int or nil has another meaning there"
	case !l.Declares(l.Var) && !l.onlyCounts():
		return l.Var.Name() + " is used outside the loop"
	case !l.readLimits():
		return "a limit of the loop may change while it runs, or differ in another build"
	}
	first, knownFirst := l.first.value()
	count, knownCount := l.count().value()
	if !knownFirst {
		l.Guard.Add(fmt.Sprint("0 <= ", l.first))
	}
	if !knownFirst || !knownCount {
		l.Guard.Add(fmt.Sprint(l.first, " < ", l.end)) // false too if end has wrapped around
	}
	if first < 0 || knownCount && count <= 0 {
		return "the loop starts below zero, or makes no pass"
	}
	return ""
}

// isGuarded reports whether the loop n is in either half of what guarded writes.
func (f *function) isGuarded(n typed.Node) bool {
	branch, ok := n.Parent().Parent().Syntax().(*ast.IfStmt)
	return ok && typed.AnySyntax(branch.Cond, func(n ast.Node) bool { return f.Builtin(n) == "len" }) && isLoop(f.Find(onlyElse(branch)))
}

func (l *loop) readLimits() (ok bool) {
	if !l.End.OK() {
		l.end, ok = l.length(l.Over.Syntax().(ast.Expr))
		return ok
	}
	var start, limit sum
	if l.Start.OK() {
		// An outer variable with the counter's name would be taken for it in a sum.
		shadowed := l.Start.Any(func(n typed.Node) bool { return typed.Is[*ast.Ident](n) && n.String() == l.Var.Name() })
		if start, ok = l.sum(l.Start.Syntax().(ast.Expr), &l.Guard); !ok || shadowed {
			return false
		}
	}
	limit, ok = l.sum(l.End.Syntax().(ast.Expr), &l.Guard)
	one := sum{offset: 1}
	if l.Inclusive == (l.Step > 0) {
		limit = limit.plus(one)
	}
	if l.first, l.end = start, limit; l.Step < 0 {
		l.first, l.end = limit, start.plus(one)
	}
	return ok
}

// onlyCounts reports whether a counter that is declared before the loop might
// as well be the loop's own: it is used only in loops that begin by setting it,
// and none of them is around this one.
func (l *loop) onlyCounts() bool {
	sets := func(n ast.Node, use token.Pos) bool {
		targets, values := typed.Sides(n.(*ast.ForStmt).Init)
		return len(targets) == 1 && l.Variable(targets[0]) == l.Var && !typed.Within(use, values[0])
	}
	inSettingLoop := func(n typed.Node, use token.Pos) bool {
		for outer := range n.Cursor.Enclosing((*ast.ForStmt)(nil)) {
			if sets(outer.Node(), use) {
				return true
			}
		}
		return false
	}
	return l.Loop.Syntax().(*ast.ForStmt).Init != nil && l.Var.Kind() == types.LocalVar && prove.Private(l.Var, l.Loop) && !inSettingLoop(l.Loop.Parent(), token.NoPos) &&
		!slices.ContainsFunc(l.Uses(l.Var), func(use typed.Node) bool {
			return use.Func() != l.Loop.Func() || !inSettingLoop(use, use.Syntax().Pos())
		})
}

func (l *loop) count() sum { return l.end.minus(l.first) }

// A span is the elements of x that an index such as x[i+k] visits in a loop.
type span struct {
	x     ast.Expr
	start sum
	guard prove.Guard // holds if they all exist
	plain bool        // the compiler can see that they do
}

// span returns that of e, if its index is the counter plus an invariant.
func (l *loop) span(e *ast.IndexExpr) (w span, ok bool) {
	if !l.UsedIn(l.Var, e.Index) || !l.Indexable(e.X, &w.guard) {
		return w, false
	}
	index, ok := l.sum(e.Index, &w.guard)
	shift := index.minus(sum{terms: []term{{text: l.Var.Name()}}})
	if !ok || slices.ContainsFunc(shift.terms, func(t term) bool { return t.text == l.Var.Name() }) {
		return w, false
	}
	w.x, w.start = e.X, l.first.plus(shift)
	length, ok := l.length(e.X)
	if !ok {
		return w, false
	}
	room := length.minus(w.start)
	spare := room.minus(l.count())
	for _, s := range []sum{w.start, room, spare, length.minus(l.count())} {
		if value, _ := s.value(); value < 0 {
			return w, false // the guard would never hold, or the slice not compile
		}
	}
	_, knownStart := w.start.value()
	_, knownSpare := spare.value()
	_, knownLength := length.value()
	w.plain = knownSpare && (knownLength && knownStart || prove.Private(l.Variable(e.X), l.Loop) && w.start.isZero())
	if !knownStart && !shift.isZero() {
		w.guard.Add(fmt.Sprint("0 <= ", w.start))
	}
	switch {
	case spare.isZero() || len(spare.terms) == 0 && knownStart:
	case shift.isZero():
		w.guard.Add(fmt.Sprint(l.end, " <= ", length))
	default:
		w.guard.Add(fmt.Sprint(l.count(), " <= ", room))
	}
	return w, true
}

// slice returns an expression for the span, whose length is count.
func (l *loop) slice(w span, count string) string {
	x := l.Source(w.x)
	if typed.IsSyntax[*ast.StarExpr](w.x) {
		x = "(" + x + ")"
	}
	if w.start.isZero() {
		return fmt.Sprintf("%s[:%s]", x, count)
	}
	return fmt.Sprintf("%s[%s:][:%s]", x, w.start, count)
}

// guarded returns the edit that runs fast if the guard holds, and the loop if not.
func (l *loop) guarded(fast string) edit {
	stmt := l.Loop.Syntax()
	return replace(stmt, fmt.Sprintf("if %s {\n%s\n} else {\n%s\n}", l.Guard, fast, l.Source(stmt)))
}
