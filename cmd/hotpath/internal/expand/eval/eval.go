// Package eval is the partial evaluator. It runs a function as far as that can
// be done without its arguments, and writes down the rest.
//
// It goes through the statements once, in order, knowing the values of some
// integer and boolean variables. Every assignment is written down, known or
// not, and package code then removes those that nothing reads. So to forget a
// value is always safe.
package eval

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

const (
	maxNodes = 100_000 // of one function, as it is written down

	// bigFunction is a little under the size from which the compiler inlines almost nothing.
	bigFunction = 4500
)

// ErrTooLarge is the error for a function that grows past the limit.
var ErrTooLarge = fmt.Errorf("it would have more than %d nodes", maxNodes)

// A Note says what was left as it is, and why.
type Note struct {
	Pos  token.Pos
	Text string
}

// A Result is an expanded function.
type Result struct {
	Func    *code.Func
	Notes   []Note
	Inlined []*ast.FuncDecl
	Gained  bool         // something became a constant or a variable, which the compiler would not have made one
	MayFuse bool         // it may round otherwise than its source, in builds that fuse products with sums
	Tables  []*types.Var // the variables that it takes to keep their first values
}

// An evaluator is the state of one run through a function.
type evaluator struct {
	*prove.View
	directives directive.Set
	byteOrder  bool // write out the calls of encoding/binary

	*frame
	flow
	record
	order

	out    []*code.Stmt
	frozen int // if positive, no statement can go before this expression
	depth  int // of the loops being unrolled
	steps  int // the nodes made, with those of unrollings that were given up

	pos       token.Pos // of the statement at hand
	inLanes   bool      // within a marked loop
	anyVector bool
	reaches   map[ast.Node]bool // see reachesVector

	types  map[ast.Expr]types.Type // see typeOf
	wasted map[ast.Stmt]waste
	folded []*types.Var

	tracked   map[*code.Var]bool // those whose values may be known
	tables    map[*types.Var]*code.Expr
	constants []*code.Stmt // declarations of constants that the compiler must not see as such
}

// A record is what is taken back when an unrolling is given up.
type record struct {
	notes    []Note
	inlined  []*ast.FuncDecl
	nodes    int
	unrolled int
	selected int    // the elements of variables that an index which was no constant now picks
	gains    uint64 // the loops that gain by unrolling, as in code.Expr.Loops
}

// A frame is the function being expanded, or a call that is being inlined.
type frame struct {
	*prove.Func
	decl     *ast.FuncDecl
	sig      *types.Signature
	caller   *frame
	instance instance
	env      map[types.Object]*code.Expr
	targets  []*target

	named   []*code.Var // the named results, if they are local variables now
	results []*code.Var // of an inlined call
	exit    *exit
	returns []*code.Stmt
}

// An obstacle ends the run, by a panic: the function can only be copied.
type obstacle Note

// Expand evaluates decl. The result may hand its work to plain, a function that does
// what decl does. lanes is nil if no loop is marked Vector.
func Expand(pkg *prove.Package, decl *ast.FuncDecl, plain string, directives directive.Set, lanes Lanes) (r *Result, err error) {
	view := pkg.From(decl.Pos())
	if lanes != nil {
		e := newEvaluator(view, decl, directives)
		if e.anyVector = true; e.reachesVector(decl) {
			view = view.CheckingConstants()
		}
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case obstacle:
			r = Copy(pkg, decl, Note(cause))
		default:
			if err, _ = cause.(error); !errors.Is(err, ErrTooLarge) {
				panic(cause)
			}
		}
	}()
	r = newEvaluator(view, decl, directives).run(plain, lanes)
	if r.Func.Nodes() > bigFunction {
		e := newEvaluator(view, decl, directives)
		e.byteOrder = true
		r = e.run(plain, lanes)
		r.Notes = append(r.Notes, callsIn(r.Func, decl)...)
	}
	return r, nil
}

// Copy returns decl as it is, with a note that gives the reason.
func Copy(pkg *prove.Package, decl *ast.FuncDecl, why Note) *Result {
	e := newEvaluator(pkg.From(decl.Pos()), decl, nil)
	f := e.signature()
	body := e.verbatimBetween(decl.Body, decl.Body.Lbrace+1, decl.Body.Rbrace)
	last := len(body.Parts) - 1
	body.Parts[0] = strings.TrimLeftFunc(body.Parts[0], unicode.IsSpace)
	body.Parts[last] = strings.TrimRightFunc(body.Parts[last], unicode.IsSpace)
	f.Body = []*code.Stmt{{Kind: code.Do, Rhs: []*code.Expr{body}}}
	why.Text = decl.Name.Name + " is copied as it is: " + why.Text
	return &Result{Func: f, Notes: []Note{why}}
}

func newEvaluator(view *prove.View, decl *ast.FuncDecl, directives directive.Set) *evaluator {
	e := &evaluator{View: view, directives: directives, tracked: map[*code.Var]bool{}, tables: map[*types.Var]*code.Expr{}, wasted: map[ast.Stmt]waste{}, types: map[ast.Expr]types.Type{}}
	e.known = map[*code.Var]*code.Expr{}
	e.reaches = map[ast.Node]bool{}
	e.enter(decl, nil)
	return e
}

func (e *evaluator) enter(decl *ast.FuncDecl, in instance) {
	sig := e.Info.Defs[decl.Name].Type().(*types.Signature)
	e.frame = &frame{Func: e.facts(decl, in), decl: decl, sig: sig, caller: e.frame, instance: in, env: map[types.Object]*code.Expr{}}
	for param, t := range in {
		e.env[param.Obj()] = code.NewType(t)
	}
}

func (e *evaluator) run(plain string, lanes Lanes) *Result {
	if e.Obstacle != "" {
		panic(obstacle{e.At, e.Obstacle})
	}
	e.checkNames()
	e.anyVector = lanes != nil
	f := e.signature()
	// An array among the results can become variables only as a local one.
	if slices.ContainsFunc(f.Results, func(r code.Param) bool { return r.Var != nil && typed.Under[*types.Array](r.Var.Type) }) && len(e.Opaque) == 0 && !e.sharesResult(e.Func, e.sig) {
		e.declareResults()
		for i := range f.Results {
			f.Results[i].Var = nil
		}
	}
	e.stmts(e.decl.Body.List)
	f.Body = append(e.constants, e.out...)
	hasKernels := code.HasVector(f.Body) // which take the addresses of arrays
	if hasKernels {
		lanes(f)
	}

	f.Prune()
	split := f.Split(e.plainArray, func(v *code.Var, why string) {
		if v.Pos.IsValid() && !v.Temp && !hasKernels {
			e.note(v.Pos, "%s stays an array: %s", v.Name, why)
		}
	})
	promoted := f.Promote(e.callee(plain))
	f.Prune()
	f.Forward()
	f.ReuseLoads()
	f.Prune()
	f.OrderSums()
	f.UseStored()
	if !promoted && e.dropsReference(f) {
		f.Mention(e.callee(plain), "Package variables are initialised in the order of what refers to them.")
	}
	product := e.mayFuse(f)
	if product != nil {
		e.note(product.Pos(), "builds that may fuse a product with a sum, such as arm64 and GOAMD64=v3, get a mere copy of %s; to avoid that, round each product, as in float64(x*y), and mark a short function //go:noinline", e.decl.Name.Name)
	}
	return &Result{Func: f, Notes: e.notes, MayFuse: product != nil, Inlined: e.inlined, Tables: e.folded, Gained: e.unrolled+e.selected+split > 0 || promoted}
}

// mayFuse returns a place whose rounding may be another in f, the expansion, or nil.
func (e *evaluator) mayFuse(f *code.Func) ast.Node {
	if at := cmp.Or(e.LooseProduct(e.decl), e.MayFuseOwn(e.decl).Syntax()); at != nil {
		return at
	} else if !e.MayInline(e.decl) && e.PassesFloats(e.decl) && f.Nodes() <= 2*prove.InlineBudget && prove.CompilerDirective(e.decl) != "//go:noinline" {
		return e.decl.Name // it has become short enough to be inlined
	}
	return nil
}

// checkNames makes sure that the names of types, and those in inlined code, keep their meaning.
func (e *evaluator) checkNames() {
	for _, name := range code.Predeclared {
		if e.Declared(name) && name != "any" {
			panic(obstacle{e.decl.Name.Pos(), "the package gives " + name + " another meaning"})
		}
	}
	for _, param := range slices.Concat(slices.Collect(e.sig.TypeParams().TypeParams()), slices.Collect(e.sig.RecvTypeParams().TypeParams())) {
		name := param.Obj().Name()
		if _, hidden := e.Types.Scope().LookupParent(name, token.NoPos); hidden != nil && !e.OnlyInTests(hidden.Pos()) {
			panic(obstacle{param.Obj().Pos(), "a type parameter hides " + name})
		}
	}
}

// dropsReference reports whether f may no longer refer to a variable or function of
// the package that its source does. Go initialises variables in the order of such references.
func (e *evaluator) dropsReference(f *code.Func) bool {
	kept, sources := f.Globals(), append(slices.Clip(e.inlined), e.decl)
	for _, decl := range sources {
		for n := range ast.Preorder(decl) {
			id, _ := n.(*ast.Ident)
			switch obj := e.Info.Uses[id].(type) {
			case *types.Var:
				if obj.Parent() == e.Types.Scope() && !kept[obj.Name()] {
					return true
				}
			case *types.Func:
				if obj.Pkg() == e.Types && !slices.Contains(sources, e.FuncDecl(obj)) && (obj.Signature().Recv() != nil || !kept[obj.Name()]) {
					return true
				}
			}
		}
	}
	return false
}

// callee returns the function called name, with the type parameters of the one being expanded.
func (e *evaluator) callee(name string) *code.Expr {
	var params []string
	for param := range e.sig.TypeParams().TypeParams() {
		params = append(params, param.Obj().Name())
	}
	if len(params) == 0 {
		return &code.Expr{Op: code.Global, Text: name}
	}
	return &code.Expr{Op: code.Verbatim, Parts: []string{name + "[" + strings.Join(params, ", ") + "]"}}
}

func (e *evaluator) plainArray(t types.Type) bool {
	return e.FixedArray(t) != nil && e.Spellable(t) && e.Spellable(typed.ArrayOf(t).Elem())
}

// callsIn notes that a big function makes calls which the compiler will not inline.
func callsIn(f *code.Func, decl *ast.FuncDecl) []Note {
	if !f.Calls() {
		return nil
	}
	return []Note{{decl.Name.Pos(), fmt.Sprintf("%s expands to about %d nodes, and from 5000 the compiler inlines only the smallest of the calls that remain; //hotpath:nounroll keeps a loop", decl.Name.Name, f.Nodes())}}
}

// signature declares the parameters and results of the function being expanded.
func (e *evaluator) signature() *code.Func {
	params := func(list *ast.FieldList, vars *types.Tuple, unnamed string) (out []code.Param) {
		for i, t := range typesIn(list) {
			obj := vars.At(i)
			param := code.Param{Type: e.verbatim(t)}
			if obj.Name() != "" || obj.Kind() != types.ResultVar {
				param.Var = e.declare(obj)
				param.Var.Result = obj.Kind() == types.ResultVar
				if obj.Name() == "" || obj.Name() == "_" {
					param.Var.Name = unnamed
				}
			}
			out = append(out, param)
		}
		return out
	}
	f := &code.Func{Variadic: e.sig.Variadic()}
	if e.decl.Recv != nil {
		f.Recv = &params(e.decl.Recv, types.NewTuple(e.sig.Recv()), "recv")[0]
	}
	if list := e.decl.Type.TypeParams; list != nil {
		f.TypeParams = e.verbatim(list)
	}
	f.Params, f.Results = params(e.decl.Type.Params, e.sig.Params(), "arg"), params(e.decl.Type.Results, e.sig.Results(), "result")
	return f
}

// typesIn returns the type of each parameter or result in list.
func typesIn(list *ast.FieldList) (out []ast.Expr) {
	if list != nil {
		for _, field := range list.List {
			out = append(out, slices.Repeat([]ast.Expr{field.Type}, cmp.Or(len(field.Names), 1))...)
		}
	}
	return out
}

func (e *evaluator) note(pos token.Pos, format string, args ...any) {
	if n := (Note{pos, fmt.Sprintf(format, args...)}); !slices.Contains(e.notes, n) {
		e.notes = append(e.notes, n)
	}
}

// grow counts one more node.
func (e *evaluator) grow() {
	e.nodes++
	if e.steps++; e.nodes > maxNodes {
		panic(ErrTooLarge)
	}
}

func (e *evaluator) emit(s *code.Stmt) {
	s.Pos = cmp.Or(s.Pos, e.pos)
	if e.grow(); !e.dead {
		e.out = append(e.out, s)
	}
	e.order = order{}
}

func (e *evaluator) comment(format string, args ...any) {
	e.emit(&code.Stmt{Kind: code.Comment, Text: fmt.Sprintf(format, args...)})
}

// collect returns the statements that run writes down.
func (e *evaluator) collect(run func()) []*code.Stmt {
	outer := e.out
	e.out = nil
	run()
	inner := e.out
	e.out = outer
	return inner
}
