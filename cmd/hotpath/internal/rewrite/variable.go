package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// usesOf returns the identifiers that refer to obj, without the one that declares it.
func (p *pass) usesOf(obj types.Object) []typed.Node {
	if p.uses == nil {
		p.uses = map[types.Object][]typed.Node{}
		for n := range p.Root().All((*ast.Ident)(nil)) {
			used := p.TypesInfo.Uses[n.Syntax().(*ast.Ident)]
			p.uses[used] = append(p.uses[used], n)
		}
	}
	return p.uses[obj]
}

// variable returns the variable that e names, or nil.
func (p *pass) variable(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if v, ok := p.TypesInfo.ObjectOf(id).(*types.Var); ok && !v.IsField() {
		return v
	}
	return nil
}

func isLocal(obj types.Object) bool {
	return obj.Pkg() != nil && obj.Parent() != nil && obj.Parent() != obj.Pkg().Scope() && obj.Parent().Parent() != obj.Pkg().Scope()
}

// whole returns the struct or array in whose storage the field or element e
// lies, or nil if e is reached through a pointer or is no such thing.
func (p *pass) whole(e ast.Node) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return e.X
	case *ast.SelectorExpr:
		if sel := p.TypesInfo.Selections[e]; sel != nil && sel.Kind() == types.FieldVal && !sel.Indirect() {
			return e.X
		}
	case *ast.IndexExpr:
		if p.mayBeArray(e.X) {
			return e.X
		}
	}
	return nil
}

func (p *pass) mayBeArray(e ast.Expr) bool {
	return is[*types.Array](p.under(e)) || is[*types.Interface](p.under(e)) // a type parameter
}

// An access is what one use does to a variable, or to a part of it.
type access uint8

const (
	reads access = iota
	assigns
	takesAddress
)

func (p *pass) accessBy(use typed.Node) access {
	for p.whole(use.Parent().Syntax()) == use.Syntax() {
		use = use.Parent()
	}
	operand := use.Syntax().(ast.Expr)
	var addressed bool
	switch parent := use.Parent().Syntax(); role(use) {
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
		return assigns
	case edge.UnaryExpr_X:
		addressed = parent.(*ast.UnaryExpr).Op == token.AND
	case edge.SliceExpr_X:
		addressed = p.mayBeArray(operand)
	case edge.SelectorExpr_X:
		if method, ok := p.TypesInfo.Uses[parent.(*ast.SelectorExpr).Sel].(*types.Func); ok && method.Signature().Recv() != nil {
			addressed = is[*types.Pointer](method.Signature().Recv().Type().Underlying()) && !is[*types.Pointer](p.under(operand))
		}
	}
	if addressed {
		return takesAddress
	}
	return reads
}

// onlyRead reports whether v is a local variable that keeps its first value.
func (p *pass) onlyRead(v *types.Var) bool {
	return v != nil && isLocal(v) && !slices.ContainsFunc(p.usesOf(v), func(use typed.Node) bool { return p.accessBy(use) != reads })
}

// private reports whether, while the code at runs, v can change only by an
// assignment that names it there: not by a call, a pointer or a goroutine.
func (p *pass) private(v *types.Var, at typed.Node) bool {
	if v == nil || !isLocal(v) {
		return false
	}
	home := p.Decl(v).Func()
	return !slices.ContainsFunc(p.usesOf(v), func(use typed.Node) bool {
		how := p.accessBy(use)
		return how == takesAddress || how == assigns && (use.Func() != home || at.Func() != home)
	})
}

// changedIn reports whether the code in n assigns v or takes its address.
func (p *pass) changedIn(v *types.Var, n ast.Node) bool {
	return slices.ContainsFunc(p.usesOf(v), func(use typed.Node) bool { return within(use.Syntax().Pos(), n) && p.accessBy(use) != reads })
}

// usedIn reports whether the code in n refers to obj.
func (p *pass) usedIn(obj types.Object, n ast.Node) bool {
	return slices.ContainsFunc(p.usesOf(obj), func(use typed.Node) bool { return within(use.Syntax().Pos(), n) })
}

// key is equal for expressions that apply the same operations to the same objects.
func (p *pass) key(e ast.Expr) string {
	key := types.ExprString(ast.Unparen(e))
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok {
			key += fmt.Sprintf(" %p", p.TypesInfo.ObjectOf(id))
		}
	}
	return key
}
