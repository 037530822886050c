package remedy

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Call is one that was not inlined.
type Call struct {
	Node, Callee typed.Node // the call, and the declaration of what it calls
	Why          facts.Inlining
	Inlinable    bool // the callee is, in other callers
	Leaf         bool // its code has no loop and no call

	// Share returns the part of the callee's samples that is on these lines of it.
	// It is nil if there are too few to tell.
	Share func(from, to int) float64
}

// The compiler's costs, which are about one for each node of syntax.
const (
	inlineBudget = 80
	callCost     = 57
)

// ForInline advises on a call that was not inlined.
func ForInline(c Call) Remedy {
	decl, ok := c.Callee.Syntax().(*ast.FuncDecl)
	switch {
	case c.Inlinable && c.Why.Budget > 0:
		return Remedy{
			ID: SplitCaller, Gain: 0.3,
			Text: "move the hot loop to a function of its own: above 5,000 nodes, a function inlines only the cheapest callees",
		}
	case !ok || decl.Body == nil:
	case c.Why.Reason == "marked go:noinline":
		if cost(c.Callee.Body()) <= inlineBudget {
			return Remedy{ID: DropNoinline, Gain: 0.2, Text: fmt.Sprintf("remove //go:noinline from %s", decl.Name)}
		}
	case c.Why.Reason == "unhandled op DEFER":
		return avoidDefer(c.Callee)
	case c.Why.Budget > 0:
		return first(c, moveRarePath, expandCaller)
	}
	return Remedy{}
}

// cost guesses at the compiler's cost of some syntax.
func cost(parts ...typed.Node) (sum int) {
	for _, part := range parts {
		part.Any(func(n typed.Node) bool {
			switch n.Syntax().(type) {
			case *ast.BlockStmt, *ast.ExprStmt, *ast.ParenExpr, *ast.SelectorExpr:
			default:
				if n.Parent().Const() == nil {
					sum++
				}
			}
			if isRealCall(n) {
				sum += callCost
			}
			return false
		})
	}
	return sum
}

func expandCaller(c Call) Remedy {
	const mostBudgets = 4
	if !c.Leaf || !c.Node.Loop().OK() || c.Node.Pkg != c.Callee.Pkg || c.Why.Cost > mostBudgets*inlineBudget {
		return Remedy{}
	}
	return expand(c.Node, 0.25)
}

func avoidDefer(f typed.Node) Remedy {
	statements := f.Body().Statements()
	i := slices.IndexFunc(statements, typed.Is[*ast.DeferStmt])
	if i < 0 || declared(f).Signature().Results().Len() > 0 || f.Any(typed.Is[*ast.ReturnStmt]) {
		return Remedy{}
	}
	call := statements[i].Sub(statements[i].Syntax().(*ast.DeferStmt).Call)
	callee := f.Pkg.Decl(call.Callee()).Func()
	changes := func(n typed.Node) bool { return n.Local() != nil && !n.Stable(f.Body()) }
	otherCall := func(n typed.Node) bool { return n != call && (isRealCall(n) || n.Calls("panic")) }
	if !typed.Is[*ast.FuncDecl](callee) || len(call.Args()) > 0 || call.Any(changes) || f.Any(otherCall) ||
		callee.Any(func(n typed.Node) bool { return n.Calls("recover") }) || cost(f.Body(), callee.Body())-callCost > inlineBudget {
		return Remedy{}
	}
	// A deferred method binds its receiver at once, so that must be a pointer that stays the same.
	if selector, ok := call.Syntax().(*ast.CallExpr).Fun.(*ast.SelectorExpr); ok {
		if _, pointer := declared(callee).Signature().Recv().Type().(*types.Pointer); !pointer || call.Sub(selector.X).Local() == nil {
			return Remedy{}
		}
	}
	return Remedy{
		ID: AvoidDefer, Gain: 0.4,
		Text:   fmt.Sprintf("remove the defer on line %d, and end %s with", line(statements[i]), declared(f).Name()),
		Code:   call.String(),
		Caveat: "that call is then skipped if a statement before it panics",
	}
}

func moveRarePath(c Call) Remedy {
	const rareShare = 0.5 // of the time, and so far less of the calls: it is the costly part
	statements := c.Callee.Body().Statements()
	rare := func(part []typed.Node) bool {
		return c.Share != nil && c.Share(line(part[0]), endLine(part[len(part)-1])) <= rareShare
	}
	for i, s := range statements {
		branch, ok := s.Syntax().(*ast.IfStmt)
		inside := s.Body().Statements()
		if !ok || len(inside) == 0 {
			continue
		}
		if failing(s.Body()) || rare(inside) {
			if r := outline(c.Callee, inside); r.ID != "" {
				return r
			}
		}
		if rest := statements[i+1:]; branch.Else == nil && typed.Is[*ast.ReturnStmt](inside[len(inside)-1]) && len(rest) > 0 && rare(rest) {
			if r := outline(c.Callee, rest); r.ID != "" {
				return r
			}
		}
	}
	return Remedy{}
}

// outline advises moving part, some statements in a row, out of the function f.
func outline(f typed.Node, part []typed.Node) Remedy {
	inPart := func(n typed.Node) bool {
		return slices.ContainsFunc(part, func(s typed.Node) bool { return s.Contains(n) })
	}
	signature, last := declared(f).Signature(), part[len(part)-1]
	ends := typed.Is[*ast.ReturnStmt](last) || failing(last.Parent()) || last.Parent() == f.Body()
	var names, params []string
	unmovable := func(n typed.Node) bool {
		if ret, ok := n.Syntax().(*ast.ReturnStmt); ok {
			return !ends || len(ret.Results) == 0 && signature.Results().Len() > 0
		}
		v := n.Local()
		if v == nil || inPart(n.Pkg.Decl(v)) {
			return typed.Is[*ast.BranchStmt](n) && n.Syntax().(*ast.BranchStmt).Label != nil
		}
		if !slices.Contains(names, v.Name()) {
			names, params = append(names, v.Name()), append(params, v.Name()+" "+n.TypeString(v.Type()))
		}
		return !n.Private() || n.Access() != typed.Read && !ends
	}
	generic := signature.TypeParams().Len()+signature.RecvTypeParams().Len() > 0
	if generic || slices.ContainsFunc(part, func(s typed.Node) bool { return s.Any(unmovable) }) ||
		cost(f.Body())-cost(part...)+callCost+len(names)+3 > inlineBudget {
		return Remedy{}
	}
	name := f.Fresh(untitle(declared(f).Name()) + "Slow")
	call, results := fmt.Sprintf("%s(%s)", name, strings.Join(names, ", ")), ""
	if ends && signature.Results().Len() > 0 {
		var list []string
		for v := range signature.Results().Variables() {
			list = append(list, f.TypeString(v.Type()))
		}
		if call, results = "return "+call, " "+list[0]; len(list) > 1 {
			results = " (" + strings.Join(list, ", ") + ")"
		}
	} else if ends && last.Parent() != f.Body() {
		call += "\nreturn"
	}
	return Remedy{
		ID: MoveRarePath, Gain: 0.5,
		Text: fmt.Sprintf("move the rare path of %s, from line %d to line %d, to a function of its own", declared(f).Name(), line(part[0]), endLine(last)),
		Code: code([]string{"%s", "", "//go:noinline", "func %s(%s)%s {", "\t... // that path", "}"}, call, name, strings.Join(params, ", "), results),
	}
}

// ForIndirect advises on the call n of an interface's method. usual is the
// symbol that takes most of those calls, if that is known.
func ForIndirect(n typed.Node, usual string) Remedy {
	call, ok := n.Syntax().(*ast.CallExpr)
	if !ok || !n.Loop().OK() {
		return Remedy{}
	}
	selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok {
		return Remedy{}
	}
	x := n.Sub(selector.X)
	methods, ok := x.Type().Underlying().(*types.Interface)
	if _, generic := x.Type().(*types.TypeParam); !ok || generic || !x.Stable(n.Loop()) {
		return Remedy{}
	}
	t := implementation(n.Pkg.Types, methods, usual)
	if t == nil {
		return Remedy{}
	}
	name := n.Fresh("concrete")
	return Remedy{
		ID: ConcreteType, Gain: 0.5, Caveat: hoisted(n.Loop(), x),
		Text: fmt.Sprintf("give the usual type its own copy of the loop on line %d, in which the call can be inlined", line(n.Loop())),
		Code: code([]string{"if %s, %s := %s.(%s); %[2]s {", "\t... // the loop, with %[1]s for %[3]s", "} else {", "\t... // the loop", "}"},
			name, n.Fresh("ok"), x, n.TypeString(t)),
	}
}

// implementation returns the type that has the method usual, or without that
// the only one in pkg that has these methods. It is nil if pkg cannot name it.
func implementation(pkg *types.Package, methods *types.Interface, usual string) types.Type {
	path, method := facts.SplitSymbol(usual)
	scope := pkg
	if i := slices.IndexFunc(pkg.Imports(), func(p *types.Package) bool { return p.Path() == path }); i >= 0 {
		scope = pkg.Imports()[i]
	} else if usual != "" && path != pkg.Path() && path != "main" {
		return nil
	}
	var found []types.Type
	for _, name := range scope.Scope().Names() {
		obj, ok := scope.Scope().Lookup(name).(*types.TypeName)
		if !ok || scope != pkg && !obj.Exported() || usual != "" && !strings.HasPrefix(method, name+".") && !strings.HasPrefix(method, "(*"+name+").") {
			continue
		}
		named, ok := obj.Type().(*types.Named)
		switch {
		case !ok || named.TypeParams().Len() > 0 || types.IsInterface(named):
		case types.Implements(named, methods):
			found = append(found, named)
		case types.Implements(types.NewPointer(named), methods):
			found = append(found, types.NewPointer(named))
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}
