package front

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

const changeUnknown = "work it out before the loop"

func isPlace(x *code.Expr) bool {
	switch x.Op {
	case code.Local, code.Deref, code.Index, code.Field, code.Member:
		return true
	}
	return x.Op == code.Global && !x.Bare && x.Type != nil
}

// basic returns the kind of t, which must be that of a number or a boolean.
func (l *lowerer) basic(t types.Type) kind {
	k := kindOf(t)
	if l.checkType(t); k.isHeader() {
		l.refuse("work on integers, floats and booleans", "the loop computes with a %s", types.TypeString(t, types.RelativeTo(l.Types)))
	}
	return k
}

func (l *lowerer) scalar(x *code.Expr) *ssa.Value {
	l.basic(x.Type)
	return l.expr(x)[0]
}

// skippable is scalar for an operand that Go may not evaluate, and that therefore must not store.
func (l *lowerer) skippable(x *code.Expr) *ssa.Value {
	if x.Has(func(y *code.Expr) bool { return y.Op == code.Call && l.callee(y) == "copy" }) {
		l.refuse("make the copy a statement of its own", "copy is called after && or ||, or in a case")
	}
	return l.scalar(x)
}

// exprAs is expr for a value that is assigned to a t, or with a nil t to nothing.
func (l *lowerer) exprAs(x *code.Expr, t types.Type) []*ssa.Value {
	if t != nil && types.IsInterface(t) && !code.IsTypeParam(t) && !types.Identical(t, x.Type) {
		l.refuse("keep it in a variable of its own type", "the loop puts a value in an interface")
	} else if t != nil && x.Type == types.Typ[types.UntypedNil] {
		return l.zero(t)
	}
	return l.expr(x)
}

func (l *lowerer) expr(x *code.Expr) []*ssa.Value {
	one := func(v *ssa.Value) []*ssa.Value { return []*ssa.Value{v} }
	switch {
	case x.Op == code.Verbatim && x.Constant && typed.Has(x.Type, types.IsString):
		if x.Has(func(y *code.Expr) bool { return y.Op == code.Local }) { // its name may mean nothing, or another, before the loop
			x = x.Clone()
			x.Parts, x.Args = []string{l.constantOf(x).ExactString()}, nil
		}
		return l.load(place{addr: l.global(x)}, x.Type)
	case x.Op == code.Const, x.Op == code.Verbatim && x.Constant:
		return one(l.constant(l.constantOf(x), l.basic(x.Type)))
	case x.Type == types.Typ[types.UntypedNil]:
		return one(l.Const(0))
	case isPlace(x):
		return l.load(l.place(x), x.Type)
	}
	switch x.Op {
	case code.Unary:
		return one(l.unary(x))
	case code.Binary:
		return one(l.binary(x))
	case code.Addr:
		return one(l.addressOf(x.Args[0]))
	case code.Slice:
		return l.slice(x)
	case code.Convert:
		return l.convert(x.Args[1], x.Type)
	case code.Call:
		return l.call(x)
	case code.Composite:
		if list, ok := x.Type.Underlying().(*types.Slice); ok && x.Keys != nil {
			n := int64(slices.Max(append(slices.Clip(x.Keys), -1)) + 1)
			array := types.NewArray(list.Elem(), n)
			return []*ssa.Value{l.temporary(array, l.literal(x, array)), l.Const(n), l.Const(n)}
		}
		l.layout(x.Type)
		return l.literal(x, x.Type)
	}
	l.refuse(changeUnknown, "lanes cannot compute %s", l.Describe(x))
	return nil
}

// constantOf returns the value of a constant. If another build may give it another, the guard must check it.
func (l *lowerer) constantOf(x *code.Expr) constant.Value {
	if x.Val != nil {
		return x.Val
	}
	val := l.Info.Types[x.Source].Value
	if val == nil {
		l.refuse(changeUnknown, "lanes cannot compute %s", l.Describe(x))
	}
	same := func(c Constant) bool {
		return l.Describe(c.Expr) == l.Describe(x) && slices.EqualFunc(c.Expr.Args, x.Args, (*code.Expr).Same)
	}
	if !l.Portable(x.Source) && !slices.ContainsFunc(l.out.Constants, same) {
		if x.Has(func(y *code.Expr) bool { return y.Op == code.Local }) {
			l.refuse("declare it outside the function, or copy it into a variable before the loop", "the constant %s may have another value in another build", l.Describe(x))
		}
		l.out.Constants = append(l.out.Constants, Constant{x, val})
	}
	return val
}

func (l *lowerer) constant(val constant.Value, k kind) *ssa.Value {
	switch {
	case k.class == boolean:
		return l.Bool(constant.BoolVal(val))
	case k.class == float && k.bits == 32:
		f, _ := constant.Float32Val(constant.ToFloat(val))
		return l.floatConst(float64(f), 32)
	case k.class == float:
		f, _ := constant.Float64Val(constant.ToFloat(val))
		return l.floatConst(f, 64)
	}
	if n, exact := constant.Int64Val(constant.ToInt(val)); exact {
		return l.Const(n)
	}
	n, _ := constant.Uint64Val(constant.ToInt(val))
	return l.Const(int64(n))
}

func (l *lowerer) one(k kind) *ssa.Value { return l.constant(constant.MakeInt64(1), k) }

// literal returns the parts of an array or struct of type t.
func (l *lowerer) literal(x *code.Expr, t types.Type) (parts []*ssa.Value) {
	add := func(key int, t types.Type) {
		if element := x.Element(key); element != nil {
			parts = append(parts, l.exprAs(element, t)...)
		} else {
			parts = append(parts, l.zero(t)...)
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		for i := range int(u.Len()) {
			add(i, u.Elem())
		}
	case *types.Struct:
		for i := range u.NumFields() {
			add(i, u.Field(i).Type())
		}
	default:
		x = &code.Expr{}
	}
	if x.Keys == nil {
		l.refuse(changeUnknown, "lanes cannot build this literal")
	}
	return parts
}

// temporary returns the address of a new variable.
func (l *lowerer) temporary(t types.Type, parts []*ssa.Value) *ssa.Value {
	addr := l.newLocal()
	for i, f := range fieldsOf(t) {
		l.cells[ssa.Cell{Base: addr, Offset: f.offset, Size: f.size()}] = held{f.kind, parts[i], l.Bool(true), true}
	}
	return addr
}

func (l *lowerer) addressOf(x *code.Expr) *ssa.Value {
	p := l.place(x)
	if p.index != nil {
		l.refuse("copy the entry instead", "the loop takes the address of a table's entry that depends on the data")
	}
	return p.addr
}

func (l *lowerer) place(x *code.Expr) place {
	switch {
	case !isPlace(x):
		return place{addr: l.temporary(x.Type, l.expr(x))}
	case x.Op == code.Local:
		return place{addr: l.variable(x.Var)}
	case x.Op == code.Global:
		return place{addr: l.global(x)}
	case x.Op == code.Deref:
		return l.follow(l.expr(x.Args[0])[0])
	case x.Op == code.Index:
		return l.element(x)
	}
	t := x.Args[0].Type
	obj, path, _ := types.LookupFieldOrMethod(t, true, l.Types, x.Text)
	if _, ok := obj.(*types.Var); !ok {
		l.refuse(changeUnknown, "lanes cannot compute %s", l.Describe(x))
	}
	p := l.place(x.Args[0])
	for _, i := range path {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			p, t = l.follow(l.load(p, t)[0]), pointer.Elem()
		}
		l.checkType(t)
		fields, offsets := Places(t)
		p, t = l.offset(p, offsets[i]), fields[i].Type()
	}
	return p
}

func (l *lowerer) follow(addr *ssa.Value) place {
	switch addr.Op {
	case ssa.Input, ssa.Load, ssa.Const:
		l.require(l.OpN(ssa.Eq, addr, 0))
	case ssa.Add, ssa.Sub, ssa.Local: // it was checked when it was made
	default:
		if l.probing == 0 {
			l.refuse("choose between the values instead", "a pointer is chosen by a condition, or changes from turn to turn")
		}
	}
	return place{addr: addr}
}

// elements returns where those of an array, slice or string are, and their number and room.
func (l *lowerer) elements(x *code.Expr) (p place, length, capacity *ssa.Value) {
	indexed := typed.ArrayOf(x.Type) != nil || typed.Under[*types.Slice](x.Type) || typed.Has(x.Type, types.IsString)
	if l.checkType(x.Type); !indexed || Size(elementOf(x.Type)) == 0 {
		l.refuse("use a slice or array of numbers", "the loop uses a map, a channel, or elements that have no size")
	}
	l.checkType(elementOf(x.Type))
	array := typed.ArrayOf(x.Type)
	switch {
	case array == nil:
		parts := l.expr(x)
		return place{addr: parts[0]}, parts[1], parts[len(parts)-1]
	case typed.Under[*types.Pointer](x.Type):
		l.checkType(x.Type.Underlying().(*types.Pointer).Elem())
		p = l.follow(l.expr(x)[0])
	default:
		p = l.place(x)
	}
	return p, l.Const(array.Len()), l.Const(array.Len())
}

func (l *lowerer) element(x *code.Expr) place {
	p, length, _ := l.elements(x.Args[0])
	i, size := l.scalar(x.Args[1]), Size(x.Type)
	limit := int64(maxTable)
	if kindOf(x.Type).class == float {
		limit = maxPartialSums
	}
	if p.index == nil && (length.Op != ssa.Const || length.N*size > limit || l.isStreamed(p, i)) {
		i = l.widen(i)
		l.require(i)
		l.require(l.Op(ssa.Sub, l.OpN(ssa.Sub, length, 1), i))
		l.refuseGather(p, i, size)
		return place{addr: l.Op(ssa.Add, p.addr, l.OpN(ssa.Mul, i, size))}
	}
	if p.index == nil {
		p.index, p.table = l.Const(0), length.N*size
	}
	if outside := l.Not(l.Op(ssa.LtU, i, length)); !outside.Is(0) {
		l.leaveIf(outside)
		i = l.Wrap(i, 8, false)
	}
	p.index = l.Op(ssa.Add, p.index, l.OpN(ssa.Mul, i, size))
	return p
}

// isStreamed reports whether a short array is better read as memory, at index i, than as a table.
func (l *lowerer) isStreamed(p place, i *ssa.Value) bool {
	if root := l.Linear(p.addr, 64).Root(); root != nil && root.Op == ssa.Local {
		return i.Op == ssa.Const
	}
	return !p.addr.Uniform() || l.Linear(i, 8).All(func(v *ssa.Value) bool {
		return v.Uniform() || v.Op == ssa.Counter || v.Op == ssa.Phi && l.probing > 0
	})
}

// refuseGather refuses to fetch single numbers lane by lane, which is slower than the plain loop.
func (l *lowerer) refuseGather(p place, i *ssa.Value, size int64) {
	regular := func(v *ssa.Value) bool {
		return v.Uniform() || v.Op == ssa.Counter || (v.Op == ssa.Mul || v.Header) && !v.Has(func(w *ssa.Value) bool { return w.Op == ssa.Load && !w.Header && !w.Uniform() })
	}
	if l.probing == 0 && size <= 8 && p.addr.Uniform() && !l.Linear(i, 64).All(regular) {
		l.refuse(ssa.ChangeGather, "an index does not move by a fixed step, and gathers are not compiled")
	}
}

func (l *lowerer) slice(x *code.Expr) []*ssa.Value {
	p, length, capacity := l.elements(x.Args[0])
	if p.index != nil {
		l.refuse("index it instead", "the loop slices a table's entry that depends on the data")
	}
	bounds := []*ssa.Value{l.Const(0), length, capacity}
	for i, bound := range x.Args[1:] {
		if bound != nil {
			bounds[i] = l.widen(l.scalar(bound))
		}
	}
	between := func(low, high *ssa.Value) *ssa.Value {
		n := l.Tidy(l.Op(ssa.Sub, high, low))
		l.require(n)
		return n
	}
	l.require(bounds[0])
	n := between(bounds[0], bounds[1])
	if x.Args[2] != nil {
		between(bounds[1], bounds[2])
	}
	between(bounds[2], capacity)
	parts := []*ssa.Value{l.Op(ssa.Add, p.addr, l.OpN(ssa.Mul, bounds[0], Size(elementOf(x.Type)))), n, l.Tidy(l.Op(ssa.Sub, bounds[2], bounds[0]))}
	return parts[:len(fieldsOf(x.Type))]
}

func (l *lowerer) convert(x *code.Expr, t types.Type) []*ssa.Value {
	from, to := kindOf(x.Type), kindOf(t)
	l.checkType(t)
	switch {
	case typed.Under[*types.Slice](x.Type) && typed.ArrayOf(t) != nil:
		parts := l.expr(x)
		if l.require(l.OpN(ssa.Sub, parts[1], max(typed.ArrayOf(t).Len(), 1))); to.class == pointer {
			return parts[:1]
		}
		return l.load(place{addr: parts[0]}, t)
	case !from.isHeader() && !to.isHeader():
		return []*ssa.Value{l.number(l.scalar(x), from, to)}
	case x.Type == types.Typ[types.UntypedNil], !types.IsInterface(t) && types.IdenticalIgnoreTags(x.Type.Underlying(), t.Underlying()):
		return l.exprAs(x, t)
	case from.class == pointer && to.class == pointer:
		return l.expr(x)
	}
	l.refuse(changeUnknown, "lanes cannot convert to %s", types.TypeString(t, types.RelativeTo(l.Types)))
	return nil
}

func (l *lowerer) unary(x *code.Expr) *ssa.Value {
	if x.Tok == token.ARROW {
		l.refuse("move it out of the loop", "the loop receives from a channel")
	}
	k, v := l.basic(x.Type), l.scalar(x.Args[0])
	switch {
	case x.Tok == token.ADD:
		return v
	case x.Tok == token.NOT:
		return l.Not(v)
	case k.class == float:
		return l.OpN(ssa.Xor, v, signBit(k.bits))
	case x.Tok == token.XOR:
		return l.wrap(l.Not(v), k)
	}
	return l.wrap(l.Op(ssa.Sub, l.Const(0), v), k)
}

func (l *lowerer) binary(x *code.Expr) *ssa.Value {
	left, right := x.Args[0], x.Args[1]
	if left.Type == types.Typ[types.UntypedNil] {
		left, right = right, left
	}
	switch {
	case x.Tok == token.LAND || x.Tok == token.LOR:
		first, here, op := l.scalar(left), l.when, ssa.And
		goesOn := first
		if x.Tok == token.LOR {
			goesOn, op = l.Not(first), ssa.Or
		}
		if goesOn.Is(0) {
			return first
		}
		l.when = l.Op(ssa.And, here, goesOn)
		second := l.skippable(right)
		l.when = here
		return l.Op(op, first, second)
	case right.Type == types.Typ[types.UntypedNil] && len(fieldsOf(left.Type)) > 0 && fieldsOf(left.Type)[0].class == pointer:
		v := l.expr(left)[0]
		if v.Op != ssa.Input && v.Op != ssa.Load && l.probing == 0 {
			l.refuse(changeUnknown, "the loop compares with nil what it has sliced or chosen")
		}
		return l.compare(x.Tok, kind{unsigned, 64}, v, l.Const(0))
	case x.Tok.Precedence() == token.EQL.Precedence():
		return l.compare(x.Tok, l.basic(left.Type), l.scalar(left), l.scalar(right))
	}
	return l.arithmetic(x.Tok, l.basic(x.Type), l.scalar(left), l.scalar(right), kindOf(right.Type))
}
