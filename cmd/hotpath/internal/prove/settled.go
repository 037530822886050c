package prove

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Unsettled returns a name in code that may, in another build, stand for a thing
// of another kind or type, or the zero Node. Portable speaks for the values of constants.
func (v *View) Unsettled(code ast.Node) (name typed.Node) {
	for n := range ast.Preorder(code) {
		if id, ok := n.(*ast.Ident); ok && !v.Settled(v.Info.Uses[id]) {
			return v.Find(id)
		} else if selector, ok := n.(*ast.SelectorExpr); ok && v.Info.Selections[selector] != nil {
			// A method or field of another build may hide one that is promoted in this.
			through := embedded(v.Info.Selections[selector])
			if through != nil && v.named().members[selector.Sel.Name] || slices.ContainsFunc(through, func(field *types.Var) bool { return !v.Settled(field) }) {
				return v.Find(selector.Sel)
			}
		}
	}
	return typed.Node{}
}

// Settled reports whether obj is of the same kind and type in every build.
func (v *View) Settled(obj types.Object) bool {
	switch obj.(type) {
	case nil, *types.PkgName, *types.Label:
		return true
	}
	settled, known := v.settled[obj]
	if known {
		return settled
	}
	v.settled[obj] = true // a cycle adds nothing
	switch {
	case obj.Pkg() == nil:
		settled = obj.Parent() != types.Universe || !v.Declared(obj.Name())
	case obj.Pkg() == v.Types:
		settled = v.Always(obj.Pos()) && !slices.ContainsFunc(typeSources(v.Decl(obj), obj), v.givesUnsettledType)
	case v.isStandard(obj.Pkg()):
		settled = obj.Pkg().Path() != "syscall"
	case !v.Outlives || v.builds.constants && isConstant(obj):
		paths := []string{v.Fset.PositionFor(obj.Pos(), false).Filename}
		if variable, ok := obj.(*types.Var); ok && !variable.IsField() { // its type may be inferred from any file
			others, _ := filepath.Glob(filepath.Join(filepath.Dir(paths[0]), "*.go"))
			paths = append(paths, others...)
		}
		settled = !slices.ContainsFunc(paths, func(path string) bool { return !strings.HasSuffix(path, "_test.go") && !unconstrained(path) })
		if named, ok := obj.Type().(interface{ Obj() *types.TypeName }); ok {
			settled = settled && v.Settled(named.Obj())
		}
		settled = settled && v.settledAliases(obj.Type())
	}
	v.settled[obj] = settled
	return settled
}

// settledAliases reports whether the aliases among t, its elements and its results stand for the same types in every build.
func (v *View) settledAliases(t types.Type) bool {
	switch t := t.(type) {
	case *types.Alias:
		return v.Settled(t.Obj()) && v.settledAliases(t.Rhs())
	case *types.Signature:
		return !slices.ContainsFunc(slices.Collect(t.Results().Variables()), func(result *types.Var) bool { return !v.settledAliases(result.Type()) })
	case *types.Map:
		return v.settledAliases(t.Key()) && v.settledAliases(t.Elem())
	case interface{ Elem() types.Type }:
		return v.settledAliases(t.Elem())
	}
	return true
}

func isConstant(obj types.Object) bool {
	_, ok := obj.(*types.Const)
	return ok
}

// typeSources returns the syntax from which obj, declared by name, takes its type.
func typeSources(name typed.Node, obj types.Object) (sources []ast.Node) {
	if field, ok := obj.(*types.Var); ok && field.Embedded() && name.OK() {
		return []ast.Node{name.Up((*ast.Field)(nil)).Syntax().(*ast.Field).Type}
	}
	switch decl := name.Parent().Syntax().(type) {
	case *ast.Field:
		return []ast.Node{decl.Type}
	case *ast.FuncDecl:
		return []ast.Node{decl.Type}
	case *ast.TypeSpec:
		return []ast.Node{decl.Type}
	case *ast.RangeStmt:
		return []ast.Node{decl.X}
	case *ast.ValueSpec:
		if _, constant := obj.(*types.Const); constant && decl.Values == nil { // it repeats an earlier one
			return []ast.Node{name.Parent().Parent().Syntax()}
		} else if decl.Type != nil {
			return []ast.Node{decl.Type}
		}
	case *ast.AssignStmt:
		if name.Parent().Role() == edge.TypeSwitchStmt_Assign {
			for _, clause := range name.Parent().Parent().Syntax().(*ast.TypeSwitchStmt).Body.List {
				for _, t := range clause.(*ast.CaseClause).List {
					sources = append(sources, t)
				}
			}
		}
	}
	_, values := typed.Sides(name.Parent().Syntax())
	for _, value := range values {
		sources = append(sources, value)
	}
	return sources
}

// givesUnsettledType passes over fields and methods, which are judged where they are selected.
func (v *View) givesUnsettledType(source ast.Node) (unsettled bool) {
	ast.Inspect(source, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.StructType, *ast.InterfaceType, *ast.BlockStmt:
			return false
		case *ast.CompositeLit:
			unsettled = unsettled || n.Type != nil && v.givesUnsettledType(n.Type)
			return false
		case *ast.Ident:
			unsettled = unsettled || !v.Settled(v.Info.Uses[n])
		}
		return !unsettled
	})
	return unsettled
}

// unconstrained reports whether a file of another package is in every build.
func unconstrained(path string) bool {
	header, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && constraintOf(path, header) == ""
}
