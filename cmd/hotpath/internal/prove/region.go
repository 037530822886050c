package prove

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Guard is conditions that are tested in order, so each may rely on those before.
type Guard []string

// Add appends the conditions that g lacks.
func (g *Guard) Add(conditions ...string) {
	for _, c := range conditions {
		if !slices.Contains(*g, c) {
			*g = append(*g, c)
		}
	}
}

// String returns the conjunction, on lines of a readable length.
func (g Guard) String() string {
	const width = 80
	var lines []string
	for _, c := range g {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(c) < width {
			lines[last] += " && " + c
		} else {
			lines = append(lines, c)
		}
	}
	return strings.Join(lines, " &&\n")
}

// A Region is a loop, or another statement that counts as a loop of one pass.
type Region struct {
	*View
	Loop typed.Node

	effects *effects // once they are needed
}

// Region returns that of the statement n.
func (v *View) Region(n typed.Node) *Region { return &Region{View: v, Loop: n} }

// Declares reports whether the declaration of obj is in the region.
func (r *Region) Declares(obj types.Object) bool {
	return obj != nil && typed.Within(obj.Pos(), r.Loop.Syntax())
}

// Invariant reports whether e has one value throughout the loop, and can be
// evaluated ahead of it with no effect. It adds to g what keeps that from panicking.
func (r *Region) Invariant(e ast.Expr, g *Guard) bool {
	if r.IsConstant(e) {
		return !typed.AnySyntax(e, func(n ast.Node) bool {
			id, ok := n.(*ast.Ident)
			return ok && r.Declares(r.TypesInfo.ObjectOf(id))
		})
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return r.Invariant(e.X, g)
	case *ast.BinaryExpr:
		switch e.Op {
		case token.QUO, token.REM, token.SHL, token.SHR: // which can panic, or take their type from the context
			if !r.IsConstant(e.Y) {
				return false
			}
		}
		return r.IsBasic(e, types.IsInteger) && r.Invariant(e.X, g) && r.Invariant(e.Y, g)
	case *ast.CallExpr:
		if x := r.LengthOf(e); x != nil {
			return r.Indexable(x, g)
		}
		name := r.Builtin(e)
		return (name == "min" || name == "max" || r.Find(e).IsConversion()) && r.IsBasic(e, types.IsInteger) &&
			!slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return !r.Invariant(arg, g) })
	}
	return r.Stationary(e, g) && r.unchanged(e)
}

// Stationary is like Invariant, for the address of e.
func (r *Region) Stationary(e ast.Expr, g *Guard) bool {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return r.Stationary(e.X, g)
	case *ast.Ident:
		v := r.Variable(e)
		return v != nil && !r.Declares(v)
	case *ast.StarExpr:
		return r.follows(e.X, g)
	case *ast.SelectorExpr:
		switch sel := r.TypesInfo.Selections[e]; {
		case sel == nil || sel.Kind() != types.FieldVal:
			return false
		case !sel.Indirect():
			return r.Stationary(e.X, g)
		default: // unless it is promoted, perhaps through another pointer
			return len(sel.Index()) == 1 && r.follows(e.X, g)
		}
	case *ast.IndexExpr:
		if !r.Indexable(e.X, g) || !r.IsInt(e.Index) || !r.Invariant(e.Index, g) {
			return false
		}
		if !r.IsConstant(e.Index) {
			g.Add("0 <= " + r.Source(e.Index))
		}
		g.Add(r.Source(e.Index) + " < len(" + r.Source(e.X) + ")")
		return true
	}
	return false
}

func (r *Region) follows(pointer ast.Expr, g *Guard) bool {
	if !typed.Under[*types.Pointer](r.TypeOf(pointer)) || !r.Invariant(pointer, g) {
		return false
	}
	g.Add(r.Source(pointer) + " != nil")
	return true
}

// Indexable reports whether x stands for the same elements throughout the loop.
func (r *Region) Indexable(x ast.Expr, g *Guard) bool {
	switch t := r.TypeOf(x).Underlying().(type) {
	case *types.Array:
		return r.Stationary(x, g)
	case *types.Pointer:
		return typed.Under[*types.Array](t.Elem()) && r.follows(x, g)
	}
	return (typed.Under[*types.Slice](r.TypeOf(x)) || r.IsBasic(x, types.IsString)) && r.Invariant(x, g)
}

// unchanged reports whether the loop leaves the value stored at e alone.
func (r *Region) unchanged(e ast.Expr) bool {
	read := r.locate(r.Expr(e))
	if Private(read.root, r.Loop) {
		return !r.ChangedIn(read.root, r.Loop.Syntax())
	} else if r.effects == nil {
		r.effects = r.effectsOf(r.Loop.Syntax())
	}
	// Reading what the loop might not have read could race with another goroutine.
	if r.effects.opaque || !r.AlwaysEvaluates(e) {
		return false
	}
	return !slices.ContainsFunc(r.effects.stores, func(store location) bool {
		return store.mayChange(read) && !Private(store.root, r.Loop)
	})
}

// AlwaysEvaluates reports whether the loop's header evaluates e, or else each
// way through its body.
func (r *Region) AlwaysEvaluates(e ast.Expr) bool {
	var evaluates func(ast.Node) bool
	evaluates = func(code ast.Node) (found bool) {
		if code == nil {
			return false
		}
		ast.Inspect(code, func(n ast.Node) bool {
			if x, ok := n.(ast.Expr); found || ok && r.Same(x, e) {
				found = true
				return false
			}
			switch n := n.(type) {
			case *ast.BlockStmt:
				for _, stmt := range n.List {
					if found = evaluates(stmt); found || typed.AnySyntax(stmt, jumps) {
						break
					}
				}
			case *ast.IfStmt:
				found = evaluates(n.Init) || evaluates(n.Cond) || evaluates(n.Body) && evaluates(n.Else)
			case *ast.CaseClause, *ast.CommClause:
			case *ast.BinaryExpr:
				found = evaluates(n.X) || n.Op != token.LAND && n.Op != token.LOR && evaluates(n.Y)
			default:
				return true
			}
			return false
		})
		return found
	}
	if typed.Is[*ast.ForStmt](r.Loop) || typed.Is[*ast.RangeStmt](r.Loop) {
		return e.Pos() < r.Loop.Body().Syntax().Pos() || evaluates(r.Loop.Body().Syntax())
	}
	return evaluates(r.Loop.Syntax())
}

func jumps(n ast.Node) bool {
	return typed.IsSyntax[*ast.BranchStmt](n) || typed.IsSyntax[*ast.ReturnStmt](n)
}
