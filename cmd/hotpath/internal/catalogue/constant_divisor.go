package catalogue

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// constantDivisor needs an integer divisor that has one constant value wherever the package sets it.
var constantDivisor = optimisation{id: "constant-divisor", cures: []Kind{Division}, gain: 0.7, advise: adviseConstantDivisor}

func adviseConstantDivisor(f *function, s Symptom) Remedy {
	n := s.Node
	x, _, y := n.Division()
	value, region := f.usualValue(y), n.Loop()
	if value == nil || !typed.Has(y.Type(), types.IsInteger) || x.Const() != nil || constant.Sign(value) == 0 {
		return Remedy{}
	}
	what, caveat := "the statement", ""
	if region.OK() && f.invariant(y, region) {
		what, caveat = fmt.Sprintf("the loop on line %d", line(region)), hoisted(y, region)
	} else if stmt := statementOf(n); !stmt.OK() || !f.invariant(y, stmt) {
		return Remedy{}
	}
	return Remedy{
		Caveat: caveat,
		Text:   fmt.Sprintf("%s is %s wherever the package sets it, and by a constant the compiler multiplies instead", y, value),
		Code:   code([]string{"if %s == %s {", "\t... // %s, with %[2]s for %[1]s", "} else {", "\t... // as it is", "}"}, y, value, what),
	}
}

// usualValue returns the one constant that the package gives to the variable n, or nil.
func (f *function) usualValue(n typed.Node) constant.Value {
	if n.IsConversion() && typed.Has(n.Args()[0].Type(), types.IsInteger) {
		const fitsAnyType = 127
		if value := f.usualValue(n.Args()[0]); value != nil && constant.Sign(value) > 0 && constant.Compare(value, token.LEQ, constant.MakeInt64(fitsAnyType)) {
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
	if fn := f.object(); v.Kind() == types.ParamVar {
		i := slices.Index(slices.Collect(fn.Signature().Params().Variables()), v)
		for _, use := range n.Pkg.Uses(fn) {
			args := use.Parent().Args()
			if use.Role() != edge.CallExpr_Fun || i < 0 || len(args) != fn.Signature().Params().Len() {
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
