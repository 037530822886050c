package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A pass is the search of one package.
type pass struct {
	*typed.Package
	sources map[string][]byte // the files that may be edited, as they were parsed
	found   []*Candidate

	// words has every word of every Go file in the folder, whatever its build
	// constraints, and the package-level names that candidates have chosen.
	words map[string]bool
}

var word = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

func newPass(pkg *typed.Package) (*pass, error) {
	p := &pass{Package: pkg, sources: map[string][]byte{}, words: map[string]bool{}}
	entries, err := os.ReadDir(pkg.Dir)
	if err != nil {
		return nil, err
	}
	files := slices.Clone(pkg.GoFiles) // some may be only in an overlay
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".go" && name[0] != '.' && !entry.IsDir() {
			files = append(files, filepath.Join(pkg.Dir, name))
		}
	}
	slices.Sort(files)
	for _, name := range slices.Compact(files) {
		src, err := pkg.Program.ReadFile(name)
		if err != nil {
			return nil, err
		}
		for _, w := range word.FindAll(src, -1) {
			p.words[string(w)] = true
		}
	}
	return p, nil
}

// newGlobal reserves a package-level name, like base, that nothing uses.
func (p *pass) newGlobal(base string) string { return reserve(p.words, base) }

func reserve(taken map[string]bool, base string) string {
	name := base
	for n := 2; taken[name]; n++ {
		name = base + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

// A function is a declaration in which a rewrite is looking for its pattern.
type function struct {
	*pass
	node   typed.Node
	decl   *ast.FuncDecl
	src    []byte // of its file
	id     string // of the rewrite
	locals map[string]bool
}

func (f *function) name() string {
	if f.decl.Recv != nil {
		for n := range ast.Preorder(f.decl.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name + "." + f.decl.Name.Name
			}
		}
	}
	return f.decl.Name.Name
}

// newLocal reserves a name, like base, that the function does not mention.
func (f *function) newLocal(base string) string {
	if len(f.locals) == 0 {
		for _, name := range types.Universe.Names() {
			f.locals[name] = true
		}
		for n := range ast.Preorder(f.decl) {
			if id, ok := n.(*ast.Ident); ok {
				f.locals[id.Name] = true
			}
		}
	}
	return reserve(f.locals, base)
}

// text returns the source of n.
func (f *function) text(n ast.Node) string { return f.between(n.Pos(), n.End()) }

func (f *function) between(start, end token.Pos) string {
	file := f.Fset.File(start)
	return string(f.src[file.Offset(start):file.Offset(end)])
}

// lookup returns what name means at pos, or nil.
func (f *function) lookup(name string, pos token.Pos) types.Object {
	_, obj := f.Types.Scope().Innermost(pos).LookupParent(name, pos)
	return obj
}

// predeclared reports whether each of names has its usual meaning at pos.
func (f *function) predeclared(pos token.Pos, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return f.lookup(name, pos) != types.Universe.Lookup(name) })
}

// importName returns the name by which declarations added to the function's file
// can refer to a standard package, and has c import it if the file does not.
func (f *function) importName(c *Candidate, importPath string) string {
	for _, spec := range f.node.File().Imports {
		if name := f.TypesInfo.PkgNameOf(spec); name.Imported().Path() == importPath && name.Name() != "_" && name.Name() != "." {
			return name.Name()
		}
	}
	name := path.Base(importPath)
	for f.lookup(name, f.decl.Pos()) != nil {
		name = "std" + name
	}
	c.imports = append(c.imports, importSpec{f.decl.Pos(), name, importPath})
	return name
}

// declare returns the edit that adds declarations after the function, and after
// any comment on its last line.
func (f *function) declare(text string) edit {
	end := f.decl.End()
	for _, group := range f.node.File().Comments {
		if group.Pos() >= end && f.Fset.PositionFor(group.Pos(), false).Line == f.Fset.PositionFor(end, false).Line {
			end = group.End()
		}
	}
	return edit{end, end, "\n\n" + text}
}

func replace(n ast.Node, text string) edit { return edit{n.Pos(), n.End(), text} }
