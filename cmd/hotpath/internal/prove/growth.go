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
	alone := func(use, in typed.Node) bool {
		return !in.Any(func(n typed.Node) bool { return n != use && n.Local() == s })
	}
	for _, use := range v.Uses(s) {
		for use.Role() == edge.ParenExpr_X {
			use = use.Parent()
		}
		parent := use.Parent()
		_, position := use.Cursor.ParentEdge()
		cut, _ := parent.Syntax().(*ast.SliceExpr)
		own := use.Func() == decl.Func() && parent.Role() != edge.DeferStmt_Call && parent.Role() != edge.GoStmt_Call
		returned := own && use.Up((*ast.ReturnStmt)(nil)).Func() == decl.Func()
		switch {
		case slices.Contains(appends, parent) || position == 0 && slices.Contains(appends, use.Outer().Outer()):
		case own && (parent.Calls("len", "copy") || typed.Is[*ast.BinaryExpr](parent) || use.Role() == edge.IndexExpr_X && parent.Access() != typed.Exposed):
		case own && (parent.IsConversion() && typed.Has(parent.Type(), types.IsString) || parent.Calls("strings.Join") ||
			parent.Calls("append") && position == 1 && parent.Syntax().(*ast.CallExpr).Ellipsis.IsValid()):
		case use.Role() == edge.RangeStmt_X && own && !slices.ContainsFunc(appends, parent.Contains):
		case parent.Calls("cap") || cut != nil && (cut.Slice3 || cut.High != nil && !v.withinLength(cut) || !returned && !parent.Parent().IsRealCall() && !v.HidesCapacity(parent)) ||
			parent.Calls("append") && position == 0 && !(parent.Role() == edge.ReturnStmt_Results && alone(use, parent.Parent())) ||
			use.AssignedTo().Local() != nil && !types.IsInterface(use.AssignedTo().Type()):
			return fmt.Sprintf("line %d may see its capacity", use.Pos().Line)
		case !returned && growsAfter(use):
			return fmt.Sprintf("it grows after line %d has shared or changed it", use.Pos().Line)
		}
	}
	return ""
}
