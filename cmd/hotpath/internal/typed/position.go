package typed

import (
	"go/ast"
	"go/token"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// anchor returns the token by which the compiler knows n: an operation goes by
// its operator or bracket, not by its first operand.
func anchor(n ast.Node) token.Pos {
	switch n := n.(type) {
	case *ast.CallExpr:
		return n.Lparen
	case *ast.IndexExpr:
		return n.Lbrack
	case *ast.IndexListExpr:
		return n.Lbrack
	case *ast.SliceExpr:
		return n.Lbrack
	case *ast.BinaryExpr:
		return n.OpPos
	case *ast.CompositeLit:
		return n.Lbrace
	case *ast.KeyValueExpr:
		return n.Colon
	case *ast.SelectorExpr:
		return n.Sel.Pos() - 1
	case *ast.TypeAssertExpr:
		return n.Lparen - 1
	case *ast.AssignStmt:
		return n.TokPos
	case *ast.IncDecStmt:
		return n.TokPos
	case *ast.SendStmt:
		return n.Arrow
	case *ast.FuncDecl:
		if n.Recv != nil {
			return n.Recv.Pos()
		}
		return n.Name.Pos()
	}
	return n.Pos()
}

func (p *Program) index(file Node) {
	for n := range file.All() {
		switch n.Syntax().(type) {
		case *ast.File, *ast.CommentGroup, *ast.Comment:
		default:
			line := n.Pos().WholeLine()
			p.lines[line] = append(p.lines[line], n)
		}
	}
}

// OnLine returns the nodes whose Pos is on the line of pos, parents first. The
// slice must not be changed.
func (p *Program) OnLine(pos source.Pos) []Node {
	if file, ok := p.unindexed[pos.File]; ok {
		delete(p.unindexed, pos.File)
		p.index(file)
	}
	return p.lines[pos.WholeLine()]
}

// At returns the innermost node at a position of the compiler's: the index
// expression of a bounds check, the call, the literal that is allocated. Without
// a column, or if nothing is in that column, it returns the outermost node on
// the line. The Node is zero if no loaded file has code on that line.
func (p *Program) At(pos source.Pos) Node {
	nodes := p.OnLine(pos)
	for i := len(nodes) - 1; i >= 0 && pos.Col > 0; i-- {
		if nodes[i].Pos().Col == pos.Col {
			return nodes[i]
		}
	}
	if len(nodes) == 0 {
		return Node{}
	}
	return nodes[0]
}
