package eval

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// unknown stands for the type of what may have another in another build. It is a
// type parameter, since nothing is taken for granted about one of those.
var unknown = types.NewTypeParam(types.NewTypeName(token.NoPos, nil, "from another build", nil), types.NewInterfaceType(nil, nil).Complete())

// typeOf returns the type of x, or unknown.
func (e *evaluator) typeOf(x ast.Expr) types.Type {
	if e.types[x] == nil {
		if e.types[x] = types.Default(e.Info.TypeOf(x)); !e.SettledType(x) {
			e.types[x] = unknown
		}
	}
	return e.instance.apply(e.types[x])
}

// typeOfName is typeOf for a variable or constant.
func (e *evaluator) typeOfName(obj types.Object) types.Type {
	if obj.Pos().IsValid() && !e.Settled(obj) && !typed.Under[*types.Signature](obj.Type()) {
		return unknown
	}
	return e.instance.apply(obj.Type())
}
