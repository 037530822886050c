package remedy

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// ForCallee advises on n, an operation whose time is spent in the runtime or a library.
func ForCallee(n typed.Node) Remedy {
	if !n.OK() {
		return Remedy{}
	}
	return first(n, compileOnce, useStrconv, arrayForMap, sliceQueue)
}

func constantString(n typed.Node) (string, bool) {
	if value := n.Const(); value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

func compileOnce(n typed.Node) Remedy {
	if !n.Calls("regexp.MustCompile", "regexp.Compile", "regexp.MatchString", "regexp.Match") || declared(n) == nil || declared(n).Name() == "init" {
		return Remedy{}
	}
	args := n.Args()
	pattern, ok := constantString(args[0])
	if _, err := regexp.Compile(pattern); !ok || err != nil {
		return Remedy{}
	}
	name := n.Fresh(untitle(declared(n).Name()) + "Pattern")
	instead := name
	// Longest changes a Regexp, and so may whatever it is handed to.
	matches := func(use typed.Node) bool {
		return use.Cursor.ParentEdgeKind() == edge.SelectorExpr_X &&
			!slices.Contains([]string{"Longest", "UnmarshalText"}, use.Parent().Syntax().(*ast.SelectorExpr).Sel.Name)
	}
	holder := n.AssignedTo()
	if s, ok := n.Parent().Syntax().(*ast.AssignStmt); ok && n.Calls("regexp.Compile") {
		holder, instead = n.Sub(s.Lhs[0]), name+", error(nil)"
	}
	if len(args) == 2 {
		instead = fmt.Sprintf("%s.%s(%s), error(nil)", name, n.Callee().Name(), args[1])
	} else if v := holder.Local(); !matches(n) && (v == nil || v.Kind() != types.LocalVar || !all(n.Pkg.Uses(v), matches)) {
		return Remedy{}
	}
	spelt := args[0].String()
	if !typed.Is[*ast.BasicLit](args[0]) { // a constant may be local
		spelt = strconv.Quote(pattern)
	}
	return Remedy{
		ID: CompileOnce, Gain: 1,
		Text: fmt.Sprintf("compile it once, outside the function, and write %s for the call", instead),
		Code: fmt.Sprintf("var %s = regexp.MustCompile(%s)", name, spelt),
	}
}

func useStrconv(n typed.Node) Remedy {
	args, format := n.Args(), "%v"
	switch {
	case len(args) == 0 || n.Syntax().(*ast.CallExpr).Ellipsis.IsValid():
		return Remedy{}
	case n.Calls("fmt.Sprintf"):
		format, _ = constantString(args[0])
		args = args[1:]
	case !n.Calls("fmt.Sprint"):
		return Remedy{}
	}
	pieces := strings.Split(format, "%")
	if len(pieces) != len(args)+1 || len(args) == 0 {
		return Remedy{}
	}
	terms := []string{strconv.Quote(pieces[0])}
	for i, arg := range args {
		piece := pieces[i+1]
		if piece == "" || formatted(arg, piece[0]) == "" {
			return Remedy{}
		}
		terms = append(terms, formatted(arg, piece[0]), strconv.Quote(piece[1:]))
	}
	terms = slices.DeleteFunc(terms, func(term string) bool { return term == `""` })
	sum := strings.Join(terms, " + ")
	if kind := n.Cursor.ParentEdgeKind(); kind == edge.SliceExpr_X || kind == edge.IndexExpr_X {
		sum = "(" + sum + ")"
	}
	return Remedy{ID: UseStrconv, Gain: 0.6, Text: "write this for the call", Code: sum}
}

// formatted returns an expression for what fmt makes of n under a verb, or "".
// A named type is left alone, since its methods may format it.
func formatted(n typed.Node, verb byte) string {
	basic, ok := types.Unalias(types.Default(n.Type())).(*types.Basic)
	switch {
	case !ok:
	case basic.Kind() == types.String && (verb == 's' || verb == 'v'):
		return n.Operand()
	case verb != 'd' && verb != 'v':
	case basic.Kind() == types.Int:
		return fmt.Sprintf("strconv.Itoa(%s)", n)
	case basic.Info()&types.IsUnsigned != 0:
		return fmt.Sprintf("strconv.FormatUint(uint64(%s), 10)", n)
	case basic.Info()&types.IsInteger != 0:
		return fmt.Sprintf("strconv.FormatInt(int64(%s), 10)", n)
	}
	return ""
}

// owned reports whether every mention of v is in the package, and v is not a parameter.
func owned(v *types.Var) bool {
	return v != nil && (v.Kind() == types.LocalVar || !v.Exported() && (v.IsField() || v.Kind() == types.PackageVar))
}

// given returns the value that use, a mention of a variable or field, is set to, or the zero Node.
func given(use typed.Node) typed.Node {
	if use.Cursor.ParentEdgeKind() == edge.KeyValueExpr_Key && use.Var().IsField() {
		return use.Parent().Sub(use.Parent().Syntax().(*ast.KeyValueExpr).Value)
	}
	if left, op, right := use.Parent().Assignment(); left == use && op == token.ASSIGN {
		return right
	}
	return typed.Node{}
}

func arrayForMap(n typed.Node) Remedy {
	m, _ := n.Index()
	t, ok := m.Type().Underlying().(*types.Map)
	if !ok || !isByte(t.Key().Underlying()) || !owned(m.Var()) || m.Var().IsField() || m.Sizeof(t.Elem()) > 16 || m.Sizeof(t.Elem()) == 0 {
		return Remedy{}
	}
	// Without len, range or a second result, an absent key cannot be told from a zero.
	indexed := func(use typed.Node) bool {
		_, twoResults := use.Parent().Type().(*types.Tuple)
		return use.Cursor.ParentEdgeKind() == edge.IndexExpr_X && !twoResults
	}
	initial := n.Pkg.Initial(m.Var())
	if !all(n.Pkg.Uses(m.Var()), indexed) || !initial.Calls("make") && !typed.Is[*ast.CompositeLit](initial) {
		return Remedy{}
	}
	r := Remedy{ID: ArrayForMap, Gain: 0.9, Text: "the keys are bytes, so an array will do"}
	r.Code = fmt.Sprintf("var %s [256]%s", m, m.TypeString(t.Elem()))
	if literal, ok := initial.Syntax().(*ast.CompositeLit); ok && len(literal.Elts) > 0 {
		if !all(literal.Elts, func(e ast.Expr) bool { return initial.Sub(e.(*ast.KeyValueExpr).Key).Const() != nil }) {
			return Remedy{}
		}
		r.Code = fmt.Sprintf("var %s = [256]%s{...}", m, m.TypeString(t.Elem()))
	}
	return r
}

func sliceQueue(n typed.Node) Remedy {
	var c typed.Node
	switch s := n.Syntax().(type) {
	case *ast.SendStmt:
		c = n.Sub(s.Chan)
	case *ast.UnaryExpr:
		c = n.Sub(s.X)
	}
	t, ok := c.Type().Underlying().(*types.Chan)
	// One without data is a semaphore.
	if !ok || !owned(c.Var()) || c.Var().Kind() == types.PackageVar || n.Sizeof(t.Elem()) == 0 {
		return Remedy{}
	}
	buffered := func(value typed.Node) bool { return value.Calls("make") && len(value.Args()) == 2 }
	queues := func(use typed.Node) bool {
		u, ok := use.Parent().Syntax().(*ast.UnaryExpr)
		receives, sends := ok && u.Op == token.ARROW, use.Cursor.ParentEdgeKind() == edge.SendStmt_Chan
		if clause := use.Up((*ast.CommClause)(nil)); clause.OK() && clause.Sub(clause.Syntax().(*ast.CommClause).Comm).Contains(use) {
			return receives && polls(clause) // a send there depends on the capacity
		}
		// What is sent back by a defer is on loan from a pool.
		return (receives || sends) && !use.Up((*ast.DeferStmt)(nil)).OK() || use.Parent().Calls("len") || buffered(given(use))
	}
	uses := n.Pkg.Uses(c.Var())
	makes := []typed.Node{n.Pkg.Initial(c.Var())}
	for _, use := range uses {
		makes = append(makes, given(use))
	}
	makes = slices.DeleteFunc(makes, func(value typed.Node) bool { return !buffered(value) })
	concurrent := func(inner typed.Node) bool {
		callee := inner.Callee()
		starts := typed.Is[*ast.GoStmt](inner) || callee != nil && (callee.Name() == "Go" || callee.Name() == "AfterFunc")
		return starts && !strings.HasSuffix(inner.Filename(), "_test.go")
	}
	if len(makes) == 0 || !all(uses, queues) || n.Pkg.Root().Any(concurrent) {
		return Remedy{}
	}
	// Slicing off the head gives up its room, so that later sends allocate. A short queue can move up instead.
	const short = 16
	rest := c.String() + "[1:]"
	if all(makes, func(value typed.Node) bool { size, ok := value.Args()[1].Int(); return ok && size <= short }) {
		rest = fmt.Sprintf("slices.Delete(%s, 0, 1)", c)
	}
	return Remedy{
		ID: SliceQueue, Gain: 0.8,
		Text: fmt.Sprintf("the package starts no goroutine, so %s can be a []%s", c, c.TypeString(t.Elem())),
		Code: code([]string{"%s = append(%[1]s, ...) // to send", "... = %[1]s[0] // to receive, if len(%[1]s) > 0", "%[1]s = %[2]s"}, c, rest),
		Caveat: "nothing then blocks or locks: do this only if callers never share the value between goroutines, " +
			"and never rely on a full or an empty channel to wait",
	}
}

// polls reports whether the only other clause of a select statement is the default.
func polls(clause typed.Node) bool {
	return all(clause.Parent().Statements(), func(other typed.Node) bool {
		return other == clause || other.Syntax().(*ast.CommClause).Comm == nil
	})
}
