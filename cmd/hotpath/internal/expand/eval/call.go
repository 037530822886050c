package eval

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

func (e *evaluator) builtin(call *ast.CallExpr) string {
	if builtin, ok := typeutil.Callee(e.Info, call).(*types.Builtin); ok && !e.Declared(builtin.Name()) {
		return builtin.Name()
	}
	return ""
}

// call returns the results of an inlined call, or else the call.
func (e *evaluator) call(call *ast.CallExpr) []*code.Expr {
	if e.Info.Types[call.Fun].IsType() {
		return []*code.Expr{e.conversion(call)}
	} else if name := e.builtin(call); name != "" {
		return []*code.Expr{e.builtinCall(call, name)}
	}
	if e.CalleeEarly(call) {
		return []*code.Expr{e.earlyCallee(call)}
	}
	decl, why := e.inlinable(call)
	if decl != nil {
		return e.inline(call, decl)
	} else if why != "" {
		e.note(call.Pos(), "%s is not inlined: %s", oneLine(types.ExprString(call.Fun)), why)
	}
	callee := typeutil.StaticCallee(e.Info, call)
	if values, ok := e.byteOrderCall(call, callee); ok {
		return values
	}
	x := e.newCall(call, e.place(call.Fun))
	if id, ok := ast.Unparen(call.Fun).(*ast.Ident); ok && types.Universe.Lookup(id.Name) != nil { // the built-in one, in some builds
		for i, arg := range x.Args {
			x.Args[i] = e.unfold(arg)
		}
	} else if callee != nil && callee.Signature().TypeParams() == nil && !e.Unsettled(call.Fun).OK() {
		params := e.typeOf(call.Fun).(*types.Signature).Params() // a method expression's begin with the receiver
		for i, arg := range x.Args[1:min(len(x.Args), params.Len()+1)] {
			bare(arg, params.At(i).Type())
		}
		if name := callee.Name(); callee.Pkg().Path() == "math/bits" && !strings.HasPrefix(name, "Div") && !strings.HasPrefix(name, "Rem") {
			if x.Safe = true; strings.HasPrefix(name, "Rotate") {
				e.gains |= x.Args[len(x.Args)-1].Loops
			}
		}
	}
	return []*code.Expr{e.ordered(x)}
}

func (e *evaluator) newCall(call *ast.CallExpr, fun *code.Expr) *code.Expr {
	x := &code.Expr{Op: code.Call, Type: e.typeOf(call), Args: []*code.Expr{fun}}
	for i := range call.Args {
		if len(call.Args) == 1 && typed.Under[*types.Tuple](e.typeOf(call.Args[0])) {
			x.Args = append(x.Args, e.values(call.Args)...)
		} else {
			x.Args = append(x.Args, e.expr(call.Args[i]))
		}
	}
	if call.Ellipsis.IsValid() {
		x.Tok = token.ELLIPSIS
	}
	return x
}

func (e *evaluator) builtinCall(call *ast.CallExpr, name string) *code.Expr {
	measures := name == "len" || name == "cap"
	thaw := func() {}
	if measures && typed.ArrayOf(e.instance.apply(e.Info.TypeOf(call.Args[0]))) != nil { // with no call left in it, it would be a constant
		thaw = e.freeze()
	}
	x := e.newCall(call, e.place(call.Fun))
	thaw()
	args := x.Args[1:]
	switch {
	case measures:
		if n, ok := e.length(args[0]); ok && name == "len" && stable(args[0]) && typed.Under[*types.Slice](args[0].Type) {
			if _, named := call.Args[0].(*ast.Ident); named || args[0].Total() {
				return result(constant.MakeInt64(int64(n)), types.Typ[types.Int], loopsIn(args[0]))
			}
		}
		x.Safe = typed.Under[*types.Slice](args[0].Type) || typed.Has(args[0].Type, types.IsString)
	case (name == "min" || name == "max") && e.foldable(x.Type) && !slices.ContainsFunc(args, func(arg *code.Expr) bool { return arg.Op != code.Const }):
		best := args[0]
		for _, arg := range args {
			if constant.Compare(arg.Val, token.LSS, best.Val) == (name == "min") {
				best = arg
			}
		}
		return result(best.Val, x.Type, loopsIn(x))
	case name != "append" && name != "panic" && name != "delete":
		for i, arg := range args {
			args[i] = e.unfold(arg)
		}
		x.Safe = name == "min" || name == "max"
	}
	return e.ordered(x)
}
