package prove

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// LooseProduct returns a floating-point product in decl that is not rounded by
// a conversion, or a call that may have one, or nil. On some targets the compiler
// may fuse such a product with a sum anywhere. Whether it does depends on what it
// inlines, knows and keeps in registers, which is just what expanding changes.
func (p *Package) LooseProduct(decl *ast.FuncDecl) ast.Node {
	seen := map[*ast.FuncDecl]bool{}
	found := p.looseProduct(decl, seen)
	if found == nil { // then none of its callees has one
		for callee := range seen {
			p.products[callee] = nil
		}
	}
	return found
}

func (p *Package) looseProduct(decl *ast.FuncDecl, seen map[*ast.FuncDecl]bool) (found ast.Node) {
	if found, done := p.products[decl]; done || seen[decl] || decl.Body == nil {
		return found
	}
	seen[decl] = true
	ast.PreorderStack(decl.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		if found == nil && (p.isLoose(n, stack) || p.callsLoose(n, seen)) {
			found = n
		}
		return found == nil
	})
	if found != nil {
		p.products[decl] = found
	}
	return found
}

// isLoose counts a quotient too, of which the compiler makes a product if the divisor is a power of two.
func (p *Package) isLoose(n ast.Node, stack []ast.Node) bool {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return (n.Tok == token.MUL_ASSIGN || n.Tok == token.QUO_ASSIGN) && mayBe(p.Info.TypeOf(n.Lhs[0]), types.IsFloat|types.IsComplex)
	case *ast.BinaryExpr:
		if tv := p.Info.Types[n]; (n.Op == token.MUL || n.Op == token.QUO) && tv.Value == nil {
			return mayBe(tv.Type, types.IsComplex) || mayBe(tv.Type, types.IsFloat) && !p.converted(stack)
		}
	}
	return false
}

// callsLoose reports whether n is a call that may bring in a loose product, if it is inlined.
func (p *Package) callsLoose(n ast.Node, seen map[*ast.FuncDecl]bool) bool {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return false
	}
	callee := typeutil.StaticCallee(p.Info, call)
	if callee == nil || callee.Pkg().Path() == "math" {
		return false
	} else if decl := p.FuncDecl(callee); decl != nil {
		return CompilerDirective(decl) != "//go:noinline" && p.looseProduct(decl, seen) != nil
	}
	sig := callee.Signature()
	return hasFloat(sig.Params(), 0) || hasFloat(p.Info.TypeOf(call), 0) || sig.Recv() != nil && hasFloat(sig.Recv().Type(), 0)
}

// converted reports whether the expression within stack is the operand of a conversion.
func (p *Package) converted(stack []ast.Node) bool {
	for _, n := range slices.Backward(stack) {
		if _, ok := n.(*ast.ParenExpr); !ok {
			call, ok := n.(*ast.CallExpr)
			return ok && p.Info.Types[call.Fun].IsType() && mayBe(p.Info.TypeOf(call), types.IsNumeric)
		}
	}
	return false
}

// mayBe reports whether t, or a type in the set of t if it is a type parameter, has one of the properties.
func mayBe(t types.Type, properties types.BasicInfo) bool {
	if _, ok := types.Unalias(t).(*types.TypeParam); !ok && types.IsInterface(t) {
		return false
	}
	var admits func(t types.Type) bool
	admits = func(t types.Type) bool {
		switch t := t.Underlying().(type) {
		case *types.Basic:
			return t.Info()&properties != 0
		case *types.Union:
			return slices.ContainsFunc(slices.Collect(t.Terms()), func(term *types.Term) bool { return admits(term.Type()) })
		case *types.Interface:
			return !slices.ContainsFunc(slices.Collect(t.EmbeddedTypes()), func(part types.Type) bool { return !admits(part) })
		}
		return false
	}
	return admits(t)
}

// hasFloat reports whether a t holds floating-point numbers within a few steps, as a vector or matrix does.
func hasFloat(t types.Type, depth int) bool {
	const maxDepth = 4
	if depth > maxDepth {
		return false
	}
	field := func(v *types.Var) bool { return hasFloat(v.Type(), depth+1) }
	switch u := t.Underlying().(type) {
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(u.Variables()), field)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), field)
	case interface{ Elem() types.Type }:
		return hasFloat(u.Elem(), depth+1)
	}
	return mayBe(t, types.IsFloat|types.IsComplex)
}

// PassesFloats reports whether decl takes or returns floats, by value or in memory.
func (p *Package) PassesFloats(decl *ast.FuncDecl) bool {
	sig := p.Info.Defs[decl.Name].Type().(*types.Signature)
	return hasFloat(sig.Params(), 0) || hasFloat(sig.Results(), 0) || sig.Recv() != nil && hasFloat(sig.Recv().Type(), 0)
}
