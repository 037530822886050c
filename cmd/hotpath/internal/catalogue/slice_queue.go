package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// sliceQueue needs a buffered channel of data that is local or an unexported field, is
// only made, sent on, received from and polled, and is in a package with no go statement.
var sliceQueue = optimisation{id: "slice-queue", cures: []Kind{InCallee}, gain: 0.8, advise: adviseSliceQueue}

func adviseSliceQueue(f *function, s Symptom) Remedy {
	n := s.Node
	var c typed.Node
	switch s := n.Syntax().(type) {
	case *ast.SendStmt:
		c = n.Sub(s.Chan)
	case *ast.UnaryExpr:
		c = n.Sub(s.X)
	}
	t, ok := c.Type().Underlying().(*types.Chan)
	// One without data is a semaphore.
	if !ok || !f.owned(c.Var()) || c.Var().Kind() == types.PackageVar || n.Sizeof(t.Elem()) == 0 {
		return Remedy{}
	}
	buffered := func(value typed.Node) bool { return value.Calls("make") && len(value.Args()) == 2 }
	queues := func(use typed.Node) bool {
		u, ok := use.Parent().Syntax().(*ast.UnaryExpr)
		receives, sends := ok && u.Op == token.ARROW, use.Role() == edge.SendStmt_Chan
		if clause := use.Up((*ast.CommClause)(nil)); clause.OK() && clause.Sub(clause.Syntax().(*ast.CommClause).Comm).Contains(use) {
			return receives && polls(clause) // a send there depends on the capacity
		}
		// What is sent back by a defer is on loan from a pool.
		return (receives || sends) && !use.Up((*ast.DeferStmt)(nil)).OK() || use.Parent().Calls("len") || buffered(given(use))
	}
	uses := n.Pkg.Uses(c.Var())
	makes := []typed.Node{n.Pkg.Initial(c.Var())}
	for _, use := range uses {
		makes = append(makes, given(use))
	}
	makes = slices.DeleteFunc(makes, func(value typed.Node) bool { return !buffered(value) })
	concurrent := func(inner typed.Node) bool {
		callee := inner.Callee()
		starts := typed.Is[*ast.GoStmt](inner) || callee != nil && (callee.Name() == "Go" || callee.Name() == "AfterFunc")
		return starts && !strings.HasSuffix(inner.Filename(), "_test.go")
	}
	if len(makes) == 0 || !all(uses, queues) || n.Pkg.Root().Any(concurrent) {
		return Remedy{}
	}
	// Slicing off the head gives up its room, so that later sends allocate. A short queue can move up instead.
	const short = 16
	rest := c.String() + "[1:]"
	if all(makes, func(value typed.Node) bool { size, ok := value.Args()[1].Int(); return ok && size <= short }) {
		rest = fmt.Sprintf("slices.Delete(%s, 0, 1)", c)
	}
	return Remedy{
		Text: fmt.Sprintf("the package starts no goroutine, so %s can be a []%s", c, c.TypeString(t.Elem())),
		Code: code([]string{"%s = append(%[1]s, ...) // to send", "... = %[1]s[0] // to receive, if len(%[1]s) > 0", "%[1]s = %[2]s"}, c, rest),
		Caveat: "nothing then blocks or locks: do this only if callers never share the value between goroutines, " +
			"and never rely on a full or an empty channel to wait",
	}
}

// polls reports whether the only other clause of a select statement is the default.
func polls(clause typed.Node) bool {
	return all(clause.Parent().Statements(), func(other typed.Node) bool {
		return other == clause || other.Syntax().(*ast.CommClause).Comm == nil
	})
}
