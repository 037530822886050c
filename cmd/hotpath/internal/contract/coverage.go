package contract

import (
	"go/ast"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// funcs returns the code compiled from the declaration that c is in: the
// function, once for each shape if it is generic, and its closures.
func (k *checker) funcs(c *contract) []*facts.Func {
	decl := c.spanOf(c.decl)
	funcs := slices.DeleteFunc(slices.Clone(k.byFile[decl.file]), func(f *facts.Func) bool { return !decl.has(f.Pos) })
	if _, isFunc := c.decl.(*ast.FuncDecl); isFunc {
		return funcs
	}
	// The closure in a variable's initialiser may be inlined into the package's.
	for _, f := range k.prog.Funcs {
		if facts.BaseName(f.Name) == "init" && !slices.Contains(funcs, f) && hasCodeIn(f, decl) {
			funcs = append(funcs, f)
		}
	}
	return funcs
}

// block returns the innermost block or clause around the statement of c.
func (c *contract) block() ast.Node {
	var block ast.Node = c.decl
	for n := range ast.Preorder(c.decl) {
		switch n.(type) {
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			if n != c.stmt && n.Pos() <= c.stmt.Pos() && c.stmt.End() <= n.End() {
				block = n
			}
		}
	}
	return block
}

// dropped reports whether the compiler left out the statement of c as one that
// cannot run. A live statement may be folded into its neighbours, so it takes
// the rest of the block, and for the first statement the block's heading, to tell.
func (c *contract) dropped(funcs []*facts.Func) bool {
	if c.stmt == nil {
		return false
	}
	block := c.block()
	rest := c.spanOf(block)
	if contains(block, func(n ast.Node) bool { _, ok := n.(ast.Stmt); return ok && n != block && n.End() <= c.stmt.Pos() }) {
		rest.first = c.spanOf(c.stmt).first
	}
	return !slices.ContainsFunc(funcs, func(f *facts.Func) bool { return hasCodeIn(f, rest) })
}

func hasCodeIn(f *facts.Func, s span) bool {
	for i := range f.Code.Instrs {
		if in := &f.Code.Instrs[i]; s.has(source.Pos{File: in.File, Line: int(in.Line)}) {
			return true
		}
	}
	return slices.ContainsFunc(f.Inlined, func(call facts.Inlined) bool { return s.has(call.Pos) })
}

// redirected reports whether a //line directive is at work inside the declaration of c.
func (c *contract) redirected() bool {
	first := c.fset.Position(c.decl.Pos())
	shift := first.Line - c.fset.PositionFor(c.decl.Pos(), false).Line
	return contains(c.decl, func(n ast.Node) bool {
		at := c.fset.Position(n.End())
		return n.End() > c.decl.Pos() && (at.Filename != first.Filename || at.Line-c.fset.PositionFor(n.End(), false).Line != shift)
	})
}
