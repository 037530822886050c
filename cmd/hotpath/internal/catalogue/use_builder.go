package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// useBuilder needs a local string that a loop only adds to.
var useBuilder = optimisation{id: "use-builder", cures: []Kind{Concatenation}, gain: 0.8, advise: adviseUseBuilder}

func adviseUseBuilder(f *function, s Symptom) Remedy {
	n := s.Node
	text, op, more := n.Assignment()
	loop := n.Loop()
	if op != token.ADD_ASSIGN || !loop.OK() || !prove.Private(text.Local(), text) || !types.Identical(text.Type(), types.Typ[types.String]) ||
		loop.Contains(n.Pkg.Decl(text.Local())) || text.Local().Kind() == types.ResultVar {
		return Remedy{}
	}
	onlyAdds := func(use typed.Node) bool { return use == text || !loop.Contains(use) && use.Func() == text.Func() }
	jumps := func(inner typed.Node) bool { b, ok := inner.Syntax().(*ast.BranchStmt); return ok && b.Label != nil }
	if !all(n.Pkg.Uses(text.Local()), onlyAdds) || loop.Any(jumps) {
		return Remedy{}
	}
	return Remedy{
		Text: fmt.Sprintf("each pass copies all of %s: collect the parts instead", text),
		Code: code([]string{"var %s strings.Builder", "for ... {", "\t%[1]s.WriteString(%[2]s)", "}", "%[3]s += %[1]s.String()"}, f.fresh("parts"), more, text),
	}
}
