package remedy

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// ForBounds advises on the bounds check of the index expression n.
func ForBounds(n typed.Node) Remedy {
	if operand, _ := n.Index(); !operand.OK() {
		return Remedy{}
	}
	return first(n, unsignedGuard, checkLength, window, checkEarly, fixedArray)
}

const panicsEarlier = "if %s is too short, the panic comes before the loop, not part of the way through"

// sequence reports whether x is a slice or a string.
func sequence(x typed.Node) bool { return elem(x.Type()) != nil || typed.Has(x.Type(), types.IsString) }

// reslice returns x[from:to] in a form that panics if x is shorter than that,
// whatever its capacity.
func reslice(x typed.Node, from, to string) string {
	if elem(x.Type()) == nil {
		return fmt.Sprintf("%s[%s:%s]", x, from, to)
	}
	return fmt.Sprintf("%s[%s:%s:len(%[1]s)]", x, from, to)
}

func checkLength(n typed.Node) Remedy {
	x, index := n.Index()
	c, ok := everyPass(n)
	if !ok || c.Var == nil || index.Local() != c.Var || !sequence(x) || !x.Stable(c.Loop) {
		return Remedy{}
	}
	r := Remedy{ID: CheckLength, Gain: 0.6, Caveat: fmt.Sprintf(panicsEarlier, x)}
	r.Text = fmt.Sprintf("check the length once, before the loop on line %d", line(c.Loop))
	onlyIndexed := func(use typed.Node) bool {
		_, other := use.Parent().Index()
		return c.Loop.Contains(use) && other.Local() == c.Var
	}
	sized, resliced := c.Over.OK() || c.Count > 0, reslice(x, "", c.Limit)
	switch {
	case x.Local() != nil && sized && !c.Loop.Loop().OK() && x.Pkg.Decl(x.Local()).Func() == x.Func() &&
		x.Local().Kind() != types.ResultVar && all(x.Pkg.Uses(x.Local()), onlyIndexed):
		r.Code = fmt.Sprintf("%s = %s", x, resliced)
		if elem(x.Type()) != nil {
			r.Code += fmt.Sprintf(" // %s[:%s] would let spare capacity hide a short %[1]s", x, c.Limit)
		}
	case x.Local() != nil:
		r.Code = code([]string{"if len(%s) < %s {", "\tpanic(%q)", "}"}, x, c.Limit, x.String()+" is too short")
	case sized:
		name := n.Fresh(x.Var().Name() + "s")
		r.Text += fmt.Sprintf(", and write %s[%s] in it", name, index)
		r.Code, r.Caveat = fmt.Sprintf("%s := %s", name, resliced), caveats(r.Caveat, hoisted(c.Loop, x))
	default:
		return Remedy{}
	}
	return r
}

func window(n typed.Node) Remedy {
	x, index := n.Index()
	i, op, offset := index.Binary()
	c, ok := everyPass(n)
	if !ok || op != token.ADD || c.Var == nil {
		return Remedy{}
	}
	if offset.Local() == c.Var {
		i, offset = offset, i
	}
	if i.Local() != c.Var || !sequence(x) || !x.Stable(c.Loop) || !offset.Stable(c.Loop) {
		return Remedy{}
	}
	name := n.Fresh("part")
	return Remedy{
		ID: Window, Gain: 0.6,
		Text: fmt.Sprintf("slice out what the loop on line %d uses, and write %s[%s] for %s", line(c.Loop), name, i, n),
		Code: code([]string{"if %s > 0 {", "\t%s := %s[:%[1]s]", "\t... // the loop", "}"},
			c.Limit, name, reslice(x, offset.String(), "len("+x.String()+")")),
		Caveat: fmt.Sprintf(panicsEarlier, x),
	}
}

func unsignedGuard(n typed.Node) Remedy {
	x, i := n.Index()
	loop := n.Loop()
	s, ok := loop.Syntax().(*ast.ForStmt)
	if !ok || !i.Private() || !isInt(i.Type()) || !x.Private() || !sequence(x) || !x.Stable(loop) {
		return Remedy{}
	}
	guard := loop.Sub(s.Cond)
	left, op, right := guard.Binary()
	if op != token.LSS || left.Local() != i.Local() || !right.Calls("len") || right.Args()[0].Local() != x.Local() {
		return Remedy{}
	}
	for _, use := range n.Pkg.Uses(i.Local()) {
		if use.Access() == typed.Read || !loop.Body().Contains(use) {
			continue
		}
		if use.Syntax().Pos() < n.Syntax().Pos() {
			return Remedy{} // the condition no longer speaks of this i
		}
	}
	// A negative index must have panicked, or the loop would now end where it once went on.
	if !n.Unconditional(loop.Body()) || slices.ContainsFunc(loop.Body().Statements(), func(earlier typed.Node) bool {
		return earlier.Syntax().End() <= n.Syntax().Pos() && earlier.Jumps()
	}) {
		return Remedy{}
	}
	r := Remedy{
		ID: UnsignedGuard, Gain: 0.6,
		Text: fmt.Sprintf("%s may be negative: compare it unsigned in the loop on line %d", i, line(loop)),
		Code: fmt.Sprintf("for ...; uint(%s) < uint(len(%s)); ... {", i, x),
	}
	if s.Init == nil && s.Post == nil {
		r.Code = fmt.Sprintf("for uint(%s) < uint(len(%s)) {", i, x)
	}
	if c, ok := loop.Counter(); ok && c.Start.OK() && c.Step == 1 && !c.Start.Any(isRealCall) {
		r.Code = code([]string{"if %s < 0 {", "\t_ = %s[%[1]s] // panics, as the loop did", "}", "%[3]s"}, c.Start, x, r.Code)
	} else {
		r.Caveat = fmt.Sprintf("a negative %s then ends the loop, where now it panics: test for that after the loop", i)
	}
	return r
}

func checkEarly(n typed.Node) Remedy {
	x, index := n.Index()
	block := n.Up((*ast.BlockStmt)(nil))
	if index.Const() == nil || !x.Private() || !sequence(x) || !n.Unconditional(block) {
		return Remedy{}
	}
	// Find the run of statements around n that are sure to follow one another.
	var run []typed.Node
	for _, s := range block.Statements() {
		last := typed.Is[*ast.ReturnStmt](s)
		if x.Stable(s) && !s.Any(isRealCall) && (last || typed.Is[*ast.AssignStmt](s)) {
			run = append(run, s)
		} else if s.Syntax().End() <= n.Syntax().Pos() {
			run = nil
		} else {
			break
		}
	}
	var indexes []int64
	for _, s := range run {
		for other := range s.All((*ast.IndexExpr)(nil)) {
			y, index := other.Index()
			if i, ok := index.Int(); ok && y.Local() == x.Local() && other.Unconditional(block) {
				indexes = append(indexes, i)
			}
		}
	}
	if len(indexes) < 2 || indexes[0] == slices.Max(indexes) || !slices.ContainsFunc(run, func(s typed.Node) bool { return s.Contains(n) }) {
		return Remedy{}
	}
	return Remedy{
		ID: CheckEarly, Gain: 0.5,
		Text:   fmt.Sprintf("check the highest index first, before line %d", line(run[0])),
		Code:   fmt.Sprintf("_ = %s[%d]", x, slices.Max(indexes)),
		Caveat: fmt.Sprintf("if %s is too short, the panic comes before any of these statements", x),
	}
}

func fixedArray(n typed.Node) Remedy {
	x, index := n.Index()
	table := x.Var()
	literal, ok := x.Pkg.Initial(table).Syntax().(*ast.CompositeLit)
	if !ok || table.Kind() != types.PackageVar || table.Exported() {
		return Remedy{}
	}
	slice, ok := table.Type().(*types.Slice)
	keyed := slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool { _, ok := e.(*ast.KeyValueExpr); return ok })
	if highest, known := highest(index); !ok || keyed || !known || highest >= int64(len(literal.Elts)) {
		return Remedy{}
	}
	sameAsArray := func(use typed.Node) bool {
		if s, ok := use.Parent().Syntax().(*ast.RangeStmt); ok {
			return s.Value == nil // with a value, it would range over a copy
		}
		return use.Cursor.ParentEdgeKind() == edge.IndexExpr_X || use.Parent().Calls("len")
	}
	if !all(x.Pkg.Uses(table), sameAsArray) {
		return Remedy{}
	}
	return Remedy{
		ID: FixedArray, Gain: 0.6,
		Text: fmt.Sprintf("%s is always inside %s, which the compiler would see if that were an array", index, x),
		Code: fmt.Sprintf("var %s = [%d]%s{...}", x, len(literal.Elts), x.TypeString(slice.Elem())),
	}
}

// highest returns the most that an index can be, if it cannot be negative.
func highest(index typed.Node) (int64, bool) {
	x, op, y := index.Binary()
	k, constant := y.Int()
	switch {
	case constant && op == token.AND && k >= 0:
		return k, true
	case constant && op == token.REM && typed.Has(x.Type(), types.IsUnsigned):
		return k - 1, true
	case constant && op == token.SHR:
		most, ok := highest(x)
		return most >> k, ok
	}
	return 255, isByte(index.Type().Underlying())
}
