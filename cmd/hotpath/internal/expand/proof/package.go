// Package proof says what holds for a package's code in every run, and in every
// build that includes a given file. Generated code is compiled for targets and
// with tags other than those it was generated with, and may rely only on that.
package proof

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
)

// A File is a source file in the package's folder.
type File struct {
	Path       string
	Text       []byte
	Syntax     *ast.File // nil if it is not in this build, or not Go
	Constraint string    // the condition under which it is built; "" for always
}

// A Package is a type-checked package, with its tests.
type Package struct {
	Fset  *token.FileSet
	Types *types.Package
	Info  *types.Info
	Files []*File

	// Plain has the source of each function that is generated.
	Plain map[*types.Func]*types.Func

	decls  map[types.Object]inspector.Cursor // the identifiers
	uses   map[types.Object][]inspector.Cursor
	arrays map[*types.Array]ast.Expr // the type or literal that gives the length
	funcs  map[*ast.FuncDecl]*Func
}

// A View is a Package as seen from one of its files.
type View struct {
	*Package
	home *File

	constants map[types.Object]bool
	tables    map[*types.Var]string
}

// From returns the view from the file around pos.
func (p *Package) From(pos token.Pos) *View {
	if p.decls == nil {
		p.index()
	}
	return &View{Package: p, home: p.FileAt(pos), constants: map[types.Object]bool{}, tables: map[*types.Var]string{}}
}

func (p *Package) index() {
	p.decls, p.uses = map[types.Object]inspector.Cursor{}, map[types.Object][]inspector.Cursor{}
	p.arrays, p.funcs = map[*types.Array]ast.Expr{}, map[*ast.FuncDecl]*Func{}
	var syntax []*ast.File
	for _, file := range p.Files {
		if file.Syntax != nil {
			syntax = append(syntax, file.Syntax)
		}
	}
	for c := range inspector.New(syntax).Root().Preorder((*ast.Ident)(nil), (*ast.ArrayType)(nil)) {
		switch n := c.Node().(type) {
		case *ast.Ident:
			if obj := p.Info.Uses[n]; obj != nil {
				p.uses[obj] = append(p.uses[obj], c)
			} else if obj := p.Info.Defs[n]; obj != nil {
				p.decls[obj] = c
			}
		case *ast.ArrayType:
			if array, ok := p.Info.TypeOf(n).(*types.Array); ok {
				p.arrays[array] = n.Len
				if _, counted := n.Len.(*ast.Ellipsis); counted {
					p.arrays[array] = c.Parent().Node().(ast.Expr)
				}
			}
		}
	}
	// In var a, b [4]int each name gets a type of its own, and only the last is that of the syntax.
	for obj, c := range p.decls {
		if spec, ok := c.Parent().Node().(*ast.ValueSpec); ok && spec.Type != nil {
			p.twin(obj.Type(), p.Info.TypeOf(spec.Type))
		}
	}
}

// twin gives the arrays in t the lengths of those in the identical type spelt.
func (p *Package) twin(t, spelt types.Type) {
	type container = interface{ Elem() types.Type }
	outer, ok := t.(container)
	speltOuter, ok2 := spelt.(container)
	if !ok || !ok2 || t == spelt {
		return
	}
	if array, ok := spelt.(*types.Array); ok {
		p.arrays[t.(*types.Array)] = p.arrays[array]
	}
	p.twin(outer.Elem(), speltOuter.Elem())
}

// FileAt returns the file around pos, or nil.
func (p *Package) FileAt(pos token.Pos) *File {
	for _, file := range p.Files {
		if file.Syntax != nil && file.Syntax.FileStart <= pos && pos <= file.Syntax.FileEnd {
			return file
		}
	}
	return nil
}

// Text returns the source from start up to end.
func (p *Package) Text(start, end token.Pos) string {
	file := p.Fset.File(start)
	return string(p.FileAt(start).Text[file.Offset(start):file.Offset(end)])
}

// Decl returns the declaration of fn, or nil if it is not in the package's source.
func (p *Package) Decl(fn *types.Func) *ast.FuncDecl {
	c, ok := p.decls[fn.Origin()]
	if !ok {
		return nil
	}
	decl, _ := c.Parent().Node().(*ast.FuncDecl)
	return decl
}

// Always reports whether the code at pos is built whenever the view's file is.
func (v *View) Always(pos token.Pos) bool { return v.always(v.FileAt(pos)) }

func (v *View) always(file *File) bool {
	return file != nil && file.Syntax != nil && (file.Constraint == "" || file.Constraint == v.home.Constraint)
}

// SameLanguage reports whether the code at pos is of the same Go version as the
// view's file. Loop variables depend on that.
func (v *View) SameLanguage(pos token.Pos) bool {
	return v.Info.FileVersions[v.FileAt(pos).Syntax] == v.Info.FileVersions[v.home.Syntax]
}
