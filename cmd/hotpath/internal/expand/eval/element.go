package eval

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

func addr(x *code.Expr, t types.Type) *code.Expr {
	return &code.Expr{Op: code.Addr, Type: t, Args: []*code.Expr{x}, Table: x.Table, Safe: true}
}

func deref(x *code.Expr, t types.Type) *code.Expr {
	if y := pointee(x); y != x {
		return y
	}
	return &code.Expr{Op: code.Deref, Type: t, Args: []*code.Expr{x}, Safe: typed.Under[*types.Pointer](x.Type)}
}

// pointee returns x for &x, and anything else as it is.
func pointee(x *code.Expr) *code.Expr {
	if x.Op == code.Addr && x.Args[0].Op != code.Composite {
		return x.Args[0]
	}
	return x
}

// window returns the array that x is a slice of, and the bounds, if they are constants.
func (e *evaluator) window(x *code.Expr) (array *code.Expr, low, high int, ok bool) {
	if x.Op != code.Slice || !x.Safe {
		return nil, 0, 0, false
	}
	low, _ = x.Args[1].Int()
	if high, ok = x.Args[2].Int(); !ok {
		high = int(typed.ArrayOf(x.Args[0].Type).Len())
	}
	return x.Args[0], low, high, true
}

// length returns len(x), if that is the same in every run and build.
func (e *evaluator) length(x *code.Expr) (n int, known bool) {
	if _, low, high, ok := e.window(x); ok {
		return high - low, true
	}
	switch {
	case x.Type == nil:
	case x.Op == code.Verbatim && x.Val != nil:
		return len(constant.StringVal(x.Val)), true
	case e.FixedArray(x.Type) != nil:
		return int(e.FixedArray(x.Type).Len()), true
	case x.Table != nil && x.Table.Op == code.Composite && typed.Under[*types.Slice](x.Type):
		return slices.Max(append(slices.Clip(x.Table.Keys), -1)) + 1, true
	}
	return 0, false
}

func (e *evaluator) indexExpr(x *ast.IndexExpr) *code.Expr {
	of, i := e.place(x.X), e.expr(x.Index)
	if typed.Under[*types.Map](of.Type) {
		return &code.Expr{Op: code.Index, Type: e.typeOf(x), Args: []*code.Expr{of, i}}
	}
	return e.index(of, i, e.typeOf(x))
}

// index returns of[i], which has type t.
func (e *evaluator) index(of, i *code.Expr, t types.Type) *code.Expr {
	of = pointee(of)
	length, known := e.length(of)
	n, isConst := i.Int()
	y := &code.Expr{Op: code.Index, Type: t, Args: []*code.Expr{of, i}}
	switch {
	case !isConst || known && n >= length || !known && !typed.Under[*types.Slice](of.Type) && (of.Constant || !typed.Has(of.Type, types.IsString)):
		y.Args[1] = e.unfold(i)
		y.Safe = known && of.Op != code.Slice && i.Op == code.Local && 0 < i.Var.Below && i.Var.Below <= length
		return y
	case !known:
		bare(i, i.Type)
		return y
	case of.Op == code.Verbatim && of.Val != nil:
		return result(constant.MakeInt64(int64(constant.StringVal(of.Val)[n])), types.Universe.Lookup("byte").Type(), i.Loops)
	}
	if array, low, _, ok := e.window(of); ok {
		return e.index(array, result(constant.MakeInt64(int64(low+n)), types.Typ[types.Int], i.Loops|loopsIn(of)), t)
	}
	bare(i, i.Type)
	y.Safe, y.Table = true, e.entry(of.Table, n, t)
	if base, _ := y.Base(); base.Op == code.Local && base.Table == nil && !i.Written {
		e.gains |= loopsIn(y)
		e.selected++
	}
	return y
}

func (e *evaluator) slice(x *ast.SliceExpr) *code.Expr {
	of := pointee(e.place(x.X))
	bounds := e.bounds(x.Low, x.High, x.Max)
	if !x.Slice3 {
		bounds = bounds[:2]
	}
	length, known := e.length(of)
	known = known && of.Table == nil || known && typed.ArrayOf(of.Type) != nil
	// The compiler refuses constant bounds that it can see to be wrong.
	valid, constants, least := known || typed.Under[*types.Slice](of.Type) || typed.Has(of.Type, types.IsString) && !of.Constant, true, 0
	for _, bound := range bounds {
		if n, ok := bound.Int(); ok {
			valid, least = valid && n >= least && (!known || n <= length), n
		} else if bound != nil {
			valid, constants = valid && !bound.Constant, false
		}
	}
	for i, bound := range bounds {
		if valid && bound != nil {
			bare(bound, bound.Type)
		} else {
			bounds[i] = e.unfold(bound)
		}
	}
	y := &code.Expr{Op: code.Slice, Type: e.typeOf(x), Args: append([]*code.Expr{of}, bounds...)}
	if !valid || !constants || !known || x.Slice3 {
		return e.ordered(y)
	}
	if array, low, _, ok := e.window(of); ok {
		from, _ := bounds[0].Int()
		if to, ok := bounds[1].Int(); ok {
			length = to
		}
		y.Loops = loopsIn(y)
		y.Args = []*code.Expr{array, code.NewInt(low + from), code.NewInt(low + length)}
	}
	if y.Safe = typed.ArrayOf(y.Args[0].Type) != nil && stable(addr(y.Args[0], nil)); y.Indirect() {
		y.Safe = stable(y.Args[0])
	}
	if y.Total() {
		return y
	}
	return e.ordered(y)
}

func (e *evaluator) composite(x *ast.CompositeLit) *code.Expr {
	y := &code.Expr{Op: code.Composite, Type: e.typeOf(x), Args: []*code.Expr{nil}, Keys: []int{}}
	if x.Type != nil {
		y.Args[0] = e.verbatim(x.Type)
	}
	fields, _ := y.Type.Underlying().(*types.Struct)
	y.Safe = fields != nil || typed.Under[*types.Array](y.Type) || typed.Under[*types.Slice](y.Type)
	numbered, next := y.Safe, 0
	if !numbered { // a map's entries are stored one by one
		e.unsettled = true
	}
	for _, element := range x.Elts {
		var key *code.Expr
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
			id, _ := pair.Key.(*ast.Ident)
			if field, ok := e.Info.Uses[id].(*types.Var); ok && field.IsField() {
				if key = (&code.Expr{Op: code.Verbatim, Parts: []string{id.Name}, Safe: true}); fields != nil {
					next = slices.Index(slices.Collect(fields.Fields()), field)
				}
			} else {
				key = e.unfold(e.expr(pair.Key)) // a map's constant keys must differ
				next, ok = key.Int()
				numbered = numbered && ok
			}
		}
		value := e.expr(element)
		if list, ok := y.Type.Underlying().(interface{ Elem() types.Type }); ok {
			bare(value, list.Elem())
		}
		if key != nil {
			value = &code.Expr{Op: code.Pair, Args: []*code.Expr{key, value}, Safe: true}
		}
		y.Args, y.Keys, next = append(y.Args, value), append(y.Keys, next), next+1
	}
	if !numbered || slices.Contains(y.Keys, -1) {
		y.Keys = nil
	}
	return y
}

// isTable reports whether x is a constant, or a literal of nothing else.
func isTable(x *code.Expr) bool {
	switch x.Op {
	case code.Pair:
		return isTable(x.Args[1])
	case code.Composite:
		return x.Keys != nil && !slices.ContainsFunc(x.Args[1:], func(y *code.Expr) bool { return !isTable(y) })
	}
	return x.Constant
}

// entry returns what a table, which may be nil, has at key. That has type t.
func (e *evaluator) entry(table *code.Expr, key int, t types.Type) *code.Expr {
	if table == nil || table.Op != code.Composite {
		return nil
	}
	x := table.Element(key)
	if x == nil {
		return e.zero(t)
	} else if !types.Identical(x.Type, t) {
		return nil
	}
	return x
}

// table returns the literal that a package-level variable holds for good, or nil.
func (e *evaluator) table(v *types.Var, use token.Pos) *code.Expr {
	literal := e.Literal(v)
	if literal == nil || !e.Settled(v) || !types.Identical(e.typeOf(literal), v.Type()) || !typed.Under[*types.Array](v.Type()) && !typed.Under[*types.Slice](v.Type()) && !typed.Under[*types.Struct](v.Type()) {
		return nil
	}
	why := e.Mutable(v)
	if _, done := e.tables[v]; !done && why == "" {
		if e.tables[v] = e.literal(literal); e.tables[v] != nil {
			e.folded = append(e.folded, v)
		}
	}
	if why == "" && e.tables[v] == nil {
		why = "its entries are not all constants"
	}
	if why != "" {
		e.note(use, "%s is not folded: %s", v.Name(), why)
	}
	return e.tables[v]
}

// literal evaluates the value of a package-level variable, if that is a table.
func (e *evaluator) literal(literal *ast.CompositeLit) *code.Expr {
	var constants func(x ast.Expr) bool
	constants = func(x ast.Expr) bool {
		switch x := x.(type) {
		case *ast.KeyValueExpr:
			return constants(x.Value)
		case *ast.CompositeLit:
			return !slices.ContainsFunc(x.Elts, func(y ast.Expr) bool { return !constants(y) })
		}
		return e.Info.Types[x].Value != nil
	}
	if !constants(literal) {
		return nil
	}
	nodes, steps, order := e.nodes, e.steps, e.order
	e.nodes = -1 << 30 // it is not written down
	x := e.composite(literal)
	if e.nodes, e.steps, e.order = nodes, steps, order; !isTable(x) {
		return nil
	}
	return x
}
