// Package prove says what holds for a package's code in every run, and in every
// build that includes a given file. Code that hotpath writes is compiled for
// targets and with tags other than those it was written with, and may rely only
// on that. When it cannot tell, the answer is no.
//
// It assumes a program without data races, that does not reach into the package
// by package unsafe or by go:linkname.
package prove

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Package is a type-checked package, with the other files of its folder.
type Package struct {
	*typed.Package
	Info  *types.Info
	Files []*File

	// Plain has the source of each function that is generated.
	Plain map[*types.Func]*types.Func

	// Outlives says that the code to be written must stay right when imported packages
	// change, so that nothing of theirs is settled, the standard library's apart.
	Outlives bool

	checked  map[*token.File]*File
	names    *names                    // see named
	arrays   map[*types.Array]ast.Expr // the type or literal that gives the length
	funcs    map[*ast.FuncDecl]*Func
	answers  map[builds]*answers
	products map[*ast.FuncDecl]ast.Node
	floats   map[*ast.FuncDecl]*floatWork
}

// New returns what can be proved of pkg, given the files that Scan found.
func New(pkg *typed.Package, files []*File) *Package {
	p := &Package{
		Package: pkg, Info: pkg.TypesInfo, Files: files,
		products: map[*ast.FuncDecl]ast.Node{},
		checked:  map[*token.File]*File{}, funcs: map[*ast.FuncDecl]*Func{}, answers: map[builds]*answers{}, floats: map[*ast.FuncDecl]*floatWork{},
	}
	for _, file := range files {
		if file.Syntax != nil {
			p.checked[pkg.Fset.File(file.Syntax.FileStart)] = file
		}
	}
	return p
}

// A View is a Package as seen from one of its files.
type View struct {
	*Package
	home   *File
	builds builds
	*answers
}

// builds is equal for files that are built together.
type builds struct {
	constraint string
	test       bool
	constants  bool // see CheckingConstants
}

// answers are those given already, which hold for all files of the same builds.
type answers struct {
	constants map[types.Object]bool
	tables    map[*types.Var]string
	settled   map[types.Object]bool
	summaries map[*ast.FuncDecl]*effects
}

// From returns the view from the file around pos.
func (p *Package) From(pos token.Pos) *View {
	if p.arrays == nil {
		p.indexArrays()
	}
	home := p.FileAt(pos)
	return p.view(home, builds{constraint: home.Constraint, test: strings.HasSuffix(home.Path, "_test.go")})
}

// CheckingConstants returns v without Outlives for imported constants. It is for
// code that tests the values which it relies on.
func (v *View) CheckingConstants() *View {
	return v.view(v.home, builds{v.builds.constraint, v.builds.test, true})
}

func (p *Package) view(home *File, key builds) *View {
	if p.answers[key] == nil {
		p.answers[key] = &answers{
			constants: map[types.Object]bool{}, tables: map[*types.Var]string{},
			settled: map[types.Object]bool{}, summaries: map[*ast.FuncDecl]*effects{},
		}
	}
	return &View{p, home, key, p.answers[key]}
}

func (p *Package) indexArrays() {
	p.arrays = map[*types.Array]ast.Expr{}
	for n := range p.Root().All((*ast.ArrayType)(nil)) {
		if array, ok := n.Type().(*types.Array); ok {
			p.arrays[array] = n.Syntax().(*ast.ArrayType).Len
			if _, counted := p.arrays[array].(*ast.Ellipsis); counted {
				p.arrays[array] = n.Parent().Syntax().(ast.Expr)
			}
		}
	}
	// In var a, b [4]int each name gets a type of its own, and only the last is that of the syntax.
	for n := range p.Root().All((*ast.ValueSpec)(nil)) {
		spec := n.Syntax().(*ast.ValueSpec)
		for _, name := range spec.Names {
			if obj := p.Info.Defs[name]; obj != nil && spec.Type != nil {
				p.twin(obj.Type(), p.Info.TypeOf(spec.Type))
			}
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
func (p *Package) FileAt(pos token.Pos) *File { return p.checked[p.Fset.File(pos)] }

// Text returns the source from start up to end.
func (p *Package) Text(start, end token.Pos) string {
	file := p.Fset.File(start)
	return string(p.FileAt(start).Text[file.Offset(start):file.Offset(end)])
}

// Source returns the source of n.
func (p *Package) Source(n ast.Node) string { return p.Text(n.Pos(), n.End()) }

// declaration returns the identifier that declares obj, if that is in the package's source.
func (p *Package) declaration(obj types.Object) (inspector.Cursor, bool) {
	name := p.Decl(obj)
	return name.Cursor, name.OK()
}

// FuncDecl returns the declaration of fn, or nil if it is not in the package's source.
func (p *Package) FuncDecl(fn *types.Func) *ast.FuncDecl {
	decl, _ := p.Decl(fn.Origin()).Parent().Syntax().(*ast.FuncDecl)
	return decl
}

// Always reports whether the code at pos is built whenever the view's file is.
func (v *View) Always(pos token.Pos) bool {
	return v.alwaysOrTest(v.FileAt(pos)) && !v.OnlyInTests(pos)
}

// OnlyInTests reports whether pos is in a test file, and the view's file is none.
func (v *View) OnlyInTests(pos token.Pos) bool {
	file := v.FileAt(pos)
	return file != nil && strings.HasSuffix(file.Path, "_test.go") && !strings.HasSuffix(v.home.Path, "_test.go")
}

func (v *View) alwaysOrTest(file *File) bool {
	return file != nil && file.Syntax != nil && (file.Constraint == "" || file.Constraint == v.home.Constraint)
}

// SameLanguage reports whether the code at pos is of the same Go version as the
// view's file. Loop variables depend on that.
func (v *View) SameLanguage(pos token.Pos) bool {
	return v.Info.FileVersions[v.FileAt(pos).Syntax] == v.Info.FileVersions[v.home.Syntax]
}
