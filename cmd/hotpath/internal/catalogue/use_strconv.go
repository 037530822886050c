package catalogue

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// useStrconv needs a constant format with only plain verbs, for strings and integers, and no call among them.
var useStrconv = optimisation{id: UseStrconv, cures: []Kind{InCallee}, gain: 0.6, advise: adviseUseStrconv}

func adviseUseStrconv(f *function, s Symptom) Remedy {
	n := s.Node
	args, format := n.Args(), "%v"
	switch {
	case len(args) == 0 || n.Syntax().(*ast.CallExpr).Ellipsis.IsValid() ||
		slices.ContainsFunc(args, func(arg typed.Node) bool { return arg.Any(typed.Node.IsRealCall) }):
		return Remedy{}
	case n.Calls("fmt.Sprintf"):
		format, _, _ = f.ConstantString(args[0].Syntax().(ast.Expr))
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
	if kind := n.Role(); kind == edge.SliceExpr_X || kind == edge.IndexExpr_X {
		sum = "(" + sum + ")"
	}
	return Remedy{Text: "write this for the call", Code: sum}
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
