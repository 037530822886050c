package prove

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Literal returns the composite literal with which a package-level variable is declared, or nil.
func (v *View) Literal(table *types.Var) *ast.CompositeLit {
	c, ok := v.declaration(table)
	if !ok {
		return nil
	}
	spec := c.Parent().Node().(*ast.ValueSpec)
	if len(spec.Values) != len(spec.Names) {
		return nil
	}
	_, i := c.ParentEdge()
	literal, _ := ast.Unparen(spec.Values[i]).(*ast.CompositeLit)
	return literal
}

// Mutable says why the variable, or what it refers to, may change after its
// declaration. It returns "" if it cannot.
func (v *View) Mutable(table *types.Var) string {
	why, done := v.tables[table]
	if !done {
		why = v.mutable(table)
		v.tables[table] = why
	}
	return why
}

func (v *View) mutable(table *types.Var) string {
	if table.Kind() == types.PackageVar {
		if table.Exported() {
			return "it is exported"
		} else if !v.Always(table.Pos()) {
			return "it is declared under other build constraints"
		}
		for _, file := range v.Files {
			if !v.alwaysOrTest(file) && file.words()[table.Name()] {
				return filepath.Base(file.Path) + " names it, and is not Go that is always built"
			} else if file.links()[table.Name()] {
				return "a go:linkname directive names it"
			}
		}
	}
	f := v.newFlow()
	for _, use := range v.Uses(table) {
		if !f.readOnly(use.Cursor) {
			at := v.Fset.PositionFor(use.Syntax().Pos(), false)
			return fmt.Sprintf("it may be written through its use at %s:%d", filepath.Base(at.Filename), at.Line)
		}
	}
	return ""
}

// Readers returns the functions whose bodies Mutable had to follow the table into.
func (v *View) Readers(table *types.Var) []*ast.FuncDecl {
	f := v.newFlow()
	for _, use := range v.Uses(table) {
		f.readOnly(use.Cursor)
	}
	return slices.Collect(maps.Keys(f.through))
}

// OnlyReads reports whether the loop writes nothing by way of the values that it takes.
func (v *View) OnlyReads(loop *ast.RangeStmt) bool {
	return v.newFlow().readOnlyValues(loop)
}

// A flow follows the references to a table.
type flow struct {
	*View
	seen    map[*types.Var]bool
	through map[*ast.FuncDecl]bool // the functions that it was passed to
}

func (v *View) newFlow() flow { return flow{v, map[*types.Var]bool{}, map[*ast.FuncDecl]bool{}} }

// readOnly reports whether nothing is written by way of the expression at c,
// which is a table, a part of one, or a reference to either.
func (f flow) readOnly(c inspector.Cursor) bool {
	t, parent := f.Info.TypeOf(c.Node().(ast.Expr)), c.Parent()
	kind, i := c.ParentEdge()
	switch kind {
	case edge.ParenExpr_X, edge.IndexExpr_X, edge.SliceExpr_X, edge.StarExpr_X:
		return f.readOnly(parent)
	case edge.UnaryExpr_X:
		return parent.Node().(*ast.UnaryExpr).Op != token.AND && selfContained(t) || f.readOnly(parent)
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
		return false
	case edge.SelectorExpr_X:
		selection := f.Info.Selections[parent.Node().(*ast.SelectorExpr)]
		if method, ok := selection.Obj().(*types.Func); ok {
			if selfContained(t) && selfContained(method.Signature().Recv().Type()) {
				if decl := f.FuncDecl(method); decl != nil {
					f.through[decl] = true
				}
				return true
			}
			return f.readOnlyParam(method, -1)
		}
		return f.readOnly(parent)
	}
	if selfContained(t) {
		return true
	}
	switch n := parent.Node().(type) {
	case *ast.BinaryExpr:
		return true
	case *ast.RangeStmt:
		return !typed.Under[*types.Signature](t) && f.readOnlyValues(n)
	case *ast.AssignStmt:
		return len(n.Lhs) == len(n.Rhs) && f.readOnlyName(n.Lhs[i])
	case *ast.ValueSpec:
		return len(n.Names) == len(n.Values) && f.readOnlyName(n.Names[i])
	case *ast.CallExpr:
		return kind == edge.CallExpr_Args && f.readOnlyArg(n, i, t)
	}
	return false
}

func (f flow) readOnlyValues(loop *ast.RangeStmt) bool {
	return loop.Value == nil || selfContained(f.Info.TypeOf(loop.Value)) || f.readOnlyName(loop.Value)
}

func (f flow) readOnlyArg(call *ast.CallExpr, i int, t types.Type) bool {
	switch callee := typeutil.Callee(f.Info, call).(type) {
	case *types.Builtin:
		slice, _ := t.Underlying().(*types.Slice)
		copied := i == 1 && slice != nil && selfContained(slice.Elem())
		name := callee.Name()
		return name == "len" || name == "cap" || copied && (name == "copy" || call.Ellipsis.IsValid())
	case *types.Func:
		selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
		if selector != nil && f.From(call.Pos()).Unsettled(selector.X).OK() { // another method, in another build
			return false
		}
		if selection := f.Info.Selections[selector]; selection != nil && selection.Kind() == types.MethodExpr {
			i--
		}
		return f.readOnlyParam(callee, i)
	}
	return false
}

// readOnlyParam follows a reference into parameter i of fn, or for -1 its receiver.
func (f flow) readOnlyParam(fn *types.Func, i int) bool {
	if fn = fn.Origin(); f.Plain[fn] != nil {
		fn = f.Plain[fn]
	}
	decl, sig := f.FuncDecl(fn), fn.Signature()
	switch {
	case decl == nil || decl.Body == nil || !f.alwaysOrTest(f.FileAt(decl.Pos())) || types.Universe.Lookup(fn.Name()) != nil || sig.Variadic() && i >= sig.Params().Len()-1:
		return false
	}
	if f.through[decl] = true; i < 0 {
		return f.readOnlyVar(sig.Recv())
	}
	return f.readOnlyVar(sig.Params().At(i))
}

func (f flow) readOnlyName(x ast.Expr) bool {
	id, ok := ast.Unparen(x).(*ast.Ident)
	if !ok {
		return false
	}
	v, _ := f.Info.ObjectOf(id).(*types.Var)
	return id.Name == "_" || v != nil && f.readOnlyVar(v)
}

// readOnlyVar follows a reference into a variable, which may itself be assigned.
func (f flow) readOnlyVar(v *types.Var) bool {
	if f.seen[v] {
		return true
	}
	f.seen[v] = true
	if v.Kind() == types.PackageVar || v.Kind() == types.ResultVar {
		return false
	}
	return !slices.ContainsFunc(f.Uses(v), func(use typed.Node) bool {
		return use.Role() != edge.AssignStmt_Lhs && !f.readOnly(use.Cursor)
	})
}

// SharedDepth returns after how many indexes or fields any part of a t is selfContained.
func SharedDepth(t types.Type) int { return sharedDepth(t, 0) }

func sharedDepth(t types.Type, depth int) int {
	const never = 9
	if selfContained(t) || depth == never {
		return depth
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return sharedDepth(t.Elem(), depth+1)
	case *types.Slice:
		return sharedDepth(t.Elem(), depth+1)
	case *types.Struct:
		deepest := depth
		for field := range t.Fields() {
			deepest = max(deepest, sharedDepth(field.Type(), depth+1))
		}
		return deepest
	}
	return never
}

// selfContained reports whether a copy of a t shares nothing that can be written.
func selfContained(t types.Type) bool {
	if t == nil {
		return true
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() != types.UnsafePointer
	case *types.Array:
		return selfContained(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return !selfContained(field.Type()) })
	}
	return false
}
