package catalogue

import (
	"fmt"
	"go/ast"
	"go/types"
	"strconv"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// reserveCapacity needs a local that starts empty, and an append of single
// elements to it on every pass of a loop that counts from 0.
var reserveCapacity = optimisation{id: "reserve-capacity", cures: []Kind{Growth}, gain: 0.7, advise: adviseReserveCapacity}

func adviseReserveCapacity(f *function, s Symptom) Remedy {
	n := s.Node
	if !n.Calls("append") || n.Syntax().(*ast.CallExpr).Ellipsis.IsValid() {
		return Remedy{}
	}
	args := n.Args()
	v := args[0].Local()
	c := f.everyPass(n)
	if c == nil || v == nil || v.Kind() != types.LocalVar || n.AssignedTo().Local() != v || len(args) < 2 {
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
		Text:   fmt.Sprintf("reserve the room once, before the loop on line %d", line(c.Loop)),
		Caveat: "a huge count then fails before the loop",
		Code:   fmt.Sprintf("%s = slices.Grow(%[1]s, %s)", v.Name(), size),
	}
}
