package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// longestCopy is the most lines that a loop may have if it is to be written twice.
const longestCopy = 50

// checkLength tests before a loop that the elements which it visits exist.
// If they do, a copy of the loop runs on slices of just those elements, and needs
// no bounds checks. If not, the original runs, and panics where it did.
//
// Preconditions: the loop is innermost, has no label and no function literal,
// and counts an int, which nothing else uses, by one between invariant limits. An index is the
// counter plus an invariant, and what it indexes is invariant too. A field, an
// element or a shared variable is invariant only if every iteration reads it, and
// nothing that the loop does or calls can assign to it or synchronise.
var checkLength = optimisation{
	id: "check-length", cures: []Kind{Bounds}, gain: 0.6,
	edit: checkLengthOnce, editGain: 0.15, failure: "the compiler keeps the bounds checks",
}

// window is what explain calls checkLength for an index with an offset.
var window = optimisation{
	id: "window", cures: []Kind{Bounds}, gain: 0.6,
	advise: func(f *function, s Symptom) Remedy {
		if _, index := s.Node.Index(); !typed.Is[*ast.BinaryExpr](index) {
			return Remedy{}
		}
		return f.shown(&checkLength, s)
	},
}

func checkLengthOnce(f *function) {
	for l := range f.countedLoops(func(n typed.Node) bool { return n.Body().Any(typed.Is[*ast.IndexExpr]) }) {
		stmt := l.Loop.Syntax()
		indexes, spans := l.spans()
		switch {
		case strings.Count(f.Source(stmt), "\n") >= longestCopy:
			f.refuse(stmt, f.hasBounds(stmt), "the loop has over %d lines, too many to write twice", longestCopy)
		case f.Info.Scopes[l.body].Lookup(l.Var.Name()) != nil:
			f.refuse(stmt, f.hasBounds(stmt), "the loop declares %s again", l.Var.Name())
		case !slices.ContainsFunc(spans, func(w span) bool { return !w.plain }) || len(l.Guard) == 0:
			f.refuse(stmt, f.hasBounds(stmt), "no checked index is %s plus an invariant, into something that the loop and its callees cannot change", l.Var.Name())
		default:
			f.propose(stmt, &Candidate{
				Place:   Place{needed: f.hasBounds(stmt)},
				Message: "check the length of " + f.operands(spans) + " once, before the loop",
				edits:   []edit{l.guarded(l.overSpans(indexes, spans))},
				cures: func(s Symptom) bool {
					return slices.ContainsFunc(indexes, func(e *ast.IndexExpr) bool { return e == s.Node.Syntax() })
				},
				worked: f.copyHasFewerBounds(stmt),
			})
		}
	}
}

// spans returns the loop's indexes that have spans, and extends its guard to them.
func (l *loop) spans() (indexes []*ast.IndexExpr, spans []span) {
	var others prove.Guard
	for n := range l.Loop.All((*ast.IndexExpr)(nil)) {
		e := n.Syntax().(*ast.IndexExpr)
		var g prove.Guard
		if !typed.Within(e.Pos(), l.body) || l.dependsOnCounter(n) {
			continue
		} else if w, ok := l.span(e); ok {
			indexes, spans = append(indexes, e), append(spans, w)
			l.Guard.Add(w.guard...)
		} else if prove.Private(l.Variable(e.X), l.Loop) && !l.Find(e.X).MayBeArray() && l.Stationary(e, &g) && l.AlwaysEvaluates(e) {
			others.Add(g...) // from which the compiler drops the check of an invariant index
		}
	}
	l.Guard.Add(others...)
	return indexes, spans
}

// dependsOnCounter reports whether n is evaluated only after a test of the
// counter, as in i > 0 && a[i-1] == 0. Its span may well not exist.
func (l *loop) dependsOnCounter(n typed.Node) bool {
	for ; n != l.Loop; n = n.Parent() {
		var test ast.Expr
		switch parent := n.Parent().Syntax(); n.Role() {
		case edge.IfStmt_Body, edge.IfStmt_Else:
			test = parent.(*ast.IfStmt).Cond
		case edge.BinaryExpr_Y:
			if op := parent.(*ast.BinaryExpr); op.Op == token.LAND || op.Op == token.LOR {
				test = op.X
			}
		}
		if test != nil && slices.ContainsFunc(l.Uses(l.Var), func(use typed.Node) bool {
			index := use.Up((*ast.IndexExpr)(nil))
			return typed.Within(use.Syntax().Pos(), test) && (!index.OK() || !typed.Within(index.Syntax().Pos(), test))
		}) {
			return true
		}
	}
	return false
}

// overSpans returns the declarations of the spans, and the loop that uses them.
func (l *loop) overSpans(indexes []*ast.IndexExpr, spans []span) string {
	var out strings.Builder
	local := l.f.localNames()
	count, counter := l.declareCount(&out, local), l.Var.Name()
	if !l.first.isZero() {
		counter = local("k")
	}
	names := map[string]string{}
	var edits []edit
	for i, w := range spans {
		slice := l.slice(w, count)
		if names[slice] == "" {
			names[slice] = local(partName(w.x))
			fmt.Fprintf(&out, "%s := %s\n", names[slice], slice)
		}
		edits = append(edits, replace(indexes[i], names[slice]+"["+counter+"]"))
	}
	if !l.first.isZero() && slices.ContainsFunc(l.Uses(l.Var), func(use typed.Node) bool {
		pos := use.Syntax().Pos()
		return typed.Within(pos, l.body) && !slices.ContainsFunc(indexes, func(e *ast.IndexExpr) bool { return typed.Within(pos, e) })
	}) {
		at := l.body.List[0].Pos()
		edits = append(edits, edit{at, at, fmt.Sprintf("%s := %s\n", l.Var.Name(), sum{terms: []term{{text: counter}}}.plus(l.first))})
	}
	switch stmt := l.Loop.Syntax(); {
	case typed.IsSyntax[*ast.RangeStmt](stmt):
		out.WriteString(l.Text(stmt.Pos(), l.body.Pos()))
	case l.Step < 0:
		fmt.Fprintf(&out, "for %s := %s - 1; %[1]s >= 0; %[1]s-- ", counter, count)
	default:
		fmt.Fprintf(&out, "for %s := 0; %[1]s < %s; %[1]s++ ", counter, count)
	}
	return out.String() + l.f.edited(l.body, edits)
}

// declareCount returns a name or a number for the count of iterations, which it
// declares unless there is one.
func (l *loop) declareCount(out *strings.Builder, local func(string) string) string {
	count := l.count()
	text := count.String()
	_, constant := count.value()
	named := token.IsIdentifier(text) && text != l.Var.Name() && (constant || prove.IsLocal(l.f.lookup(text, l.Loop.Syntax().Pos())))
	if named || len(count.terms) == 0 {
		return text
	}
	name := local("n")
	fmt.Fprintf(out, "%s := %s\n", name, text)
	return name
}

// partName returns a name for a span of x.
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

func (f *function) operands(spans []span) string {
	var names []string
	for _, w := range spans {
		if name := f.Source(w.x); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
