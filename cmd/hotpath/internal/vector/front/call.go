package front

import (
	"go/token"
	"go/types"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// callee names a built-in function as len, another package's as math.Abs, and a
// method of a byte order as encoding/binary.bigEndian.Uint32. For the rest it returns "".
func (l *lowerer) callee(call *code.Expr) string {
	switch f := call.Args[0]; {
	case f.Op == code.Global && f.Type == nil && len(f.Args) > 0:
		return f.Args[0].Pkg.Path() + "." + f.Text
	case f.Op == code.Global && f.Type == nil && !l.Declared(f.Text):
		return f.Text
	case f.Op == code.Member && f.Args[0].Op == code.Global:
		return f.Args[0].Type.String() + "." + f.Text
	}
	return ""
}

var (
	byteOrder = regexp.MustCompile(`^encoding/binary\.(little|big|native)Endian\.(Put)?Uint(16|32|64)$`)
	mathBits  = regexp.MustCompile(`^math/bits\.([A-Za-z]+)(\d*)$`)
	roundings = map[string]int64{"math.RoundToEven": ssa.ToEven, "math.Floor": ssa.Floor, "math.Ceil": ssa.Ceil, "math.Trunc": ssa.Trunc}
)

// Lanes read ahead, which is safe only where a length says so and is true in every turn.
const changeTrusted = "make the slices before the loop"

func (l *lowerer) call(x *code.Expr) []*ssa.Value {
	name, args := l.callee(x), x.Args[1:]
	one := func(v *ssa.Value) []*ssa.Value { return []*ssa.Value{v} }
	if len(args) == 1 && typed.Under[*types.Tuple](args[0].Type) {
		name = ""
	}
	if m := byteOrder.FindStringSubmatch(name); m != nil {
		bits, _ := strconv.Atoi(m[3])
		return l.byteOrder(args, int64(bits/8), m[1] == "big")
	} else if m := mathBits.FindStringSubmatch(name); m != nil {
		if results := l.bits(m[1], args); results != nil {
			return results
		}
	} else if mode, ok := roundings[name]; ok {
		return one(l.Make(ssa.Value{Op: ssa.FRound, Bits: 64, N: mode, Args: l.scalars(args)}))
	}
	switch name {
	case "len", "cap":
		return one(l.measure(args[0], name == "cap"))
	case "min", "max":
		return one(l.extreme(l.scalars(args), l.basic(x.Type), name == "max"))
	case "copy":
		return one(l.copy(args[0], args[1]))
	case "clear":
		return one(l.copy(args[0], nil))
	case "unsafe.Slice":
		addr, n := l.follow(l.expr(args[0])[0]).addr, l.scalar(args[1])
		size := max(Size(elementOf(x.Type)), 1)
		if l.trusted = l.Pos; !l.when.Is(-1) {
			l.refuse(changeTrusted, "unsafe.Slice is called only under a condition")
		}
		l.require(n)
		l.require(l.Op(ssa.Sub, l.Const(lengths.Hi>>9/size), n)) // more would panic
		if l.probing == 0 {
			l.out.Trusted = append(l.out.Trusted, l.OpN(ssa.Mul, n, size))
		}
		if addr.Pointer {
			l.out.Objects[addr] = ssa.Object{Bytes: l.OpN(ssa.Mul, n, size), Element: size}
		}
		return []*ssa.Value{addr, n, n}
	case "math.Float32bits", "math.Float64bits", "math.Float32frombits", "math.Float64frombits":
		return l.scalars(args)
	case "math.Abs":
		return one(l.abs(l.scalar(args[0]), 64))
	case "math.Copysign":
		return one(l.Op(ssa.Or, l.abs(l.scalar(args[0]), 64), l.OpN(ssa.And, l.scalar(args[1]), math.MinInt64)))
	case "math.Signbit":
		return one(l.OpN(ssa.Lt, l.scalar(args[0]), 0))
	case "math.IsNaN":
		v := l.scalar(args[0])
		return one(l.compare(token.NEQ, kind{float, 64}, v, v))
	case "math.Sqrt":
		return one(l.float(ssa.FSqrt, 64, l.scalar(args[0])))
	case "math.FMA":
		return one(l.float(ssa.FMA, 64, l.scalars(args)...))
	}
	change := "move the call out of the loop, or call a function of this package that expand can inline"
	if strings.HasPrefix(name, "math.M") {
		change = "use the built-in min or max, if its rule for NaN will do"
	}
	l.refuse(change, "the loop calls %s", l.Describe(x.Args[0]))
	return nil
}

func (l *lowerer) scalars(list []*code.Expr) (values []*ssa.Value) {
	for _, x := range list {
		values = append(values, l.scalar(x))
	}
	return values
}

func (l *lowerer) measure(x *code.Expr, capacity bool) *ssa.Value {
	if array := typed.ArrayOf(x.Type); array != nil && !x.Has(func(y *code.Expr) bool { return y.Op == code.Call }) {
		if pointer, ok := x.Type.Underlying().(*types.Pointer); ok {
			l.checkType(pointer.Elem())
		}
		l.checkType(x.Type)
		return l.Const(array.Len())
	}
	_, n, room := l.elements(x)
	if capacity {
		return room
	}
	return n
}

func (l *lowerer) extreme(values []*ssa.Value, k kind, greatest bool) *ssa.Value {
	op := map[class]ssa.Op{signed: ssa.Min, unsigned: ssa.MinU, float: ssa.FMin}[k.class]
	if greatest {
		op++
	}
	v := values[0]
	for _, w := range values[1:] {
		if k.class == float {
			v = l.float(op, k.bits, v, w)
		} else {
			v = l.Op(op, v, w)
		}
	}
	return v
}

// copy copies a constant number of elements, or with a nil src clears them.
func (l *lowerer) copy(dst, src *code.Expr) *ssa.Value {
	to, n, _ := l.elements(dst)
	from, other := place{}, n
	if src != nil {
		if from, other, _ = l.elements(src); n.Op != ssa.Const || other.Op == ssa.Const && other.N < n.N {
			n, other = other, n
		}
	}
	if n.Op != ssa.Const {
		l.refuse("slice one side to a constant length", "the loop copies or clears a number of elements that is not constant")
	}
	l.require(l.Op(ssa.Sub, other, n))
	t, size := elementOf(dst.Type), Size(elementOf(dst.Type))
	if n.N*size > maxCopy {
		l.refuse("move it out of the loop", "the loop copies or clears more than %d bytes", maxCopy)
	}
	var values [][]*ssa.Value
	for i := range n.N {
		if src == nil {
			values = append(values, l.zero(t))
		} else {
			values = append(values, l.load(l.offset(from, i*size), t))
		}
	}
	for i, v := range values {
		l.store(l.offset(to, int64(i)*size), t, v)
	}
	return n
}

// byteOrder loads a number from the slice args[0], or stores args[1] there. Package lane joins the bytes again.
func (l *lowerer) byteOrder(args []*code.Expr, size int64, big bool) []*ssa.Value {
	p, n, _ := l.elements(args[0])
	l.require(l.OpN(ssa.Sub, n, size))
	word, t := l.Const(0), types.Typ[types.Byte]
	if len(args) > 1 {
		word = l.scalar(args[1])
	}
	for i := range size {
		shift := 8 * i
		if big {
			shift = 8 * (size - 1 - i)
		}
		if at := l.offset(p, i); len(args) > 1 {
			l.store(at, t, []*ssa.Value{l.Wrap(l.OpN(ssa.Shr, word, shift), 8, false)})
		} else {
			word = l.Op(ssa.Or, word, l.OpN(ssa.Shl, l.load(at, t)[0], shift))
		}
	}
	return []*ssa.Value{word}
}

// bits computes a function of math/bits, which is named without its size. It returns nil for a division.
func (l *lowerer) bits(name string, args []*code.Expr) []*ssa.Value {
	v, k := l.scalars(args), kindOf(args[0].Type)
	x, width := v[0], int64(k.bits)
	switch name {
	case "RotateLeft":
		if v[1].Op == ssa.Const {
			return []*ssa.Value{l.Rotate(x, k.bits, v[1].N)}
		}
		n := l.OpN(ssa.And, v[1], width-1)
		x = l.Op(ssa.Or, l.wrap(l.Op(ssa.Shl, x, n), k), l.Op(ssa.Shr, x, l.Op(ssa.Sub, l.Const(width), n)))
	case "OnesCount":
		x = l.Ones(x)
	case "TrailingZeros":
		x = l.Ones(l.wrap(l.Op(ssa.And, l.OpN(ssa.Sub, x, 1), l.Not(x)), k))
	case "Len", "LeadingZeros":
		for n := 1; n < x.Len(); n *= 2 {
			x = l.Op(ssa.Or, x, l.OpN(ssa.Shr, x, int64(n)))
		}
		if x = l.Ones(x); name != "Len" {
			x = l.Op(ssa.Sub, l.Const(width), x)
		}
	case "Reverse":
		for n, mask := range []uint64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f} {
			m := int64(mask >> (64 - width))
			x = l.Op(ssa.Or, l.OpN(ssa.And, l.OpN(ssa.Shr, x, 1<<n), m), l.OpN(ssa.Shl, l.OpN(ssa.And, x, m), 1<<n))
		}
		fallthrough
	case "ReverseBytes":
		swapped := l.Const(0)
		for n := int64(0); n < width; n += 8 {
			swapped = l.Op(ssa.Or, swapped, l.OpN(ssa.Shl, l.Wrap(l.OpN(ssa.Shr, x, n), 8, false), width-8-n))
		}
		x = swapped
	case "Add", "Sub":
		return l.withCarry(name == "Sub", v, k)
	case "Mul":
		return []*ssa.Value{l.highProduct(x, v[1], k), l.wrap(l.Op(ssa.Mul, x, v[1]), k)}
	default:
		return nil
	}
	return []*ssa.Value{x}
}

// withCarry is bits.Add or bits.Sub. A carry of more than 1 has no defined result, and is the plain loop's.
func (l *lowerer) withCarry(subtract bool, v []*ssa.Value, k kind) []*ssa.Value {
	l.leaveIf(l.Op(ssa.LtU, l.Const(1), v[2]))
	op := ssa.Add
	if subtract {
		op = ssa.Sub
	}
	first := l.wrap(l.Op(op, v[0], v[1]), k)
	result := l.wrap(l.Op(op, first, v[2]), k)
	carry := l.Op(ssa.Or, l.Op(ssa.LtU, first, v[0]), l.Op(ssa.LtU, result, v[2]))
	if subtract {
		carry = l.Op(ssa.Or, l.Op(ssa.LtU, v[0], v[1]), l.Op(ssa.LtU, first, v[2]))
	}
	return []*ssa.Value{result, l.OpN(ssa.And, carry, 1)}
}

func (l *lowerer) highProduct(x, y *ssa.Value, k kind) *ssa.Value {
	if k.bits == 32 {
		return l.OpN(ssa.Shr, l.Op(ssa.Mul, x, y), 32)
	}
	return l.HighProduct(x, y)
}
