package proof

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// looseProduct returns a floating-point product in decl whose value is stored,
// passed or returned without a conversion, or nil. Go may fuse such a product
// with an addition anywhere, and whether it does depends on what it inlines and
// keeps in registers, which is just what expanding changes.
func (p *Package) looseProduct(decl *ast.FuncDecl) (found ast.Node) {
	if product, done := p.rounds[decl]; done {
		return product
	}
	p.rounds[decl] = nil // for recursion
	ast.PreorderStack(decl.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		if found == nil && p.isProduct(n) && !p.consumed(stack) {
			found = n
		}
		return found == nil
	})
	p.rounds[decl] = found
	return found
}

func (p *Package) isProduct(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Tok == token.MUL_ASSIGN && mayBeFloat(p.Info.TypeOf(n.Lhs[0]))
	case *ast.BinaryExpr:
		return n.Op == token.MUL && p.Info.Types[n].Value == nil && mayBeFloat(p.Info.TypeOf(n))
	case *ast.CallExpr: // which the compiler may inline
		if callee := typeutil.StaticCallee(p.Info, n); callee != nil && mayBeFloat(p.Info.TypeOf(n)) {
			decl := p.Decl(callee)
			return decl != nil && decl.Body != nil && p.looseProduct(decl) != nil
		}
	}
	return false
}

// consumed reports whether the expression within stack is rounded, or used up by an operation.
func (p *Package) consumed(stack []ast.Node) bool {
	for _, n := range slices.Backward(stack) {
		switch n := n.(type) {
		case *ast.ParenExpr, *ast.UnaryExpr:
			continue
		case *ast.BinaryExpr:
			return true
		case *ast.AssignStmt:
			return n.Tok != token.ASSIGN && n.Tok != token.DEFINE
		case *ast.CallExpr:
			callee := typeutil.StaticCallee(p.Info, n)
			return p.Info.Types[n.Fun].IsType() || callee != nil && callee.Pkg() != nil && callee.Pkg().Path() == "math"
		}
		break
	}
	return false
}

func mayBeFloat(t types.Type) bool {
	if basic, ok := t.Underlying().(*types.Basic); ok {
		return basic.Info()&types.IsFloat != 0
	}
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}
