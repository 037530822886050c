package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

func line(n typed.Node) int { return n.Pos().Line }

func endLine(n typed.Node) int { return n.Pkg.Fset.Position(n.Syntax().End()).Line }

func isByte(t types.Type) bool { return types.Identical(t, types.Typ[types.Byte]) }

func isInt(t types.Type) bool { return types.Identical(types.Default(t), types.Typ[types.Int]) }

// elem returns the element type of a slice, or nil.
func elem(t types.Type) types.Type {
	if slice, ok := t.Underlying().(*types.Slice); ok {
		return slice.Elem()
	}
	return nil
}

func all[T any](s []T, test func(T) bool) bool {
	return !slices.ContainsFunc(s, func(x T) bool { return !test(x) })
}

// inList reports whether several statements may stand in the place of stmt.
func inList(stmt typed.Node) bool {
	kind := stmt.Role()
	return kind == edge.BlockStmt_List || kind == edge.CaseClause_Body || kind == edge.CommClause_Body
}

// onlyElse returns the one statement in the else block of n, or nil. That is
// where a rewrite leaves the original code, which is not to be rewritten again.
func onlyElse(n ast.Node) ast.Node {
	if branch, ok := n.(*ast.IfStmt); ok {
		if block, ok := branch.Else.(*ast.BlockStmt); ok && len(block.List) == 1 {
			return block.List[0]
		}
	}
	return nil
}

// mentions reports whether the function uses the package with this path.
func (f *function) mentions(path string) bool {
	return typed.AnySyntax(f.decl, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		obj := f.TypesInfo.Uses[id]
		return obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == path
	})
}

// everyPass returns the loop around n, if that counts in ones from 0 to its
// limit without fail, and evaluates n on each pass. Otherwise it returns nil.
func (f *function) everyPass(n typed.Node) *prove.Counter {
	c := f.Counter(n.Loop())
	if c == nil || !c.Rises() || c.Start.OK() || !n.Unconditional(c.Loop.Body()) || c.Loop.Body().Jumps() || c.Var != nil && !isInt(c.Var.Type()) {
		return nil
	}
	return c
}

// count returns the number of passes of a loop from 0, as a size for make.
func count(c *prove.Counter) string {
	if c.Over.OK() || c.Count > 0 {
		return c.Limit()
	}
	return "max(" + c.Limit() + ", 0)"
}

// invariant reports whether x has one value while the statement n runs, and can be evaluated before it.
func (f *function) invariant(x, n typed.Node) bool {
	return f.Region(n).Invariant(x.Syntax().(ast.Expr), new(prove.Guard))
}

// hoisted returns a caveat for evaluating the invariant x before loop, or "" if that cannot matter.
func hoisted(x, loop typed.Node) string {
	if !x.Any(func(n typed.Node) bool { return n.Var() != nil && !prove.Private(n.Var(), loop) }) && !x.Any(typed.Is[*ast.IndexExpr]) && !x.Any(typed.Is[*ast.StarExpr]) {
		return ""
	}
	return fmt.Sprintf("%s is then evaluated even if the loop makes no pass", x)
}

// statementOf returns the statement of a block or a case that holds n, if code
// put just before it would run exactly when n does, and see the same variables.
func statementOf(n typed.Node) typed.Node {
	s := n
	for ; s.Role() != edge.BlockStmt_List && s.Role() != edge.CaseClause_Body; s = s.Parent() {
		if s.Role() == edge.File_Decls {
			return typed.Node{}
		}
	}
	switch syntax := s.Syntax().(type) {
	case *ast.AssignStmt, *ast.IncDecStmt, *ast.ReturnStmt, *ast.ExprStmt, *ast.SendStmt:
	case *ast.IfStmt:
		if syntax.Init != nil && !s.Sub(syntax.Init).Contains(n) {
			return typed.Node{}
		}
	default:
		return typed.Node{}
	}
	// Go leaves open whether n is read before or after a call that follows it.
	runsFirst := func(other typed.Node) bool {
		receive, _ := other.Syntax().(*ast.UnaryExpr)
		return (other.IsRealCall() || receive != nil && receive.Op == token.ARROW) && !other.Contains(n) && !s.Body().Contains(other)
	}
	if !n.Unconditional(s) || s.Any(runsFirst) {
		return typed.Node{}
	}
	return s
}

// results returns what each return statement of the function around n gives as result i.
// It reports false if one does not spell that out.
func results(n typed.Node, i int) (values []typed.Node, ok bool) {
	f := n.Func()
	for ret := range f.All((*ast.ReturnStmt)(nil)) {
		if ret.Func() != f {
			continue
		}
		given := ret.Syntax().(*ast.ReturnStmt).Results
		if len(given) <= i {
			return nil, false
		}
		values = append(values, ret.Sub(given[i]))
	}
	return values, true
}

// failing reports whether block ends in a panic, or by returning a new error.
func failing(block typed.Node) bool {
	statements := block.Statements()
	if len(statements) == 0 {
		return false
	}
	switch last := statements[len(statements)-1]; s := last.Syntax().(type) {
	case *ast.ExprStmt:
		return last.Sub(s.X).Calls("panic")
	case *ast.ReturnStmt:
		return len(s.Results) > 0 && last.Sub(s.Results[len(s.Results)-1]).Calls("fmt.Errorf", "errors.New")
	}
	return false
}

// literal returns the T{...} of &T{...}, or the zero Node.
func literal(n typed.Node) typed.Node {
	if u, ok := n.Syntax().(*ast.UnaryExpr); ok && u.Op == token.AND && typed.Is[*ast.CompositeLit](n.Sub(u.X)) {
		return n.Sub(u.X)
	}
	return typed.Node{}
}

// holder returns the local that the value n is, or is the first value of, or nil.
func holder(n typed.Node) *types.Var {
	if typed.Is[*ast.Ident](n) {
		return n.Local()
	} else if x := n.AssignedTo(); x.Local() != nil && x.Pkg.Decl(x.Local()) == x {
		return x.Local()
	}
	return nil
}

// owned reports whether every mention of v, in every build, is known, and v is not a parameter.
func (f *function) owned(v *types.Var) bool {
	return v != nil && (v.Kind() == types.LocalVar || v.IsField() || v.Kind() == types.PackageVar) && f.SeesAllUses(v)
}

// given returns the value that use, a mention of a variable or field, is set to, or the zero Node.
func given(use typed.Node) typed.Node {
	if use.Role() == edge.KeyValueExpr_Key && use.Var().IsField() {
		return use.Parent().Sub(use.Parent().Syntax().(*ast.KeyValueExpr).Value)
	}
	if left, op, right := use.Parent().Assignment(); left == use && op == token.ASSIGN {
		return right
	}
	return typed.Node{}
}

// sequence reports whether x is a slice or a string.
func sequence(x typed.Node) bool { return elem(x.Type()) != nil || typed.Has(x.Type(), types.IsString) }

// reslice returns x[from:to] in a form that panics if x is shorter than that,
// whatever its capacity.
func reslice(x typed.Node, from, to string) string {
	if elem(x.Type()) == nil {
		return fmt.Sprintf("%s[%s:%s]", x, from, to)
	}
	return fmt.Sprintf("%s[%s:%s:len(%[1]s)]", x, from, to)
}
