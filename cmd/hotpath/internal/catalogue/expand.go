package catalogue

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// expandFunction hands a function's body to hotpath expand:
//
//	func f(x T) R { return fFast(x) }
//
//	//hotpath:expand fFast
//	func fPlain(x T) R { ...the body... }
//
// Package expand answers for fFast. The name, signature and doc comment of f
// stay, and so do its callers. It requires that:
//   - the expansion unrolls a loop, or makes an index constant or an array variables;
//   - f is not generic, has names for its parameters, and has no directive of
//     ours, whose meaning would change with the body gone;
//   - f is not called from what is expanded, where it would now mean fFast;
//   - if its floats may fuse, f is too long to be inlined, with or without the forwarding.
//
// expand.Complete then adds the test of staleness and the go:generate line.
//
// Where that edit cannot be made, explain advises the directive: for a loop with a constant
// count whose counter selects from a table or an array, or one that calls a small function of the package.
var expandFunction = optimisation{
	id: Expand, cures: []Kind{Loop, NotInlined}, gain: 0.5, advise: adviseExpand,
	edit: forwardToExpansion, editGain: 0.4, failure: "the compiled expansion has no fewer loops, calls or bounds checks",
}

func forwardToExpansion(f *function) {
	c, out, err := f.forward(func(p *expand.Package, fast, plain string) (*expand.Output, error) {
		return p.Expand(f.decl, fast, plain)
	})
	if err == nil && out.Gained {
		c.Message = fmt.Sprintf("expand %s into %s", f.decl.Name.Name, out.Name)
		c.worked = func(before, after *facts.Program) bool { return f.expansionIsLeaner(out, c.created, before, after) }
		f.propose(f.decl, c)
	}
}

// forward returns the edit that hands the function's body to what expansion makes of it, or says why there is none.
func (f *function) forward(expansion func(p *expand.Package, fast, plain string) (*expand.Output, error)) (*Candidate, *expand.Output, error) {
	call, ok := f.forwardedCall()
	if name := f.decl.Name.Name; !ok || name == "init" || name == "main" || name == "_" || strings.Contains(f.docText(), "//hotpath:") {
		return nil, nil, errors.New("the function is generic, has a parameter without a name or a directive, or cannot be called")
	}
	expander, err := f.pass.expander()
	if err != nil {
		return nil, nil, err
	}
	fast, plain := f.newSibling("Fast"), f.newSibling("Plain")
	out, err := expansion(expander, fast, plain)
	if err != nil {
		return nil, nil, err
	} else if slices.ContainsFunc(append(out.Inlined, f.decl), f.isCalledFrom) {
		return nil, nil, errors.New("the function is recursive")
	}
	text := fmt.Sprintf("{\n%s\n}\n\n// %s is the source of %s. Run hotpath expand after changing it.\n//\n//hotpath:expand %[3]s\n%s%[2]s%[5]s",
		fmt.Sprintf(call, fast), plain, fast, f.Text(f.decl.Pos(), f.decl.Name.Pos()), f.Text(f.decl.Name.End(), f.decl.Body.Pos()))
	created := map[string][]byte{out.Path: out.Text}
	for _, extra := range out.Extra {
		created[extra.Path] = extra.Text
	}
	return &Candidate{edits: []edit{{f.decl.Body.Pos(), f.decl.Body.Pos(), text}}, created: created, anyBuild: true}, out, nil
}

func (f *function) docText() string {
	if f.decl.Doc == nil {
		return ""
	}
	return f.Source(f.decl.Doc)
}

// forwardedCall returns the format of a statement that passes all of the function's work to the one named.
func (f *function) forwardedCall() (format string, ok bool) {
	sig := f.object().Signature()
	unnamed := func(v *types.Var) bool { return v.Name() == "" || v.Name() == "_" }
	var args []string
	for param := range sig.Params().Variables() {
		if unnamed(param) {
			return "", false
		}
		args = append(args, param.Name())
	}
	if sig.Variadic() {
		args[len(args)-1] += "..."
	}
	format = "%s(" + strings.Join(args, ", ") + ")"
	if recv := sig.Recv(); recv != nil && unnamed(recv) {
		return "", false
	} else if recv != nil {
		format = recv.Name() + "." + format
	}
	if sig.Results().Len() > 0 {
		format = "return " + format
	}
	return format, sig.TypeParams() == nil && sig.RecvTypeParams() == nil
}

func (f *function) isCalledFrom(decl *ast.FuncDecl) bool {
	for n := range ast.Preorder(decl.Body) {
		if id, ok := n.(*ast.Ident); ok && f.TypesInfo.Uses[id] == f.TypesInfo.Defs[f.decl.Name] {
			return true
		}
	}
	return false
}

// expansionIsLeaner reports whether out has fewer loops, calls or bounds checks than the function had.
func (f *function) expansionIsLeaner(out *expand.Output, created map[string][]byte, before, after *facts.Program) bool {
	count := func(funcs []*facts.Func) (loops, calls, bounds int) {
		for _, fn := range funcs {
			loops, calls, bounds = loops+len(fn.Code.Loops()), calls+len(fn.Calls), bounds+len(fn.Bounds)
		}
		return loops, calls, bounds
	}
	old := f.compiled(before, before)
	for _, decl := range out.Inlined {
		old = append(old, f.pass.function(f.Find(decl)).compiled(before, before)...)
	}
	loops, calls, bounds := count(old)
	newLoops, newCalls, newBounds := count(slices.DeleteFunc(slices.Clone(after.Funcs), func(fn *facts.Func) bool { return created[fn.Pos.File] == nil }))
	return newLoops < loops || newCalls < calls || newBounds < bounds
}

func adviseExpand(f *function, s Symptom) Remedy {
	const mostBudgets = 4
	var r Remedy
	if c := f.counted(s.Node); s.Kind == NotInlined {
		if r.Gain = 0.25; !s.Leaf || s.Why.Budget == 0 || !s.Node.Loop().OK() || s.Node.Pkg != s.Callee.Pkg || s.Why.Cost > mostBudgets*prove.InlineBudget {
			return Remedy{}
		}
	} else if c == nil || c.Count < 2 || c.Count > mostPasses || len(f.selected(c)) == 0 || f.passes(s.Node) > mostUnrolled {
		return Remedy{}
	} else {
		r.Problem = fmt.Sprintf("the loop has a constant count of %d, and indexes %s at run time", c.Count, strings.Join(f.selected(c), ", "))
	}
	if s.Node.Func() != f.node || s.Node.InBenchmark() || ast.IsGenerated(f.node.File()) {
		return Remedy{}
	}
	edit, name := f.shown(f.current, s), f.fresh(unexported(f.decl.Name.Name)+"Expanded")
	r.ID, r.Text, r.Code = Expand, edit.Text+": write this, and run hotpath expand", edit.Code
	if edit.Text == "" {
		r.Text = fmt.Sprintf("have hotpath expand unroll, inline and fold %s: put this above it, run that, and call %s", f.decl.Name.Name, name)
		r.Code = "//hotpath:expand " + name
	}
	return r
}

// counted describes a loop that counts, in its header or at the end of its body, or returns nil.
func (f *function) counted(n typed.Node) *prove.Counter {
	return cmp.Or(f.Counter(n), f.BodyCounter(n))
}

// Unrolling gains nothing beyond these.
const (
	mostPasses   = 80     // of one loop, as in SHA-512
	mostUnrolled = 20_000 // nodes
	mostElements = 80     // of an array that is to become variables
)

// passes returns the number of nodes that n would have if it were unrolled.
func (f *function) passes(n typed.Node) (nodes int64) {
	for c := range n.Cursor.Children() {
		nodes += f.passes(typed.Node{Cursor: c, Pkg: n.Pkg})
	}
	if c := f.counted(n); c != nil && c.Count > 0 && c.Count <= mostPasses {
		nodes *= c.Count
	}
	return min(nodes+1, mostUnrolled+1)
}

// selected returns the tables and small arrays whose index would be a constant
// if the loop were unrolled. There are none if unrolling would not gain.
func (f *function) selected(c *prove.Counter) (names []string) {
	if c.Loop.Body().Any(func(n typed.Node) bool { return callsOut(n) || f.runsLong(n) }) {
		return nil
	}
	known := map[*types.Var]bool{c.Var: c.Var != nil}
	mentionsKnown := func(n typed.Node) bool { return known[n.Local()] }
	// Constant once unrolled: it has a counter in it, and no other variable but tables.
	constant := func(n typed.Node) bool {
		return n.Any(mentionsKnown) && !n.Any(func(inner typed.Node) bool {
			return inner.Var() != nil && !known[inner.Var()] && !inner.Var().IsField() && !isTable(inner)
		})
	}
	for n := range c.Loop.All() {
		if inner := f.counted(n); inner != nil && inner.Count >= 0 {
			known[inner.Var] = inner.Var != nil
			if s, ok := n.Syntax().(*ast.RangeStmt); ok && n.Sub(s.Value).Local() != nil && isTable(inner.Over) {
				known[n.Sub(s.Value).Local()] = true
				names = append(names, inner.Over.String())
			}
		}
		if v := n.AssignedTo().Local(); v != nil && c.Loop.Contains(n.Pkg.Decl(v)) && constant(n) {
			known[v] = true
		}
		x, index := n.Index()
		array := typed.ArrayOf(x.Type())
		small := array != nil && array.Len() <= mostElements && x.Local() != nil
		if (small || isTable(x)) && constant(index) && !slices.Contains(names, x.String()) {
			names = append(names, x.String())
		}
	}
	return names
}

// isTable reports whether n is an unexported array or slice with a literal for its value.
func isTable(n typed.Node) bool {
	v := n.Var()
	return v != nil && v.Kind() == types.PackageVar && !v.Exported() && typed.Is[*ast.CompositeLit](n.Pkg.Initial(v)) &&
		(typed.ArrayOf(v.Type()) != nil || elem(v.Type()) != nil)
}

// callsOut reports whether n is a call that would stay one, beside which an index costs little.
func callsOut(n typed.Node) bool {
	if !n.IsRealCall() {
		return false
	}
	f, ok := n.Callee().(*types.Func)
	if !ok || f.Pkg() == nil {
		return true
	}
	return !slices.Contains([]string{"math", "math/bits", "encoding/binary"}, f.Pkg().Path()) && !typed.Is[*ast.FuncDecl](n.Pkg.Decl(f.Origin()).Func())
}

// runsLong reports whether n is a loop whose count is not constant.
func (f *function) runsLong(n typed.Node) bool {
	c := f.counted(n)
	return isLoop(n) && (c == nil || c.Count < 0)
}
