package eval

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strconv"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
)

var byteOrderMethod = regexp.MustCompile(`^\(encoding/binary\.(little|big)Endian\)\.(Put)?Uint(16|32|64)$`)

// byteOrderCall writes out a call such as binary.LittleEndian.Uint32(b), which
// the compiler does not inline into a big function. It joins the bytes again.
func (e *evaluator) byteOrderCall(call *ast.CallExpr, callee *types.Func) (results []*code.Expr, ok bool) {
	if !e.byteOrder || callee == nil || e.frozen > 0 || e.unsettled || len(call.Args) != callee.Signature().Params().Len() {
		return nil, false
	}
	method, selection := byteOrderMethod.FindStringSubmatch(callee.FullName()), e.selection(call)
	if method == nil || selection == nil || selection.Kind() != types.MethodVal || len(selection.Index()) > 1 {
		return nil, false
	}
	order, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr).X.(*ast.SelectorExpr)
	if order == nil || e.Info.Selections[order] != nil { // not the package's variable
		return nil, false
	}
	e.flush(call.Pos())
	bind := &code.Stmt{Kind: code.Assign, Tok: token.DEFINE}
	for i, arg := range call.Args {
		param := callee.Signature().Params().At(i)
		v := &code.Var{Name: []string{"b", "v"}[i], Type: param.Type(), Fixed: true}
		bind.Lhs, bind.Rhs = append(bind.Lhs, v.Ref()), append(bind.Rhs, e.convertTo(e.expr(arg), v.Type, arg.Pos()))
	}
	e.emit(bind)

	bits, _ := strconv.Atoi(method[3])
	byteType := types.Universe.Lookup("byte").Type()
	at := func(i int) *code.Expr {
		return &code.Expr{Op: code.Index, Type: byteType, Args: []*code.Expr{bind.Lhs[0].Clone(), code.NewInt(i)}}
	}
	binary := func(x *code.Expr, op token.Token, y *code.Expr) *code.Expr {
		return &code.Expr{Op: code.Binary, Tok: op, Type: x.Type, Args: []*code.Expr{x, y}, Safe: true}
	}
	shift := func(x *code.Expr, op token.Token, i int) *code.Expr {
		n := 8 * i
		if method[1] == "big" {
			n = bits - 8 - n
		}
		if n == 0 {
			return x
		}
		return binary(x, op, code.NewInt(n))
	}
	e.emit(code.NewAssign(code.NewBlank(), token.ASSIGN, at(bits/8-1)))
	if method[2] != "" {
		for i := range bits / 8 {
			e.emit(code.NewAssign(at(i), token.ASSIGN, code.NewConvert(code.NewType(byteType), shift(bind.Lhs[1].Clone(), token.SHR, i))))
		}
		return nil, true
	}
	word := &code.Var{Name: "word", Type: e.typeOf(call), Fixed: true}
	part := func(i int) *code.Expr { return shift(code.NewConvert(code.NewType(word.Type), at(i)), token.SHL, i) }
	x := part(0)
	for i := 1; i < bits/8; i++ {
		x = binary(x, token.OR, part(i))
	}
	e.emit(code.NewAssign(word.Ref(), token.DEFINE, x))
	return []*code.Expr{word.Ref()}, true
}
