package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// moveRarePath moves a part of a function into a new one, so that the rest is
// cheap enough to inline. The part is the block of an if statement at the top
// level, or all that follows one which returns. Which is rare, measuring tells;
// explain shows a part that fails, or has at most half of the samples.
//
// Preconditions: the function has no label, and does not call recover. The part
// calls nothing that might count stack frames, as a logger does. What stays has
// no defer, go or function literal, takes the address of no variable that the
// part uses, and has not yet mentioned a named result. A part after which the
// function goes on does not return, defer, or change or capture its variables.
var moveRarePath = optimisation{
	id: "move-rare-path", cures: []Kind{NotInlined}, gain: 0.5,
	edit: moveParts, editGain: 0.03, failure: "the compiler still cannot inline the rest",
}

func moveParts(f *function) {
	body := f.decl.Body
	if typed.AnySyntax(body, func(n ast.Node) bool { return typed.IsSyntax[*ast.LabeledStmt](n) || f.Builtin(n) == "recover" }) {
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
		returns := typed.IsSyntax[*ast.ReturnStmt](last)
		f.move(part{f.afterComment(branch.Body.Lbrace + 1), branch.Body.Rbrace, block, returns || call != nil && f.Builtin(call.X) == "panic"}, f.TypesInfo.Scopes[branch.Body])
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
	if !f.worthMoving(p) {
		return
	}
	inputs, ok := f.inputs(p)
	if !ok {
		f.refuse(f.decl, f.tooCostlyToInline, "the part from line %d shares a variable, a defer or a return with the rest", line(f.Find(p.stmts[0])))
		return
	} else if slices.ContainsFunc(p.stmts, func(stmt ast.Stmt) bool { return f.MayCountFrames(stmt) }) {
		f.refuse(f.decl, f.tooCostlyToInline, "the part from line %d calls code that may count stack frames, as a logger does", line(f.Find(p.stmts[0])))
		return
	}
	signature := f.object().Signature()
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
		header, call = f.Source(f.decl.Recv)+" "+name, receiver.Name()+"."+name
	} else if f.decl.Type.TypeParams != nil {
		var names []string
		for param := range signature.TypeParams().TypeParams() {
			if names = append(names, param.Obj().Name()); f.lookup(param.Obj().Name(), p.stmts[0].Pos()) != param.Obj() {
				return
			}
		}
		header, call = name+f.Source(f.decl.Type.TypeParams), name+"["+strings.Join(names, ", ")+"]"
	}
	header, call = header+"("+strings.Join(params, ", ")+")", call+"("+strings.Join(args, ", ")+")"
	if p.final && signature.Results().Len() > 0 {
		header, call = header+" "+f.Source(f.decl.Type.Results), "return "+call
	} else if p.final && scope != nil {
		call += "\nreturn"
	}
	f.propose(f.decl, &Candidate{
		Place:   Place{needed: f.tooCostlyToInline},
		Message: fmt.Sprintf("move part of %s to %s, so that the rest inlines", f.name(), name),
		edits: []edit{replace(p, "\n"+call+"\n"), f.declare(fmt.Sprintf(
			"// %s is the rare path of %s, kept apart so that the rest inlines.\n//\n//go:noinline\nfunc %s {\n%s\n}",
			name, f.decl.Name.Name, header, strings.Trim(f.Source(p), "; \t\r\n")))},
		cures: func(s Symptom) bool {
			const rareShare = 0.5 // of the time, and so far less of the calls: it is the costly part
			first, last := f.Find(p.stmts[0]), f.Find(p.stmts[len(p.stmts)-1])
			return !s.Inlinable && s.Why.Budget > 0 && (scope != nil && failing(first.Parent()) || s.Share != nil && s.Share(line(first), endLine(last)) <= rareShare)
		},
		worked: f.inlines,
	})
}

// inputs returns the variables that p takes from the rest of the function, if
// copies of them will do.
func (f *function) inputs(p part) (inputs []*types.Var, ok bool) {
	for n := range f.node.All() {
		syntax := n.Syntax()
		moved := typed.Within(syntax.Pos(), p)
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
		if _, isType := obj.(*types.TypeName); !prove.IsLocal(obj) || typed.Within(obj.Pos(), p) || isType && obj.Pos() < f.decl.Body.Pos() {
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
			if n.Access() == typed.Exposed && f.UsedIn(v, p) {
				return nil, false
			}
		case !p.final && n.Access() != typed.Read:
			return nil, false
		case !slices.Contains(inputs, v):
			inputs = append(inputs, v)
		}
	}
	slices.SortFunc(inputs, func(a, b *types.Var) int { return int(a.Pos() - b.Pos()) })
	return inputs, true
}

// worthMoving reports whether the rest would fit the budget, as the whole does not.
func (f *function) worthMoving(p part) bool {
	const spare = 2 // the guess is rough, and Worked has the last word
	whole, moved := prove.Cost(f.node.Body()), 0
	for _, stmt := range p.stmts {
		moved += prove.Cost(f.Find(stmt))
	}
	return whole > prove.InlineBudget+spare && whole-moved+prove.CallCost <= prove.InlineBudget+spare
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
	if arrayLength.MatchString(text) && !f.Spellable(t) || newerType.MatchString(text) && !f.atLeast("go1.18") {
		return "", false
	}
	meant, err := types.Eval(f.Fset, f.Types, f.decl.Body.Lbrace, text)
	return text, err == nil && meant.IsType() && types.Identical(meant.Type, t)
}

// inlining returns the verdicts on the function itself, one for each shape.
func (f *function) inlining(before, build *facts.Program) (verdicts []facts.Inlining) {
	for _, fn := range f.compiled(before, before) {
		if f.onLines(f.decl.Name, fn.Pos) {
			if same := build.Callee(fn.Name, fn); same != nil {
				verdicts = append(verdicts, same.Inlining)
			}
		}
	}
	return verdicts
}

func (f *function) tooCostlyToInline(before *facts.Program) bool {
	return slices.ContainsFunc(f.inlining(before, before), func(v facts.Inlining) bool { return !v.Possible && v.Reason != "marked go:noinline" })
}

func (f *function) inlines(before, after *facts.Program) bool {
	return !slices.ContainsFunc(f.inlining(before, after), func(v facts.Inlining) bool { return !v.Possible })
}

// arrayLength matches a number that may have been worked out for this build alone.
var arrayLength = regexp.MustCompile(`\[\d`)

// newerType matches what a type from another module may need Go 1.18 to spell: any, or type arguments.
var newerType = regexp.MustCompile(`\bany\b|\.\w+\[`)
