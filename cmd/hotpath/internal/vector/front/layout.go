package front

import (
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// sizes are those of amd64 and arm64 alike.
var sizes = types.SizesFor("gc", "amd64")

// maxCopy is the size of the largest array or struct that is handled as one value.
const maxCopy = 4096

type class uint8

const (
	unsigned class = iota
	signed
	float
	boolean
	pointer // from here on, a kernel stores none
	length
	opaque
)

// A kind is all that matters of a type that has no parts.
type kind struct {
	class class
	bits  int
}

// No object is so large that these do not hold.
var (
	lengths = ssa.Range{Hi: 1 << 56}
	address = ssa.Range{Hi: 1<<63 - 2}
)

func (k kind) size() int64    { return int64(k.bits / 8) }
func (k kind) isHeader() bool { return k.class >= pointer }

func (k kind) bounds() ssa.Range {
	switch k.class {
	case boolean:
		return ssa.Bool
	case pointer:
		return address
	case length:
		return lengths
	}
	return ssa.RangeOf(k.bits, k.class == signed)
}

func kindOf(t types.Type) kind {
	var class class
	switch {
	case typed.Has(t, types.IsUnsigned):
		class = unsigned
	case typed.Has(t, types.IsInteger):
		class = signed
	case typed.Has(t, types.IsFloat):
		class = float
	case typed.Has(t, types.IsBoolean):
		class = boolean
	case typed.Under[*types.Pointer](t):
		return kind{pointer, 64}
	default:
		return kind{opaque, 64}
	}
	return kind{class, 8 * int(Size(types.Default(t)))}
}

// Places returns the fields of a struct, and their offsets.
func Places(t types.Type) ([]*types.Var, []int64) {
	fields := slices.Collect(t.Underlying().(*types.Struct).Fields())
	return fields, sizes.Offsetsof(fields)
}

// Size returns that of t in the builds that run kernels.
func Size(t types.Type) int64 { return sizes.Sizeof(t) }

// elementOf returns the type of what an index or * gives.
func elementOf(t types.Type) types.Type {
	if array := typed.ArrayOf(t); array != nil {
		return array.Elem()
	} else if list, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return list.Elem()
	}
	return types.Typ[types.Byte]
}

// A field is a part of a value that has no parts itself. A value is a list of ssa.Values, one for each.
type field struct {
	kind
	offset int64
	starts types.Type // the slice, string or pointer whose first field this is
}

func fieldsOf(t types.Type) (fields []field) {
	add := func(t types.Type, offset int64) {
		for _, f := range fieldsOf(t) {
			fields = append(fields, field{f.kind, offset + f.offset, f.starts})
		}
	}
	header := []field{{kind{pointer, 64}, 0, t}, {kind{length, 64}, 8, nil}, {kind{length, 64}, 16, nil}}
	switch u := t.Underlying().(type) {
	case *types.Array:
		for i := range u.Len() {
			add(u.Elem(), i*Size(u.Elem()))
		}
	case *types.Struct:
		for i, offset := range sizes.Offsetsof(slices.Collect(u.Fields())) {
			add(u.Field(i).Type(), offset)
		}
	case *types.Slice:
		return header
	case *types.Pointer:
		return header[:1]
	default:
		if typed.Has(t, types.IsString) {
			return header[:2]
		}
		return []field{{kind: kindOf(t)}}
	}
	return fields
}

// layout is fieldsOf for a type that the loop uses as a value.
func (l *lowerer) layout(t types.Type) []field {
	if l.checkType(t); Size(types.Default(t)) > maxCopy {
		l.refuse("take its address, or range over its indexes", "the loop makes or copies a value of more than %d bytes", maxCopy)
	}
	return fieldsOf(t)
}

// checkType refuses a type that may lie otherwise in memory in another build.
func (l *lowerer) checkType(t types.Type) {
	name := types.TypeString(t, types.RelativeTo(l.Types))
	if strings.Contains(name, "from another build") {
		l.refuse("before the loop, convert it to a type of this package, or a basic one", "the loop uses something whose type depends on another package, or on build tags")
	} else if generic(t) {
		l.refuse("put //hotpath:expand on a function that calls this one with a concrete type", "the size of %s is not known", name)
	}
	measured, ok := l.SameLayout(t)
	if !ok {
		l.refuse("copy what the loop needs into variables and slices of this package's types, before the loop", "%s may have another layout in another build", name)
	}
	for _, part := range measured {
		if !slices.ContainsFunc(l.out.Measured, func(t types.Type) bool { return types.Identical(t, part) }) {
			l.out.Measured = append(l.out.Measured, part)
		}
	}
}

func generic(t types.Type) bool {
	for range 4 {
		if code.IsTypeParam(t) {
			return true
		}
		t = elementOf(t)
	}
	return false
}
