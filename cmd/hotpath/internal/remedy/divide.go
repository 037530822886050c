package remedy

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Division returns the parts of x / y, x % y, x /= y or x %= y. They are zero for anything else.
func Division(n typed.Node) (x typed.Node, remainder bool, y typed.Node) {
	x, op, y := n.Binary()
	if !x.OK() {
		x, op, y = n.Assignment()
	}
	if !slices.Contains([]token.Token{token.QUO, token.REM, token.QUO_ASSIGN, token.REM_ASSIGN}, op) {
		return typed.Node{}, false, typed.Node{}
	}
	return x, op == token.REM || op == token.REM_ASSIGN, y
}

// ForDivision advises on n, a division of integers by a variable.
func ForDivision(n typed.Node) Remedy {
	if _, _, y := Division(n); !typed.Has(y.Type(), types.IsInteger) {
		return Remedy{}
	}
	return first(n, constantDivisor, skipDivision)
}

func constantDivisor(n typed.Node) Remedy {
	_, _, y := Division(n)
	value, region := usualValue(y), n.Loop()
	if value == nil || constant.Sign(value) == 0 {
		return Remedy{}
	}
	what, caveat := "the statement", ""
	if region.OK() && y.Stable(region) {
		what, caveat = fmt.Sprintf("the loop on line %d", line(region)), hoisted(region, y)
	} else if s := statementOf(n); !s.OK() || !y.Stable(s) {
		return Remedy{}
	}
	return Remedy{
		ID: ConstantDivisor, Gain: 0.7, Caveat: caveat,
		Text: fmt.Sprintf("%s is %s wherever the package sets it, and by a constant the compiler multiplies instead", y, value),
		Code: code([]string{"if %s == %s {", "\t... // %s, with %[2]s for %[1]s", "} else {", "\t... // as it is", "}"}, y, value, what),
	}
}

// usualValue returns the one constant that the package gives to the variable n, or nil.
func usualValue(n typed.Node) constant.Value {
	if n.IsConversion() && typed.Has(n.Args()[0].Type(), types.IsInteger) {
		const fitsAnyType = 127
		if value := usualValue(n.Args()[0]); value != nil && constant.Sign(value) > 0 && constant.Compare(value, token.LEQ, constant.MakeInt64(fitsAnyType)) {
			return value
		}
	}
	v := n.Var()
	if v == nil {
		return nil
	}
	var values []typed.Node
	if initial := n.Pkg.Initial(v); initial.OK() {
		values = append(values, initial)
	}
	if f := declared(n); f != nil && v.Kind() == types.ParamVar {
		i := slices.Index(slices.Collect(f.Signature().Params().Variables()), v)
		for _, use := range n.Pkg.Uses(f) {
			args := use.Parent().Args()
			if use.Cursor.ParentEdgeKind() != edge.CallExpr_Fun || i < 0 || len(args) != f.Signature().Params().Len() {
				return nil
			}
			values = append(values, args[i])
		}
	}
	for _, use := range n.Pkg.Uses(v) {
		if use.Access() != typed.Read || given(use).OK() {
			values = append(values, given(use))
		}
	}
	if len(values) == 0 || !all(values, func(value typed.Node) bool {
		return value.Const() != nil && constant.Compare(value.Const(), token.EQL, values[0].Const())
	}) {
		return nil
	}
	return values[0].Const()
}

func skipDivision(n typed.Node) Remedy {
	const smallStep = 8
	x, remainder, y := Division(n)
	_, op, step := x.Binary()
	if k, ok := step.Int(); !remainder || op != token.ADD || !ok || k < 1 || k > smallStep || n.Any(isRealCall) || !statementOf(n).OK() {
		return Remedy{}
	}
	name := n.Fresh("next")
	outside := fmt.Sprintf("%s >= %s", name, y)
	if !typed.Has(x.Type(), types.IsUnsigned) {
		outside = name + " < 0 || " + outside
	}
	return Remedy{
		ID: SkipDivision, Gain: 0.8,
		Text: fmt.Sprintf("divide only when the sum leaves the range: put this before line %d, and write %s for %s", line(statementOf(n)), name, n),
		Code: code([]string{"%s := %s", "if %s {", "\t%[1]s %%= %[4]s", "}"}, name, x, outside, y),
	}
}
