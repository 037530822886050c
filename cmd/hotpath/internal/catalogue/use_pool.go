package catalogue

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// usePool needs a local that is too large for the stack, and of which no pointer or slice is kept or passed on.
// No initialiser may reach the function, since it would wait for the pool's.
var usePool = optimisation{id: "use-pool", cures: []Kind{TooLarge}, gain: 0.6, advise: adviseUsePool}

func adviseUsePool(f *function, s Symptom) Remedy {
	n := s.Node
	v := holder(n)
	if v == nil || !f.atLeast("go1.21") || !f.Confined(v, func(typed.Node) bool { return false }) || n.Loop().OK() || v.Kind() != types.LocalVar || f.DuringInit(f.decl) {
		return Remedy{}
	}
	array, slice := "", ""
	switch args := n.Args(); {
	case n.Calls("new") && typed.ArrayOf(v.Type()) != nil && f.TypesInfo.Types[args[0].Syntax().(ast.Expr)].IsType():
		array = args[0].String()
	case n.Calls("make") && len(args) == 2 && args[1].Const() != nil && elem(v.Type()) != nil:
		array, slice = fmt.Sprintf("[%s]%s", args[1], n.TypeString(elem(v.Type()))), "[:]"
	case typed.Is[*ast.Ident](n) && typed.ArrayOf(v.Type()) != nil && !f.Initial(v).OK() && f.Spellable(v.Type()):
		array = n.TypeString(v.Type())
	default:
		return Remedy{}
	}
	return Remedy{
		Text: fmt.Sprintf("nothing keeps %s, so take it from a pool, declared outside the function", v.Name()),
		Code: code([]string{
			"var %s = sync.Pool{New: func() any { return new(%s) }}", "",
			"%[3]s := %[1]s.Get().(*%[2]s)", "defer %[1]s.Put(%[3]s)", "clear(%[3]s[:])", "%[4]s := %[3]s%[5]s",
		}, f.fresh(v.Name()+"Pool"), array, f.fresh("pooled"), v.Name(), slice),
	}
}
