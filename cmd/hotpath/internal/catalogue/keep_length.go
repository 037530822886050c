package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// keepLength needs a field that is assigned a slice of an array beside it.
var keepLength = optimisation{id: "keep-length", cures: []Kind{SelfPointer}, gain: 0.7, advise: adviseKeepLength}

func adviseKeepLength(f *function, s Symptom) Remedy {
	n := s.Node
	field, op, value := n.Assignment()
	slice, ok := value.Syntax().(*ast.SliceExpr)
	if !ok || op != token.ASSIGN || slice.Low != nil {
		return Remedy{}
	}
	array := value.Sub(slice.X)
	owner, ok1 := field.Syntax().(*ast.SelectorExpr)
	other, ok2 := array.Syntax().(*ast.SelectorExpr)
	if !ok1 || !ok2 || typed.ArrayOf(array.Type()) == nil || n.Sub(owner.X).String() != n.Sub(other.X).String() {
		return Remedy{}
	}
	return Remedy{
		Text:   fmt.Sprintf("while the data fits %s, keep only its length in a new field, and write this for %s", array, field),
		Code:   fmt.Sprintf("%s[:%s.length]", array, n.Sub(owner.X)),
		Caveat: fmt.Sprintf("data that outgrows the array still needs %s, and a copy of the struct no longer shares the bytes", field),
	}
}
