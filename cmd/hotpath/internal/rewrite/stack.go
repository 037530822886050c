package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// makeOnStack gives a make of variable size a twin of constant size, which the
// compiler puts on the stack if it does not escape. The slice cut from that has
// the same length and capacity, and is new each time, so it is right even if it
// does escape. Larger and negative sizes reach the original.
//
// Preconditions: the statement only assigns makes of slices to variables, and
// no size mentions one of those. A make has one size, or a length of 0. The
// function does not use package unsafe, to which a stack that moves would matter.
func makeOnStack(f *function) {
	if f.mentions("unsafe") {
		return
	}
	for node := range f.node.All((*ast.AssignStmt)(nil), (*ast.DeclStmt)(nil)) {
		stmt := node.Syntax()
		targets, values := assignment(stmt)
		if len(targets) == 0 || len(targets) != len(values) || !inList(node) || onlyElse(node.Parent().Parent().Syntax()) == stmt || !f.predeclared(stmt.Pos(), "uint", "uint64") {
			continue
		}
		var texts, names []string
		for i, value := range values {
			if text := f.twinMake(targets[i], value); text != "" && (len(targets) == 1 || f.isNew(targets[i])) && !f.captures(targets[i], values) {
				texts, names = append(texts, text), append(names, f.text(targets[i]))
			}
		}
		if len(texts) == len(values) {
			end := f.afterComment(stmt.End())
			if comment := f.between(stmt.End(), end); comment != "" {
				texts = slices.Insert(texts, 0, strings.TrimSpace(comment))
			}
			f.propose(stmt, &Candidate{
				Message: "keep " + strings.Join(names, ", ") + " on the stack when small",
				edits:   []edit{{stmt.Pos(), end, strings.Join(texts, "\n")}},
				needed:  f.allocatesWithoutEscaping(values...),
				worked:  f.nothingMoreEscapes,
			})
		}
	}
}

// assignment returns the two sides of x = y, x := y or var x = y.
func assignment(stmt ast.Node) (targets, values []ast.Expr) {
	switch stmt := stmt.(type) {
	case *ast.AssignStmt:
		if stmt.Tok == token.ASSIGN || stmt.Tok == token.DEFINE {
			return stmt.Lhs, stmt.Rhs
		}
	case *ast.DeclStmt:
		if decl := stmt.Decl.(*ast.GenDecl); decl.Tok == token.VAR && len(decl.Specs) == 1 {
			return assignment(decl.Specs[0])
		}
	case *ast.ValueSpec:
		for _, name := range stmt.Names {
			targets = append(targets, name)
		}
		return targets, stmt.Values
	}
	return nil, nil
}

func (f *function) isNew(target ast.Expr) bool {
	id, _ := target.(*ast.Ident)
	return f.TypesInfo.Defs[id] != nil
}

// captures reports whether declaring target first would change a name in values.
func (f *function) captures(target ast.Expr, values []ast.Expr) bool {
	name := f.text(target)
	return f.isNew(target) && (name == "uint" || name == "uint64" || slices.ContainsFunc(values, func(value ast.Expr) bool {
		return has(value, func(n ast.Node) bool { id, ok := n.(*ast.Ident); return ok && id.Name == name })
	}))
}

// twinMake returns the statements for target = value, or "".
func (f *function) twinMake(target, value ast.Expr) string {
	v := f.variable(target)
	slice, ok := f.under(value).(*types.Slice)
	if !ok || v == nil || !isLocal(v) || v.Name() == "_" || f.builtin(value) != "make" || !types.Identical(v.Type(), f.TypesInfo.TypeOf(value)) {
		return ""
	}
	args := value.(*ast.CallExpr).Args
	typ, size, limit := f.text(args[0]), args[len(args)-1], f.stackLength(slice.Elem())
	if limit == 0 || f.isConstant(size) || !f.isBasic(size, types.IsInteger) {
		return ""
	}
	n, init := f.text(size), ""
	if f.variable(size) == nil {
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
	if f.isInt(size) {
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
	if has(e, func(n ast.Node) bool { return is[*ast.CompositeLit](n) }) {
		return "(" + f.text(e) + ")"
	}
	return f.text(e)
}

// stackLength returns how many elements to keep on the stack, or 0. They are all
// cleared each time, which must cost less than an allocation.
func (f *function) stackLength(elem types.Type) int64 {
	const maxBytes, minLength, maxLength = 512, 8, 256
	size := int64(8)
	if !dependsOnTypeParameter(elem) {
		size = f.TypesSizes.Sizeof(elem)
	}
	if size <= 0 || size > maxBytes/minLength {
		return 0
	}
	return min(maxBytes/size, maxLength)
}

// dependsOnTypeParameter reports whether the size of t does.
func dependsOnTypeParameter(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return dependsOnTypeParameter(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return dependsOnTypeParameter(field.Type()) })
	}
	return is[*types.TypeParam](types.Unalias(t))
}
