package prove

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// The compiler's costs of inlining, which are about one for each node of syntax.
const (
	InlineBudget = 80
	CallCost     = 57
)

// Cost guesses at the compiler's cost of some syntax, if it inlines none of its calls.
func Cost(parts ...typed.Node) (sum int) {
	for _, part := range parts {
		part.Any(func(n typed.Node) bool {
			if sum += weight(n); n.IsRealCall() {
				sum += CallCost
			}
			return false
		})
	}
	return sum
}

func weight(n typed.Node) int {
	switch n.Syntax().(type) {
	case *ast.BlockStmt, *ast.ExprStmt, *ast.ParenExpr, *ast.SelectorExpr:
		return 0
	}
	if n.Parent().Const() != nil {
		return 0
	}
	return 1
}

// floatWork is what a function, with those that may be inlined into it, does with floats.
type floatWork struct {
	product typed.Node // one that no conversion rounds
	result  typed.Node // a call of unknown code, which may return such a product
	sum     bool
	passes  bool // it takes or returns floats, by value or in memory
	small   bool // it may be inlined, now or after an edit
}

// MayFuse returns a place in decl whose rounding may change if decl is edited, or
// the zero Node. On some targets the compiler fuses a product with a sum, if what
// it inlines and keeps in registers lets it see both, here or in a caller.
func (p *Package) MayFuse(decl *ast.FuncDecl) typed.Node {
	if at := p.MayFuseOwn(decl); at.OK() || !p.MayInline(decl) {
		return at
	}
	return p.MayFuseAcross(decl)
}

// MayFuseAcross returns a product in a caller of decl that may fuse once decl is inlined,
// or the zero Node. A call keeps the compiler from carrying a stored product past it.
func (p *Package) MayFuseAcross(decl *ast.FuncDecl) typed.Node {
	for _, use := range p.Uses(p.Info.Defs[decl.Name]) {
		if caller, ok := use.Up((*ast.FuncDecl)(nil)).Syntax().(*ast.FuncDecl); ok && p.floatWork(caller).product.OK() && p.floatWork(caller).sum && !use.InBenchmark() {
			return p.floatWork(caller).product
		}
	}
	return typed.Node{}
}

// MayFuseOwn is MayFuse for the floats that decl itself takes, makes or returns.
func (p *Package) MayFuseOwn(decl *ast.FuncDecl) typed.Node {
	switch work := p.floatWork(decl); {
	case work.product.OK() && (work.sum || work.small):
		return work.product
	case work.result.OK() && work.sum:
		return work.result
	case work.passes && work.small:
		return p.Find(decl.Name)
	}
	return typed.Node{}
}

func (p *Package) floatWork(decl *ast.FuncDecl) *floatWork {
	if work := p.floats[decl]; work != nil {
		return work
	}
	work, nodes := new(floatWork), 0
	p.floats[decl] = work
	floating := func(t types.Type) bool { // what any type can do is only to pass through
		constraint, generic := t.Underlying().(*types.Interface)
		return mayBe(t, types.IsFloat|types.IsComplex) && (!generic || !constraint.IsMethodSet())
	}
	ast.PreorderStack(decl.Body, nil, func(syntax ast.Node, stack []ast.Node) bool {
		n := p.Find(syntax)
		if nodes += weight(n); p.isLoose(syntax, stack) {
			work.product = n
			work.sum = work.sum || mayBe(n.Type(), types.IsComplex)
		}
		x, op, _ := n.Binary()
		if s, ok := syntax.(*ast.IncDecStmt); ok {
			x, op = n.Sub(s.X), token.ADD
		} else if !x.OK() {
			x, op, _ = n.Assignment()
		}
		adds := op == token.ADD || op == token.SUB || op == token.ADD_ASSIGN || op == token.SUB_ASSIGN
		work.sum = work.sum || adds && n.Const() == nil && floating(x.Type())
		work.passes = work.passes || isVariable(n) && floating(n.Type()) && !typed.IsSyntax[*ast.CallExpr](stack[len(stack)-1])
		fn, _ := n.Callee().(*types.Func)
		if fn == nil || fn.Pkg() == nil || fn.Pkg().Path() == "math" {
			return true
		}
		if callee := p.FuncDecl(fn); callee == nil && hasFloat(n.Type(), 0) {
			work.result = n
		} else if callee != nil && callee.Body != nil && p.floatWork(callee).small {
			inner := p.floatWork(callee)
			work.product, work.result, work.sum = cmp.Or(work.product, inner.product), cmp.Or(work.result, inner.result), work.sum || inner.sum
		}
		return true
	})
	fn := p.Info.Defs[decl.Name]
	through := func(t types.Type) bool {
		sig, ok := t.(*types.Signature)
		return !ok || hasFloat(sig.Params(), 2) && hasFloat(sig.Results(), 2)
	}
	// A generic function passes floats only where it is given them.
	work.passes = work.passes || through(fn.Type()) &&
		(!p.SeesAllUses(fn) || slices.ContainsFunc(p.Uses(fn), func(use typed.Node) bool { return through(use.Type()) }))
	work.small = nodes <= 2*InlineBudget && CompilerDirective(decl) != "//go:noinline"
	return work
}

// MayInline reports whether the compiler may inline decl, now or after an edit.
func (p *Package) MayInline(decl *ast.FuncDecl) bool { return p.floatWork(decl).small }

// isVariable reports whether n is neither a constant nor a type.
func isVariable(n typed.Node) bool {
	x, _ := n.Syntax().(ast.Expr)
	return n.Const() == nil && !n.Pkg.TypesInfo.Types[x].IsType()
}
