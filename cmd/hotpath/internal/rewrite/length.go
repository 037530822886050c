package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// longestCopy is the most lines that a loop may have if it is to be written twice.
const longestCopy = 50

// checkLengthOnce tests before a loop that the elements which it visits exist.
// If they do, a copy of the loop runs on slices of just those elements, and needs
// no bounds checks. If not, the original runs, and panics where it did.
//
// Preconditions: the loop is innermost, has no label and no function literal,
// and counts an int, which nothing else uses, by one between invariant limits. An index is the
// counter plus an invariant, and what it indexes is invariant too. A field, an
// element or a shared variable is invariant only if every iteration reads it, and
// nothing that the loop does or calls can assign to it or synchronise.
func checkLengthOnce(f *function) {
	for l := range f.countedLoops() {
		stmt := l.node.Syntax()
		if strings.Count(f.text(stmt), "\n") >= longestCopy || f.TypesInfo.Scopes[l.body].Lookup(l.counter.Name()) != nil {
			continue
		}
		indexes, windows := l.windows()
		if !slices.ContainsFunc(windows, func(w window) bool { return !w.plain }) {
			continue
		}
		fast := l.overWindows(indexes, windows)
		if len(l.guard) == 0 {
			continue
		}
		f.propose(stmt, &Candidate{
			Message: "check the length of " + f.operands(windows) + " once, before the loop",
			edits:   []edit{l.guarded(fast)},
			needed:  f.hasBounds(stmt),
			worked:  f.copyHasFewerBounds(stmt),
		})
	}
}

// windows returns the loop's indexes that have windows, and extends its guard to them.
func (l *loop) windows() (indexes []*ast.IndexExpr, windows []window) {
	var others guard
	for n := range l.node.All((*ast.IndexExpr)(nil)) {
		e := n.Syntax().(*ast.IndexExpr)
		var g guard
		if !within(e.Pos(), l.body) || l.dependsOnCounter(n) {
			continue
		} else if w, ok := l.window(e); ok {
			indexes, windows = append(indexes, e), append(windows, w)
			l.guard.add(w.guard...)
		} else if l.private(l.variable(e.X), l.node) && !l.mayBeArray(e.X) && l.stationary(e, &g) && l.alwaysEvaluates(e) {
			others.add(g...) // from which the compiler drops the check of an invariant index
		}
	}
	l.guard.add(others...)
	return indexes, windows
}

// dependsOnCounter reports whether n is evaluated only after a test of the
// counter, as in i > 0 && a[i-1] == 0. Its window may well not exist.
func (l *loop) dependsOnCounter(n typed.Node) bool {
	for ; n != l.node; n = n.Parent() {
		var test ast.Expr
		switch parent := n.Parent().Syntax(); role(n) {
		case edge.IfStmt_Body, edge.IfStmt_Else:
			test = parent.(*ast.IfStmt).Cond
		case edge.BinaryExpr_Y:
			if op := parent.(*ast.BinaryExpr); op.Op == token.LAND || op.Op == token.LOR {
				test = op.X
			}
		}
		if test != nil && slices.ContainsFunc(l.usesOf(l.counter), func(use typed.Node) bool {
			index := use.Up((*ast.IndexExpr)(nil))
			return within(use.Syntax().Pos(), test) && (!index.OK() || !within(index.Syntax().Pos(), test))
		}) {
			return true
		}
	}
	return false
}

// overWindows returns the declarations of the windows, and the loop that uses them.
func (l *loop) overWindows(indexes []*ast.IndexExpr, windows []window) string {
	var out strings.Builder
	local := l.localNames()
	count, counter := l.declareCount(&out, local), l.counter.Name()
	if !l.first.isZero() {
		counter = local("k")
	}
	names := map[string]string{}
	var edits []edit
	for i, w := range windows {
		slice := l.slice(w, count)
		if names[slice] == "" {
			names[slice] = local(partName(w.x))
			fmt.Fprintf(&out, "%s := %s\n", names[slice], slice)
		}
		edits = append(edits, replace(indexes[i], names[slice]+"["+counter+"]"))
	}
	if !l.first.isZero() && slices.ContainsFunc(l.usesOf(l.counter), func(use typed.Node) bool {
		pos := use.Syntax().Pos()
		return within(pos, l.body) && !slices.ContainsFunc(indexes, func(e *ast.IndexExpr) bool { return within(pos, e) })
	}) {
		at := l.body.List[0].Pos()
		edits = append(edits, edit{at, at, fmt.Sprintf("%s := %s\n", l.counter.Name(), sum{terms: []term{{text: counter}}}.plus(l.first))})
	}
	switch stmt := l.node.Syntax(); {
	case is[*ast.RangeStmt](stmt):
		out.WriteString(l.between(stmt.Pos(), l.body.Pos()))
	case l.descends:
		fmt.Fprintf(&out, "for %s := %s - 1; %[1]s >= 0; %[1]s-- ", counter, count)
	default:
		fmt.Fprintf(&out, "for %s := 0; %[1]s < %s; %[1]s++ ", counter, count)
	}
	return out.String() + l.edited(l.body, edits)
}

// declareCount returns a name or a number for the count of iterations, which it
// declares unless there is one.
func (l *loop) declareCount(out *strings.Builder, local func(string) string) string {
	count := l.count()
	text := count.String()
	_, constant := count.value()
	named := token.IsIdentifier(text) && text != l.counter.Name() && (constant || isLocal(l.lookup(text, l.node.Syntax().Pos())))
	if named || len(count.terms) == 0 {
		return text
	}
	name := local("n")
	fmt.Fprintf(out, "%s := %s\n", name, text)
	return name
}

// partName returns a name for a window of x.
func partName(x ast.Expr) string {
	for n := range ast.Preorder(x) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			return unexported(n.Sel.Name) + "Part"
		case *ast.Ident:
			return unexported(n.Name) + "Part"
		}
	}
	return "part"
}

func (f *function) operands(windows []window) string {
	var names []string
	for _, w := range windows {
		if name := f.text(w.x); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
