package catalogue

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// copyOnRarePath needs a local that escapes into fmt, in a branch that ends in a panic or
// returns an error, and a call that cannot tell it from a copy.
var copyOnRarePath = optimisation{id: "copy-on-rare-path", cures: []Kind{Escape}, gain: 0.8, advise: adviseCopyOnRarePath}

func adviseCopyOnRarePath(f *function, s Symptom) Remedy {
	n := s.Node
	v, call := holder(n), s.Last.Up((*ast.CallExpr)(nil))
	if v == nil || !call.Calls("fmt.Sprintf", "fmt.Sprint", "fmt.Errorf") || len(call.Args()) == 0 {
		return Remedy{}
	}
	format, _, constant := f.ConstantString(call.Args()[0].Syntax().(ast.Expr))
	if !call.Calls("fmt.Sprint") && (!constant || showsIdentity.MatchString(format)) ||
		slices.ContainsFunc(call.Args(), func(arg typed.Node) bool { return arg.Any(typed.Node.IsRealCall) }) {
		return Remedy{}
	}
	if block := call.Up((*ast.BlockStmt)(nil)); !failing(block) || !typed.Is[*ast.IfStmt](block.Parent()) || block.Contains(n) {
		return Remedy{}
	}
	for _, arg := range call.Args() {
		whole := arg
		if slice, ok := arg.Syntax().(*ast.SliceExpr); ok {
			whole = arg.Sub(slice.X)
		}
		if whole.Local() == v && typed.Is[*ast.Ident](whole) && elem(arg.Type()) != nil && types.NewMethodSet(arg.Type()).Len() == 0 {
			return Remedy{
				Text: fmt.Sprintf("%s escapes on the path that fails or panics: copy it there, by writing this for %s on line %d", v.Name(), arg, line(arg)),
				Code: fmt.Sprintf("append(%s{}, %s...)", arg.TypeString(arg.Type()), arg),
			}
		}
	}
	return Remedy{}
}

// showsIdentity matches the verbs that show an address, or whether a slice is nil.
var showsIdentity = regexp.MustCompile(`%[^%a-zA-Z]*p|%[^%a-zA-Z]*#`)
