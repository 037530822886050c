package rewrite

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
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

	// declared counts the package-level declarations in those files, by
	// name; methods go by T.M.
	declared map[string]int

	expander *expand.Package // see expandFunction

	// siblings has the names that newSibling has chosen, by the function's name and the suffix.
	siblings map[[2]string]string

	helpers map[[2]string]string          // names, by file and by the name wished for
	uses    map[types.Object][]typed.Node // see usesOf
}

var word = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

func newPass(pkg *typed.Package) (*pass, error) {
	p := &pass{Package: pkg, sources: map[string][]byte{}, words: map[string]bool{}, declared: map[string]int{}, helpers: map[[2]string]string{}, siblings: map[[2]string]string{}}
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
		// A file that is never built need not parse.
		if file, err := parser.ParseFile(token.NewFileSet(), name, src, parser.SkipObjectResolution); err == nil && file.Name.Name == pkg.Name {
			p.countDeclarations(file)
		}
	}
	return p, nil
}

func (p *pass) countDeclarations(file *ast.File) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			p.declared[declaredName(n)]++
		case *ast.TypeSpec:
			p.declared[n.Name.Name]++
		case *ast.ValueSpec:
			for _, name := range n.Names {
				p.declared[name.Name]++
			}
		}
		return n == file || is[*ast.GenDecl](n)
	})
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
	node    typed.Node
	decl    *ast.FuncDecl
	src     []byte // of its file
	rewrite rewrite
}

func (f *function) name() string { return declaredName(f.decl) }

// newSibling returns the name for a function or method beside this one, with the
// same receiver. Methods of one name share it, and so do the candidates of one
// function, which must conflict.
func (f *function) newSibling(suffix string) string {
	name := f.decl.Name.Name
	key := [2]string{name, suffix}
	if f.siblings[key] == "" || name == "init" || name == "_" { // of which there can be several
		f.siblings[key] = f.newGlobal(unexported(name) + suffix)
	}
	return f.siblings[key]
}

func declaredName(decl *ast.FuncDecl) string {
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		for n := range ast.Preorder(decl.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name + "." + decl.Name.Name
			}
		}
	}
	return decl.Name.Name
}

// unexported returns name with the capitals at its start in lower case.
func unexported(name string) string {
	rest := strings.TrimLeftFunc(name, unicode.IsUpper)
	lower := strings.ToLower(name[:len(name)-len(rest)]) + rest
	if token.IsExported(lower) { // some capitals have no lower case
		return "_" + lower
	}
	return lower
}

// localNames returns a source of names for one new block: each is like its base,
// and is neither mentioned by the function nor given out before.
func (f *function) localNames() func(base string) string {
	taken := map[string]bool{}
	for n := range ast.Preorder(f.decl) {
		if id, ok := n.(*ast.Ident); ok {
			taken[id.Name] = true
		}
	}
	return func(base string) string { return reserve(taken, base) }
}

// text returns the source of n.
func (f *function) text(n ast.Node) string { return f.between(n.Pos(), n.End()) }

func (f *function) between(start, end token.Pos) string {
	file := f.Fset.File(start)
	return string(f.src[file.Offset(start):file.Offset(end)])
}

// edited returns the source of n after edits within it.
func (f *function) edited(n ast.Node, edits []edit) string {
	file := f.Fset.File(n.Pos())
	return string(splice(f.src[:file.Offset(n.End())], file, edits, false)[file.Offset(n.Pos()):])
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

// predeclaredInFile is like predeclared, for declarations added to the function's file.
func (f *function) predeclaredInFile(names ...string) bool {
	return f.predeclared(f.node.File().Name.Pos(), names...) && !slices.ContainsFunc(names, func(name string) bool { return f.declared[name] > 0 })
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
	for f.lookup(name, f.node.File().Name.Pos()) != nil || f.declared[name] > 0 {
		name = "std" + name
	}
	c.imports = append(c.imports, importSpec{f.decl.Pos(), name, importPath})
	return name
}

// declare returns the edit that adds declarations after the function.
func (f *function) declare(text string) edit {
	end := f.afterComment(f.decl.End())
	return edit{end, end, "\n\n" + text}
}

// helper has c add a declaration, which candidates in one file share, at the end
// of that file. The one argument of format is its name, like base, which helper returns.
func (f *function) helper(c *Candidate, base, format string) string {
	key := [2]string{f.node.Filename(), base}
	if f.helpers[key] == "" {
		f.helpers[key] = f.newGlobal(base)
	}
	end := f.node.File().FileEnd
	c.edits = append(c.edits, edit{end, end, "\n" + fmt.Sprintf(format, f.helpers[key]) + "\n"})
	return f.helpers[key]
}

func (f *function) afterComment(pos token.Pos) token.Pos {
	return afterComment(f.node.File(), f.Fset.File(pos), f.src, pos)
}

// afterComment returns pos, or the end of the comments that follow it directly on its line.
func afterComment(syntax *ast.File, file *token.File, src []byte, pos token.Pos) token.Pos {
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() >= pos && len(bytes.TrimLeft(src[file.Offset(pos):file.Offset(comment.Pos())], " \t")) == 0 {
				pos = comment.End()
			}
		}
	}
	return pos
}

func replace(n ast.Node, text string) edit { return edit{n.Pos(), n.End(), text} }
