package eval

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// maxDepth keeps the expansions of a long chain of calls from each having all the rest.
const maxDepth = 16

// inlinable returns the declaration that call can be replaced by. If it is one
// of the package's own functions that cannot be, it gives the reason.
func (e *evaluator) inlinable(call *ast.CallExpr) (decl *ast.FuncDecl, obstacle string) {
	callee := typeutil.StaticCallee(e.Info, call)
	if callee == nil {
		return nil, ""
	} else if decl = e.FuncDecl(callee); decl == nil {
		return nil, ""
	} else if obstacle = e.declObstacle(call, decl, callee.Origin().Signature()); obstacle != "" {
		return nil, obstacle
	}
	selection := e.selection(call)
	switch {
	case selection != nil && (selection.Kind() != types.MethodVal || len(selection.Index()) > 1):
		return nil, "it is a promoted method or a method expression"
	case selection != nil && e.Unsettled(ast.Unparen(call.Fun).(*ast.SelectorExpr).X).OK():
		return nil, "its receiver may have another type in another build"
	case len(call.Args) != callee.Signature().Params().Len():
		return nil, "its arguments are the results of another call"
	case e.frozen > 0:
		return nil, "it is in a loop's header, a case, a slice's bound, or the right side of && or ||"
	case e.unsettled:
		return nil, leftOpen
	}
	return decl, ""
}

func (e *evaluator) selection(call *ast.CallExpr) *types.Selection {
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	return e.Info.Selections[selector]
}

func (e *evaluator) declObstacle(call *ast.CallExpr, decl *ast.FuncDecl, sig *types.Signature) string {
	for f, depth := e.frame, 0; f != nil; f = f.caller {
		if depth++; f.decl == decl {
			return "it is recursive"
		} else if depth > maxDepth {
			return fmt.Sprintf("it is more than %d calls deep", maxDepth)
		}
	}
	in := e.instanceOf(call, decl)
	switch {
	case decl.Body == nil:
		return "it has no Go body"
	case !e.Always(decl.Pos()) || !e.SameLanguage(decl.Pos()):
		return "it is declared under other build constraints"
	case prove.CompilerDirective(decl) != "":
		return "it is marked " + prove.CompilerDirective(decl)
	case e.directives.Has(decl, directive.MayAlloc): // a noalloc contract passes over it only as long as it is called
		return "it is marked //hotpath:mayalloc"
	case len(in) == 0 && (sig.TypeParams() != nil || sig.RecvTypeParams() != nil):
		return "it is generic"
	case sig.Variadic():
		return "it is variadic"
	}
	facts := e.facts(decl, in)
	var first ast.Stmt
	for s := range facts.Opaque {
		if first == nil || s.Pos() < first.Pos() {
			first = s
		}
	}
	switch {
	case facts.Obstacle != "":
		return facts.Obstacle
	case first != nil:
		return "it has " + facts.Opaque[first]
	case e.sharesResult(facts, sig):
		return "the address of a result is taken"
	}
	return ""
}

func (e *evaluator) sharesResult(facts *prove.Func, sig *types.Signature) bool {
	return slices.ContainsFunc(slices.Collect(sig.Results().Variables()), func(v *types.Var) bool { return facts.Shared[v] })
}

// inline writes down the body of decl, and returns its results.
func (e *evaluator) inline(call *ast.CallExpr, decl *ast.FuncDecl) (results []*code.Expr) {
	e.flush(call.Pos())
	sig := e.Info.Defs[decl.Name].Type().(*types.Signature)
	in := e.instanceOf(call, decl)
	var params []types.Object
	var args []*code.Expr
	if recv := sig.Recv(); recv != nil {
		params, args = append(params, recv), append(args, e.receiver(ast.Unparen(call.Fun).(*ast.SelectorExpr).X, in.apply(recv.Type())))
	}
	for i := range call.Args {
		params, args = append(params, sig.Params().At(i)), append(args, e.expr(call.Args[i]))
	}
	if !slices.Contains(e.inlined, decl) {
		e.inlined = append(e.inlined, decl)
	}

	e.enter(decl, in)
	for i, t := range append(typesIn(decl.Recv), typesIn(decl.Type.Params)...) {
		args[i] = e.convert(args[i], in.apply(params[i].Type()), t)
	}
	if len(params) > 0 {
		e.define(params, args, true)
	}
	for result := range sig.Results().Variables() {
		v := &code.Var{Name: "r", Type: in.apply(result.Type()), Temp: true}
		e.results, e.tracked[v] = append(e.results, v), true
	}
	e.inlineBody()
	for _, v := range e.results {
		results = append(results, e.value(v.Ref()))
		delete(e.known, v)
	}
	for _, x := range e.env {
		if x.Op == code.Local && decl.Pos() <= x.Var.Pos && x.Var.Pos < decl.End() {
			delete(e.known, x.Var)
		}
	}
	e.frame, e.order = e.caller, order{}
	return results
}

// receiver returns x as a method with a receiver of type t takes it.
func (e *evaluator) receiver(x ast.Expr, t types.Type) *code.Expr {
	switch has, wants := typed.Under[*types.Pointer](e.typeOf(x)), typed.Under[*types.Pointer](t); {
	case wants && !has:
		return addr(e.place(x), t)
	case has && !wants:
		return e.value(deref(e.expr(x), t))
	}
	return e.expr(x)
}

func (e *evaluator) inlineBody() {
	if e.dead {
		return
	}
	e.exit = newBlock(fmt.Sprintf("%sDone", e.decl.Name.Name))
	block := e.exit.stmt
	block.Body = e.collect(func() {
		e.declareResults()
		e.stmts(e.decl.Body.List)
	})
	jumps := !e.exit.flow.dead
	e.join(e.exit.flow)

	// A single return at the end can declare the results, and needs no jump.
	if n := len(block.Body) - 2; len(e.returns) == 1 && n >= 0 && block.Body[n] == e.returns[0] && len(e.returns[0].Rhs) == len(e.results) {
		e.returns[0].Tok = token.DEFINE
		for i, v := range e.results {
			v.Fixed = true
			if x := e.returns[0].Rhs[i]; x.Op == code.Const {
				e.returns[0].Rhs[i] = derived(x)
			}
		}
		e.out = append(e.out, block.Body[:n+1]...)
		return
	}
	for i, t := range typesIn(e.decl.Type.Results) {
		e.out = append(e.out, &code.Stmt{Kind: code.Declare, Lhs: []*code.Expr{e.results[i].Ref()}, Rhs: []*code.Expr{e.verbatim(t)}})
	}
	if jumps {
		e.out = append(e.out, block)
	} else {
		e.out = append(e.out, block.Body...)
	}
}

func (e *evaluator) returnInlined(values []*code.Expr) {
	var places []*code.Expr
	for i, t := range typesIn(e.decl.Type.Results) {
		places = append(places, e.results[i].Ref())
		if len(values) == len(e.results) {
			values[i] = e.convert(values[i], e.results[i].Type, t)
		}
	}
	if len(places) > 0 {
		e.returns = append(e.returns, e.assign(places, values))
	}
	e.jump(e.exit)
}
