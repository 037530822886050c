package remedy

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// ForAppend advises on the call n of append.
func ForAppend(n typed.Node) Remedy {
	if !n.Calls("append") || n.Syntax().(*ast.CallExpr).Ellipsis.IsValid() {
		return Remedy{}
	}
	args := n.Args()
	v := args[0].Local()
	c, ok := everyPass(n)
	if !ok || v == nil || v.Kind() != types.LocalVar || n.AssignedTo().Local() != v || len(args) < 2 {
		return Remedy{}
	}
	initial := n.Pkg.Initial(v)
	empty, _ := initial.Syntax().(*ast.CompositeLit)
	made := initial.Calls("make") && len(initial.Args()) == 2 && initial.Args()[1].String() == "0"
	if initial.OK() && !made && (empty == nil || len(empty.Elts) > 0) || n.Pkg.Decl(v).Loop() != c.Loop.Loop() {
		return Remedy{}
	}
	// With room to spare, an append elsewhere could write into what an earlier one returned.
	if !all(n.Pkg.Uses(v), func(use typed.Node) bool {
		return !use.Parent().Calls("append") || use.Parent().AssignedTo().Local() == v
	}) {
		return Remedy{}
	}
	size := count(c)
	if len(args) > 2 {
		size = strconv.Itoa(len(args)-1) + "*" + size
	}
	return Remedy{
		ID: ReserveCapacity, Gain: 0.7,
		Text: fmt.Sprintf("reserve the room once, before the loop on line %d", line(c.Loop)),
		Code: fmt.Sprintf("%s = slices.Grow(%[1]s, %s)", v.Name(), size),
	}
}

// ForConcat advises on the statement n, which adds to a string.
func ForConcat(n typed.Node) Remedy {
	s, op, more := n.Assignment()
	loop := n.Loop()
	if op != token.ADD_ASSIGN || !loop.OK() || !s.Private() || !types.Identical(s.Type(), types.Typ[types.String]) ||
		loop.Contains(n.Pkg.Decl(s.Local())) || s.Local().Kind() == types.ResultVar {
		return Remedy{}
	}
	onlyAdds := func(use typed.Node) bool { return use == s || !loop.Contains(use) && use.Func() == s.Func() }
	jumps := func(inner typed.Node) bool { b, ok := inner.Syntax().(*ast.BranchStmt); return ok && b.Label != nil }
	if !all(n.Pkg.Uses(s.Local()), onlyAdds) || loop.Any(jumps) {
		return Remedy{}
	}
	return Remedy{
		ID: UseBuilder, Gain: 0.8,
		Text: fmt.Sprintf("each pass copies all of %s: collect the parts instead", s),
		Code: code([]string{"var %s strings.Builder", "for ... {", "\t%[1]s.WriteString(%[2]s)", "}", "%[3]s += %[1]s.String()"}, n.Fresh("parts"), more, s),
	}
}
