package prove

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// LacksMethods reports whether values of type t have none of the named methods,
// in any build. It does not judge struct types, which can gain them by embedding.
func (p *Package) LacksMethods(t types.Type, names ...string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	switch {
	case typed.Under[*types.Struct](t) || slices.ContainsFunc(names, func(name string) bool { return types.NewMethodSet(t).Lookup(nil, name) != nil }):
		return false
	case !ok:
		return true
	case named.Obj().Pkg() != p.Types:
		return p.isStandard(named.Obj().Pkg())
	}
	for _, file := range p.Files {
		if file.Syntax != nil || file.parsed == nil {
			continue
		}
		// A method may be declared on an alias, which that file may declare too.
		mentions := typed.AnySyntax(file.parsed, func(n ast.Node) bool { id, ok := n.(*ast.Ident); return ok && id.Name == named.Obj().Name() })
		for _, decl := range file.parsed.Decls {
			if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil && slices.Contains(names, method.Name.Name) {
				if receiver := p.Types.Scope().Lookup(typed.Receiver(method)); mentions || receiver != nil && types.Identical(receiver.Type(), t) {
					return false
				}
			}
		}
	}
	return true
}
