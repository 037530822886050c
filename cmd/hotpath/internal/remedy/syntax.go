package remedy

import (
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
		case use.Cursor.ParentEdgeKind() == edge.RangeStmt_X, parent.Calls("len", "cap", "copy", "clear"):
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
