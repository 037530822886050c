package remedy

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// ForLoop advises on the loop n as a whole, and says what is slow about it.
func ForLoop(n typed.Node) (r Remedy, problem string) {
	if c, ok := n.Counter(); ok {
		if r, verb := wordWide(c); r.ID != "" {
			return r, "the loop " + verb + " one byte at a time"
		}
	}
	c, ok := counted(n)
	if !ok {
		return Remedy{}, ""
	}
	if tables := selected(c); len(tables) > 0 && c.Count >= 2 && c.Count <= mostPasses && passes(n) <= mostUnrolled {
		return expand(n, 0.5), fmt.Sprintf("the loop has a constant count of %d, and indexes %s at run time", c.Count, strings.Join(tables, ", "))
	}
	return Remedy{}, ""
}

// counted describes a loop that counts, in its header or at the end of its body.
func counted(n typed.Node) (typed.Counter, bool) {
	if c, ok := n.Counter(); ok {
		return c, true
	}
	return n.BodyCounter()
}

// Unrolling gains nothing beyond these.
const (
	mostPasses   = 80     // of one loop, as in SHA-512
	mostUnrolled = 20_000 // nodes
	mostElements = 80     // of an array that is to become variables
)

// passes returns the number of nodes that n would have if it were unrolled.
func passes(n typed.Node) (nodes int64) {
	for c := range n.Cursor.Children() {
		nodes += passes(typed.Node{Cursor: c, Pkg: n.Pkg})
	}
	if c, ok := counted(n); ok && c.Count > 0 && c.Count <= mostPasses {
		nodes *= c.Count
	}
	return min(nodes+1, mostUnrolled+1)
}

func expand(n typed.Node, gain float64) Remedy {
	f := declared(n)
	if f == nil || !typed.Is[*ast.FuncDecl](n.Func()) || n.InBenchmark() || ast.IsGenerated(n.File()) {
		return Remedy{}
	}
	name := n.Fresh(untitle(f.Name()) + "Expanded")
	return Remedy{
		ID: Expand, Gain: gain,
		Text: fmt.Sprintf("have hotpath expand unroll, inline and fold %s: put this above it, run that, and call %s", f.Name(), name),
		Code: "//hotpath:expand " + name,
	}
}

// selected returns the tables and small arrays whose index would be a constant
// if the loop were unrolled. There are none if unrolling would not gain.
func selected(c typed.Counter) (names []string) {
	if expand(c.Loop, 0).ID == "" || c.Loop.Body().Any(func(n typed.Node) bool { return callsOut(n) || runsLong(n) }) {
		return nil
	}
	known := map[*types.Var]bool{c.Var: c.Var != nil}
	mentionsKnown := func(n typed.Node) bool { return known[n.Local()] }
	// Constant once unrolled: it has a counter in it, and no other variable but tables.
	constant := func(n typed.Node) bool {
		return n.Any(mentionsKnown) && !n.Any(func(inner typed.Node) bool {
			return inner.Var() != nil && !known[inner.Var()] && !inner.Var().IsField() && !isTable(inner)
		})
	}
	for n := range c.Loop.All() {
		if inner, ok := counted(n); ok && inner.Count >= 0 {
			known[inner.Var] = inner.Var != nil
			if s, ok := n.Syntax().(*ast.RangeStmt); ok && n.Sub(s.Value).Local() != nil && isTable(inner.Over) {
				known[n.Sub(s.Value).Local()] = true
				names = append(names, inner.Over.String())
			}
		}
		if v := n.AssignedTo().Local(); v != nil && c.Loop.Contains(n.Pkg.Decl(v)) && constant(n) {
			known[v] = true
		}
		x, index := n.Index()
		array := typed.ArrayOf(x.Type())
		small := array != nil && array.Len() <= mostElements && x.Local() != nil
		if (small || isTable(x)) && constant(index) && !slices.Contains(names, x.String()) {
			names = append(names, x.String())
		}
	}
	return names
}

// isTable reports whether n is an unexported array or slice with a literal for its value.
func isTable(n typed.Node) bool {
	v := n.Var()
	return v != nil && v.Kind() == types.PackageVar && !v.Exported() && typed.Is[*ast.CompositeLit](n.Pkg.Initial(v)) &&
		(typed.ArrayOf(v.Type()) != nil || elem(v.Type()) != nil)
}

// callsOut reports whether n is a call that would stay one, beside which an index costs little.
func callsOut(n typed.Node) bool {
	if !isRealCall(n) {
		return false
	}
	f, ok := n.Callee().(*types.Func)
	if !ok || f.Pkg() == nil {
		return true
	}
	return !slices.Contains([]string{"math", "math/bits", "encoding/binary"}, f.Pkg().Path()) && !typed.Is[*ast.FuncDecl](n.Pkg.Decl(f.Origin()).Func())
}

// runsLong reports whether n is a loop whose count is not constant.
func runsLong(n typed.Node) bool {
	c, ok := counted(n)
	return (typed.Is[*ast.ForStmt](n) || typed.Is[*ast.RangeStmt](n)) && (!ok || c.Count < 0)
}
