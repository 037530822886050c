package typed

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// InBenchmark reports whether n is in a function that takes a *testing.B or a *testing.PB.
func (n Node) InBenchmark() bool {
	for f := n.Func(); f.OK(); f = f.Parent().Func() {
		if f.takes("*testing.B", "*testing.PB") {
			return true
		}
	}
	return false
}

// takes reports whether the function n has a parameter of one of these types.
func (n Node) takes(names ...string) bool {
	for signature := range n.All((*ast.FuncType)(nil)) {
		return slices.ContainsFunc(signature.Syntax().(*ast.FuncType).Params.List, func(field *ast.Field) bool {
			return slices.Contains(names, n.Sub(field.Type).Type().String())
		})
	}
	return false
}

// Untimed returns the lines of benchmarks whose time the testing package does
// not count: those before ResetTimer, between StopTimer and StartTimer, and
// outside a loop on Loop. A line that may be timed is not among them.
func (p *Program) Untimed() map[source.Pos]bool {
	timed := map[source.Pos]bool{}
	for _, pkg := range p.Packages {
		if !slices.ContainsFunc(pkg.Types.Imports(), func(imported *types.Package) bool { return imported.Path() == "testing" }) {
			continue
		}
		for f := range pkg.Root().All((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
			if !f.takes("*testing.B") {
				continue
			}
			for n, counts := range followTimer(f, nil).counts {
				for inner := range n.All() {
					// A closure may run at another time.
					line, own := inner.Pos().WholeLine(), inner.Func() == f
					if own || !inner.Func().takes("*testing.B") {
						timed[line] = timed[line] || counts || !own
					}
				}
			}
		}
	}
	untimed := map[source.Pos]bool{}
	for line, counts := range timed {
		if !counts {
			untimed[line] = true
		}
	}
	return untimed
}

// A timer follows the state of a benchmark's timer through one function.
type timer struct {
	counts  map[Node]bool // by simple statement or expression
	seen    []Node        // those that a reset would discard, in order
	running bool
	reset   bool   // on every path so far
	callers []Node // the functions being followed, against recursion
}

func followTimer(f Node, callers []Node) *timer {
	t := &timer{counts: map[Node]bool{}, running: true, callers: append(callers, f)}
	if body := f.Body(); body.OK() {
		t.statement(body, 0)
	}
	return t
}

// statement follows n. A reset in it discards the time of seen[from:], since
// what was seen earlier may also run without that reset.
func (t *timer) statement(n Node, from int) {
	switch s := n.Syntax().(type) {
	case *ast.BlockStmt, *ast.LabeledStmt:
		t.children(n, from)
	case *ast.ForStmt:
		if s.Cond != nil && n.Sub(s.Cond).Calls("(*testing.B).Loop") {
			t.discard(from)
			t.running = true
			t.children(n, len(t.seen))
			t.running = false
			return
		}
		t.branch(n)
	case *ast.RangeStmt, *ast.IfStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt, *ast.CaseClause, *ast.CommClause:
		t.branch(n)
	case *ast.ExprStmt:
		t.call(n, n.Sub(s.X), from)
	default:
		t.note(n, t.running || n.startsTimer(nil))
	}
}

func (t *timer) children(n Node, from int) {
	for c := range n.Cursor.Children() {
		t.statement(Node{c, n.Pkg}, from)
	}
}

// branch follows a statement whose blocks may or may not run.
func (t *timer) branch(n Node) {
	before, reset, after := t.running, t.reset, t.running
	for c := range n.Cursor.Children() {
		child, from := Node{c, n.Pkg}, len(t.seen)
		t.statement(child, from)
		if child.Any(Is[*ast.ReturnStmt]) { // so a later reset may not follow it
			t.seen = t.seen[:from]
		}
		after = after || t.running
		if Is[*ast.BlockStmt](child) && Is[*ast.IfStmt](n) {
			t.running = before
		}
	}
	if after && !before && (Is[*ast.ForStmt](n) || Is[*ast.RangeStmt](n)) { // later passes start with it running
		t.running = true
		t.children(n, len(t.seen))
	}
	t.running, t.reset = after, reset
}

func (t *timer) call(statement, call Node, from int) {
	switch {
	case call.Calls("(*testing.B).StartTimer"):
		t.running = true
	case call.Calls("(*testing.B).StopTimer"):
		t.running = false
	case call.Calls("(*testing.B).ResetTimer"):
		t.discard(from)
	case call.Calls("(*testing.B).Run"): // a benchmark that has others is not measured itself
		t.discard(0)
		t.running = false
	case call.startsTimer(nil):
		helper := call.Pkg.Decl(call.Callee()).Func()
		if Is[*ast.FuncDecl](helper) && !slices.Contains(t.callers, helper) && followTimer(helper, t.callers).reset {
			t.discard(from)
		}
		t.note(statement, true) // the helper's own lines tell
		t.running = true        // for all we know
	default:
		t.note(statement, t.running)
	}
}

// startsTimer reports whether n, or a function of the package that it calls, can
// start or reset the timer. A callee that is not known is taken to do so.
func (n Node) startsTimer(callers []Node) bool {
	return n.Any(func(call Node) bool {
		if call.Calls("(*testing.B).StartTimer", "(*testing.B).ResetTimer", "(*testing.B).Loop", "(*testing.B).Run") {
			return true
		}
		if !slices.ContainsFunc(call.Args(), func(arg Node) bool { return arg.Type().String() == "*testing.B" }) {
			return false
		}
		_, declared := call.Callee().(*types.Func)
		helper := call.Pkg.Decl(call.Callee()).Func()
		return !declared || !helper.OK() || !slices.Contains(callers, helper) && helper.startsTimer(append(callers, helper))
	})
}

func (t *timer) note(n Node, counts bool) {
	t.counts[n], t.seen = counts, append(t.seen, n)
}

func (t *timer) discard(from int) {
	for _, n := range t.seen[from:] {
		t.counts[n] = false
	}
	t.reset = true
}
