package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// unsignedGuard makes the condition i < len(s) of a loop unsigned, so that it
// is the bounds check of s[i] too. A negative i then ends the loop, and a
// statement after it panics as s[i] did.
//
// Preconditions: i is an int declared before the loop, which only its own
// function assigns and whose address is never taken. s is a slice or string in a
// variable or field. s[i] is the first thing evaluated after the comparison. No
// break follows an assignment to i, and the loop has no label, nor any inside.
var unsignedGuard = optimisation{
	id: "unsigned-guard", cures: []Kind{Bounds}, gain: 0.6,
	edit: compareUnsigned, editGain: 0.1, failure: "the compiler keeps the bounds check",
}

func compareUnsigned(f *function) {
	for node := range f.node.All((*ast.ForStmt)(nil)) {
		stmt := node.Syntax().(*ast.ForStmt)
		test, next := splitCondition(stmt)
		if test == nil || test.Op != token.LSS || !inList(node) || !f.predeclared(stmt.Body.Lbrace, "uint") {
			continue
		}
		i, s := f.Variable(test.X), f.LengthOf(test.Y)
		if s == nil || i == nil || typed.Within(i.Pos(), stmt) || !f.isPath(s, stmt) ||
			!typed.Under[*types.Slice](f.TypeOf(s)) && !f.IsBasic(s, types.IsString) {
			continue
		}
		index := f.firstIndex(next)
		if index == nil || f.Variable(index.Index) != i || !f.Same(index.X, s) {
			continue
		} else if !prove.Private(i, node) {
			f.refuse(stmt, f.hasBounds(index), "a call, a pointer or a goroutine may change %s", i.Name())
			continue
		} else if f.breaksAfterAssigning(node, i) {
			f.refuse(stmt, f.hasBounds(index), "a break may leave the loop with %s negative", i.Name())
			continue
		}
		end := f.afterComment(stmt.End())
		f.propose(stmt, &Candidate{
			Place:   Place{needed: f.hasBounds(index)},
			Message: fmt.Sprintf("compare %s with %s unsigned, which checks %s too", i.Name(), f.Source(test.Y), f.Source(index)),
			edits: []edit{
				replace(test, fmt.Sprintf("uint(%s) < uint(%s)", i.Name(), f.Source(test.Y))),
				{end, end, fmt.Sprintf("\nif %s < 0 {\n_ = %s // a negative index panics\n}", i.Name(), f.Source(index))},
			},
			cures:  func(s Symptom) bool { return s.Node.Syntax() == index },
			worked: f.loopsHaveFewerBounds,
		})
	}
}

// splitCondition returns the comparison that a loop makes first, and what it
// evaluates next if that holds.
func splitCondition(stmt *ast.ForStmt) (test *ast.BinaryExpr, next ast.Node) {
	if len(stmt.Body.List) > 0 {
		next = stmt.Body.List[0]
	}
	test, _ = ast.Unparen(stmt.Cond).(*ast.BinaryExpr)
	for test != nil && test.Op == token.LAND {
		next = test.Y
		test, _ = ast.Unparen(test.X).(*ast.BinaryExpr)
	}
	return test, next
}

// isPath reports whether e is a variable declared outside stmt, or a field of one.
func (f *function) isPath(e ast.Expr, stmt ast.Stmt) bool {
	if field, ok := e.(*ast.SelectorExpr); ok {
		return f.isPath(field.X, stmt)
	}
	v := f.Variable(e)
	return v != nil && !typed.Within(v.Pos(), stmt)
}

// firstIndex returns the index by a variable that n evaluates before anything
// that has an effect or can panic, or nil.
func (f *function) firstIndex(n ast.Node) *ast.IndexExpr {
	inert := func(e ast.Expr) bool { return typed.IsSyntax[*ast.Ident](e) || f.IsConstant(e) }
	switch n := n.(type) {
	case *ast.IndexExpr:
		if f.Variable(n.Index) != nil {
			return n
		} else if inert(n.X) && !typed.Under[*types.Pointer](f.TypeOf(n.X)) {
			return f.firstIndex(n.Index)
		}
	case *ast.ParenExpr:
		return f.firstIndex(n.X)
	case *ast.UnaryExpr:
		return f.firstIndex(n.X)
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR || inert(n.Y) {
			return f.firstIndex(n.X)
		} else if inert(n.X) {
			return f.firstIndex(n.Y)
		}
	case *ast.CallExpr:
		if len(n.Args) == 1 && inert(n.Fun) && !f.IsConstant(n) {
			return f.firstIndex(n.Args[0])
		}
	case *ast.AssignStmt:
		if len(n.Lhs) == 1 && inert(n.Lhs[0]) {
			return f.firstIndex(n.Rhs[0])
		}
	case *ast.IfStmt:
		if n.Init != nil {
			return f.firstIndex(n.Init)
		}
		return f.firstIndex(n.Cond)
	case *ast.SwitchStmt:
		if n.Init != nil {
			return f.firstIndex(n.Init)
		}
		return f.firstIndex(n.Tag)
	}
	return nil
}

// breaksAfterAssigning reports whether a break might leave the loop with i negative.
func (f *function) breaksAfterAssigning(loop typed.Node, i *types.Var) bool {
	body := loop.Syntax().(*ast.ForStmt).Body
	for n := range loop.All((*ast.BranchStmt)(nil), (*ast.LabeledStmt)(nil)) {
		branch, ok := n.Syntax().(*ast.BranchStmt)
		if !ok {
			return true // a goto could lead back to an earlier break
		}
		target := n.Up((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.SwitchStmt)(nil), (*ast.TypeSwitchStmt)(nil), (*ast.SelectStmt)(nil))
		if branch.Tok == token.BREAK && branch.Label == nil && target == loop && slices.ContainsFunc(f.Uses(i), func(use typed.Node) bool {
			return body.Pos() < use.Syntax().Pos() && use.Syntax().Pos() < branch.Pos() && use.Access() != typed.Read
		}) {
			return true
		}
	}
	return false
}
