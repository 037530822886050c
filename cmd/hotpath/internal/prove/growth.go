package prove

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Appends returns the statements of the form s = append(s, ...) for the local slice s.
func (p *Package) Appends(s *types.Var) (statements []typed.Node) {
	for _, use := range p.Uses(s) {
		left, op, right := use.Parent().Assignment()
		if left == use && op == token.ASSIGN && right.Calls("append") && right.Args()[0].Local() == s {
			statements = append(statements, use.Parent())
		}
	}
	return statements
}

// SeesGrowth says how its function could tell when the local slice s moves to a
// larger array, or returns "". It cannot if nothing else refers to the elements
// until the last append is done, and nothing looks beyond the length.
func (v *View) SeesGrowth(s *types.Var) string {
	decl, appends := v.Decl(s), v.Appends(s)
	if decl.Func().Any(func(n typed.Node) bool { b, ok := n.Syntax().(*ast.BranchStmt); return ok && b.Tok == token.GOTO }) {
		return "its function has a goto"
	} else if slices.ContainsFunc(appends, func(a typed.Node) bool { return a.Func() != decl.Func() }) {
		return "a closure appends to it"
	}
	growsAfter := func(n typed.Node) bool {
		return slices.ContainsFunc(appends, func(a typed.Node) bool {
			for loop := a.Up((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)); loop.OK(); loop = loop.Parent().Up((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
				if loop.Contains(n) && !loop.Body().Contains(decl) {
					return true
				}
			}
			return a.Syntax().End() > n.Syntax().Pos()
		})
	}
	for _, use := range v.Uses(s) {
		for use.Role() == edge.ParenExpr_X {
			use = use.Parent()
		}
		_, position := use.Cursor.ParentEdge()
		own := use.Func() == decl.Func()
		returned := own && use.Up((*ast.ReturnStmt)(nil)).Func() == decl.Func()
		switch parent := use.Parent(); {
		case slices.Contains(appends, parent) || position == 0 && slices.Contains(appends, parent.Outer()):
		case own && (keepsNothing(use) || use.Role() == edge.RangeStmt_X && !slices.ContainsFunc(appends, parent.Contains)):
		case v.looksBeyond(use, s):
			return fmt.Sprintf("line %d may see its capacity", use.Pos().Line)
		case !returned && growsAfter(use):
			return fmt.Sprintf("it grows after line %d has shared or changed it", use.Pos().Line)
		}
	}
	return ""
}

// keepsNothing reports whether the use of a slice is over at once, and leaves no reference to its elements.
func keepsNothing(use typed.Node) bool {
	parent := use.Parent()
	switch _, position := use.Cursor.ParentEdge(); {
	case parent.Role() == edge.DeferStmt_Call || parent.Role() == edge.GoStmt_Call:
		return false
	case use.Role() == edge.IndexExpr_X:
		return parent.Access() != typed.Exposed
	case parent.Calls("append"):
		return position == 1 && parent.Syntax().(*ast.CallExpr).Ellipsis.IsValid()
	}
	return parent.Calls("len", "copy", "strings.Join") || typed.Is[*ast.BinaryExpr](parent) || parent.IsConversion() && typed.Has(parent.Type(), types.IsString)
}

// looksBeyond reports whether a use of the slice s may, within its function, reach past the length or measure the capacity.
func (v *View) looksBeyond(use typed.Node, s *types.Var) bool {
	parent := use.Parent()
	_, position := use.Cursor.ParentEdge()
	switch cut, _ := parent.Syntax().(*ast.SliceExpr); {
	case cut != nil:
		return cut.Slice3 || cut.High != nil && !v.withinLength(cut) || v.looksBeyond(parent, s)
	case typed.Is[*ast.ParenExpr](parent) || parent.IsConversion() && typed.Under[*types.Slice](parent.Type()):
		return v.looksBeyond(parent, s)
	case parent.Calls("append") && position == 0: // harmless if nothing is left to share with
		return parent.Role() != edge.ReturnStmt_Results || parent.Parent().Any(func(n typed.Node) bool { return n.Local() == s && !use.Contains(n) })
	}
	other := use.AssignedTo()
	return parent.Calls("cap") || other.Local() != nil && !types.IsInterface(other.Type()) && !v.HidesCapacity(use)
}
