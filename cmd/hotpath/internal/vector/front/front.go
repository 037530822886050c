// Package front runs one turn of a marked loop on symbols, and so turns what
// expand has left of it into package ssa's form. Both arms of a branch run, and
// their results are joined by selects. What could panic becomes a check for the
// guard, and what leaves the loop stops the kernel, so that the plain loop does it.
package front

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// A Site is a marked loop in its function.
type Site struct {
	*prove.View
	Loop *code.Stmt // a For without its Init

	Known     map[*code.Var]*code.Expr // constants that variables hold when the loop starts
	Addressed map[*code.Var]bool       // the variables that a pointer or closure may reach
	Read      map[*code.Var]bool       // those that may be read outside the loop
}

// A Param is something from outside the loop, which the guard is given.
type Param struct {
	Name  string
	Type  types.Type
	Arg   *code.Expr // a variable or constant string
	ByRef bool       // the guard gets the address of Arg

	// Frozen says that Arg is a table or string whose entries the kernel may hold copies of.
	Frozen bool

	// Final is the value of a variable after the kernel: a number, or the bounds of a
	// slice within what it was. It is empty if that has not changed.
	Final []*ssa.Value

	base *ssa.Value
}

// A Loop is a Site, lowered.
type Loop struct {
	*ssa.Kernel
	Builder *ssa.Builder
	Params  []*Param

	// Constants are those that another build may give other values, with the values
	// that the kernel has. Measured is the same for the layout of types.
	Constants []Constant
	Measured  []types.Type

	Trusted []*ssa.Value // the sizes of what unsafe.Slice makes

	Exits   map[*code.Stmt]bool // the branches that begin here leave the loop
	Reached map[*code.Stmt]bool
}

// A Constant is a constant expression with its value in this build.
type Constant struct {
	Expr  *code.Expr
	Value constant.Value
}

type lowerer struct {
	*Site
	*ssa.Builder
	out *Loop

	state
	journal
	loop    *ssa.Loop
	probing int                      // of how many loops this is only a trial turn
	targets map[jumpTarget]*junction // the places within the turn that a jump may go to

	vars    map[*code.Var]*ssa.Value // their addresses
	initial map[ssa.Cell]held        // of the variables that the guard gets by value
	tables  map[ssa.Cell]*ssa.Value  // the entries of what is frozen
}

// A journal is what a trial run takes back.
type journal struct {
	checks   []ssa.Check
	stale    [][2]ssa.Cell
	observed []*ssa.Value // what the turn, or a branch that leaves it, reads of variables from outside
	partials []partial
	trusted  token.Pos // of a call of unsafe.Slice
	stored   bool      // an inner loop has made stores, so that the turn cannot be taken back
}

// Lower returns the loop at site. It throws an ssa.Refusal if there is no exact kernel for it.
func Lower(site *Site) *Loop {
	b := ssa.NewBuilder()
	l := &lowerer{
		Site: site, Builder: b, targets: map[jumpTarget]*junction{},
		out:  &Loop{Kernel: &ssa.Kernel{Objects: map[*ssa.Value]ssa.Object{}, Stale: map[[2]ssa.Cell]bool{}, Parts: 1}, Builder: b, Exits: map[*code.Stmt]bool{}, Reached: map[*code.Stmt]bool{}},
		vars: map[*code.Var]*ssa.Value{}, initial: map[ssa.Cell]held{}, tables: map[ssa.Cell]*ssa.Value{},
	}
	l.Pos = site.Loop.Pos
	l.state = state{when: b.Bool(true), cells: map[ssa.Cell]held{}}
	l.marked(site.Loop)
	for _, pair := range l.stale {
		l.out.Stale[pair] = true
	}
	l.out.Checks = l.checks
	if l.trusted.IsValid() && l.loop.Stops() {
		ssa.Refuse(l.trusted, changeTrusted, "unsafe.Slice is called in a loop that may end early")
	}
	if len(l.out.Roots()) == 0 && len(l.out.Reductions) == 0 {
		ssa.Refuse(site.Loop.Pos, "remove the directive", "the loop stores nothing and computes nothing from its elements")
	}
	l.out.FindStreams(b)
	l.reroll()
	return l.out
}

func (l *lowerer) refuse(change, format string, args ...any) {
	ssa.Refuse(l.Pos, change, format, args...)
}

// variable returns the address of v.
func (l *lowerer) variable(v *code.Var) *ssa.Value {
	if l.vars[v] == nil {
		simple := typed.Under[*types.Basic](v.Type) || typed.Under[*types.Slice](v.Type) || typed.Under[*types.Pointer](v.Type)
		l.vars[v] = l.param(&Param{Name: v.Name, Arg: v.Ref(), ByRef: !simple || l.Addressed[v]}, l.Known[v])
	}
	return l.vars[v]
}

// global returns the address of a package's variable, or of one that holds a constant string.
func (l *lowerer) global(x *code.Expr) *ssa.Value {
	for _, p := range l.out.Params {
		if p.Arg.Same(x) {
			return p.base
		}
	}
	p := &Param{Name: "text", Arg: x.Clone(), Frozen: x.Constant}
	if !x.Constant {
		p.Name, p.Frozen, p.ByRef = x.Text, x.Table != nil, !typed.Under[*types.Slice](x.Type) || x.Table == nil
	}
	return l.param(p, nil)
}

// param adds p, and returns the address of what it stands for.
func (l *lowerer) param(p *Param, known *code.Expr) *ssa.Value {
	t := p.Arg.Type
	if p.Name, p.Type = fmt.Sprintf("%s_%d", p.Name, len(l.out.Params)), t; p.ByRef {
		p.Type = types.NewPointer(t)
	}
	l.checkType(t)
	if !l.Nameable(t) {
		l.refuse("copy what the loop needs of it into variables, before the loop", "the type of %s has no name that holds in every build", l.Describe(p.Arg))
	}
	if typed.Under[*types.Basic](t) && fieldsOf(t)[0].class == opaque {
		l.refuse("work on integers, floats and booleans", "%s is a %s", l.Describe(p.Arg), t)
	}
	l.out.Params = append(l.out.Params, p)
	input := func(format string, r ssa.Range) *ssa.Value {
		return l.Make(ssa.Value{Op: ssa.Input, Text: fmt.Sprintf(format, p.Name), Range: r, Pointer: r == address})
	}
	var parts []*ssa.Value
	switch k := kindOf(t); {
	case p.ByRef:
		p.base = input("unsafe.Pointer(%s)", address)
		l.describe(p.Type, []*ssa.Value{p.base})
		l.freeze(p, p.base)
		return p.base
	case known != nil:
		parts = l.expr(known)
	case typed.Under[*types.Pointer](t):
		parts = append(parts, input("unsafe.Pointer(%s)", address))
	case typed.Under[*types.Slice](t):
		parts = append(parts, input("unsafe.Pointer(unsafe.SliceData(%s))", address), input("int64(len(%s))", lengths), input("int64(cap(%s))", lengths))
	case typed.Has(t, types.IsString):
		parts = append(parts, input("unsafe.Pointer(unsafe.StringData(string(%s)))", address), input("int64(len(%s))", lengths))
	case k.class == float:
		parts = append(parts, input(fmt.Sprintf("int64(math.Float%dbits(float%[1]d(%%s)))", k.bits), k.bounds()))
	case k.class == boolean:
		parts = append(parts, input("mask(bool(%s))", ssa.Bool))
	default:
		parts = append(parts, input("int64(%s)", k.bounds()))
	}
	l.describe(t, parts)
	if p.Frozen {
		parts[1] = l.Const(l.freeze(p, parts[0]))
	}
	p.base = l.newLocal()
	for i, f := range l.layout(t) {
		l.initial[ssa.Cell{Base: p.base, Offset: f.offset, Size: f.size()}] = held{f.kind, parts[i], l.Bool(true), true}
	}
	return p.base
}

// describe notes what a slice, string or pointer that comes from outside points to.
func (l *lowerer) describe(t types.Type, parts []*ssa.Value) {
	if len(parts) == 0 || !parts[0].Pointer {
		return
	} else if _, done := l.out.Objects[parts[0]]; done {
		return
	}
	size := max(Size(elementOf(t)), 1)
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		l.out.Objects[parts[0]] = ssa.Object{Bytes: l.Const(Size(pointer.Elem())), Element: size}
	} else {
		l.out.Objects[parts[0]] = ssa.Object{Bytes: l.OpN(ssa.Mul, parts[1], size), Element: size}
	}
}

// freeze records the entries of p, which are at base, if it is a table or string. It returns their number.
func (l *lowerer) freeze(p *Param, base *ssa.Value) int64 {
	if !p.Frozen {
		return 0
	}
	object := l.out.Objects[base]
	object.Frozen = true
	l.out.Objects[base] = object
	if p.Arg.Constant {
		text := constant.StringVal(l.constantOf(p.Arg))
		for i := range len(text) {
			l.tables[ssa.Cell{Base: base, Offset: int64(i), Size: 1}] = l.Const(int64(text[i]))
		}
		return int64(len(text))
	}
	t, n := p.Arg.Type, int64(slices.Max(append(slices.Clip(p.Arg.Table.Keys), -1))+1)
	if !p.ByRef {
		t = types.NewArray(elementOf(t), n)
	}
	if Size(t) <= maxCopy && !slices.ContainsFunc(fieldsOf(t), field.isHeader) {
		entries := l.literal(p.Arg.Table, t)
		for i, f := range fieldsOf(t) {
			l.tables[ssa.Cell{Base: base, Offset: f.offset, Size: f.size()}] = entries[i]
		}
	}
	return n
}

// require has the guard check v.
func (l *lowerer) require(v *ssa.Value) {
	if v.Range != ssa.Bool {
		v = l.Tidy(v)
	}
	switch {
	case v.Lo >= 0 && v.Hi < ssa.CheckLimit || l.probing > 0:
		return
	case v.Hi < 0 || l.failsAtFirst(v):
		l.refuse("start the loop at a turn for which every index is in range, whatever the conditions around it", "an index is out of range, or the loop ends, in its first turn")
	case !v.Scalar || !l.Linear(v, 64).All(func(t *ssa.Value) bool { return t.Op == ssa.Counter || t.Loop == nil || t.Loop.Depth == 1 }):
		l.refuse(ssa.ChangeGather, "an index or bound depends on what the loop computes")
	}
	l.checks = append(l.checks, ssa.Check{Value: v, At: l.Pos})
}

func (l *lowerer) failsAtFirst(v *ssa.Value) bool {
	sum := l.Linear(v, 64)
	return sum.Const < 0 && sum.All(func(t *ssa.Value) bool { return t.Op == ssa.Counter })
}

// leaveIf stops the kernel before a turn that gets here with cond true.
func (l *lowerer) leaveIf(cond *ssa.Value) {
	cond = l.Op(ssa.And, l.when, cond)
	here := l.when
	l.when = l.Bool(true)
	defer func() { l.when = here }()
	stay := l.Not(cond)
	perLane := func(v *ssa.Value) bool { return v.Header && v.Loop != nil }
	switch {
	case cond.Is(0) || l.probing > 0:
	case cond.Op == ssa.Or:
		l.leaveIf(cond.Args[0])
		l.leaveIf(cond.Args[1])
	case stay.Op == ssa.And:
		l.leaveIf(l.Not(stay.Args[0]))
		l.leaveIf(l.Not(stay.Args[1]))
	case cond.Uniform(), cond.Scalar && cond.Loop.Depth == 1 && cond.Has(perLane):
		l.require(cond)
	default:
		if room := l.room(stay, l.loop); room != nil {
			l.require(room)
			return
		}
		if l.stored {
			l.refuse("make this test before that loop", "the turn may end or panic here, after an inner loop has stored its results")
		}
		l.loop.Effects = append(l.loop.Effects, ssa.Effect{Mask: cond, Pos: l.Pos})
	}
}

// room returns a sum of counters and invariants that is not negative only while cond
// holds, or nil. Unless cond is !=, the converse holds too.
func (l *lowerer) room(cond *ssa.Value, loop *ssa.Loop) *ssa.Value {
	negated := cond.Op == ssa.Xor && cond.Args[1].Is(-1)
	if negated {
		cond = cond.Args[0]
	}
	if cond.Op != ssa.Lt && cond.Op != ssa.LtU && (cond.Op != ssa.Eq || !negated) {
		return nil
	}
	before := len(l.checks)
	low, high := l.widen(cond.Args[0]), l.widen(cond.Args[1])
	fixed := func(v *ssa.Value) bool {
		return v.Op == ssa.Counter || v.Uniform() || v.Scalar && v.Loop.Depth == 1 && loop.Depth > 1 && loop.Count == nil
	}
	if !l.Linear(low, 64).All(fixed) || !l.Linear(high, 64).All(fixed) {
		l.checks = l.checks[:before]
		return nil
	}
	gap := int64(1)
	if step, _ := l.Linear(l.Op(ssa.Sub, high, low), 64).Cut(loop.Counter); cond.Op == ssa.Eq && step > 0 {
		low, high = high, low
	} else if negated && cond.Op != ssa.Eq {
		low, high, gap = high, low, 0
	}
	if cond.Op == ssa.LtU {
		l.require(low)
		l.require(high)
	} else {
		l.require(l.OpN(ssa.Add, low, ssa.CheckLimit/2))
	}
	return l.Tidy(l.OpN(ssa.Add, l.Op(ssa.Sub, high, low), -gap))
}

// widen returns v with narrow counters taken as 64 bits, and has the guard check that they do not wrap.
func (l *lowerer) widen(v *ssa.Value) *ssa.Value {
	sum := l.Linear(v, 64)
	for _, t := range sum.Terms {
		if t.Op != ssa.Ext && t.Op != ssa.SExt || !t.Scalar && l.probing == 0 {
			continue
		}
		inner := l.Linear(t.Args[0], t.Bits)
		if inner.All(func(w *ssa.Value) bool { return w.Op != ssa.Counter && w.Op != ssa.Phi }) {
			continue
		}
		l.require(l.OpN(ssa.Sub, l.Sum(inner), t.Lo))
		l.require(l.Op(ssa.Sub, l.Const(t.Hi), l.Sum(inner)))
		_, sum = sum.Cut(t.Value)
		sum = sum.Plus(inner, t.Times)
		v = l.Sum(sum)
	}
	return v
}

// Describe returns x as a message names it.
func (s *Site) Describe(x *code.Expr) string {
	if x.Op == code.Local {
		return x.Var.Name
	} else if x.Source != nil {
		return types.ExprString(x.Source)
	}
	return x.Text
}

// at makes pos the place of what is made or refused, until restore is called.
func (l *lowerer) at(pos token.Pos) (restore func()) {
	outer := l.Pos
	if pos.IsValid() {
		l.Pos = pos
	}
	return func() { l.Pos = outer }
}
