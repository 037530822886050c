package rewrite

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// regexpCalls has, for each function of package regexp that compiles a pattern,
// the rest of its signature and its results, given the compiled expression.
var regexpCalls = map[string]struct{ signature, results string }{
	"MustCompile":      {") *PKG.Regexp", "RE"},
	"MustCompilePOSIX": {") *PKG.Regexp", "RE"},
	"Compile":          {") (*PKG.Regexp, error)", "RE, nil"},
	"CompilePOSIX":     {") (*PKG.Regexp, error)", "RE, nil"},
	"MatchString":      {", s string) (bool, error)", "RE.MatchString(s), nil"},
	"Match":            {", b []byte) (bool, error)", "RE.Match(b), nil"},
}

const compileOnceHelper = `// NAME is regexp.CALL for one constant pattern, which it compiles once.
func NAME(pattern stringSIGNATURE {
	CACHE.once.Do(func() { CACHE.re = PKG.COMPILE(pattern) })
	return RESULTS
}

var CACHE struct {
	once SYNC.Once
	re   *PKG.Regexp
}`

// compileOnce keeps a regular expression from its first use on. It is not
// compiled in a variable's initialiser, which another initialiser could outrun
// by a call through an interface.
//
// Preconditions: the pattern is valid, and is a constant or a local variable
// that only ever holds one. The expression is used only to call methods, directly
// or through a local variable, and none that changes it or exposes its storage.
func compileOnce(f *function) {
	for node := range f.node.All((*ast.CallExpr)(nil)) {
		call := node.Syntax().(*ast.CallExpr)
		fn := typeutil.StaticCallee(f.TypesInfo, call)
		if fn == nil || fn.Pkg().Path() != "regexp" || fn.Signature().Recv() != nil || fn.Pkg() == f.Types {
			continue
		}
		form, known := regexpCalls[fn.Name()]
		pattern, isConstant := f.constantString(call.Args[0])
		compile, mustCompile := regexp.Compile, "MustCompile"
		if strings.HasSuffix(fn.Name(), "POSIX") {
			compile, mustCompile = regexp.CompilePOSIX, "MustCompilePOSIX"
		}
		if !known || !isConstant || !f.predeclaredInFile("string", "byte", "bool", "error", "nil") {
			continue
		}
		if _, err := compile(pattern); err != nil || !strings.HasPrefix(fn.Name(), "Match") && !f.onlyMatches(node) {
			continue
		}
		c := &Candidate{Message: "compile the regular expression " + types.ExprString(call.Args[0]) + " once", worked: f.compilesFewerRegexps}
		name := f.newGlobal(unexported(f.decl.Name.Name) + "Regexp")
		cache, pkg := f.newGlobal(name+"Cache"), f.importName(c, "regexp")
		fill := strings.NewReplacer("PKG", pkg, "RE", cache+".re").Replace
		helper := strings.NewReplacer("NAME", name, "CALL", fn.Name(), "CACHE", cache, "PKG", pkg, "SYNC", f.importName(c, "sync"),
			"COMPILE", mustCompile, "SIGNATURE", fill(form.signature), "RESULTS", fill(form.results)).Replace(compileOnceHelper)
		c.edits = []edit{replace(call.Fun, name), f.declare(helper)}
		if is[*ast.SelectorExpr](call.Fun) && strings.HasPrefix(f.text(call.Fun), pkg+".") { // or its import might fall out of use
			f.propose(call, c)
		}
	}
}

func (f *function) constantString(e ast.Expr) (string, bool) {
	if v := f.variable(e); f.onlyRead(v) {
		name := f.Decl(v)
		targets, values := assignment(name.Parent().Syntax())
		if _, i := name.Cursor.ParentEdge(); len(targets) > 0 && len(targets) == len(values) && f.variable(targets[i]) == v {
			e = values[i]
		}
	}
	if value := f.TypesInfo.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// onlyMatches reports whether the expression that call compiles can be shared.
func (f *function) onlyMatches(call typed.Node) bool {
	harmless := func(n typed.Node) bool {
		return role(n) == edge.SelectorExpr_X &&
			!slices.Contains([]string{"Longest", "UnmarshalText", "SubexpNames", "Copy"}, n.Parent().Syntax().(*ast.SelectorExpr).Sel.Name)
	}
	if kind := role(call); kind != edge.AssignStmt_Rhs && kind != edge.ValueSpec_Values {
		return harmless(call)
	}
	_, i := call.Cursor.ParentEdge()
	targets, _ := assignment(call.Parent().Syntax())
	v := f.variable(targets[i])
	return v != nil && isLocal(v) && v.Kind() != types.ResultVar && is[*types.Pointer](v.Type()) &&
		!slices.ContainsFunc(f.usesOf(v), func(use typed.Node) bool { return role(use) != edge.AssignStmt_Lhs && !harmless(use) })
}
