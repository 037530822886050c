package eval

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// expr returns the value of x.
func (e *evaluator) expr(x ast.Expr) *code.Expr {
	if x == nil {
		return nil
	}
	y := e.value(e.place(x))
	methodValue := y.Op == code.Member && typed.Under[*types.Signature](y.Type)
	e.unsettled = e.unsettled || methodValue || y.Op != code.Call && !e.steady(y) && e.Boxed(x)
	return y
}

// values is expr for a list, which may be one call with any number of results.
func (e *evaluator) values(list []ast.Expr) (values []*code.Expr) {
	if len(list) == 1 {
		if call, ok := ast.Unparen(list[0]).(*ast.CallExpr); ok && e.Info.Types[call].Value == nil {
			return e.call(call)
		}
	}
	for _, x := range list {
		values = append(values, e.expr(x))
	}
	return values
}

// place is expr, except that it does not read the variable or element that x may be.
func (e *evaluator) place(x ast.Expr) *code.Expr {
	e.grow()
	y := e.translate(x)
	if y.Source == nil {
		y.Source = x
	}
	e.unsettled = e.unsettled || unsettles(y)
	return y
}

func (e *evaluator) translate(x ast.Expr) *code.Expr {
	if tv := e.Info.Types[x]; tv.Value != nil {
		return e.constant(x, tv)
	} else if tv.IsType() {
		return e.verbatim(x)
	}
	switch x := x.(type) {
	case *ast.Ident:
		return e.ident(x)
	case *ast.ParenExpr:
		y := e.place(x.X)
		y.Parens = true
		return y
	case *ast.SelectorExpr:
		return e.selector(x)
	case *ast.StarExpr:
		return deref(e.expr(x.X), e.typeOf(x))
	case *ast.UnaryExpr:
		return e.unary(x)
	case *ast.BinaryExpr:
		return e.binary(x)
	case *ast.IndexExpr:
		if !typed.Under[*types.Signature](e.typeOf(x.X)) {
			return e.indexExpr(x)
		}
	case *ast.SliceExpr:
		return e.slice(x)
	case *ast.TypeAssertExpr:
		return &code.Expr{Op: code.Assert, Type: e.typeOf(x), Args: []*code.Expr{e.expr(x.X), e.verbatim(x.Type)}}
	case *ast.CallExpr:
		return e.call(x)[0]
	case *ast.CompositeLit:
		return e.composite(x)
	case *ast.FuncLit:
		e.note(x.Pos(), "left as it is: a function literal is not expanded")
	}
	return e.verbatim(x)
}

// foldable reports whether values of type t are worked out here. Floating-point
// numbers never are, since they round by the target.
func (e *evaluator) foldable(t types.Type) bool {
	return typed.Has(t, types.IsInteger|types.IsBoolean) && e.Spellable(t)
}

func (e *evaluator) constant(x ast.Expr, tv types.TypeAndValue) *code.Expr {
	t, val, portable := e.instance.apply(types.Default(tv.Type)), tv.Value, e.Portable(x) && e.SettledPlace(x)
	if typed.Has(t, types.IsInteger) {
		val = constant.ToInt(val)
	}
	if !portable || !e.foldable(t) || wrap(val, t) == nil {
		y := e.verbatim(x)
		y.Constant, y.Bare, y.Written = true, true, true
		if portable && val.Kind() == constant.String {
			y.Val = val
		}
		return y
	}
	y := code.NewConst(val, t)
	y.Written = true
	switch x := x.(type) {
	case *ast.BasicLit:
		y.Text, y.Bare = x.Value, true
	case *ast.Ident:
		if e.Info.Uses[x].Parent() == e.Types.Scope() {
			y.Text, y.Bare = x.Name, true
		}
	}
	return y
}

func (e *evaluator) ident(id *ast.Ident) *code.Expr {
	obj := e.Info.Uses[id]
	if id.Name == "_" {
		return code.NewBlank()
	} else if x := e.env[obj]; x != nil {
		return x.Clone()
	}
	x := &code.Expr{Op: code.Global, Text: id.Name, Safe: true}
	if pkg := obj.Pkg(); pkg != nil && pkg != e.Types {
		x.Args = []*code.Expr{{Op: code.Package, Pkg: pkg, Safe: true}}
	}
	switch obj := obj.(type) {
	case *types.Nil:
		x.Type, x.Bare = obj.Type(), true
	case *types.Var:
		x.Type, x.Table = e.typeOfName(obj), e.table(obj, id.Pos())
	}
	return x
}

func (e *evaluator) selector(x *ast.SelectorExpr) *code.Expr {
	selection := e.Info.Selections[x]
	if selection == nil {
		return e.ident(x.Sel)
	} else if selection.Kind() == types.MethodExpr {
		return e.verbatim(x)
	}
	of := e.place(x.X)
	y := &code.Expr{Op: code.Member, Text: x.Sel.Name, Type: e.typeOf(x)}
	if selection.Kind() == types.FieldVal && len(selection.Index()) == 1 && of.Type != unknown {
		of = pointee(of)
		y.Op, y.Safe, y.Table = code.Field, true, e.entry(of.Table, selection.Index()[0], y.Type)
	}
	y.Args = []*code.Expr{of}
	return y
}

func (e *evaluator) unary(x *ast.UnaryExpr) *code.Expr {
	if x.Op == token.AND {
		return addr(e.place(x.X), e.typeOf(x))
	}
	operand := e.expr(x.X)
	if y := foldUnary(x.Op, operand); y != nil {
		return y
	}
	y := &code.Expr{Op: code.Unary, Tok: x.Op, Type: e.typeOf(x), Args: []*code.Expr{e.unfold(operand)}, Safe: x.Op != token.ARROW}
	if x.Op == token.ARROW {
		return e.ordered(y)
	}
	return y
}

func (e *evaluator) binary(x *ast.BinaryExpr) *code.Expr {
	if x.Op == token.LAND || x.Op == token.LOR {
		return e.logical(x)
	}
	left, right, t := e.expr(x.X), e.expr(x.Y), e.typeOf(x)
	if y := fold(x.Op, left, right, t); y != nil && e.foldable(t) {
		return y
	}
	if left.Constant && right.Constant {
		left, right = e.unfold(left), e.unfold(right)
	}
	right = e.rightOperand(x.Op, left, right)
	if !code.IsShift(x.Op) && !right.Loose() {
		bare(left, right.Type)
	}
	return &code.Expr{Op: code.Binary, Tok: x.Op, Type: t, Args: []*code.Expr{left, right}, Safe: code.SafeOp(x.Op, left, right)}
}

// rightOperand returns y as it must be written in x op y.
func (e *evaluator) rightOperand(op token.Token, x, y *code.Expr) *code.Expr {
	switch {
	case y.Op != code.Const:
		return y
	case code.IsShift(op):
		// The compiler refuses a negative count, and vet one that leaves no bits.
		e.gains |= y.Loops
		if n, ok := y.Int(); !ok || n >= width(x.Type) {
			return e.unfold(y)
		}
		return bare(y, y.Type)
	case op == token.QUO || op == token.REM:
		if e.gains |= y.Loops; constant.Sign(y.Val) == 0 {
			return e.unfold(y)
		}
	}
	if x.Loose() {
		return y
	}
	return bare(y, x.Type)
}

func (e *evaluator) logical(x *ast.BinaryExpr) *code.Expr {
	left, t := e.expr(x.X), e.typeOf(x)
	if left.Op == code.Const && t == types.Typ[types.Bool] {
		if constant.BoolVal(left.Val) == (x.Op == token.LOR) {
			return derived(left)
		}
		right := e.expr(x.Y)
		if right.Op == code.Const {
			right = derived(right)
			right.Loops |= left.Loops
			return right
		} else if right.Op == code.Binary && right.Tok.Precedence() <= token.LAND.Precedence() {
			return right
		}
		// Its reads are made now, and not after the calls that follow.
		return e.ordered(&code.Expr{Op: code.Binary, Tok: x.Op, Type: t, Args: []*code.Expr{derived(left), right}, Safe: true})
	}
	if y := e.asBranch(x, left); y != nil {
		return y
	}
	thaw := e.freeze()
	right := e.expr(x.Y)
	thaw()
	if left.Constant && right.Constant {
		left, right = e.unfold(left), e.unfold(right)
	}
	return e.ordered(&code.Expr{Op: code.Binary, Tok: x.Op, Type: t, Args: []*code.Expr{left, right}, Safe: true})
}

func (e *evaluator) conversion(call *ast.CallExpr) *code.Expr {
	x, t := e.expr(call.Args[0]), e.typeOf(call)
	if x.Op == code.Const && e.foldable(t) {
		if val := wrap(x.Val, t); val != nil {
			y := code.NewConst(val, t)
			y.Loops = x.Loops
			return y
		}
	}
	if !typed.Under[*types.Interface](t) || code.IsTypeParam(t) {
		x = e.unfold(x)
	}
	y := code.NewConvert(e.verbatim(ast.Unparen(call.Fun)), x)
	if typed.Under[*types.Slice](x.Type) || typed.Under[*types.Slice](t) {
		y.Safe = false // it may read memory, or allocate
		if typed.Has(x.Type, types.IsString) {
			return e.ordered(y)
		}
	}
	return y
}

// verbatim returns n as its source text, with the names that it takes from outside kept live.
func (e *evaluator) verbatim(n ast.Node) *code.Expr {
	y := e.verbatimBetween(n, n.Pos(), n.End())
	if x, ok := n.(ast.Expr); ok {
		y.Type, y.Safe = e.typeOf(x), true
		switch x := x.(type) {
		case *ast.BinaryExpr:
			y.Tok = x.Op
		case *ast.UnaryExpr, *ast.StarExpr:
			y.Tok = token.MUL
		}
	}
	return y
}

func (e *evaluator) verbatimBetween(root ast.Node, start, end token.Pos) *code.Expr {
	y := &code.Expr{Op: code.Verbatim}
	text := func(end token.Pos) { y.Parts = append(y.Parts, strings.ReplaceAll(e.Text(start, end), "\r", "")) }
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok {
			return true
		} else if len(stack) > 0 {
			if selector, ok := stack[len(stack)-1].(*ast.SelectorExpr); ok && selector.Sel == id {
				return true
			}
		}
		if x := e.outside(id); x != nil {
			text(id.Pos())
			x.Stored = x.Op == code.Local && e.Find(id).Access() == typed.Written
			y.Args, start = append(y.Args, x), id.End()
		}
		return true
	})
	text(end)
	return y
}

// outside returns what must stand for id in copied text, or nil if id itself can.
func (e *evaluator) outside(id *ast.Ident) *code.Expr {
	obj := e.Info.Uses[id]
	if obj == nil {
		obj = e.Info.Defs[id]
	}
	if name, ok := obj.(*types.PkgName); ok {
		return &code.Expr{Op: code.Package, Pkg: name.Imported(), Safe: true}
	} else if x := e.env[obj]; x != nil {
		return x.Clone()
	} else if obj == nil || obj.Pkg() == nil || obj.Parent() != obj.Pkg().Scope() {
		return nil
	} else if obj.Pkg() != e.Types { // a dot import
		return e.ident(id)
	}
	return nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
