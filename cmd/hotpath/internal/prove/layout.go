package prove

import (
	"go/types"
	"slices"
)

// SameLayout reports whether the fields and elements of a t lie in the same places in every
// build. That may rest on the types that it returns, which are to be measured: arrays with a
// length, and structs with a field, that another build may change. What lies within such a
// field is not spoken for.
func (v *View) SameLayout(t types.Type) (measured []types.Type, ok bool) {
	named, _ := types.Unalias(t).(*types.Named)
	if !v.settledName(t) {
		return nil, false
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		standard := named != nil && named.Obj().Pkg() != v.Types
		if measured, ok = v.SameLayout(u.Elem()); v.FixedArray(t) == nil && !standard && !v.fixedLength(u) {
			return append(measured, t), ok && named != nil && v.Nameable(t)
		}
		return measured, ok
	case *types.Struct:
		for field := range u.Fields() {
			if more, ok := v.SameLayout(field.Type()); ok {
				measured = append(measured, more...)
			} else if measured = append(measured, t); !v.Nameable(t) || field.Pkg() != v.Types {
				return nil, false
			}
		}
	}
	return measured, true
}

// fixedLength is FixedArray for an array type that the source does not spell, since it is an instance of a generic one.
func (v *View) fixedLength(array *types.Array) bool {
	if v.arrays[array] != nil {
		return false
	}
	found := false
	for spelt := range v.arrays {
		if _, generic := spelt.Elem().(*types.TypeParam); generic && spelt.Len() == array.Len() {
			if found = true; v.FixedArray(spelt) == nil {
				return false
			}
		}
	}
	return found
}

// Nameable is Spellable for a type whose arrays and instances need not be known in every build, but only its name.
func (v *View) Nameable(t types.Type) bool {
	switch u := t.(type) {
	case *types.Pointer:
		return v.Nameable(u.Elem())
	case *types.Slice:
		return v.Nameable(u.Elem())
	case *types.Array:
		return (v.FixedArray(t) != nil || v.fixedLength(u)) && v.Nameable(u.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool {
			return !f.Exported() && f.Pkg() != v.Types || !v.Nameable(f.Type())
		})
	case *types.Named:
		if u.TypeArgs().Len() > 0 {
			return v.Spellable(u.Origin()) && !slices.ContainsFunc(slices.Collect(u.TypeArgs().Types()), func(arg types.Type) bool { return !v.Nameable(arg) })
		}
	}
	return v.Spellable(t)
}
