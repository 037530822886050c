package typed

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// Stable reports whether the expression n cannot change while region runs, and
// can be evaluated before region starts.
func (n Node) Stable(region Node) bool {
	if n.Const() != nil {
		return true
	}
	switch x := n.Syntax().(type) {
	case *ast.Ident:
		return n.varStable(region)
	case *ast.SelectorExpr:
		return n.varStable(region) && (!n.Var().IsField() || n.Sub(x.X).Stable(region))
	case *ast.BinaryExpr:
		return (x.Op == token.ADD || x.Op == token.SUB || x.Op == token.MUL || n.Sub(x.Y).Const() != nil) &&
			n.Sub(x.X).Stable(region) && n.Sub(x.Y).Stable(region)
	case *ast.CallExpr:
		if args := n.Args(); n.IsConversion() || n.Calls("len") {
			switch args[0].Type().Underlying().(type) {
			case *types.Basic, *types.Slice:
				return args[0].Stable(region)
			}
		}
	}
	return false
}

func (n Node) varStable(region Node) bool {
	v := n.Var()
	if v == nil || region.Contains(n.Pkg.Decl(v)) {
		return false
	}
	uses := n.Pkg.Uses(v)
	if slices.ContainsFunc(uses, func(use Node) bool { return region.Contains(use) && use.Access() != Read }) {
		return false
	}
	if n.Local() != nil && n.Private() {
		return true
	}
	// Others can reach it, so the region must not run them or store through a pointer.
	return !region.Any(func(inner Node) bool {
		if Is[*ast.CallExpr](inner) {
			_, builtin := inner.Callee().(*types.Builtin)
			return !builtin && !inner.IsConversion()
		}
		if _, ok := inner.Syntax().(ast.Expr); !ok || inner.Access() != Written || inner.Local() != nil {
			return false
		}
		_, basic := inner.Type().Underlying().(*types.Basic)
		return !basic || inner.Var() == nil && types.Identical(inner.Type(), v.Type())
	})
}

// Private reports whether n is a local variable that only the statements of its
// own function can change: no closure writes it, and its address is not taken.
func (n Node) Private() bool {
	v := n.Local()
	if v == nil {
		return false
	}
	owner := n.Pkg.Decl(v).Func()
	return !slices.ContainsFunc(n.Pkg.Uses(v), func(use Node) bool {
		return use.Access() == Exposed || use.Access() == Written && use.Func() != owner
	})
}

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
