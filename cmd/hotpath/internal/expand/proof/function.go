package proof

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A Func is what a function's body does with its own variables and control flow.
type Func struct {
	Assigned map[types.Object]bool // written, in whole or in part, after the declaration
	Shared   map[types.Object]bool // the address is taken, or a closure or Opaque statement names it

	// Opaque has the statements that can only be copied, each with the reason.
	Opaque map[ast.Stmt]string

	// Obstacle is the reason why the whole body can only be copied, and At the place.
	Obstacle string
	At       token.Pos
}

// Func returns the facts about decl, which has a body.
func (p *Package) Func(decl *ast.FuncDecl) *Func {
	if f := p.funcs[decl]; f != nil {
		return f
	}
	f := &Func{Assigned: p.Assigned(decl.Body), Shared: map[types.Object]bool{}, Opaque: map[ast.Stmt]string{}}
	p.funcs[decl] = f
	ast.PreorderStack(decl.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		if why := p.obstacle(n); why != "" {
			f.At, f.Obstacle = n.Pos(), why
		}
		if why := p.opaque(n); why != "" {
			f.Opaque[n.(ast.Stmt)] = why
			if contains(n, func(n ast.Node) bool { _, ok := n.(*ast.BranchStmt); return ok }) {
				f.widen(stack)
			}
		}
		if x := p.addressed(n); x != nil {
			f.Shared[p.owner(x)] = true
		}
		if _, ok := n.(*ast.FuncLit); ok {
			p.shareAll(f, n)
			return false
		}
		return true
	})
	for s := range f.Opaque {
		p.shareAll(f, s)
	}
	return f
}

// widen makes opaque all that a break or continue in an opaque statement could aim at.
func (f *Func) widen(stack []ast.Node) {
	for _, n := range stack {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt:
			f.Opaque[n.(ast.Stmt)] = "a jump from a select, a type switch or an iterator's loop"
		}
	}
}

func (p *Package) shareAll(f *Func, root ast.Node) {
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok {
			f.Shared[p.Info.Uses[id]] = true
		}
	}
}

func contains(root ast.Node, match func(ast.Node) bool) bool {
	for n := range ast.Preorder(root) {
		if match(n) {
			return true
		}
	}
	return false
}

func (p *Package) obstacle(n ast.Node) string {
	switch n := n.(type) {
	case *ast.BranchStmt:
		if n.Tok == token.GOTO {
			return "it has a goto"
		}
	case *ast.TypeSpec:
		return "it declares a type"
	case *ast.CallExpr:
		switch callee := typeutil.Callee(p.Info, n).(type) {
		case *types.Builtin:
			if callee.Name() == "recover" {
				return "it calls recover"
			}
		case *types.Func:
			if slices.Contains([]string{"runtime.Caller", "runtime.Callers"}, callee.FullName()) {
				return "it looks at its callers"
			}
		}
	}
	return ""
}

func (p *Package) opaque(n ast.Node) string {
	switch n := n.(type) {
	case *ast.DeferStmt:
		return "a defer"
	case *ast.GoStmt:
		return "a go statement"
	case *ast.SelectStmt:
		return "a select"
	case *ast.TypeSwitchStmt:
		return "a type switch"
	case *ast.RangeStmt:
		if t := p.Info.TypeOf(n.X); is[*types.Signature](t) || is[*types.Interface](t) {
			return "a loop over an iterator or a type parameter"
		}
	}
	return ""
}

// addressed returns the operand whose address n takes, or nil.
func (p *Package) addressed(n ast.Node) ast.Expr {
	switch n := n.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return n.X
		}
	case *ast.SliceExpr:
		if t := p.Info.TypeOf(n.X); !isReference(t) && !is[*types.Basic](t) {
			return n.X
		}
	case *ast.SelectorExpr:
		if s := p.Info.Selections[n]; s != nil && s.Kind() == types.MethodVal && !is[*types.Pointer](p.Info.TypeOf(n.X)) {
			if is[*types.Pointer](s.Obj().(*types.Func).Signature().Recv().Type()) {
				return n.X
			}
		}
	}
	return nil
}

func isReference(t types.Type) bool {
	return is[*types.Pointer](t) || is[*types.Slice](t) || is[*types.Map](t)
}

// owner returns the variable that x is, or is a part of, or nil.
func (p *Package) owner(x ast.Expr) types.Object {
	for {
		switch part := ast.Unparen(x).(type) {
		case *ast.Ident:
			return p.Info.Uses[part]
		case *ast.IndexExpr:
			x = part.X
		case *ast.SelectorExpr:
			x = part.X
		default:
			return nil
		}
		if t := p.Info.TypeOf(x); t == nil || isReference(t) {
			return nil
		}
	}
}

// Assigned returns the variables that the statements assign by name, other than by declaring them.
func (p *Package) Assigned(statements ...ast.Stmt) map[types.Object]bool {
	assigned := map[types.Object]bool{}
	for _, s := range statements {
		if s == nil {
			continue
		}
		for n := range ast.Preorder(s) {
			var places []ast.Expr
			switch n := n.(type) {
			case *ast.AssignStmt:
				places = n.Lhs
			case *ast.IncDecStmt:
				places = []ast.Expr{n.X}
			case *ast.RangeStmt:
				places = []ast.Expr{n.Key, n.Value}
			}
			for _, x := range places {
				assigned[p.owner(x)] = true
			}
		}
	}
	return assigned
}

// CompilerDirective returns the first directive such as //go:nosplit that applies to decl, or "".
func CompilerDirective(decl *ast.FuncDecl) string {
	if decl.Doc != nil {
		for _, c := range decl.Doc.List {
			if name := strings.Fields(c.Text)[0]; strings.HasPrefix(name, "//go:") && name != "//go:generate" && name != "//go:fix" {
				return name
			}
		}
	}
	return ""
}
