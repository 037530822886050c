package typed

import (
	"go/types"
	"slices"
)

// ArrayOf returns the array that t is or points to, or nil.
func ArrayOf(t types.Type) *types.Array {
	if t == nil {
		return nil
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	array, _ := t.Underlying().(*types.Array)
	return array
}

// Under reports whether the underlying type of t is a T.
func Under[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

// Has reports whether t is a basic type with one of the properties in info.
func Has(t types.Type, info types.BasicInfo) bool {
	return Under[*types.Basic](t) && t.Underlying().(*types.Basic).Info()&info != 0
}

// Sizeof returns the size of t, or 0 if that depends on a type parameter.
func (n Node) Sizeof(t types.Type) int64 {
	if !Sized(t) {
		return 0
	}
	return max(0, n.Pkg.TypesSizes.Sizeof(t))
}

// Sized reports whether the size of t depends on no type parameter.
func Sized(t types.Type) bool {
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return Sized(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return !Sized(field.Type()) })
	}
	return true
}
