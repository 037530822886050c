package catalogue

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// stackArray keeps a small slice off the heap. The compiler does so by itself only
// for a make of constant size or up to 32 bytes, and a conversion up to 32 elements.
// The function must not use package unsafe, to which a stack that moves would matter.
var stackArray = optimisation{
	id: StackArray, cures: []Kind{Oversized}, gain: 0.8,
	editGain: 0.4, failure: "the compiler moves the array to the heap",
	edit: func(f *function) {
		if !f.mentions("unsafe") {
			makeOnStack(f)
			convertOnStack(f)
		}
	},
}

// stackBytes is how much a slice may take there. All of it is cleared each time, which must cost less than an allocation.
const stackBytes = 512

// makeOnStack gives a make of variable size a twin of constant size, which the
// compiler puts on the stack if it does not escape. The slice cut from that has
// the same length and capacity, and is new each time, so it is right even if it
// does escape. Larger and negative sizes reach the original.
//
// Preconditions: the statement only assigns makes of slices to variables, and
// no size mentions one of those. A make has one size, or a length of 0.
func makeOnStack(f *function) {
	for node := range f.node.All((*ast.AssignStmt)(nil), (*ast.DeclStmt)(nil)) {
		stmt := node.Syntax()
		targets, values := typed.Sides(stmt)
		if len(targets) == 0 || len(targets) != len(values) || !inList(node) || onlyElse(node.Parent().Parent().Syntax()) == stmt || !f.predeclared(stmt.Pos(), "uint", "uint64") {
			continue
		}
		var texts, names []string
		for i, value := range values {
			if text := f.twinMake(targets[i], value); text != "" && (len(targets) == 1 || f.isNew(targets[i])) && !f.captures(targets[i], values) {
				texts, names = append(texts, text), append(names, f.Source(targets[i]))
			}
		}
		if len(texts) == len(values) {
			end := f.afterComment(stmt.End())
			if comment := f.Text(stmt.End(), end); comment != "" {
				texts = slices.Insert(texts, 0, strings.TrimSpace(comment))
			}
			f.propose(stmt, &Candidate{
				Place:   Place{needed: f.allocatesWithoutEscaping(values...)},
				Message: "keep " + strings.Join(names, ", ") + " on the stack when small",
				edits:   []edit{{stmt.Pos(), end, strings.Join(texts, "\n")}},
				cures:   func(s Symptom) bool { return typed.Within(s.Node.Syntax().Pos(), stmt) && s.Size <= stackBytes },
				worked:  f.nothingMoreEscapes,
			})
		}
	}
}

func (f *function) isNew(target ast.Expr) bool {
	id, _ := target.(*ast.Ident)
	return f.TypesInfo.Defs[id] != nil
}

// captures reports whether declaring target first would change a name in values.
func (f *function) captures(target ast.Expr, values []ast.Expr) bool {
	name := f.Source(target)
	return f.isNew(target) && (name == "uint" || name == "uint64" || slices.ContainsFunc(values, func(value ast.Expr) bool {
		return typed.AnySyntax(value, func(n ast.Node) bool { id, ok := n.(*ast.Ident); return ok && id.Name == name })
	}))
}

// twinMake returns the statements for target = value, or "".
func (f *function) twinMake(target, value ast.Expr) string {
	v := f.Variable(target)
	slice, ok := f.TypeOf(value).Underlying().(*types.Slice)
	if !ok || v == nil || !prove.IsLocal(v) || v.Name() == "_" || f.Builtin(value) != "make" || !types.Identical(v.Type(), f.TypesInfo.TypeOf(value)) {
		return ""
	}
	args := value.(*ast.CallExpr).Args
	typ, size, limit := f.Source(args[0]), args[len(args)-1], f.stackLength(slice.Elem())
	if limit == 0 || f.IsConstant(size) || !f.IsBasic(size, types.IsInteger) {
		return ""
	}
	n, init := f.Source(size), ""
	if f.Variable(size) == nil {
		n = f.localNames()("size")
		init = n + " := " + f.header(size) + "; "
	}
	length, sizes := n, n
	if len(args) == 3 {
		if literal, ok := args[1].(*ast.BasicLit); !ok || literal.Value != "0" {
			return ""
		}
		length, sizes = "0", "0, "+n
	}
	unsigned := "uint64"
	if f.IsInt(size) {
		unsigned = "uint"
	}
	var out strings.Builder
	if f.isNew(target) {
		fmt.Fprintf(&out, "var %s %s\n", v.Name(), typ)
	}
	fmt.Fprintf(&out, "if %s%s(%s) <= %d {\n", init, unsigned, n, limit)
	fmt.Fprintf(&out, "%s = make(%s, %d)[:%s:%s] // a constant size can stay on the stack\n", v.Name(), typ, limit, length, n)
	fmt.Fprintf(&out, "} else {\n%s = make(%s, %s)\n}", v.Name(), typ, sizes)
	return out.String()
}

// header returns e as it must be written in the header of an if statement.
func (f *function) header(e ast.Expr) string {
	if typed.AnySyntax(e, func(n ast.Node) bool { return typed.IsSyntax[*ast.CompositeLit](n) }) {
		return "(" + f.Source(e) + ")"
	}
	return f.Source(e)
}

// stackLength returns how many elements to keep on the stack, or 0.
func (f *function) stackLength(elem types.Type) int64 {
	const minLength, maxLength = 8, 256
	size := int64(8)
	if typed.Sized(elem) {
		size = f.TypesSizes.Sizeof(elem)
	}
	if size <= 0 || size > stackBytes/minLength {
		return 0
	}
	return min(stackBytes/size, maxLength)
}

// convertOnStack has []rune(s) and []byte(s) fill a slice of constant capacity,
// larger than the 32 elements that the compiler keeps on the stack by itself.
//
// Preconditions: nothing can tell the capacity. The slice, and every local
// variable and parameter that it reaches, is only indexed, measured, ranged over,
// copied, converted to a string, cut within its length, or passed to a standard
// function that does no more.
func convertOnStack(f *function) {
	for node := range f.node.All((*ast.CallExpr)(nil)) {
		call := node.Syntax().(*ast.CallExpr)
		slice, ok := f.TypesInfo.TypeOf(call).(*types.Slice)
		if !ok || !f.Find(call).IsConversion() || !f.IsBasic(call.Args[0], types.IsString) || f.IsConstant(call.Args[0]) ||
			!f.predeclared(call.Pos(), "make", "append", "string") {
			continue
		} else if !f.HidesCapacity(node) {
			f.refuse(call, f.allocatesWithoutEscaping(call), "the code that uses the slice may see its capacity")
			continue
		}
		c := &Candidate{
			Place:   Place{needed: f.allocatesWithoutEscaping(call)},
			Message: "keep " + types.ExprString(call) + " on the stack when short",
			cures:   func(s Symptom) bool { return s.Node == node && s.Size <= stackBytes },
			worked:  f.nothingMoreEscapes,
		}
		s := f.Source(call.Args[0])
		if !types.Identical(f.TypesInfo.TypeOf(call.Args[0]), types.Typ[types.String]) {
			s = "string(" + s + ")"
		}
		var text string
		switch typ, limit := f.Source(call.Fun), f.stackLength(slice.Elem()); {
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

// allocatesWithoutEscaping is for calls that allocate only because of their size.
func (f *function) allocatesWithoutEscaping(calls ...ast.Expr) func(*facts.Program) bool {
	return func(before *facts.Program) bool {
		for _, call := range calls {
			pos := source.PosOf(f.Fset, call.(*ast.CallExpr).Lparen)
			escapes := slices.ContainsFunc(before.EscapesOn(pos), func(e *facts.Escape) bool {
				return e.Kind == facts.Value && typed.Within(f.Program.At(e.Pos).Syntax().Pos(), call)
			})
			allocates := slices.ContainsFunc(f.compiled(before, before), func(fn *facts.Func) bool {
				return slices.ContainsFunc(fn.Allocs, func(a facts.Alloc) bool { return f.onLines(call, a.Pos) })
			})
			if escapes || !allocates {
				return false
			}
		}
		return true
	}
}

// nothingMoreEscapes reports whether the makes that were added stay on the stack.
func (f *function) nothingMoreEscapes(before, after *facts.Program) bool {
	count := func(build *facts.Program) (n int) {
		for _, fn := range f.compiled(before, build) {
			for _, a := range fn.Allocs {
				if a.Kind == facts.MakeSlice && a.Escape != nil && a.Escape.Kind == facts.Value && len(a.Via) == 0 {
					n++
				}
			}
		}
		return n
	}
	return count(after) <= count(before)
}
