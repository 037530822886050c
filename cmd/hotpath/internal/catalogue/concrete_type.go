package catalogue

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
)

// concreteType needs an interface value that does not change in the loop, and one
// type that takes most of its calls or is the package's only implementation.
var concreteType = optimisation{id: "concrete-type", cures: []Kind{Indirect}, gain: 0.5, advise: adviseConcreteType}

func adviseConcreteType(f *function, s Symptom) Remedy {
	n := s.Node
	call, ok := n.Syntax().(*ast.CallExpr)
	if !ok || !n.Loop().OK() {
		return Remedy{}
	}
	selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok {
		return Remedy{}
	}
	x := n.Sub(selector.X)
	methods, ok := x.Type().Underlying().(*types.Interface)
	if _, generic := x.Type().(*types.TypeParam); !ok || generic || !f.invariant(x, n.Loop()) {
		return Remedy{}
	}
	t := f.implementation(methods, s.Usual)
	if t == nil {
		return Remedy{}
	}
	name := f.fresh("concrete")
	return Remedy{
		Caveat: hoisted(x, n.Loop()),
		Text:   fmt.Sprintf("give the usual type its own copy of the loop on line %d, in which the call can be inlined", line(n.Loop())),
		Code: code([]string{"if %s, %s := %s.(%s); %[2]s {", "\t... // the loop, with %[1]s for %[3]s", "} else {", "\t... // the loop", "}"},
			name, f.fresh("ok"), x, n.TypeString(t)),
	}
}

// implementation returns the type that has the method usual, or without that
// the package's only one that has these methods. It is nil unless the function can name it in every build.
func (f *function) implementation(methods *types.Interface, usual string) types.Type {
	path, method := facts.SplitSymbol(usual)
	pkg := f.Types
	scope := pkg
	if i := slices.IndexFunc(pkg.Imports(), func(p *types.Package) bool { return p.Path() == path }); i >= 0 {
		scope = pkg.Imports()[i]
	} else if usual != "" && path != pkg.Path() && path != "main" {
		return nil
	}
	var found []types.Type
	for _, name := range scope.Scope().Names() {
		obj, ok := scope.Scope().Lookup(name).(*types.TypeName)
		if !ok || scope != pkg && !obj.Exported() || usual != "" && !strings.HasPrefix(method, name+".") && !strings.HasPrefix(method, "(*"+name+").") {
			continue
		}
		named, ok := obj.Type().(*types.Named)
		switch {
		case !ok || named.TypeParams().Len() > 0 || types.IsInterface(named) || !f.Settled(obj):
		case types.Implements(named, methods):
			found = append(found, named)
		case types.Implements(types.NewPointer(named), methods):
			found = append(found, types.NewPointer(named))
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}
