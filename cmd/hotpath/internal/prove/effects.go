package prove

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A location is storage that an expression reads or assigns.
type location struct {
	typ  types.Type
	root *types.Var // that it is part of; nil if a pointer or slice leads to it

	// Without package unsafe, a variable, a field and an element are never the
	// same storage, nor are two of them with different names.
	class string
}

const (
	element  = "[]"
	anywhere = "*"
)

func (p *Package) locate(n typed.Node) location {
	loc := location{typ: n.Type(), class: anywhere}
	switch e := n.Syntax().(type) {
	case *ast.Ident:
		loc.class = e.Name
	case *ast.SelectorExpr:
		if p.Info.Selections[e] != nil {
			loc.class = "." + e.Sel.Name
		}
	case *ast.IndexExpr:
		loc.class = element
	}
	for n.Whole().OK() {
		if n = n.Whole(); typed.Under[*types.Interface](n.Type()) {
			return loc // a type parameter, which may be a slice
		}
	}
	loc.root = p.Variable(n.Syntax().(ast.Expr))
	return loc
}

// mayChange reports whether assigning to loc can change read.
func (loc location) mayChange(read location) bool {
	compound := func(t types.Type) bool {
		_, generic := types.Unalias(t).(*types.TypeParam)
		return generic || typed.Under[*types.Struct](t) || typed.Under[*types.Array](t)
	}
	if loc.root != nil && read.root != nil && loc.root != read.root {
		return false
	} else if compound(loc.typ) || compound(read.typ) {
		return true
	}
	stored, loaded := loc.typ.Underlying(), read.typ.Underlying()
	alike := reflect.TypeOf(stored) == reflect.TypeOf(loaded) && (!typed.Under[*types.Basic](stored) || types.Identical(stored, loaded))
	return alike && (loc.class == read.class || loc.class == anywhere || read.class == anywhere)
}

// effects is what some code, and the functions that it calls, may do.
type effects struct {
	stores []location
	opaque bool // it calls unknown code, or lets the stores of other goroutines show
	frames bool // it may reach runtime.Caller or its like, as a logger does
}

func (v *View) effectsOf(code ast.Node) *effects {
	fx := new(effects)
	store := func(targets ...ast.Expr) {
		for _, e := range targets {
			if e != nil && v.Info.TypeOf(e) != nil { // not the blank identifier
				fx.stores = append(fx.stores, v.locate(v.Expr(e)))
			}
		}
	}
	for n := range ast.Preorder(code) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			store(n.Lhs...)
		case *ast.IncDecStmt:
			store(n.X)
		case *ast.RangeStmt:
			store(n.Key, n.Value)
			calls := typed.Under[*types.Signature](v.TypeOf(n.X)) || typed.Under[*types.Interface](v.TypeOf(n.X))
			fx.opaque, fx.frames = fx.opaque || calls || typed.Under[*types.Chan](v.TypeOf(n.X)), fx.frames || calls
		case *ast.SendStmt, *ast.GoStmt:
			fx.opaque = true
		case *ast.UnaryExpr:
			fx.opaque = fx.opaque || n.Op == token.ARROW
		case *ast.CallExpr:
			v.addCall(fx, n)
		}
	}
	return fx
}

func (v *View) addCall(fx *effects, call *ast.CallExpr) {
	switch v.Builtin(call) {
	case "":
	case "len", "cap", "min", "max", "make", "new", "panic", "delete", "real", "imag", "complex":
		return
	case "append", "copy", "clear":
		if slice, ok := v.TypeOf(call.Args[0]).Underlying().(*types.Slice); ok {
			fx.stores = append(fx.stores, location{typ: slice.Elem(), class: element})
			return
		}
		fallthrough
	default:
		fx.opaque = true
		return
	}
	fn, _ := typeutil.Callee(v.Info, call).(*types.Func)
	switch {
	case v.Find(call).IsConversion() || fn != nil && onlyComputes(fn):
	case fn == nil: // the body of a literal is seen where it stands
		fx.opaque, fx.frames = true, fx.frames || !typed.IsSyntax[*ast.FuncLit](call.Fun)
	case v.Definition(fn) == nil:
		fx.opaque, fx.frames = true, fx.frames || !v.isStandard(fn.Pkg()) || fn.Pkg() != nil && slices.Contains([]string{"log", "runtime", "testing"}, top(fn.Pkg().Path()))
	default:
		callee := v.summary(v.Definition(fn))
		fx.stores, fx.opaque, fx.frames = append(fx.stores, callee.stores...), fx.opaque || callee.opaque, fx.frames || callee.frames
	}
}

// summary returns the effects of decl that its callers can see.
func (v *View) summary(decl *ast.FuncDecl) *effects {
	const mostStores = 64 // so that long chains of calls take linear time
	if fx := v.summaries[decl]; fx != nil {
		return fx
	}
	v.summaries[decl] = &effects{opaque: true, frames: true} // for recursion too
	if v.Unsettled(decl.Body).OK() {                         // it may call or store to something else in another build
		return v.summaries[decl]
	}
	all, fx := v.effectsOf(decl.Body), new(effects)
	for _, loc := range all.stores {
		if (loc.root == nil || !IsLocal(loc.root)) && len(fx.stores) < mostStores && !slices.Contains(fx.stores, loc) {
			fx.stores = append(fx.stores, loc)
		}
	}
	fx.opaque, fx.frames = all.opaque || len(fx.stores) == mostStores, all.frames
	v.summaries[decl] = fx
	return fx
}

// MayCountFrames reports whether code might reach runtime.Caller or its like. It
// follows the package's own functions, and trusts only the standard library's
// functions and interfaces besides.
func (v *View) MayCountFrames(code ast.Node) bool { return v.effectsOf(code).frames }

// Definition returns the declaration of fn, if it has one with a body in every build.
func (v *View) Definition(fn *types.Func) *ast.FuncDecl {
	if decl := v.FuncDecl(fn); decl != nil && decl.Body != nil && v.Always(decl.Pos()) {
		return decl
	}
	return nil
}

func top(path string) string {
	first, _, _ := strings.Cut(path, "/")
	return first
}

// isStandard reports whether pkg is the universe, or a public standard package unrelated to p.
func (p *Package) isStandard(pkg *types.Package) bool {
	if pkg == nil {
		return true
	}
	imported, first := p.Imports[pkg.Path()], top(pkg.Path())
	return !strings.Contains(first, ".") && first != "internal" && first != top(p.PkgPath) && (imported == nil || imported.Module == nil)
}

// onlyComputes reports whether fn is a standard function that changes nothing.
func onlyComputes(fn *types.Func) bool {
	if fn.Pkg() == nil {
		return false
	}
	switch fn.Pkg().Path() {
	case "math", "math/bits", "unicode":
		return true
	case "unicode/utf8":
		return !strings.HasPrefix(fn.Name(), "Encode") && !strings.HasPrefix(fn.Name(), "Append")
	}
	return false
}
