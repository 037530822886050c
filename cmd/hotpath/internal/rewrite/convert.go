package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// convertOnStack has []rune(s) and []byte(s) fill a slice of constant capacity,
// larger than the 32 elements that the compiler keeps on the stack by itself.
//
// Preconditions: nothing can tell the capacity. The slice, and every local
// variable and parameter that it reaches, is only indexed, measured, ranged over,
// copied, converted to a string, cut within its length, or passed to a standard
// function that does no more. The function does not use package unsafe.
func convertOnStack(f *function) {
	if f.mentions("unsafe") {
		return
	}
	for node := range f.node.All((*ast.CallExpr)(nil)) {
		call := node.Syntax().(*ast.CallExpr)
		slice, ok := f.TypesInfo.TypeOf(call).(*types.Slice)
		if !ok || !f.isConversion(call) || !f.isBasic(call.Args[0], types.IsString) || f.isConstant(call.Args[0]) ||
			!f.predeclared(call.Pos(), "make", "append", "string") || !f.hidesCapacity(node, map[*types.Var]bool{}) {
			continue
		}
		c := &Candidate{
			Message: "keep " + types.ExprString(call) + " on the stack when short",
			needed:  f.allocatesWithoutEscaping(call),
			worked:  f.nothingMoreEscapes,
		}
		s := f.text(call.Args[0])
		if !types.Identical(f.TypesInfo.TypeOf(call.Args[0]), types.Typ[types.String]) {
			s = "string(" + s + ")"
		}
		var text string
		switch typ, limit := f.text(call.Fun), f.stackLength(slice.Elem()); {
		case types.Identical(slice.Elem(), types.Typ[types.Byte]):
			text = fmt.Sprintf("append(make(%s, 0, %d), %s...)", typ, limit, s)
		case types.Identical(slice.Elem(), types.Typ[types.Rune]) && f.predeclaredInFile("len", "rune", "string"):
			helper := f.helper(c, "runesIn", runesIn)
			text = fmt.Sprintf("%s(make(%s, %d), %s)", helper, typ, limit, s)
		default:
			continue
		}
		c.edits = append(c.edits, replace(call, text))
		f.propose(call, c)
	}
}

const runesIn = `// %s returns []rune(s), in buf if that is sure to hold them.
func %[1]s(buf []rune, s string) []rune {
	if len(s) > len(buf) {
		return []rune(s)
	}
	n := 0
	for _, r := range s {
		buf[n] = r
		n++
	}
	return buf[:n]
}`

// hidesCapacity reports whether what is done with the slice n is the same for any capacity.
func (p *pass) hidesCapacity(n typed.Node, seen map[*types.Var]bool) bool {
	kind, position := n.Cursor.ParentEdge()
	switch parent := n.Parent().Syntax(); kind {
	case edge.IndexExpr_X, edge.RangeStmt_X, edge.AssignStmt_Lhs, edge.BinaryExpr_X, edge.BinaryExpr_Y:
		return true
	case edge.ParenExpr_X:
		return p.hidesCapacity(n.Parent(), seen)
	case edge.SliceExpr_X:
		cut := parent.(*ast.SliceExpr)
		return !cut.Slice3 && (cut.High == nil || p.withinLength(cut)) && p.hidesCapacity(n.Parent(), seen)
	case edge.AssignStmt_Rhs, edge.ValueSpec_Values:
		targets, _ := assignment(parent)
		return targets != nil && p.variableHidesCapacity(p.variable(targets[position]), seen)
	case edge.CallExpr_Args:
		return p.callHidesCapacity(parent.(*ast.CallExpr), position, seen)
	}
	return false
}

// withinLength reports whether cut is x[:len(x)], perhaps less a constant.
func (p *pass) withinLength(cut *ast.SliceExpr) bool {
	high := cut.High
	if less, ok := high.(*ast.BinaryExpr); ok && less.Op == token.SUB && is[*ast.BasicLit](less.Y) {
		high = less.X
	}
	// The message of a panic for a negative bound does not give the capacity.
	return p.variable(cut.X) != nil && p.variable(cut.X) == p.variable(p.lengthOf(high))
}

func (p *pass) variableHidesCapacity(v *types.Var, seen map[*types.Var]bool) bool {
	if v == nil || !isLocal(v) || v.Kind() == types.ResultVar || !is[*types.Slice](v.Type().Underlying()) {
		return false
	}
	if seen[v] {
		return true
	}
	seen[v] = true
	return !slices.ContainsFunc(p.usesOf(v), func(use typed.Node) bool { return !p.hidesCapacity(use, seen) })
}

func (p *pass) callHidesCapacity(call *ast.CallExpr, position int, seen map[*types.Var]bool) bool {
	switch p.builtin(call) {
	case "len", "copy", "clear":
		return true
	case "append":
		return position == 1 && call.Ellipsis.IsValid()
	}
	fn := typeutil.StaticCallee(p.TypesInfo, call)
	if fn == nil {
		return p.isConversion(call) && p.isBasic(call, types.IsString)
	}
	signature := fn.Origin().Signature()
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if sel := p.TypesInfo.Selections[selector]; signature.Variadic() || sel != nil && sel.Kind() == types.MethodExpr {
		return false
	}
	switch fn.Pkg().Path() {
	case "bytes", "slices", "unicode/utf8", "crypto/md5", "crypto/sha1", "crypto/sha256", "crypto/sha512":
		// Those that return no slice keep none.
		return signature.Recv() == nil && !slices.ContainsFunc(slices.Collect(signature.Results().Variables()), func(result *types.Var) bool {
			return !is[*types.Basic](result.Type()) && !is[*types.Array](result.Type())
		})
	}
	return p.definition(fn) != nil && p.variableHidesCapacity(signature.Params().At(position), seen)
}
