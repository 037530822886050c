package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// The compiler inlines up to a cost of 80, of which the call that is left takes
// some 60. These limits, in its rough units, only spare it the hopeless cases.
const (
	mostKept   = 30
	leastMoved = 8
)

// moveRarePath moves a part of a function into a new one, so that the rest is
// cheap enough to inline. The part is the block of an if statement at the top
// level, or all that follows one which returns. Which is rare, measuring tells.
//
// Preconditions: the function has no label, and does not call recover. The part
// calls nothing that might count stack frames, as a logger does. What stays has
// no defer, go or function literal, takes the address of no variable that the
// part uses, and has not yet mentioned a named result. A part after which the
// function goes on does not return, defer, or change or capture its variables.
func moveRarePath(f *function) {
	body := f.decl.Body
	if has(body, func(n ast.Node) bool { return is[*ast.LabeledStmt](n) || f.builtin(n) == "recover" }) {
		return
	}
	for i, stmt := range body.List {
		branch, ok := stmt.(*ast.IfStmt)
		if !ok || branch.Else != nil || len(branch.Body.List) == 0 {
			continue
		}
		block, rest := branch.Body.List, body.List[i+1:]
		last := block[len(block)-1]
		call, _ := last.(*ast.ExprStmt)
		returns := is[*ast.ReturnStmt](last)
		f.move(part{f.afterComment(branch.Body.Lbrace + 1), branch.Body.Rbrace, block, returns || call != nil && f.builtin(call.X) == "panic"}, f.TypesInfo.Scopes[branch.Body])
		if returns && len(rest) > 0 {
			f.move(part{f.afterComment(branch.End()), body.Rbrace, rest, true}, nil)
		}
	}
}

// A part is statements that might move, with the comments around them.
type part struct {
	start, end token.Pos
	stmts      []ast.Stmt
	final      bool // the function ends with it
}

func (p part) Pos() token.Pos { return p.start }
func (p part) End() token.Pos { return p.end }

// move proposes to move p, whose scope is given unless it is the function's.
func (f *function) move(p part, scope *types.Scope) {
	inputs, ok := f.inputs(p)
	seen := map[*ast.FuncDecl]bool{}
	if !ok || !f.worthMoving(p) || slices.ContainsFunc(p.stmts, func(stmt ast.Stmt) bool { return f.mayCountFrames(stmt, seen) }) {
		return
	}
	signature := f.TypesInfo.Defs[f.decl.Name].(*types.Func).Signature()
	receiver := signature.Recv()
	if receiver != nil && f.lookup(receiver.Name(), p.stmts[0].Pos()) != receiver {
		return
	}
	// In the new function they share one scope with what the part declares.
	if scope != nil && slices.ContainsFunc(scope.Names(), func(name string) bool {
		return f.TypesInfo.Scopes[f.decl.Type].Lookup(name) != nil || slices.ContainsFunc(inputs, func(v *types.Var) bool { return v.Name() == name })
	}) {
		return
	}
	var args, params []string
	for _, v := range inputs {
		typ, ok := f.spell(v.Type())
		if outer := f.TypesInfo.Scopes[f.decl.Type].Lookup(v.Name()); !ok || outer != nil && outer != v {
			return
		} else if v != receiver {
			args, params = append(args, v.Name()), append(params, v.Name()+" "+typ)
		}
	}
	name := f.newSibling("Slow")
	header, call := name, name
	if receiver != nil {
		header, call = f.text(f.decl.Recv)+" "+name, receiver.Name()+"."+name
	} else if f.decl.Type.TypeParams != nil {
		var names []string
		for param := range signature.TypeParams().TypeParams() {
			if names = append(names, param.Obj().Name()); f.lookup(param.Obj().Name(), p.stmts[0].Pos()) != param.Obj() {
				return
			}
		}
		header, call = name+f.text(f.decl.Type.TypeParams), name+"["+strings.Join(names, ", ")+"]"
	}
	header, call = header+"("+strings.Join(params, ", ")+")", call+"("+strings.Join(args, ", ")+")"
	if p.final && signature.Results().Len() > 0 {
		header, call = header+" "+f.text(f.decl.Type.Results), "return "+call
	} else if p.final && scope != nil {
		call += "\nreturn"
	}
	f.propose(f.decl, &Candidate{
		Message: fmt.Sprintf("move part of %s to %s, so that the rest inlines", f.name(), name),
		edits: []edit{replace(p, "\n"+call+"\n"), f.declare(fmt.Sprintf(
			"// %s is the rare path of %s, kept apart so that the rest inlines.\n//\n//go:noinline\nfunc %s {\n%s\n}",
			name, f.decl.Name.Name, header, strings.Trim(f.text(p), "; \t\r\n")))},
		needed: f.tooCostlyToInline,
		worked: f.inlines,
	})
}

// inputs returns the variables that p takes from the rest of the function, if
// copies of them will do.
func (f *function) inputs(p part) (inputs []*types.Var, ok bool) {
	for n := range f.node.All() {
		syntax := n.Syntax()
		moved := within(syntax.Pos(), p)
		switch syntax.(type) {
		case *ast.DeferStmt, *ast.GoStmt, *ast.FuncLit:
			if !moved || !p.final {
				return nil, false
			}
		case *ast.ReturnStmt:
			if moved && !p.final {
				return nil, false
			}
		}
		id, _ := syntax.(*ast.Ident)
		obj := f.TypesInfo.Uses[id]
		if obj == nil || !isLocal(obj) || within(obj.Pos(), p) || is[*types.TypeName](obj) && obj.Pos() < f.decl.Body.Pos() {
			continue
		}
		v, isVariable := obj.(*types.Var)
		switch {
		case !isVariable:
			if moved {
				return nil, false
			}
		case v.Kind() == types.ResultVar && p.final: // the new function has its own
			if !moved && syntax.Pos() < p.start {
				return nil, false
			}
		case !moved:
			if f.accessBy(n) == takesAddress && f.usedIn(v, p) {
				return nil, false
			}
		case !p.final && f.accessBy(n) != reads:
			return nil, false
		case !slices.Contains(inputs, v):
			inputs = append(inputs, v)
		}
	}
	slices.SortFunc(inputs, func(a, b *types.Var) int { return int(a.Pos() - b.Pos()) })
	return inputs, true
}

// mayCountFrames reports whether code might reach runtime.Caller or its like. It
// follows the package's own functions, and trusts only the standard library's
// functions and interfaces besides.
func (p *pass) mayCountFrames(code ast.Node, seen map[*ast.FuncDecl]bool) bool {
	return has(code, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || p.isConversion(call) || p.builtin(call) != "" || is[*ast.FuncLit](call.Fun) {
			return false
		}
		fn, ok := typeutil.Callee(p.TypesInfo, call).(*types.Func)
		if !ok || fn.Pkg() == nil { // a function value, or error.Error
			return !ok
		}
		if decl := p.definition(fn); decl != nil {
			followed := seen[decl]
			seen[decl] = true
			return !followed && p.mayCountFrames(decl.Body, seen)
		}
		top, _, _ := strings.Cut(fn.Pkg().Path(), "/")
		own, _, _ := strings.Cut(p.PkgPath, "/")
		return strings.Contains(top, ".") || slices.Contains([]string{own, "log", "runtime", "testing"}, top)
	})
}

func (f *function) worthMoving(p part) bool {
	kept, moved, calls := 0, 0, false
	for n := range ast.Preorder(f.decl.Body) {
		call, isCall := n.(*ast.CallExpr)
		switch {
		case is[*ast.BlockStmt](n) || is[*ast.ParenExpr](n) || is[*ast.ExprStmt](n) || is[*ast.SelectorExpr](n):
		case within(n.Pos(), p):
			moved++
			// One call alone is as cheap as it gets.
			calls = calls || isCall && !f.isConversion(call) || is[*ast.DeferStmt](n)
		default:
			kept++
		}
	}
	return kept <= mostKept && (calls && moved >= leastMoved || kept+moved > 60)
}

// spell returns t as the function's file can write it outside the function's body.
func (f *function) spell(t types.Type) (string, bool) {
	text := types.TypeString(t, func(pkg *types.Package) string {
		for _, spec := range f.node.File().Imports {
			if name := f.TypesInfo.PkgNameOf(spec); name.Imported() == pkg {
				return name.Name()
			}
		}
		return ""
	})
	meant, err := types.Eval(f.Fset, f.Types, f.decl.Body.Lbrace, text)
	return text, err == nil && meant.IsType() && types.Identical(meant.Type, t)
}
