package typed

import (
	"go/ast"
	"go/constant"
	"go/printer"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// Sub returns the Node of syntax, which is n or inside it, without any
// parentheses around it. It is zero if syntax is nil.
func (n Node) Sub(syntax ast.Node) Node {
	if expr, ok := syntax.(ast.Expr); ok {
		syntax = ast.Unparen(expr)
	}
	if !n.OK() {
		return Node{}
	}
	return n.Pkg.Find(syntax)
}

// Outer returns the parent of n, passing over parentheses.
func (n Node) Outer() Node {
	for n = n.Parent(); Is[*ast.ParenExpr](n); {
		n = n.Parent()
	}
	return n
}

// Is reports whether the syntax of n is a T.
func Is[T ast.Node](n Node) bool {
	_, ok := n.Syntax().(T)
	return ok
}

// Contains reports whether inner is n or inside it.
func (n Node) Contains(inner Node) bool {
	return n.OK() && n.Pkg == inner.Pkg && n.Cursor.Contains(inner.Cursor)
}

// Any reports whether test holds for n or for a node in it.
func (n Node) Any(test func(Node) bool) bool {
	if n.OK() {
		for inner := range n.All() {
			if test(inner) {
				return true
			}
		}
	}
	return false
}

// String returns n as gofmt writes it, without comments or needless line breaks.
func (n Node) String() string {
	var text strings.Builder
	if n.OK() {
		_ = printer.Fprint(&text, token.NewFileSet(), n.Syntax()) // it parsed, and a Builder cannot fail
	}
	return text.String()
}

// Operand is like String, with parentheses if n is a binary operation.
func (n Node) Operand() string {
	if Is[*ast.BinaryExpr](n) {
		return "(" + n.String() + ")"
	}
	return n.String()
}

// Type returns the type of an expression, or the invalid type.
func (n Node) Type() types.Type {
	if expr, ok := n.Syntax().(ast.Expr); ok && n.Pkg.TypesInfo.TypeOf(expr) != nil {
		return n.Pkg.TypesInfo.TypeOf(expr)
	}
	return types.Typ[types.Invalid]
}

// TypeString returns t as the package of n spells it.
func (n Node) TypeString(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == n.Pkg.Types {
			return ""
		}
		return pkg.Name()
	})
}

// Const returns the value of a constant expression, or nil.
func (n Node) Const() constant.Value {
	if expr, ok := n.Syntax().(ast.Expr); ok {
		return n.Pkg.TypesInfo.Types[expr].Value
	}
	return nil
}

// Int returns the value of a constant integer.
func (n Node) Int() (int64, bool) {
	if value := n.Const(); value != nil && constant.ToInt(value).Kind() == constant.Int {
		return constant.Int64Val(constant.ToInt(value))
	}
	return 0, false
}

// Var returns the variable or field that an identifier or a selector names, or nil.
func (n Node) Var() *types.Var {
	id, _ := n.Syntax().(*ast.Ident)
	if selector, ok := n.Syntax().(*ast.SelectorExpr); ok {
		id = selector.Sel
	}
	if id != nil {
		if v, ok := n.Pkg.TypesInfo.ObjectOf(id).(*types.Var); ok {
			return v.Origin()
		}
	}
	return nil
}

// Local is like Var, but only for what a function declares, parameters included.
func (n Node) Local() *types.Var {
	if v := n.Var(); v != nil && !v.IsField() && v.Kind() != types.PackageVar {
		return v
	}
	return nil
}

// Callee returns the function, method or built-in that a call names, or nil.
func (n Node) Callee() types.Object {
	if call, ok := n.Syntax().(*ast.CallExpr); ok {
		return typeutil.Callee(n.Pkg.TypesInfo, call)
	}
	return nil
}

// Calls reports whether n is a call of one of names, which are written as in
// "len", "fmt.Sprint" and "(*testing.B).Loop".
func (n Node) Calls(names ...string) bool {
	switch callee := n.Callee().(type) {
	case *types.Builtin:
		return slices.Contains(names, callee.Name())
	case *types.Func:
		return slices.Contains(names, callee.FullName())
	}
	return false
}

// IsConversion reports whether n converts a value to a type.
func (n Node) IsConversion() bool {
	call, ok := n.Syntax().(*ast.CallExpr)
	return ok && n.Pkg.TypesInfo.Types[call.Fun].IsType()
}

// IsRealCall reports whether n is a call of anything but a built-in or a type.
func (n Node) IsRealCall() bool {
	_, builtin := n.Callee().(*types.Builtin)
	return Is[*ast.CallExpr](n) && !builtin && !n.IsConversion()
}

// Args returns the arguments of a call.
func (n Node) Args() (args []Node) {
	if call, ok := n.Syntax().(*ast.CallExpr); ok {
		for _, arg := range call.Args {
			args = append(args, n.Sub(arg))
		}
	}
	return args
}

// Binary returns the parts of a binary operation; op is token.ILLEGAL for anything else.
func (n Node) Binary() (x Node, op token.Token, y Node) {
	if b, ok := n.Syntax().(*ast.BinaryExpr); ok {
		return n.Sub(b.X), b.Op, n.Sub(b.Y)
	}
	return Node{}, token.ILLEGAL, Node{}
}

// Index returns the parts of operand[index]. They are zero for anything else.
func (n Node) Index() (operand, index Node) {
	if x, ok := n.Syntax().(*ast.IndexExpr); ok {
		return n.Sub(x.X), n.Sub(x.Index)
	}
	return Node{}, Node{}
}

// Assignment returns the parts of an assignment of one value to one operand.
func (n Node) Assignment() (left Node, op token.Token, right Node) {
	if a, ok := n.Syntax().(*ast.AssignStmt); ok && len(a.Lhs) == 1 {
		return n.Sub(a.Lhs[0]), a.Tok, n.Sub(a.Rhs[0])
	}
	return Node{}, token.ILLEGAL, Node{}
}

// Body returns the body of a function, a loop or an if statement.
func (n Node) Body() Node {
	var body *ast.BlockStmt
	switch s := n.Syntax().(type) {
	case *ast.FuncDecl:
		body = s.Body
	case *ast.FuncLit:
		body = s.Body
	case *ast.ForStmt:
		body = s.Body
	case *ast.RangeStmt:
		body = s.Body
	case *ast.IfStmt:
		body = s.Body
	}
	if body == nil {
		return Node{}
	}
	return n.Sub(body)
}

// Statements returns those of a block.
func (n Node) Statements() (statements []Node) {
	if Is[*ast.BlockStmt](n) {
		for c := range n.Cursor.Children() {
			statements = append(statements, Node{c, n.Pkg})
		}
	}
	return statements
}

// Division returns the parts of x / y, x % y, x /= y or x %= y. They are zero for anything else.
func (n Node) Division() (x Node, remainder bool, y Node) {
	x, op, y := n.Binary()
	if !x.OK() {
		x, op, y = n.Assignment()
	}
	if !slices.Contains([]token.Token{token.QUO, token.REM, token.QUO_ASSIGN, token.REM_ASSIGN}, op) {
		return Node{}, false, Node{}
	}
	return x, op == token.REM || op == token.REM_ASSIGN, y
}
