// Package vector compiles the loops that are marked //hotpath:vector.
//
// Before each it puts a call of a guard, which is Go. The guard works out how many
// turns can neither panic nor meet in memory, has a kernel make those, and returns
// the variables as they then are. The loop itself does the rest.
//
// Package front turns the loop into package ssa's form, lane chooses and orders
// operations on registers, and asm writes those for each target.
package vector

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/asm"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/front"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// A Refusal says where and why a loop cannot be compiled, and what to change.
type Refusal = ssa.Refusal

// A Unit is the marked loops of one expanded function.
type Unit struct {
	*prove.View
	Name  string // starts every name that it declares
	Loops []*Loop

	imports map[string]string // the paths of packages other than the standard ones of the templates, by name
}

// A Loop is a compiled loop.
type Loop struct {
	*front.Loop
	Pos     token.Pos
	name    string
	known   map[*code.Var]*code.Expr
	kernels []*asm.Kernel // the widest first
	args    *asm.Args
	plain   *code.Func // the same loop, as a function of the guard's parameters
	guard   string
	byLanes bool // the guard looks at each turn
}

// Compile puts a guard's call before each marked loop of f, and forgets any function that u had before.
func (u *Unit) Compile(f *code.Func) *Refusal {
	u.Loops, u.imports = nil, map[string]string{}
	if !code.HasVector(f.Body) {
		return nil
	}
	return ssa.Try(func() {
		f.Prune()
		f.EditLoops(func(s *code.Stmt) []*code.Stmt { return u.compile(f, s) })
	})
}

// Declares reports whether name is one that the expanded function uses, and u's files declare.
func (u *Unit) Declares(name string) bool {
	return slices.ContainsFunc(u.Loops, func(l *Loop) bool { return name == l.name })
}

func (u *Unit) compile(f *code.Func, s *code.Stmt) []*code.Stmt {
	for _, name := range []string{"len", "cap", "panic", "unsafe", "math", "runtime", "syscall", "reflect", "rand", "testing", "new", "make", "append", u.Name + "_level"} {
		if u.Declared(name) {
			ssa.Refuse(s.Pos, "rename it", "the package declares %s, which the generated code needs", name)
		}
	}
	site := &front.Site{View: u.View, Loop: s, Known: constants(f.Body), Addressed: f.Addressed(), Read: f.ReadOutside(s)}
	overElements := s.Kind == code.Range && !typed.Has(s.Rhs[0].Type, types.IsInteger)
	*s = *front.Counted(s)
	before := s.Init
	s.Init, s.Runs, s.Vector = nil, false, false
	for _, init := range before {
		for i, x := range init.Lhs {
			if x.Op == code.Local && (init.Tok == token.DEFINE || init.Tok == token.ASSIGN) && len(init.Rhs) == len(init.Lhs) && init.Rhs[i].Op == code.Const {
				site.Known[x.Var] = init.Rhs[i]
			}
		}
	}
	l := &Loop{Loop: front.Lower(site), Pos: s.Pos, name: fmt.Sprintf("%s_loop%d", u.Name, len(u.Loops)+1), known: site.Known}
	l.compileKernels()
	l.plain, l.guard = l.plainCopy(u, s), l.writeGuard(u)
	u.Loops = append(u.Loops, l)
	before = append(before, l.call(s))
	if overElements { // the compiler no longer knows that the index starts at 0, and would check it again
		for i, x := range s.Rhs[0].Args {
			s.Rhs[0].Args[i] = code.NewConvert(code.NewType(types.Typ[types.Uint]), x)
		}
	}
	return append(before, s)
}

// constants returns the variables that hold a constant for good.
func constants(list []*code.Stmt) map[*code.Var]*code.Expr {
	known := map[*code.Var]*code.Expr{}
	code.Each(list, func(s *code.Stmt) {
		for i, x := range s.Lhs {
			if s.Kind == code.Assign && x.Op == code.Local && x.Var.Fixed && len(s.Rhs) == len(s.Lhs) && s.Rhs[i].Op == code.Const {
				known[x.Var] = s.Rhs[i]
			}
		}
	})
	return known
}

func (l *Loop) compileKernels() {
	known := l.Builder.Count()
	for _, choices := range [][]*asm.Target{{asm.AVX512}, {asm.AVX2, asm.AVX2Half}, {asm.NEON}} {
		var kernel *asm.Kernel
		for _, t := range choices {
			if kernel == nil {
				kernel = asm.Compile(l.Kernel, l.Builder, known, t)
			}
		}
		if kernel != nil {
			l.kernels = append(l.kernels, kernel)
		}
	}
	if l.avx2() == nil {
		ssa.Refuse(l.Pos, "keep at most eight reductions, and partial sums of at most 256 bytes in a loop that has no wider type than theirs", "the loop carries more than the registers hold, or its turns are too close in memory")
	}
	l.args = asm.ArgsOf(l.Kernel, l.kernels)
}

// operations estimates those of one turn of the plain loop.
func (l *Loop) operations() int {
	operations, seen := 1, map[*ssa.Value]bool{}
	for _, root := range l.Roots() {
		root.Walk(seen, func(v *ssa.Value) bool {
			if v.Loop != nil && v.Op != ssa.Ext && v.Op != ssa.SExt {
				operations += v.Loop.Depth * v.Loop.Depth
			}
			return v.Op != ssa.Load
		})
	}
	return operations
}

// Doubt says why the kernels may well be no faster than the plain loop, or returns "".
func (l *Loop) Doubt() string {
	const perLane = 30 // the operations that the guard's look at one turn is worth
	if l.byLanes && len(l.Kernel.Loop.Loops()) == 1 && l.operations() < perLane {
		return "Go code finds each turn's data, which may take longer than the plain loop does; keep the data in one slice, at a constant stride"
	}
	for _, n := range l.avx2().Nodes {
		if n.Op == lane.StoreLanes && l.operations() < perLane {
			return "AVX2 and NEON store these elements one by one; it is faster to store every element, changed or not"
		}
	}
	return ""
}

// avx2 returns the kernel by which sizes are chosen, or nil.
func (l *Loop) avx2() *asm.Kernel {
	for _, k := range l.kernels {
		if k.Name == asm.AVX2.Name {
			return k
		}
	}
	return nil
}

// worthwhile returns the fewest turns for which the kernels make up for the time of their guard.
func (l *Loop) worthwhile() int {
	const guardTime, mostTurns = 240, 24 // in operations of the plain loop; the second for loops that have few
	least := l.avx2().Least
	for _, k := range l.kernels { // NEON has half the lanes
		least = min(least, k.Least)
	}
	return max(least/l.Parts, min(guardTime/l.operations(), mostTurns)/l.Parts)
}

// call returns the statement that calls the guard, if the loop s may be long enough.
func (l *Loop) call(s *code.Stmt) *code.Stmt {
	call := &code.Expr{Op: code.Call, Args: []*code.Expr{{Op: code.Global, Text: l.name, Safe: true}}}
	assign := &code.Stmt{Kind: code.Assign, Tok: token.ASSIGN, Lhs: []*code.Expr{code.NewBlank()}, Rhs: []*code.Expr{call}}
	for _, p := range l.Params {
		if call.Args = append(call.Args, argument(p)); p.Final != nil {
			assign.Lhs = append(assign.Lhs, p.Arg.Clone())
		}
	}
	if len(assign.Lhs) == 1 {
		assign = &code.Stmt{Kind: code.Do, Rhs: assign.Rhs}
	}
	var cond *code.Expr
	if len(s.Rhs) > 0 && s.Rhs[0].Tok == token.LSS && s.Rhs[0].Total() && l.known[s.Rhs[0].Args[0].Var] != nil && !s.Rhs[0].Args[1].Constant {
		if start, ok := l.known[s.Rhs[0].Args[0].Var].Int(); ok && start+l.worthwhile() < 128 {
			cond = binary(s.Rhs[0].Args[1].Clone(), token.GEQ, code.NewInt(start+l.worthwhile()))
		}
	}
	if cond = l.andConstants(cond); cond == nil {
		return assign
	}
	return &code.Stmt{Kind: code.If, Rhs: []*code.Expr{cond}, Body: []*code.Stmt{assign}}
}

func binary(x *code.Expr, op token.Token, y *code.Expr) *code.Expr {
	return &code.Expr{Op: code.Binary, Tok: op, Type: types.Typ[types.Bool], Args: []*code.Expr{x, y}, Safe: true}
}

// andConstants adds to cond, which may be nil, that the constants are what the kernels were compiled for.
func (l *Loop) andConstants(cond *code.Expr) *code.Expr {
	for _, c := range l.Constants {
		same := binary(widened(c.Expr, c.Value), token.EQL, literal(c.Value, c.Expr.Type))
		if cond != nil {
			same = binary(cond, token.LAND, same)
		}
		cond = same
	}
	return cond
}

func argument(p *front.Param) *code.Expr {
	if p.ByRef {
		return &code.Expr{Op: code.Addr, Type: p.Type, Args: []*code.Expr{p.Arg.Clone()}, Safe: true}
	}
	return p.Arg.Clone()
}

// wide returns the type that holds val on every target.
func wide(val constant.Value, t types.Type) types.Type {
	if !typed.Has(t, types.IsInteger) {
		return t.Underlying()
	} else if _, exact := constant.Int64Val(constant.ToInt(val)); exact {
		return types.Typ[types.Int64]
	}
	return types.Typ[types.Uint64]
}

func widened(x *code.Expr, val constant.Value) *code.Expr {
	return code.NewConvert(code.NewType(wide(val, x.Type)), x.Clone())
}

// literal returns val, which is of type t, with no name in it.
func literal(val constant.Value, t types.Type) *code.Expr {
	text := val.ExactString()
	if typed.Has(t, types.IsFloat) {
		f, _ := constant.Float64Val(constant.ToFloat(val))
		text = fmt.Sprintf("%x", f)
	} else if typed.Has(t, types.IsInteger) {
		text = constant.ToInt(val).ExactString()
	}
	return &code.Expr{Op: code.Verbatim, Type: t, Parts: []string{text}, Safe: true, Constant: true, Bare: true, Parens: true, Tok: token.MUL}
}
