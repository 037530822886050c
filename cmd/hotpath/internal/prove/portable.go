package prove

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// The standard packages whose constants and types are the same on every target,
// with those below them, and the exceptions.
var (
	portablePackages = []string{"crypto", "encoding", "hash", "image", "math", "time", "unicode"}
	wordSized        = []string{"MaxInt", "MinInt", "MaxUint", "UintSize"}
)

// Portable reports whether the constant expression x has the same value in every build.
func (v *View) Portable(x ast.Expr) bool {
	ok := true
	ast.Inspect(x, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			ok = ok && v.portableName(v.Info.Uses[n])
		case *ast.UnaryExpr:
			basic, _ := v.Info.TypeOf(n).Underlying().(*types.Basic)
			ok = ok && (n.Op != token.XOR || basic != nil && basic.Kind() != types.Uint && basic.Kind() != types.Uintptr)
		case *ast.CallExpr:
			if v.Info.Types[n.Fun].IsBuiltin() && len(n.Args) == 1 && v.Info.Types[n.Args[0]].Value == nil {
				_, predeclared := ast.Unparen(n.Fun).(*ast.Ident)
				name := types.ExprString(n.Fun)
				ok = ok && predeclared && (name == "len" || name == "cap") && !v.Unsettled(n).OK() && v.FixedArray(v.Info.TypeOf(n.Args[0])) != nil
				return false
			}
		}
		return ok
	})
	return ok
}

func (v *View) portableName(obj types.Object) bool {
	switch obj.(type) {
	case *types.PkgName:
		return true
	case *types.TypeName:
		return v.Spellable(obj.Type())
	case *types.Builtin:
		return obj.Pkg() == nil && !v.Declared(obj.Name())
	case *types.Const:
	default:
		return false
	}
	if obj.Pkg() != v.Types {
		return portableImport(obj)
	}
	ok, done := v.constants[obj]
	if !done {
		_, value := v.Spec(obj)
		ok = v.Always(obj.Pos()) && v.Spellable(types.Default(obj.Type())) && !v.rebinds(value) && v.Portable(value)
		v.constants[obj] = ok
	}
	return ok
}

func portableImport(obj types.Object) bool {
	if obj.Pkg() == nil {
		return true
	}
	top, _, _ := strings.Cut(obj.Pkg().Path(), "/")
	return slices.Contains(portablePackages, top) && !slices.Contains(wordSized, obj.Name())
}

// Spec returns the type and the value with which a constant or variable is declared. Either may be nil.
func (p *Package) Spec(obj types.Object) (t, value ast.Expr) {
	name, _ := p.declaration(obj)
	_, i := name.ParentEdge()
	_, repeats := obj.(*types.Const) // one without a value repeats the last with
	for c := name.Parent(); ; c, _ = c.PrevSibling() {
		if spec := c.Node().(*ast.ValueSpec); spec.Values != nil {
			return spec.Type, spec.Values[min(i, len(spec.Values)-1)]
		} else if !repeats {
			return spec.Type, nil
		}
	}
}

// rebinds reports whether the value of a local constant has a name that means another
// thing when the value is repeated, as in const (n = n * 2; m). Only the last meaning is known.
func (p *Package) rebinds(value ast.Expr) bool {
	spec := p.Find(value).Parent()
	return p.Find(value).Any(func(n typed.Node) bool {
		id, _ := n.Syntax().(*ast.Ident)
		c, ok := p.Info.Uses[id].(*types.Const)
		return ok && spec.Func().OK() && spec.Syntax().Pos() <= c.Pos() && c.Pos() < spec.Parent().Syntax().End()
	})
}

// embedded returns the fields that a promoted field or method is reached through, outermost first.
func embedded(s *types.Selection) (through []*types.Var) {
	t := s.Recv()
	for _, i := range s.Index()[:len(s.Index())-1] {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if fields, ok := t.Underlying().(*types.Struct); ok {
			through, t = append(through, fields.Field(i)), fields.Field(i).Type()
		}
	}
	return through
}

// SettledType reports whether what is known of the type of x holds in every build.
// A type that x spells out does, though its name may not: see Spellable.
func (v *View) SettledType(x ast.Expr) bool {
	tv := v.Info.Types[x]
	switch v.Info.TypeOf(x).(type) {
	case nil, *types.Signature, *types.Tuple:
		return true
	}
	switch x := ast.Unparen(x).(type) {
	case *ast.CompositeLit:
		return x.Type != nil || v.SettledPlace(x)
	case *ast.BinaryExpr:
		if x.Op.Precedence() == token.EQL.Precedence() {
			return true
		}
	case *ast.CallExpr:
		if v.Info.Types[x.Fun].IsType() {
			return true
		}
	}
	return tv.IsType() || !v.Unsettled(x).OK()
}

// SettledPlace reports whether the place of x gives the same type in every build to
// what has none of its own: a constant, or a literal within a literal.
func (v *View) SettledPlace(x ast.Expr) bool {
	n := v.Find(x)
	var from []ast.Expr
	switch parent := n.Parent().Syntax().(type) {
	case *ast.ParenExpr, *ast.UnaryExpr, *ast.KeyValueExpr:
		return v.SettledPlace(parent.(ast.Expr))
	case *ast.BinaryExpr:
		if shift := parent.Op == token.SHL || parent.Op == token.SHR; shift && parent.Y == x {
			return true
		} else if !shift && v.Unsettled(parent).OK() {
			return false
		}
		return !v.untyped(parent) || v.SettledPlace(parent)
	case *ast.CompositeLit:
		if from = []ast.Expr{parent.Type}; parent.Type == nil {
			return v.SettledPlace(parent)
		}
		if fields, ok := v.Info.TypeOf(parent).Underlying().(*types.Struct); ok {
			return !v.Unsettled(parent.Type).OK() && !slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return !v.Settled(f) })
		}
	case *ast.CallExpr:
		if fn, ok := typeutil.Callee(v.Info, parent).(*types.Func); ok && fn.Signature().TypeParams() == nil {
			from = []ast.Expr{parent.Fun}
		} else if !v.Info.Types[parent.Fun].IsType() {
			from = []ast.Expr{parent}
		}
	case *ast.AssignStmt:
		from = parent.Lhs
	case *ast.IndexExpr:
		from = []ast.Expr{parent.X}
	case *ast.SendStmt:
		from = []ast.Expr{parent.Chan}
	case *ast.CaseClause:
		if s, ok := n.Parent().Parent().Parent().Syntax().(*ast.SwitchStmt); ok && s.Tag != nil {
			from = []ast.Expr{s.Tag}
		}
	}
	return !slices.ContainsFunc(from, func(x ast.Expr) bool { return v.Unsettled(x).OK() })
}

// untyped reports whether x may take its type from its place, as 1<<n + 1 does.
func (v *View) untyped(x ast.Expr) bool {
	switch x := ast.Unparen(x).(type) {
	case *ast.UnaryExpr:
		return v.untyped(x.X)
	case *ast.BinaryExpr:
		return x.Op.Precedence() != token.EQL.Precedence() && v.untyped(x.X) && (x.Op == token.SHL || x.Op == token.SHR || v.untyped(x.Y))
	}
	return v.Info.Types[x].Value != nil
}

// FixedArray returns the array that t is or points to, if that has the same length in every build.
func (v *View) FixedArray(t types.Type) *types.Array {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	array, _ := t.Underlying().(*types.Array)
	length := v.arrays[array]
	if length == nil || !v.Always(length.Pos()) || !v.settledName(t) {
		return nil
	}
	literal, counted := length.(*ast.CompositeLit)
	if !counted {
		literal = &ast.CompositeLit{Elts: []ast.Expr{&ast.KeyValueExpr{Key: length}}}
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && !v.Portable(pair.Key) {
			return nil
		}
	}
	return array
}

// settledName reports whether t, if it is a name, stands for the same type in every build.
func (v *View) settledName(t types.Type) bool {
	named, ok := t.(interface{ Obj() *types.TypeName })
	if !ok {
		return true
	}
	obj := named.Obj()
	if obj.Pkg() != v.Types {
		return portableImport(obj)
	}
	c, declared := v.declaration(obj)
	if !declared || !v.Always(obj.Pos()) {
		return false
	}
	spec, ok := c.Parent().Node().(*ast.TypeSpec)
	return ok && v.settledName(v.Info.TypeOf(spec.Type))
}

// Spellable reports whether types.TypeString gives a name for t that means t in
// every build, and anywhere in the package.
func (v *View) Spellable(t types.Type) bool {
	switch t := t.(type) {
	case *types.Basic:
		return t.Info()&types.IsUntyped == 0 && t.Kind() != types.UnsafePointer
	case *types.Pointer:
		return v.Spellable(t.Elem())
	case *types.Slice:
		return v.Spellable(t.Elem())
	case *types.Array:
		return v.FixedArray(t) != nil && v.Spellable(t.Elem())
	case interface {
		types.Type
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		obj := t.Obj()
		visible := obj.Pkg() == nil || obj.Parent() == v.Types.Scope() || obj.Exported() && slices.Contains(v.Types.Imports(), obj.Pkg())
		return visible && t.TypeArgs().Len() == 0 && v.settledName(t)
	}
	return false
}
