package typed

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
)

// AssignedTo returns the variable or field that the expression n is directly
// assigned to or initialises, or the zero Node.
func (n Node) AssignedTo() Node {
	kind, i := n.Cursor.ParentEdge()
	switch parent := n.Parent(); kind {
	case edge.AssignStmt_Rhs:
		if s := parent.Syntax().(*ast.AssignStmt); len(s.Lhs) == len(s.Rhs) && (s.Tok == token.ASSIGN || s.Tok == token.DEFINE) {
			return parent.Sub(s.Lhs[i])
		}
	case edge.ValueSpec_Values:
		if s := parent.Syntax().(*ast.ValueSpec); len(s.Names) == len(s.Values) {
			return parent.Sub(s.Names[i])
		}
	}
	return Node{}
}

// Initial returns the expression that the declaration of v gives it, or the zero Node.
func (pkg *Package) Initial(v *types.Var) Node {
	if v == nil {
		return Node{}
	}
	if decl := pkg.Decl(v); decl.OK() {
		for c := range decl.Parent().Cursor.Children() {
			if value := (Node{c, pkg}); value.AssignedTo() == decl {
				return value
			}
		}
	}
	return Node{}
}

// Unconditional reports whether n is evaluated whenever block is entered, unless
// an earlier statement leaves the block.
func (n Node) Unconditional(block Node) bool {
	if !block.Contains(n) {
		return false
	}
	for ; n != block; n = n.Parent() {
		switch n.Cursor.ParentEdgeKind() {
		case edge.IfStmt_Body, edge.IfStmt_Else, edge.ForStmt_Body, edge.ForStmt_Post, edge.RangeStmt_Body, edge.RangeStmt_Key,
			edge.RangeStmt_Value, edge.FuncLit_Body, edge.SwitchStmt_Body, edge.TypeSwitchStmt_Body, edge.SelectStmt_Body:
			return false
		case edge.BinaryExpr_Y:
			if _, op, _ := n.Parent().Binary(); op == token.LAND || op == token.LOR {
				return false
			}
		}
	}
	return true
}

// Jumps reports whether a statement in n can pass control to anywhere but the
// end of n: a return, a panic, or a branch that is not to a statement in n.
func (n Node) Jumps() bool {
	return n.Any(func(inner Node) bool {
		if inner.Func() != n.Func() {
			return false
		}
		branch, ok := inner.Syntax().(*ast.BranchStmt)
		switch {
		case !ok:
			return Is[*ast.ReturnStmt](inner) || inner.Calls("panic")
		case branch.Label != nil:
			return true
		case branch.Tok == token.CONTINUE:
			return !n.Contains(inner.Up((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)))
		}
		return !n.Contains(inner.Up((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil),
			(*ast.SwitchStmt)(nil), (*ast.TypeSwitchStmt)(nil), (*ast.SelectStmt)(nil)))
	})
}

// Loop returns the innermost loop that has n in its body, within n's function.
func (n Node) Loop() Node {
	for up := n; up.OK(); up = up.Parent() {
		up = up.Up((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncLit)(nil))
		if !up.OK() || Is[*ast.FuncLit](up) && up != n {
			break
		}
		if !Is[*ast.FuncLit](up) && up.Body().Contains(n) {
			return up
		}
	}
	return Node{}
}

// Increment returns the parts of x++, x-- or x += step, for a constant step.
func (n Node) Increment() (x Node, step int64) {
	if s, ok := n.Syntax().(*ast.IncDecStmt); ok && s.Tok == token.INC {
		return n.Sub(s.X), 1
	} else if ok {
		return n.Sub(s.X), -1
	}
	if x, op, y := n.Assignment(); op == token.ADD_ASSIGN {
		if step, ok := y.Int(); ok {
			return x, step
		}
	}
	return Node{}, 0
}
