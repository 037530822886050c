package typed

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// An index answers in constant time what would otherwise take a walk of the package.
type index struct {
	nodes map[ast.Node]Node
	decls map[token.Pos]Node
	uses  map[types.Object][]Node
}

func (pkg *Package) indexed() *index {
	if pkg.index != nil {
		return pkg.index
	}
	x := &index{nodes: map[ast.Node]Node{}, decls: map[token.Pos]Node{}, uses: map[types.Object][]Node{}}
	for n := range pkg.Root().All() {
		x.nodes[n.Syntax()] = n
		id, ok := n.Syntax().(*ast.Ident)
		if !ok {
			continue
		}
		if _, declares := pkg.TypesInfo.Defs[id]; declares {
			x.decls[id.Pos()] = n
		}
		if used := origin(pkg.TypesInfo.Uses[id]); used != nil {
			if n.Role() == edge.SelectorExpr_Sel {
				n = n.Parent()
			}
			x.uses[used] = append(x.uses[used], n)
		}
	}
	pkg.index = x
	return x
}

// origin returns what obj is an instance of, or obj itself.
func origin(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Var:
		if obj != nil {
			return obj.Origin()
		}
	case *types.Func:
		if obj != nil {
			return obj.Origin()
		}
	default:
		return obj
	}
	return nil
}

// Find returns the Node of syntax, or the zero Node if that is no part of pkg.
func (pkg *Package) Find(syntax ast.Node) Node { return pkg.indexed().nodes[syntax] }

// Decl returns the identifier that declares obj, if that is in pkg. For a
// function, its Func is the declaration.
func (pkg *Package) Decl(obj types.Object) Node {
	if obj = origin(obj); obj == nil || obj.Pkg() != pkg.Types {
		return Node{}
	}
	return pkg.indexed().decls[obj.Pos()]
}

// Uses returns the mentions of obj in pkg, other than its declaration. That of
// a field, a method or an imported name is the whole selector.
func (pkg *Package) Uses(obj types.Object) []Node {
	return slices.Clip(pkg.indexed().uses[origin(obj)])
}

// Whole returns the struct or array in whose memory the field or element n lies,
// or the zero Node if n is reached through a pointer or is no such thing. What
// has a type parameter for its type may be an array.
func (n Node) Whole() Node {
	switch x := n.Syntax().(type) {
	case *ast.ParenExpr:
		return n.Pkg.Find(x.X)
	case *ast.SelectorExpr:
		if s := n.Pkg.TypesInfo.Selections[x]; s != nil && s.Kind() == types.FieldVal && !s.Indirect() {
			return n.Pkg.Find(x.X)
		}
	case *ast.IndexExpr:
		if whole := n.Pkg.Find(x.X); whole.MayBeArray() {
			return whole
		}
	}
	return Node{}
}

// MayBeArray reports whether the type of n is an array or a type parameter.
func (n Node) MayBeArray() bool {
	return Under[*types.Array](n.Type()) || Under[*types.Interface](n.Type())
}

// An Access is what a mention does to a variable's own memory. What the
// variable points to, as a slice's elements, is not its own.
type Access uint8

// The ways to access a variable.
const (
	Read    Access = iota
	Written        // assigned, whole or in part
	Exposed        // its address is taken, so anything may write it
)

// Access says what the code around n does to the variable that n denotes.
func (n Node) Access() Access {
	for n.OK() && n.Parent().Whole() == n {
		n = n.Parent()
	}
	var exposed bool
	switch parent := n.Parent().Syntax(); n.Role() {
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
		return Written
	case edge.UnaryExpr_X:
		exposed = parent.(*ast.UnaryExpr).Op == token.AND
	case edge.SliceExpr_X:
		exposed = n.MayBeArray()
	case edge.SelectorExpr_X:
		if method, ok := n.Pkg.TypesInfo.Uses[parent.(*ast.SelectorExpr).Sel].(*types.Func); ok && method.Signature().Recv() != nil {
			exposed = Under[*types.Pointer](method.Signature().Recv().Type()) && !Under[*types.Pointer](n.Type())
		}
	}
	if exposed {
		return Exposed
	}
	return Read
}
