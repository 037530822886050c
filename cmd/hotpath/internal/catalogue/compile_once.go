package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// compileOnce moves the compiling of a regular expression to a package-level variable.
//
// Preconditions: the pattern is valid, and is a constant or a local variable
// that only ever holds one. The expression is used only to call methods, directly
// or through a local variable, and none that changes it or exposes its storage.
// No initialiser can reach the function: it could come before the variable's own,
// or be put off by it.
var compileOnce = optimisation{
	id: "compile-once", cures: []Kind{InCallee}, gain: 1,
	edit: hoistRegexps, editGain: 0.9, failure: "the function still compiles the expression",
}

var compilers = []string{"regexp.MustCompile", "regexp.MustCompilePOSIX", "regexp.Compile", "regexp.CompilePOSIX", "regexp.MatchString", "regexp.Match"}

func hoistRegexps(f *function) {
	for node := range f.node.All((*ast.CallExpr)(nil)) {
		if !node.Calls(compilers...) || node.Callee().Pkg() == f.Types || f.name() == "init" {
			continue
		}
		call, name := node.Syntax().(*ast.CallExpr), node.Callee().Name()
		compile, mustCompile := regexp.Compile, "MustCompile"
		if strings.HasSuffix(name, "POSIX") {
			compile, mustCompile = regexp.CompilePOSIX, "MustCompilePOSIX"
		}
		pattern, spelt, isConstant := f.ConstantString(call.Args[0])
		_, err := compile(pattern)
		switch {
		case !isConstant || err != nil:
			f.refuse(call, nil, "the pattern is not a valid constant, the same in every build")
		case !strings.HasPrefix(name, "Match") && !f.onlyMatches(node):
			f.refuse(call, nil, "the expression may be changed or kept, so calls cannot share it")
		case f.DuringInit(f.decl):
			f.refuse(call, nil, "the initialiser of a package-level variable may reach %s", f.name())
		default:
			c := &Candidate{Message: "compile the regular expression " + types.ExprString(call.Args[0]) + " once", NeverLoses: true, worked: f.compilesFewerRegexps}
			variable, text := f.newGlobal(unexported(f.decl.Name.Name)+"Regexp"), f.Source(spelt)
			if f.Find(spelt).Any(func(n typed.Node) bool { id, _ := n.Syntax().(*ast.Ident); return prove.IsLocal(f.Info.Uses[id]) }) {
				text = strconv.Quote(pattern)
			}
			c.edits = append(c.edits, f.declare(fmt.Sprintf("var %s = %s.%s(%s)", variable, f.importName(c, "regexp"), mustCompile, text)))
			if !f.release(c, call.Args[0]) {
				f.refuse(call, nil, "the variable that holds the pattern has other uses")
			} else if !f.useCompiled(c, node, variable) {
				f.refuse(call, nil, "its two results are not simply assigned or returned")
			} else {
				f.propose(call, c)
			}
		}
	}
}

// release has c drop a use of e, for which ConstantString holds. If e is a variable, it
// might be left unused, so its declaration goes too or, with other uses, becomes a constant's.
func (f *function) release(c *Candidate, e ast.Expr) bool {
	v := f.Variable(e)
	if v == nil {
		return true
	}
	stmt := f.Decl(v).Up((*ast.AssignStmt)(nil), (*ast.DeclStmt)(nil))
	targets, values := typed.Sides(stmt.Syntax())
	grouped := stmt.Any(func(n typed.Node) bool { decl, ok := n.Syntax().(*ast.GenDecl); return ok && decl.Lparen.IsValid() })
	whole := func(use typed.Node) bool { return use.Role() == edge.CallExpr_Args && use.Parent().IsRealCall() }
	switch {
	case len(targets) != 1 || grouped || !inList(stmt) || !types.Identical(v.Type(), types.Typ[types.String]) || !all(f.Uses(v), whole):
		return false
	case len(f.Uses(v)) == 1:
		c.edits = append(c.edits, wholeLines(f.FileAt(e.Pos()), stmt.Syntax().Pos(), stmt.Syntax().End()))
	default:
		c.edits = append(c.edits, edit{stmt.Syntax().Pos(), values[0].Pos(), "const " + v.Name() + " = "})
	}
	return true
}

// useCompiled has c put variable in the place of call, and reports whether it can.
func (f *function) useCompiled(c *Candidate, call typed.Node, variable string) bool {
	syntax, name := call.Syntax().(*ast.CallExpr), call.Callee().Name()
	if strings.HasPrefix(name, "Match") {
		variable += "." + name + "(" + f.Source(syntax.Args[1]) + ")"
	}
	stmt := call.Parent()
	assign, _ := stmt.Syntax().(*ast.AssignStmt)
	switch {
	case strings.HasPrefix(name, "Must"):
	case !f.predeclared(syntax.Pos(), "error", "nil"):
		return false
	case typed.Is[*ast.ReturnStmt](stmt):
		variable += ", nil"
	case assign == nil:
		return false
	case f.Source(assign.Lhs[1]) == "_" && f.Source(assign.Lhs[0]) != "_":
		c.edits = append(c.edits, edit{assign.Lhs[0].End(), assign.Lhs[1].End(), ""})
	case f.deadCheck(stmt).OK():
		c.edits = append(c.edits, edit{assign.Lhs[0].End(), assign.Lhs[1].End(), ""}, edit{assign.End(), f.deadCheck(stmt).Syntax().End(), ""})
	case assign.Tok == token.DEFINE || f.Source(assign.Lhs[1]) == "_":
		variable += ", error(nil)"
	default:
		variable += ", nil"
	}
	c.edits = append(c.edits, replace(syntax, variable))
	return true
}

// deadCheck returns the "if err != nil" after the statement n, which declares a
// result and err, if both can go and leave no variable, or import with an effect, unused. Otherwise it returns the zero Node.
func (f *function) deadCheck(n typed.Node) typed.Node {
	assign := n.Syntax().(*ast.AssignStmt)
	next, ok := n.Cursor.NextSibling()
	if !ok || !inList(n) || !f.isNew(assign.Lhs[0]) || !f.isNew(assign.Lhs[1]) || f.Source(assign.Lhs[0]) == "_" {
		return typed.Node{}
	}
	check, err := f.Find(next.Node()), f.Variable(assign.Lhs[1])
	branch, ok := check.Syntax().(*ast.IfStmt)
	if !ok || branch.Init != nil || branch.Else != nil || types.ExprString(branch.Cond) != err.Name()+" != nil" || !all(f.Uses(err), check.Contains) ||
		f.lostComment([]edit{{assign.End(), branch.End(), ""}}) != "" || check.Any(typed.Is[*ast.BranchStmt]) ||
		check.Any(func(use typed.Node) bool {
			return use.Local() != nil && use.Local() != err && use.Local().Kind() == types.LocalVar
		}) || check.Any(mayRegister) {
		return typed.Node{}
	}
	return check
}

// leavesRegexp reports whether n is used to select a method that neither changes a Regexp nor exposes its storage.
func leavesRegexp(n typed.Node) bool {
	return n.Role() == edge.SelectorExpr_X &&
		!slices.Contains([]string{"Longest", "UnmarshalText", "SubexpNames", "Copy"}, n.Parent().Syntax().(*ast.SelectorExpr).Sel.Name)
}

// mayRegister reports whether n names something of a package whose import may have an effect, and so must not lose its last use.
func mayRegister(n typed.Node) bool {
	id, _ := n.Syntax().(*ast.Ident)
	obj := n.Pkg.TypesInfo.Uses[id]
	return obj != nil && obj.Pkg() != nil && obj.Pkg() != n.Pkg.Types && obj.Parent() == obj.Pkg().Scope() &&
		!slices.Contains([]string{"bytes", "errors", "fmt", "log", "os", "regexp", "strings", "unicode/utf8"}, obj.Pkg().Path())
}

// onlyMatches reports whether the expression that call compiles can be shared.
func (f *function) onlyMatches(call typed.Node) bool {
	if kind := call.Role(); kind != edge.AssignStmt_Rhs && kind != edge.ValueSpec_Values {
		return leavesRegexp(call)
	}
	_, i := call.Cursor.ParentEdge()
	targets, _ := typed.Sides(call.Parent().Syntax())
	v := f.Variable(targets[i])
	return v != nil && prove.IsLocal(v) && v.Kind() != types.ResultVar && typed.Under[*types.Pointer](v.Type()) &&
		!slices.ContainsFunc(f.Uses(v), func(use typed.Node) bool { return use.Role() != edge.AssignStmt_Lhs && !leavesRegexp(use) })
}

func (f *function) compilesFewerRegexps(before, after *facts.Program) bool {
	compiles := func(callee string) bool {
		return slices.Contains(compilers, callee) || callee == "regexp.compile" // what is left where they are inlined
	}
	return f.countCalls(before, after, compiles) < f.countCalls(before, before, compiles)
}
