package prove

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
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
			if p.Find(n).Any(typed.Is[*ast.BranchStmt]) {
				f.widen(stack)
			}
		}
		if id, ok := n.(*ast.Ident); ok && p.Find(id).Access() == typed.Exposed {
			f.Shared[p.Info.Uses[id]] = true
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

func (p *Package) obstacle(n ast.Node) string {
	switch n := n.(type) {
	case *ast.BranchStmt:
		if n.Tok == token.GOTO {
			return "it has a goto"
		}
	case *ast.TypeSpec:
		return "it declares a type"
	case *ast.ValueSpec:
		if slices.ContainsFunc(n.Values, p.rebinds) {
			return "a name in a constant's value changes its meaning where that is repeated"
		}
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
		if t := p.Info.TypeOf(n.X); typed.Under[*types.Signature](t) || typed.Under[*types.Interface](t) {
			return "a loop over an iterator or a type parameter"
		}
	}
	return ""
}

// Assigned returns the variables that the statements assign by name, other than by declaring them.
func (p *Package) Assigned(statements ...ast.Stmt) map[types.Object]bool {
	assigned := map[types.Object]bool{}
	for _, s := range statements {
		if s == nil {
			continue
		}
		for n := range p.Find(s).All((*ast.Ident)(nil)) {
			if used := p.Info.Uses[n.Syntax().(*ast.Ident)]; used != nil && n.Access() == typed.Written {
				assigned[used] = true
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
