package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// fixedArray needs an unexported table that is only ever indexed, measured or
// ranged over by index, and an index whose type or mask keeps it inside.
var fixedArray = optimisation{id: "fixed-array", cures: []Kind{Bounds}, gain: 0.6, advise: adviseFixedArray}

func adviseFixedArray(f *function, s Symptom) Remedy {
	n := s.Node
	x, index := n.Index()
	table := x.Var()
	literal, ok := f.Initial(table).Syntax().(*ast.CompositeLit)
	if !ok || table.Kind() != types.PackageVar || !f.owned(table) {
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
		_, other := use.Parent().Index()
		i, _ := other.Int()            // one that panics now would not compile
		if use.Parent().Calls("len") { // as a constant, it could not wrap around
			outer := use.Parent().Parent().Up((*ast.CallExpr)(nil))
			return !outer.IsConversion() || outer.Sizeof(outer.Type()) > 1
		}
		return use.Role() == edge.IndexExpr_X && i < int64(len(literal.Elts))
	}
	if !all(x.Pkg.Uses(table), sameAsArray) {
		return Remedy{}
	}
	return Remedy{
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
