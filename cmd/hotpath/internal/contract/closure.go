package contract

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A closure is a function literal that a statement assigns to a variable.
type closure struct {
	name  string
	lit   *ast.FuncLit
	calls []*ast.CallExpr // of the variable
}

// closures returns those that the statement of c names and its function calls.
func (c *contract) closures() (all []closure) {
	scope := c.block()
	add := func(variable, value ast.Expr) {
		id, named := variable.(*ast.Ident)
		lit, isFunc := ast.Unparen(value).(*ast.FuncLit)
		if !named || !isFunc {
			return
		}
		if calls := callsOf(id.Name, scope, c.stmt.Pos()); len(calls) > 0 {
			all = append(all, closure{id.Name, lit, calls})
		}
	}
	switch stmt := c.stmt.(type) {
	case *ast.AssignStmt:
		if stmt.Tok == token.ASSIGN {
			scope = c.decl
		}
		for i, value := range stmt.Rhs {
			add(stmt.Lhs[min(i, len(stmt.Lhs)-1)], value)
		}
	case *ast.DeclStmt:
		for _, spec := range stmt.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok {
				for i, value := range spec.Values {
					add(spec.Names[min(i, len(spec.Names)-1)], value)
				}
			}
		}
	}
	return all
}

func callsOf(name string, root ast.Node, from token.Pos) (calls []*ast.CallExpr) {
	for n := range ast.Preorder(root) {
		if call, ok := n.(*ast.CallExpr); ok && call.Pos() >= from {
			if id, ok := ast.Unparen(call.Fun).(*ast.Ident); ok && id.Name == name {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// verifyInlineClosure reports the calls of a closure that remain.
func (k *checker) verifyInlineClosure(c *contract, cl closure, funcs []*facts.Func) {
	written, reason := source.PosOf(c.fset, cl.lit.Pos()).WholeLine(), "it is called through its variable"
	for _, f := range funcs {
		if f.Pos == written && f.Inlining.Reason != "" {
			reason = describe(f.Inlining)
		}
	}
	for _, f := range funcs {
		for _, call := range f.Calls {
			at, callee := call.Innermost(), k.prog.Callee(call.Callee, f)
			own := callee != nil && callee.Pos == written
			i := slices.IndexFunc(cl.calls, func(e *ast.CallExpr) bool {
				pos := source.PosOf(c.fset, e.Lparen)
				return pos == at || pos.WholeLine() == at && (own || call.Callee == "")
			})
			if i < 0 {
				continue
			}
			reason := reason
			if why, known := k.prog.WhyNotInlined(f, call); known {
				reason = describe(why)
			}
			k.add(c, Broken, source.PosOf(c.fset, cl.calls[i].Lparen), "call to the closure %s is not inlined: %s", cl.name, reason)
		}
	}
}
