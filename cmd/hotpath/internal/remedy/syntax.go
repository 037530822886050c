package remedy

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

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

func untitle(name string) string {
	runes := []rune(name)
	return strings.ToLower(string(runes[0])) + string(runes[1:])
}

// declared returns the function that the declaration around n declares, or nil.
func declared(n typed.Node) *types.Func {
	if decl, ok := n.Up((*ast.FuncDecl)(nil)).Syntax().(*ast.FuncDecl); ok {
		f, _ := n.Pkg.TypesInfo.Defs[decl.Name].(*types.Func)
		return f
	}
	return nil
}

// isRealCall reports whether n is a call of anything but a built-in or a type.
func isRealCall(n typed.Node) bool {
	_, builtin := n.Callee().(*types.Builtin)
	return typed.Is[*ast.CallExpr](n) && !builtin && !n.IsConversion()
}

// everyPass returns the loop around n, if that counts in ones from 0 to its
// limit without fail, and evaluates n on each pass.
func everyPass(n typed.Node) (typed.Counter, bool) {
	c, ok := n.Loop().Counter()
	return c, ok && c.Step == 1 && !c.Start.OK() && n.Unconditional(c.Loop.Body()) && !c.Loop.Body().Jumps() &&
		(c.Var == nil || isInt(c.Var.Type()))
}

// count returns the number of passes of a loop from 0, as a size for make.
func count(c typed.Counter) string {
	if c.Over.OK() || c.Count > 0 {
		return c.Limit
	}
	return "max(" + c.Limit + ", 0)"
}

// hoisted returns a caveat for evaluating exprs before loop, if one of them follows
// a pointer that only the loop's body is known to follow. Otherwise it returns "".
func hoisted(loop typed.Node, exprs ...typed.Node) string {
	body := loop.Func().Body()
	for _, x := range exprs {
		for n := range x.All((*ast.SelectorExpr)(nil)) {
			p := followed(n)
			earlier := func(other typed.Node) bool {
				return other.Syntax().Pos() < loop.Body().Syntax().Pos() && followed(other).String() == p.String() &&
					followed(other).Var() == p.Var() && other.Unconditional(body)
			}
			if p.OK() && !body.Any(earlier) {
				return fmt.Sprintf("a nil %s then panics even if the loop would not have used it", p)
			}
		}
	}
	return ""
}

// followed returns the pointer p of the field p.f, or the zero Node.
func followed(n typed.Node) typed.Node {
	if s, ok := n.Syntax().(*ast.SelectorExpr); ok && n.Var() != nil {
		if _, pointer := n.Sub(s.X).Type().Underlying().(*types.Pointer); pointer {
			return n.Sub(s.X)
		}
	}
	return typed.Node{}
}

// caveats joins those that are not empty.
func caveats(each ...string) string {
	return strings.Join(slices.DeleteFunc(each, func(s string) bool { return s == "" }), "; ")
}

// statementOf returns the statement of a block or a case that holds n, if code
// put just before it would run exactly when n does, and see the same variables.
func statementOf(n typed.Node) typed.Node {
	s := n
	for ; s.Cursor.ParentEdgeKind() != edge.BlockStmt_List && s.Cursor.ParentEdgeKind() != edge.CaseClause_Body; s = s.Parent() {
		if s.Cursor.ParentEdgeKind() == edge.File_Decls {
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
	runsFirst := func(call typed.Node) bool { return isRealCall(call) && call.Syntax().End() <= n.Syntax().Pos() }
	if !n.Unconditional(s) || s.Any(runsFirst) {
		return typed.Node{}
	}
	return s
}

// confined reports whether no mention of the slice, array or pointer v can keep
// a reference to its memory, other than those that allowed accepts.
func confined(pkg *typed.Package, v *types.Var, allowed func(typed.Node) bool) bool {
	owner := pkg.Decl(v).Func()
	return all(pkg.Uses(v), func(use typed.Node) bool {
		for use.Cursor.ParentEdgeKind() == edge.SliceExpr_X {
			use = use.Parent()
		}
		switch parent := use.Parent(); {
		case use.Func() != owner:
			return false
		case use.Cursor.ParentEdgeKind() == edge.IndexExpr_X:
			return parent.Access() != typed.Exposed
		case use.Cursor.ParentEdgeKind() == edge.RangeStmt_X:
			// The values of an array come from a copy, and those of a pointer to it do not.
			_, array := use.Type().Underlying().(*types.Array)
			return !array || parent.Syntax().(*ast.RangeStmt).Value == nil
		case typed.Is[*ast.GoStmt](parent.Parent()), typed.Is[*ast.DeferStmt](parent.Parent()):
			return false
		case parent.Calls("len", "cap", "copy", "clear"):
			return true
		case parent.IsConversion():
			return typed.Has(parent.Type(), types.IsString)
		}
		callee, _ := use.Parent().Callee().(*types.Func)
		if callee != nil && callee.Pkg() != nil && callee.Pkg().Path() == "encoding/binary" && strings.Contains(callee.Name(), "int") {
			return !strings.HasPrefix(callee.Name(), "Append")
		}
		return allowed(use)
	})
}

func nothing(typed.Node) bool { return false }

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
