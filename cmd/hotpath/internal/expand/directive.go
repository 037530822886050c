package expand

import (
	"go/ast"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
)

// A request is a function that is marked //hotpath:expand.
type request struct {
	decl *ast.FuncDecl
	name string
}

// readDirectives leaves it to hotpath check to find fault with the contracts.
func (p *Package) readDirectives(from *file) error {
	list, faults := directive.Read(p.Fset, from.Syntax, from.Text)
	for _, f := range faults {
		if f.Transform {
			return p.errorAt(f.Pos, "%s", f.Text)
		}
	}
	p.directives.Add(list...)
	for _, d := range list {
		if d.Names[0] == directive.Vector {
			p.marks++
		}
		if d.Names[0] != directive.Expand {
			continue
		}
		r := request{d.Decl.(*ast.FuncDecl), d.Args[0]}
		if need := r.lacks(from); need != "" {
			return p.errorAt(d.Pos, "//hotpath:expand needs %s", need)
		}
		p.requests = append(p.requests, r)
	}
	return nil
}

func (r request) lacks(from *file) string {
	switch plain := r.decl.Name.Name; {
	case r.name == plain:
		return "a name other than that of the plain function, which stays"
	case r.decl.Body == nil:
		return "a function with a Go body"
	case plain == "_" || plain == "init" && r.decl.Recv == nil:
		return "a function that can be called"
	case from.Constraint == prove.Cgo:
		return `a file that does not import "C"`
	}
	return ""
}
