package prove

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// names is what the files of all builds do with names. It needs no types, so
// two things of one name count as one.
type names struct {
	words    map[string]bool // every word of every file
	untyped  map[string]bool // those of the files that are out of this build
	members  map[string]bool // the methods and fields that those files declare
	declared map[string]bool // at package level

	// Specs are numbered from 1, in the order in which the go command presents them.
	spec  map[string]int // that declares a name
	early map[string]int // the first whose initialiser runs code, and can reach a name
}

var word = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

func (p *Package) named() *names {
	if p.names != nil {
		return p.names
	}
	p.names = &names{
		words: map[string]bool{}, untyped: map[string]bool{}, members: map[string]bool{}, declared: map[string]bool{},
		spec: map[string]int{}, early: map[string]int{},
	}
	bodies := map[string][]ast.Node{} // a type has those of its methods too
	var specs []*ast.ValueSpec
	variables := map[string]bool{}
	for _, file := range p.Files {
		for _, w := range word.FindAllString(string(file.Text), -1) {
			p.names.words[w] = true
			if file.Syntax == nil {
				p.names.untyped[w] = true
			}
		}
		if file.parsed == nil {
			continue
		}
		if file.Syntax == nil {
			p.names.addMembers(file.parsed)
		}
		ast.PreorderStack(file.parsed, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.File, *ast.GenDecl:
				return true
			case *ast.FuncDecl:
				name := cmp.Or(typed.Receiver(n), n.Name.Name)
				bodies[name], p.names.declared[name] = append(bodies[name], n), true
			case *ast.TypeSpec:
				bodies[n.Name.Name], p.names.declared[n.Name.Name] = append(bodies[n.Name.Name], n), true
				if target := word.FindString(types.ExprString(n.Type)); n.Assign.IsValid() { // its methods may be declared by this name
					bodies[target] = append(bodies[target], n)
				}
			case *ast.ValueSpec:
				specs = append(specs, n)
				for _, name := range n.Names {
					bodies[name.Name], p.names.declared[name.Name] = append(bodies[name.Name], n), true
					p.names.spec[name.Name] = len(specs)
					variables[name.Name] = variables[name.Name] || stack[len(stack)-1].(*ast.GenDecl).Tok == token.VAR
				}
			}
			return false
		})
	}
	// The second round adds the initialisers that read a variable which those of the first may assign.
	for range 2 {
		reached := p.names.early
		p.names.early = map[string]int{}
		for i, spec := range specs {
			if runsCode(spec) || reads(spec, func(name string) bool { return variables[name] && reached[name] > 0 }) {
				p.names.reach(spec, i+1, bodies)
			}
		}
	}
	return p.names
}

func (x *names) addMembers(file *ast.File) {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			x.members[node.Name.Name] = x.members[node.Name.Name] || node.Recv != nil
		case *ast.StructType:
			for _, field := range node.Fields.List {
				for _, name := range field.Names {
					x.members[name.Name] = true
				}
			}
		}
	}
}

// reach notes the number of spec for every name that it can reach, and no earlier one can.
func (x *names) reach(spec *ast.ValueSpec, number int, bodies map[string][]ast.Node) {
	for running := []ast.Node{spec}; len(running) > 0; running = running[1:] {
		ast.PreorderStack(running[0], nil, func(n ast.Node, stack []ast.Node) bool {
			id, ok := n.(*ast.Ident)
			if !ok || id.Name == "_" || x.early[id.Name] > 0 {
				return true
			}
			if selector, ok := stack[len(stack)-1].(*ast.SelectorExpr); !ok || selector.Sel != id {
				x.early[id.Name], running = number, append(running, bodies[id.Name]...)
			}
			return true
		})
	}
}

// reads reports whether initialising spec evaluates a name that matches.
func reads(spec *ast.ValueSpec, match func(name string) bool) (found bool) {
	for _, value := range spec.Values {
		ast.Inspect(value, func(n ast.Node) bool {
			id, ok := n.(*ast.Ident)
			found = found || ok && match(id.Name)
			return !typed.IsSyntax[*ast.FuncLit](n)
		})
	}
	return found
}

// runsCode reports whether initialising spec calls anything, or waits.
func runsCode(spec *ast.ValueSpec) (runs bool) {
	ast.Inspect(spec, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			_, converts := ast.Unparen(n.Fun).(*ast.StarExpr) // as in var _ I = (*T)(nil)
			runs = runs || !converts || len(n.Args) != 1 || types.ExprString(n.Args[0]) != "nil"
		case *ast.UnaryExpr:
			runs = runs || n.Op == token.ARROW
		}
		return !runs
	})
	return runs
}

// Taken reports whether name is a word in any file of any build.
func (p *Package) Taken(name string) bool { return p.named().words[name] }

// Declared reports whether any build, tests included, declares name at package level.
func (p *Package) Declared(name string) bool { return p.named().declared[name] }

// SeesAllUses reports whether Uses has every mention of obj, in every build.
func (p *Package) SeesAllUses(obj types.Object) bool {
	return IsLocal(obj) || obj.Pkg() == p.Types && !obj.Exported() && !p.named().untyped[obj.Name()]
}

// DuringInit reports whether, in some build, the initialiser of a package-level
// variable that runs code, or sees its effects, may run or refer to decl, even through an interface.
// If not, decl may refer to more or fewer variables without changing what the
// initialisers do, and finds them all initialised.
func (p *Package) DuringInit(decl *ast.FuncDecl) bool { return p.firstToReach(decl) > 0 }

// AheadOf is like DuringInit, but passes over the initialisers that are declared after
// v. If v's own mentions no variable or function of the package, they follow it
// whether decl refers to v or not.
func (p *Package) AheadOf(v *types.Var, decl *ast.FuncDecl) bool {
	return p.DuringInit(decl) && p.firstToReach(decl) <= p.named().spec[v.Name()]
}

func (p *Package) firstToReach(decl *ast.FuncDecl) int {
	return p.named().early[cmp.Or(typed.Receiver(decl), decl.Name.Name)]
}
