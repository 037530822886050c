package prove

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Footprint is what evaluating an expression can do. Go orders the calls in a
// statement, but not the loads and panics around them: those may move when an
// edit adds or removes a call, or a conversion to an interface.
type Footprint struct {
	Acts bool // it calls unknown code, which may write anything or panic

	// Of the parts that are not within such a call:
	Loads      bool // one reads what a call could change
	nilPanic   bool // one follows a pointer; all such panics are alike
	otherPanic bool
}

// MayPanic reports whether a part that is not within a call can.
func (a Footprint) MayPanic() bool { return a.nilPanic || a.otherPanic }

// Inert reports whether it cannot matter when, or how often, the expression is evaluated within its statement.
func (a Footprint) Inert() bool { return a == Footprint{} }

func (a Footprint) feelsCalls() bool { return a.Loads || a.MayPanic() }

func (a Footprint) racesToPanic(b Footprint) bool {
	return a.otherPanic && b.MayPanic() || b.otherPanic && a.MayPanic()
}

// Footprint returns that of the expressions together.
func (p *Package) Footprint(exprs ...typed.Node) (a Footprint) {
	for _, e := range exprs {
		ast.Inspect(e.Syntax(), func(syntax ast.Node) bool {
			x, ok := syntax.(ast.Expr)
			return ok && !p.IsConstant(x) && !p.Info.Types[x].IsType() && a.add(p.Find(x))
		})
	}
	return a
}

// add counts the outermost operation of n, and reports whether its operands count too.
func (a *Footprint) add(n typed.Node) bool {
	switch x := n.Syntax().(type) {
	case *ast.FuncLit:
		return false
	case *ast.Ident:
		a.Loads = a.Loads || n.Var() != nil && !n.Var().IsField() && !Private(n.Var(), n)
	case *ast.SelectorExpr:
		if s := n.Pkg.TypesInfo.Selections[x]; s != nil && (s.Indirect() || s.Kind() != types.FieldVal) {
			a.Loads, a.nilPanic = true, true
		}
	case *ast.StarExpr:
		a.Loads, a.nilPanic = true, true
	case *ast.IndexExpr:
		m, isMap := n.Sub(x.X).Type().Underlying().(*types.Map)
		a.Loads = true
		a.otherPanic = a.otherPanic || !isMap || !typed.Under[*types.Basic](m.Key()) || n.Access() != typed.Read
	case *ast.SliceExpr, *ast.TypeAssertExpr:
		a.otherPanic = true
	case *ast.CompositeLit:
		a.otherPanic = a.otherPanic || typed.Under[*types.Map](n.Type())
	case *ast.UnaryExpr:
		a.Acts = a.Acts || x.Op == token.ARROW
		return x.Op != token.ARROW && (x.Op != token.AND || !typed.IsSyntax[*ast.Ident](x.X))
	case *ast.BinaryExpr:
		switch left, right := n.Sub(x.X), n.Sub(x.Y); x.Op {
		case token.QUO, token.REM, token.SHL, token.SHR:
			a.otherPanic = a.otherPanic || right.Const() == nil
		case token.EQL, token.NEQ:
			a.otherPanic = a.otherPanic || !typed.Under[*types.Basic](left.Type()) && !n.Pkg.TypesInfo.Types[x.Y].IsNil()
		}
	case *ast.CallExpr:
		return a.addCall(n)
	}
	return true
}

func (a *Footprint) addCall(call typed.Node) bool {
	args := call.Args()
	switch {
	case call.IsConversion():
		fromSlice := !typed.Under[*types.Basic](args[0].Type())
		a.Loads = a.Loads || fromSlice
		a.otherPanic = a.otherPanic || fromSlice && !typed.Has(call.Type(), types.IsString)
	case call.Calls("len", "cap"):
		a.Loads = a.Loads || !typed.Under[*types.Basic](args[0].Type()) && !typed.Under[*types.Slice](args[0].Type())
	case call.Calls("min", "max"):
	case worksOnText(call):
		a.Loads = a.Loads || slices.ContainsFunc(args, func(arg typed.Node) bool { return !typed.Under[*types.Basic](arg.Type()) })
	default:
		a.Acts = true
		return false
	}
	return true
}

// worksOnText reports whether call is of a standard function that neither writes, panics nor calls back.
func worksOnText(call typed.Node) bool {
	fn, ok := call.Callee().(*types.Func)
	if !ok || fn.Pkg() == nil || fn.Signature().Recv() != nil {
		return false
	}
	return call.Calls("strconv.Itoa", "strconv.Quote") ||
		fn.Pkg().Path() == "strings" && !strings.Contains(fn.Name(), "Func") && !strings.HasSuffix(fn.Name(), "Special") && !call.Calls("strings.Map", "strings.Repeat")
}

// OrderFree reports whether operands give the same values, effects and panic in
// any order of evaluation that keeps their calls in order.
func (p *Package) OrderFree(operands ...typed.Node) bool {
	var earlier []Footprint
	for _, operand := range operands {
		a := p.Footprint(operand)
		if slices.ContainsFunc(earlier, func(b Footprint) bool {
			return a.Acts && b.feelsCalls() || b.Acts && a.feelsCalls() || a.racesToPanic(b)
		}) {
			return false
		}
		earlier = append(earlier, a)
	}
	return true
}

// Floats reports whether it cannot matter to the rest of its statement if the
// expression n, whose operands have the footprint a, is a call or is not.
func (p *Package) Floats(n typed.Node, a Footprint) bool {
	for at := n; a.feelsCalls(); at = at.Parent() {
		parent := at.Parent()
		switch s := parent.Syntax().(type) {
		case *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.RangeStmt, *ast.CaseClause:
			return true
		case *ast.BinaryExpr:
			if s.Op == token.LAND || s.Op == token.LOR { // which finish their left side first, as a call would
				return true
			}
		}
		for child := range parent.Cursor.Children() {
			if other := p.Find(child.Node()); other != at {
				if b := p.Footprint(other); b.Acts && other.Syntax().Pos() > n.Syntax().Pos() || a.racesToPanic(b) {
					return false
				}
			}
		}
		if _, ok := parent.Syntax().(ast.Expr); !ok || parent.IsRealCall() {
			break
		}
	}
	return true
}
