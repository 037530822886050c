package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A guard is conditions that are tested in order, so each may rely on those before.
type guard []string

func (g *guard) add(conditions ...string) {
	for _, c := range conditions {
		if !slices.Contains(*g, c) {
			*g = append(*g, c)
		}
	}
}

func (g guard) String() string {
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

// invariant reports whether e has one value throughout the loop, and can be
// evaluated ahead of it with no effect. It adds to g what keeps that from panicking.
func (l *loop) invariant(e ast.Expr, g *guard) bool {
	if l.isConstant(e) {
		return !has(e, func(n ast.Node) bool {
			id, ok := n.(*ast.Ident)
			return ok && l.declares(l.TypesInfo.ObjectOf(id))
		})
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.invariant(e.X, g)
	case *ast.BinaryExpr:
		switch e.Op {
		case token.QUO, token.REM, token.SHL, token.SHR: // which can panic, or take their type from the context
			if !l.isConstant(e.Y) {
				return false
			}
		}
		return l.isBasic(e, types.IsInteger) && l.invariant(e.X, g) && l.invariant(e.Y, g)
	case *ast.CallExpr:
		if x := l.lengthOf(e); x != nil {
			return l.indexable(x, g)
		}
		name := l.builtin(e)
		return (name == "min" || name == "max" || l.isConversion(e)) && l.isBasic(e, types.IsInteger) &&
			!slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return !l.invariant(arg, g) })
	}
	t := l.under(e)
	return (l.isBasic(e, types.IsInteger|types.IsString) || is[*types.Slice](t) || is[*types.Pointer](t)) && l.stationary(e, g) && l.unchanged(e)
}

// stationary is like invariant, for the address of e.
func (l *loop) stationary(e ast.Expr, g *guard) bool {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.stationary(e.X, g)
	case *ast.Ident:
		v := l.variable(e)
		return v != nil && !l.declares(v)
	case *ast.StarExpr:
		return l.follows(e.X, g)
	case *ast.SelectorExpr:
		switch sel := l.TypesInfo.Selections[e]; {
		case sel == nil || sel.Kind() != types.FieldVal:
			return false
		case !sel.Indirect():
			return l.stationary(e.X, g)
		default: // unless it is promoted, perhaps through another pointer
			return len(sel.Index()) == 1 && l.follows(e.X, g)
		}
	case *ast.IndexExpr:
		if !l.indexable(e.X, g) || !l.isInt(e.Index) || !l.invariant(e.Index, g) {
			return false
		}
		if !l.isConstant(e.Index) {
			g.add("0 <= " + l.text(e.Index))
		}
		g.add(l.text(e.Index) + " < len(" + l.text(e.X) + ")")
		return true
	}
	return false
}

func (l *loop) follows(pointer ast.Expr, g *guard) bool {
	if !is[*types.Pointer](l.under(pointer)) || !l.invariant(pointer, g) {
		return false
	}
	g.add(l.text(pointer) + " != nil")
	return true
}

// indexable reports whether x stands for the same elements throughout the loop.
func (l *loop) indexable(x ast.Expr, g *guard) bool {
	switch t := l.under(x).(type) {
	case *types.Array:
		return l.stationary(x, g)
	case *types.Pointer:
		return is[*types.Array](t.Elem().Underlying()) && l.follows(x, g)
	}
	return (is[*types.Slice](l.under(x)) || l.isBasic(x, types.IsString)) && l.invariant(x, g)
}

// unchanged reports whether the loop leaves the value stored at e alone.
func (l *loop) unchanged(e ast.Expr) bool {
	read := l.locate(e)
	private := l.private(read.root, l.node)
	// Reading what the loop might not have read could race with another goroutine.
	if !private && (l.effects.opaque || !l.alwaysEvaluates(e)) {
		return false
	}
	return !slices.ContainsFunc(l.effects.stores, func(store location) bool {
		if store.root != read.root && (private || l.private(store.root, l.node)) {
			return false
		}
		return store.mayChange(read)
	})
}

// alwaysEvaluates reports whether the loop's header evaluates e, or else each
// way through its body.
func (l *loop) alwaysEvaluates(e ast.Expr) bool {
	key := l.key(e)
	var evaluates func(ast.Node) bool
	evaluates = func(code ast.Node) (found bool) {
		if code == nil {
			return false
		}
		ast.Inspect(code, func(n ast.Node) bool {
			if x, ok := n.(ast.Expr); found || ok && l.key(x) == key {
				found = true
				return false
			}
			switch n := n.(type) {
			case *ast.BlockStmt:
				for _, stmt := range n.List {
					if found = evaluates(stmt); found || has(stmt, jumps) {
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
	return e.Pos() < l.body.Pos() || evaluates(l.body)
}

func jumps(n ast.Node) bool { return is[*ast.BranchStmt](n) || is[*ast.ReturnStmt](n) }
