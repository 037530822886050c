package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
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

func (p *pass) locate(e ast.Expr) location {
	loc := location{typ: p.TypesInfo.TypeOf(e), class: anywhere}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		loc.class = e.Name
	case *ast.SelectorExpr:
		if p.TypesInfo.Selections[e] != nil {
			loc.class = "." + e.Sel.Name
		}
	case *ast.IndexExpr:
		loc.class = element
	}
	for p.whole(e) != nil {
		if e = p.whole(e); is[*types.Interface](p.under(e)) {
			return loc // a type parameter, which may be a slice
		}
	}
	loc.root = p.variable(e)
	return loc
}

// mayChange reports whether assigning to loc can change read, which is an
// integer, a string, a slice or a pointer.
func (loc location) mayChange(read location) bool {
	if loc.root != nil && read.root != nil && loc.root != read.root {
		return false
	}
	var alike bool
	switch t := loc.typ.Underlying().(type) {
	case *types.Struct, *types.Array:
		return true
	case *types.Interface:
		return is[*types.TypeParam](types.Unalias(loc.typ))
	case *types.Basic:
		alike = types.Identical(t, read.typ.Underlying())
	case *types.Slice:
		alike = is[*types.Slice](read.typ.Underlying())
	case *types.Pointer:
		alike = is[*types.Pointer](read.typ.Underlying())
	}
	return alike && (loc.class == read.class || loc.class == anywhere || read.class == anywhere)
}

// effects is what some code, and the functions that it calls, may change.
type effects struct {
	stores []location
	opaque bool // it calls unknown code, or lets the stores of other goroutines show
	seen   []*ast.FuncDecl
}

func (p *pass) addEffects(fx *effects, code ast.Node) {
	store := func(targets ...ast.Expr) {
		for _, e := range targets {
			if e != nil && p.TypesInfo.TypeOf(e) != nil { // not the blank identifier
				fx.stores = append(fx.stores, p.locate(e))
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
			t := p.under(n.X)
			fx.opaque = fx.opaque || is[*types.Chan](t) || is[*types.Signature](t) || is[*types.Interface](t)
		case *ast.SendStmt, *ast.GoStmt:
			fx.opaque = true
		case *ast.UnaryExpr:
			fx.opaque = fx.opaque || n.Op == token.ARROW
		case *ast.CallExpr:
			p.addCall(fx, n)
		}
	}
}

func (p *pass) addCall(fx *effects, call *ast.CallExpr) {
	switch p.builtin(call) {
	case "len", "cap", "min", "max", "make", "new", "panic", "delete", "real", "imag", "complex":
		return
	case "append", "copy", "clear":
		if slice, ok := p.under(call.Args[0]).(*types.Slice); ok {
			fx.stores = append(fx.stores, location{typ: slice.Elem(), class: element})
			return
		}
	}
	fn := typeutil.StaticCallee(p.TypesInfo, call)
	if p.isConversion(call) || fn != nil && onlyComputes(fn) {
		return
	}
	if fn == nil || p.definition(fn) == nil {
		fx.opaque = true
	} else if decl := p.definition(fn); !fx.opaque && !slices.Contains(fx.seen, decl) {
		fx.seen = append(fx.seen, decl)
		p.addEffects(fx, decl.Body)
	}
}

// onlyComputes reports whether fn is a standard function that changes nothing.
func onlyComputes(fn *types.Func) bool {
	switch fn.Pkg().Path() {
	case "math", "math/bits", "unicode":
		return true
	case "unicode/utf8":
		return !strings.HasPrefix(fn.Name(), "Encode") && !strings.HasPrefix(fn.Name(), "Append")
	}
	return false
}
