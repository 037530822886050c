package vector

import (
	"fmt"
	"go/types"
	"math/bits"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/asm"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/front"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// A guard is the Go function that calls a loop's kernels. In it, n is the number
// of turns that may be made, and each call is for the turns from done up to to.
type guard struct {
	scalars
	*Loop
	unit *Unit
	turn *ssa.Value

	perLane []*ssa.Value // the checks that have no closed form
}

// signature returns the parameters and results of the guard, and the names of those.
func (l *Loop) signature(u *Unit) string {
	params, results := []string{}, []string{"done int64"}
	for _, p := range l.Params {
		if params = append(params, p.Name+" "+u.typeName(p.Type)); p.Final != nil {
			results = append(results, p.Name+"_after "+u.typeName(p.Type))
		}
	}
	return fmt.Sprintf("(%s) (%s)", strings.Join(params, ", "), strings.Join(results, ", "))
}

// start returns the statements that set the results for when no turn is made.
func (l *Loop) start() (text string) {
	for _, p := range l.Params {
		if p.Final != nil {
			text += fmt.Sprintf("%s_after = %[1]s\n", p.Name)
		}
	}
	return text
}

func (l *Loop) writeGuard(u *Unit) string {
	g := &guard{scalars: scalars{Builder: l.Builder, names: map[*ssa.Value]string{}, prefix: u.Name}, Loop: l, unit: u, turn: l.Kernel.Loop.Counter}
	g.line("func %s%s {\n%s", l.name, l.signature(u), strings.TrimSpace(l.start()))
	if len(l.Measured) > 0 {
		g.line("if %s_moved {\nreturn\n}", l.name)
	}
	g.line("n := int64(%d)", int64(ssa.MaxTurns))
	g.checks()
	l.byLanes = len(g.perLane) > 0 || len(g.args.Indirect) > 0 || slices.ContainsFunc(g.args.Inputs, func(v *ssa.Value) bool { return !v.Uniform() })
	g.line("if n < %d {\nreturn\n}", l.worthwhile())
	g.line("level := %s_usable()\nif level == 0 {\nreturn\n}", u.Name)
	g.line("var a %s_args", l.name)
	g.arguments()
	if !g.byLanes {
		g.overlaps("return", "0", "n")
	}
	g.calls()
	g.results()
	g.line("return\n}")
	if len(l.Measured) > 0 {
		g.line("\n// Whether this build lays the types out otherwise.\nconst %s_moved = %s", l.name, strings.Join(g.differences(), " ||\n"))
	}
	return g.out.String()
}

// differences returns the conditions under which the kernels have the wrong layouts.
func (g *guard) differences() (list []string) {
	for _, t := range g.Measured {
		name := g.unit.typeName(t)
		if list = append(list, fmt.Sprintf("unsafe.Sizeof(*new(%s)) != %d", name, front.Size(t))); typed.ArrayOf(t) != nil {
			continue
		}
		fields, offsets := front.Places(t)
		for i, field := range fields {
			if field.Name() != "_" && i > 0 {
				list = append(list, fmt.Sprintf("unsafe.Offsetof(new(%s).%s) != %d", name, field.Name(), offsets[i]))
			}
		}
	}
	return list
}

// checks writes those that hold in all turns if they do in the first and the last.
func (g *guard) checks() {
	b := g.Loop.Builder
	type bound struct{ least, most int64 }
	var sums []*ssa.Value
	bounds := map[*ssa.Value]bound{}
	for _, c := range g.Checks {
		sum := b.Linear(c.Value, 64)
		for _, t := range sum.Terms {
			if t.Op != ssa.Counter || t.Loop.Depth == 1 {
				continue
			} else if max(t.Times, -t.Times) > ssa.MaxStep {
				ssa.Refuse(c.At, "take smaller steps", "an inner loop moves an index by more than %d in a turn", ssa.MaxStep)
			}
			if _, sum = sum.Cut(t.Value); t.Times < 0 {
				sum = sum.Plus(b.Linear(b.OpN(ssa.Add, t.Loop.Count, -1), 64), t.Times)
			}
		}
		v := b.Sum(ssa.Linear{Terms: sum.Terms})
		if c.Range == ssa.Bool && len(sum.Terms) > 1 {
			v, sum.Const = c.Value, 0
		}
		if known, ok := bounds[v]; ok {
			bounds[v] = bound{min(known.least, sum.Const), max(known.most, sum.Const)}
		} else {
			sums, bounds[v] = append(sums, v), bound{sum.Const, sum.Const}
		}
	}
	for _, v := range sums {
		// If the least is in range, one that is not far above cannot have wrapped.
		g.check(b.OpN(ssa.Add, v, bounds[v].least))
		if uint64(bounds[v].most-bounds[v].least) > ssa.CheckLimit {
			g.check(b.OpN(ssa.Add, v, bounds[v].most))
		}
	}
}

func (g *guard) check(v *ssa.Value) {
	b := g.Loop.Builder
	step, rest := b.Linear(v, 64).Cut(g.turn)
	if max(step, -step) > ssa.MaxStep || !rest.All((*ssa.Value).Uniform) {
		g.perLane = append(g.perLane, v)
		// What the guard reads before it looks at the lanes may be in range only if this is.
		defer g.scope()()
		g.names[g.turn] = "turn"
		g.line("{\nturn := int64(0)")
		g.line("if %s {\nreturn\n}\n}", g.fails(v))
		return
	}
	first := v
	if step != 0 {
		first = b.Sum(rest)
	}
	if first.Lo < 0 || first.Hi >= ssa.CheckLimit {
		g.line("if %s {\nreturn\n}", g.fails(first))
	}
	if step == -1 {
		g.line("if %s < n {\nn = %[1]s + 1\n}", g.number(first))
	} else if step < 0 {
		g.line("if last := %s / %d; last < n {\nn = last + 1\n}", g.number(first), -step)
	}
}

func (g *guard) arguments() {
	b := g.Loop.Builder
	for i, s := range g.args.Direct {
		g.line("a.at[%d] = %s", i, g.address(s.Start, s.Lo))
	}
	for i, v := range g.args.Inputs {
		if v.Uniform() {
			g.line("a.in[%d] = %s", i, g.number(v))
		}
	}
	for i, v := range g.args.Tables {
		g.line("*(*[%d]byte)(a.tables[%d][:]) = *(*[%[1]d]byte)(%[3]s)", v.N, i, g.address(b.Linear(v.Args[1], 64), 0))
	}
	for _, r := range g.Reductions {
		for i, v := range r.Start {
			if r.Op == ssa.FAdd {
				g.line("%s = uint%d(%s)", partialSum(r, i), r.Bits, g.declare(g.number(v)))
			}
		}
		if r.Op != ssa.FAdd {
			g.line("var total%d int64", r.Output)
		}
	}
}

func partialSum(r *ssa.Reduction, i int) string {
	return fmt.Sprintf("(*[%d]uint%d)(unsafe.Pointer(&a.out[%d]))[%d]", len(r.Start), r.Bits, r.Output, i)
}

// chunk returns the most turns of one call.
func (g *guard) chunk() int64 {
	work, step := g.avx2().Work, int64(g.args.Lanes)
	turns := max(min(int64(asm.Budget/work), lane.MaxChunk)/step, 1) * step / int64(g.Parts)
	if g.byLanes {
		return min(step, g.MaxStep)
	}
	return turns
}

func (g *guard) calls() {
	least := map[string]int{}
	for _, k := range g.kernels {
		least[k.Arch] = k.Least / g.Parts
	}
	if g.line("least := int64(%d)", least["amd64"]); least["arm64"] > 0 && least["arm64"] != least["amd64"] {
		g.line("if runtime.GOARCH == \"arm64\" {\nleast = %d\n}", least["arm64"])
	}
	g.line("for n-done >= least {\nfrom, to := done, n")
	end := g.scope()
	g.line("if to-from > %d {\nto = from + %[1]d\n}", g.chunk())
	if g.byLanes {
		g.lanes()
		g.overlaps("break", "from", "to-from")
	}
	// An if on a constant alone hides the other processor's kernels from the linker, even with -gcflags=-N.
	for i, k := range g.kernels {
		call := fmt.Sprintf("done = %s_%s(&a, from, to)", g.name, k.Name)
		if g.Parts > 1 {
			call = fmt.Sprintf("done = %s_%s(&a, from*%d, to*%[3]d) / %[3]d", g.name, k.Name, g.Parts)
		}
		switch {
		case k.Target == asm.AVX512:
			g.line("if runtime.GOARCH == %q {\nif level > 1 && to-from >= %d {\n%s", k.Arch, k.Least/g.Parts, call)
		case i > 0 && g.kernels[i-1].Target == asm.AVX512:
			g.line("} else {\n%s\n}\n}", call)
		default:
			g.line("if runtime.GOARCH == %q {\n%s\n}", k.Arch, call)
		}
	}
	g.line("if done == from {\nbreak\n}")
	for _, r := range g.Reductions {
		if r.Op != ssa.FAdd {
			g.total(r)
		}
	}
	end()
	g.line("}")
}

// total joins the result of a call with those before it.
func (g *guard) total(r *ssa.Reduction) {
	total, out := fmt.Sprint("total", r.Output), fmt.Sprintf("a.out[%d]", r.Output)
	form := goForms[r.Op]
	if r.Start != nil {
		float := fmt.Sprintf("math.Float%dfrombits(uint%[1]d(%%s))", r.Bits)
		name := map[ssa.Op]string{ssa.FMin: "Min", ssa.FMax: "Max"}[r.Op]
		x, y := "float64("+fmt.Sprintf(float, "$0")+")", "float64("+fmt.Sprintf(float, "$1")+")"
		// math.Min and math.Max let an infinity win over a NaN, which the built-in ones do not.
		form = fmt.Sprintf("pick(math.IsNaN(%s), $0, pick(math.IsNaN(%s), $1, int64(math.Float%dbits(float%[3]d(math.%s(%[1]s, %s))))))", x, y, r.Bits, name)
	}
	joined := strings.NewReplacer("$0", total, "$1", out, "U0", "uint64("+total+")", "U1", "uint64("+out+")", "pick(", g.prefix+"_pick(").Replace(form)
	g.line("if from == 0 {\n%s = %s\n} else {\n%[1]s = %[3]s\n}", total, out, joined)
}

// lanes goes through the turns of a call, and ends that before one which the kernel cannot make with the others.
func (g *guard) lanes() {
	seen := map[*ssa.Value]bool{}
	for _, v := range g.perLane { // the compiler takes nothing out of a loop
		v.Walk(seen, func(w *ssa.Value) bool {
			if w.Uniform() {
				g.value(w)
			}
			return !w.Uniform() && w.Op != ssa.Load
		})
	}
	g.line("for turn := from; turn < to; turn++ {")
	end := g.scope()
	g.names[g.turn] = "turn"
	stopIf := func(cond string) { g.line("if %s {\nto = turn\nbreak\n}", cond) }
	for _, v := range g.perLane {
		stopIf(g.fails(v))
	}
	for i, v := range g.args.Inputs {
		if !v.Uniform() {
			count := g.number(v)
			stopIf(fmt.Sprintf("turn > from && %s != a.in[%d]", count, i))
			g.line("a.in[%d] = %s", i, count)
		}
	}
	for i, s := range g.args.Indirect {
		g.line("a.lanes[%d][turn-from] = %s", i, g.address(s.Start, s.Lo))
	}
	end()
	g.line("}\nif to-from < least {\nbreak\n}")
}

// results works out the variables after the turns that were made.
func (g *guard) results() {
	if len(g.Results) == 0 && len(g.Final) == 0 {
		return
	}
	g.line("if done == 0 {\nreturn\n}")
	seen := map[*ssa.Value]bool{}
	name := func(v *ssa.Value) bool {
		if v.Op != ssa.Output {
			return true
		}
		g.names[v] = "done"
		for _, r := range g.Reductions {
			if i := int(v.N) - r.Output; r.Op == ssa.FAdd && 0 <= i && i < len(r.Start) {
				g.names[v] = "int64(" + partialSum(r, i) + ")"
			} else if i == 0 {
				g.names[v] = fmt.Sprint("total", r.Output)
			}
		}
		return false
	}
	for _, p := range g.Params {
		for _, v := range p.Final {
			v.Walk(seen, name)
		}
		if len(p.Final) == 1 {
			basic, to := p.Type.Underlying().(*types.Basic), p.Name+"_after"
			if p.Type != basic { // a local name may hide that of the type
				to = fmt.Sprintf("*(*%s)(unsafe.Pointer(&%s))", basic, to)
			}
			g.line("%s = %s", to, g.typed(p.Final[0], basic))
		} else if len(p.Final) == 2 {
			g.line("%s_after = %[1]s[%s:%s]", p.Name, g.number(p.Final[0]), g.number(p.Final[1]))
		}
	}
	var stores []string
	for _, e := range g.Final {
		e.Val.Walk(seen, name)
		t := types.Typ[types.Uint8+types.BasicKind(bits.TrailingZeros64(uint64(e.Size)))]
		// If it has not changed, the plain loop may not have written it.
		stores = append(stores, fmt.Sprintf("if at, v := (*%s)(%s), %s; *at != v {\n*at = v\n}", t, g.address(g.Loop.Builder.Linear(e.Addr, 64), 0), g.typed(e.Val, t)))
	}
	g.line("%s", strings.Join(stores, "\n"))
}
