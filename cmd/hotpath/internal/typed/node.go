package typed

import (
	"go/ast"
	"iter"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A Node is a piece of syntax that knows its parents and its package. The zero
// Node stands for none: OK, Syntax, Parent, Up and Func may be called on it.
type Node struct {
	Cursor inspector.Cursor
	Pkg    *Package
}

// Root returns the Node whose children are the package's files.
func (pkg *Package) Root() Node { return Node{pkg.root, pkg} }

// OK reports whether n is a node.
func (n Node) OK() bool { return n.Pkg != nil }

// Syntax returns the syntax, or nil.
func (n Node) Syntax() ast.Node {
	if !n.OK() {
		return nil
	}
	return n.Cursor.Node()
}

// Parent returns the node that has n as a child.
func (n Node) Parent() Node {
	if n.Syntax() == nil {
		return Node{}
	}
	return Node{n.Cursor.Parent(), n.Pkg}
}

// Role returns the field of its parent that holds n.
func (n Node) Role() edge.Kind {
	if n.Syntax() == nil {
		return edge.Invalid
	}
	return n.Cursor.ParentEdgeKind()
}

// Up returns the innermost node around n, or n itself, that has the type of one
// of kinds, as in n.Up((*ast.ForStmt)(nil)).
func (n Node) Up(kinds ...ast.Node) Node {
	if n.OK() {
		for c := range n.Cursor.Enclosing(kinds...) {
			return Node{c, n.Pkg}
		}
	}
	return Node{}
}

// All yields n and the nodes in it that have the type of one of kinds, parents first.
func (n Node) All(kinds ...ast.Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for c := range n.Cursor.Preorder(kinds...) {
			if !yield(Node{c, n.Pkg}) {
				return
			}
		}
	}
}

// Func returns the innermost function declaration or literal around n, or n itself.
func (n Node) Func() Node { return n.Up((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) }

// File returns the file that holds n.
func (n Node) File() *ast.File { return n.Up((*ast.File)(nil)).Syntax().(*ast.File) }

// Filename returns the path of the file that was parsed, whatever //line says.
func (n Node) Filename() string { return n.Pkg.Fset.File(n.File().FileStart).Name() }

// Pos returns the position that the compiler gives to n.
func (n Node) Pos() source.Pos { return source.PosOf(n.Pkg.Fset, anchor(n.Syntax())) }

// Receiver returns the name of the type whose method decl is, or "".
func Receiver(decl *ast.FuncDecl) string {
	if decl.Recv.NumFields() > 0 {
		for n := range ast.Preorder(decl.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}

// FuncName returns that of decl, as F or T.M.
func FuncName(decl *ast.FuncDecl) string {
	return strings.TrimPrefix(Receiver(decl)+"."+decl.Name.Name, ".")
}
