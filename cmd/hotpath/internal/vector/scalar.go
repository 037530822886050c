package vector

import (
	"fmt"
	"go/types"
	"maps"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// A scalars writes Go that computes values. A pointer is an unsafe.Pointer, and all else an int64.
type scalars struct {
	*ssa.Builder
	out    strings.Builder
	names  map[*ssa.Value]string
	count  int
	prefix string // of the helpers' names
}

func (w *scalars) line(format string, args ...any) { fmt.Fprintf(&w.out, format+"\n", args...) }

// scope forgets what is declared, when end is called.
func (w *scalars) scope() (end func()) {
	outer := maps.Clone(w.names)
	return func() { w.names = outer }
}

func (w *scalars) declare(text string) string {
	w.count++
	w.line("v%d := %s", w.count, text)
	return fmt.Sprint("v", w.count)
}

// goForms has each operation on int64s, whose operands are $0, $1 and $2.
var goForms = map[ssa.Op]string{
	ssa.Add: "$0 + $1", ssa.Sub: "$0 - $1", ssa.Mul: "$0 * $1", ssa.And: "$0 & $1", ssa.Or: "$0 | $1", ssa.Xor: "$0 ^ $1",
	ssa.Quo: "$0 / $1", ssa.QuoU: "int64(U0 / U1)", ssa.Div: "int64(U0 / UN)",
	ssa.Shl: "$0 << U1", ssa.Sar: "$0 >> U1", ssa.Shr: "int64(U0 >> U1)", ssa.Ext: "int64(uint#($0))", ssa.SExt: "int64(int#($0))",
	ssa.Rol: "int64(uint#($0)<<$N | uint#($0)>>(#-$N))", ssa.Pop: "ones(U0)",
	ssa.Eq: "mask($0 == $1)", ssa.Lt: "mask($0 < $1)", ssa.LtU: "mask(U0 < U1)", ssa.Select: "$0&$1 | ^$0&$2",
	ssa.Min: "pick($0 < $1, $0, $1)", ssa.Max: "pick($0 > $1, $0, $1)", ssa.MinU: "pick(U0 < U1, $0, $1)", ssa.MaxU: "pick(U0 > U1, $0, $1)",
}

// number returns a name or constant for v as an int64.
func (w *scalars) number(v *ssa.Value) string {
	if v.Pointer {
		return "int64(uintptr(" + w.value(v) + "))"
	}
	return w.value(v)
}

func (w *scalars) value(v *ssa.Value) string {
	if v.Op == ssa.Const {
		return fmt.Sprintf("int64(%d)", v.N)
	} else if name := w.names[v]; name != "" {
		return name
	}
	var text string
	switch {
	case v.Op == ssa.Load && v.Pointer:
		text = "*(*unsafe.Pointer)(" + w.address(w.Linear(v.Args[0], 64), 0) + ")"
	case v.Op == ssa.Load:
		text = fmt.Sprintf("int64(*(*uint%d)(%s))", v.Bits, w.address(w.Linear(v.Args[0], 64), 0))
	case v.Op == ssa.Input:
		text = w.fill(v.Text, v)
	default:
		text = w.fill(strings.ReplaceAll(goForms[v.Op], "#", fmt.Sprint(v.Bits)), v)
	}
	w.names[v] = w.declare(text)
	return w.names[v]
}

// fill puts the operands of v in a form.
func (w *scalars) fill(form string, v *ssa.Value) string {
	var pairs []string
	if v.Op != ssa.Input || len(v.Args) > 0 { // the others have the user's names in them
		pairs = []string{"$N", fmt.Sprint(v.N), "UN", fmt.Sprint(uint64(v.N)), "ones(", w.prefix + "_ones(", "pick(", w.prefix + "_pick("}
	}
	for i, arg := range v.Args {
		signed := w.number(arg)
		unsigned := "uint64(" + signed + ")"
		if arg.Op == ssa.Const {
			signed, unsigned = fmt.Sprintf("(%d)", arg.N), fmt.Sprintf("uint64(%d)", uint64(arg.N))
			if v.Op == ssa.Input || v.Op == ssa.Quo || v.Op == ssa.QuoU || i == 0 { // where a constant would follow other rules
				signed = w.declare(w.value(arg))
				unsigned = "uint64(" + signed + ")"
			} else if arg.N >= 0 {
				signed = fmt.Sprint(arg.N)
			}
		}
		pairs = append(pairs, fmt.Sprint("$", i), signed, fmt.Sprint("U", i), unsigned)
	}
	text := strings.NewReplacer(pairs...).Replace(form)
	if strings.HasPrefix(form, "mask(") {
		return w.prefix + "_" + text
	}
	return text
}

// address returns the pointer that is so many bytes past l.
func (w *scalars) address(l ssa.Linear, plus int64) string {
	root := l.Root()
	_, l = l.Cut(root)
	if offset := w.OpN(ssa.Add, w.Sum(l), plus); offset.Op != ssa.Const {
		return fmt.Sprintf("unsafe.Add(%s, %s)", w.value(root), w.value(offset))
	} else if offset.N != 0 {
		return fmt.Sprintf("unsafe.Add(%s, %d)", w.value(root), offset.N)
	}
	return w.value(root)
}

// fails returns the condition under which a check does.
func (w *scalars) fails(v *ssa.Value) string {
	switch {
	case v.Op == ssa.Eq && v.Args[0].Pointer:
		return w.value(v.Args[0]) + " == nil"
	case v.Op == ssa.Const:
		return fmt.Sprint(v.N < 0 || v.N >= ssa.CheckLimit)
	case v.Hi < ssa.CheckLimit:
		return w.number(v) + " < 0"
	}
	return "uint64(" + w.number(v) + ") >= 1<<60"
}

// typed returns v as a value of the basic type t.
func (w *scalars) typed(v *ssa.Value, t *types.Basic) string {
	number := w.number(v)
	if v.Op == ssa.Const {
		number = w.declare(number)
	}
	switch {
	case typed.Has(t, types.IsBoolean):
		return number + " != 0"
	case t.Kind() == types.Float32:
		return fmt.Sprintf("math.Float32frombits(uint32(%s))", number)
	case t.Kind() == types.Float64:
		return fmt.Sprintf("math.Float64frombits(uint64(%s))", number)
	}
	return fmt.Sprintf("%s(%s)", t, number)
}
