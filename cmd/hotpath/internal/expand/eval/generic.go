package eval

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// An instance has the type arguments of a generic function that is being inlined.
// That is done only for a marked loop, which needs to know its types.
type instance map[*types.TypeParam]types.Type

// instanceOf returns the instance that call makes of decl, or nil if it is not to be inlined.
func (e *evaluator) instanceOf(call *ast.CallExpr, decl *ast.FuncDecl) instance {
	if !e.inLanes && !e.reachesVector(decl) {
		return nil
	}
	sig := typeutil.StaticCallee(e.Info, call).Origin().Signature()
	params, args := sig.TypeParams(), (*types.TypeList)(nil)
	if selection := e.selection(call); selection != nil {
		receiver := types.Unalias(e.instance.apply(selection.Recv()))
		if pointer, ok := receiver.(*types.Pointer); ok {
			receiver = types.Unalias(pointer.Elem())
		}
		if named, ok := receiver.(*types.Named); ok {
			params, args = sig.RecvTypeParams(), named.TypeArgs()
		}
	} else {
		for n := range ast.Preorder(call.Fun) {
			if id, ok := n.(*ast.Ident); ok && args == nil {
				args = e.Info.Instances[id].TypeArgs
			}
		}
	}
	if args.Len() != params.Len() || e.Unsettled(call).OK() {
		return nil
	}
	in := instance{}
	for i := range params.Len() {
		if in[params.At(i)] = e.instance.apply(args.At(i)); !e.Nameable(in[params.At(i)]) || types.IsInterface(in[params.At(i)]) {
			return nil
		}
	}
	return in
}

// apply returns t with the arguments in the place of the parameters.
func (in instance) apply(t types.Type) types.Type {
	if len(in) == 0 {
		return t
	}
	changed := false
	part := func(t types.Type) types.Type {
		u := in.apply(t)
		changed = changed || u != t
		return u
	}
	var u types.Type
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		u, changed = in[t], in[t] != nil
	case *types.Pointer:
		u = types.NewPointer(part(t.Elem()))
	case *types.Slice:
		u = types.NewSlice(part(t.Elem()))
	case *types.Array:
		u = types.NewArray(part(t.Elem()), t.Len())
	case *types.Named:
		var args []types.Type
		for arg := range t.TypeArgs().Types() {
			args = append(args, part(arg))
		}
		if changed {
			u, _ = types.Instantiate(nil, t.Origin(), args, false)
		}
	}
	if changed {
		return u
	}
	return t
}

// facts returns those of decl in this instance, in which a range over a type parameter may be an ordinary one.
func (e *evaluator) facts(decl *ast.FuncDecl, in instance) *prove.Func {
	facts := e.View.Func(decl)
	if len(in) == 0 {
		return facts
	}
	for s := range facts.Opaque {
		switch s := s.(type) {
		case *ast.ForStmt, *ast.SwitchStmt: // they are opaque only for a statement within
		case *ast.RangeStmt:
			if t := in.apply(e.Info.TypeOf(s.X)); typed.Under[*types.Signature](t) || typed.Under[*types.Interface](t) {
				return facts
			}
		default:
			return facts
		}
	}
	plain := *facts
	plain.Opaque = nil
	return &plain
}
