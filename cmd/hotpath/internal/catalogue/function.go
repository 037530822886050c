package catalogue

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"iter"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A pass is the search of one package.
type pass struct {
	*prove.Package
	Options

	functions map[typed.Node]*function
	chosen    map[string]bool      // the package-level names that candidates have taken
	siblings  map[[2]string]string // those of newSibling, by the function's name and the suffix
	helpers   map[[2]string]string // those of helper, by file and by the name wished for
	hosts     map[string]*function // see helperFunc

	expander func() (*expand.Package, error)             // see expandFunction
	compiled map[*facts.Program]map[string][]*facts.Func // see compiledIn
}

func newPass(pkg *typed.Package, options Options) (*pass, error) {
	files, err := prove.Scan(pkg)
	if err != nil {
		return nil, err
	}
	return &pass{
		Package: prove.New(pkg, files), Options: options, functions: map[typed.Node]*function{},
		chosen: map[string]bool{}, siblings: map[[2]string]string{}, helpers: map[[2]string]string{}, hosts: map[string]*function{},
		expander: sync.OnceValues(func() (*expand.Package, error) { return expand.Open(pkg) }),
		compiled: map[*facts.Program]map[string][]*facts.Func{},
	}, nil
}

// A function is a declaration in which optimisations look for their patterns.
type function struct {
	*prove.View
	pass *pass
	node typed.Node
	decl *ast.FuncDecl

	current *optimisation // whose edit is looking, or whose advice is asked
	found   map[*optimisation][]*Candidate
	refused []Refusal
}

// function returns that of the declaration n, or nil if it has no body or cgo wrote it.
func (p *pass) function(n typed.Node) *function {
	decl, _ := n.Syntax().(*ast.FuncDecl)
	if p.functions[n] == nil && decl != nil && decl.Body != nil && p.FileAt(decl.Pos()) != nil && p.FileAt(decl.Pos()).Constraint != prove.Cgo {
		p.functions[n] = &function{View: p.From(decl.Pos()), pass: p, node: n, decl: decl, found: map[*optimisation][]*Candidate{}}
	}
	return p.functions[n]
}

// Editable reports whether the file around pos is the user's own, and no test.
func (f *function) Editable(pos token.Pos) bool {
	file := f.FileAt(pos)
	return file != nil && file.Constraint != prove.Cgo && !strings.HasSuffix(file.Path, "_test.go") && !ast.IsGenerated(file.Syntax)
}

// name returns F or T.M.
func (f *function) name() string { return typed.FuncName(f.decl) }

func (f *function) object() *types.Func { return f.Info.Defs[f.decl.Name].(*types.Func) }

// atLeast reports whether the function may use the language and library of a Go version, as in "go1.18".
func (f *function) atLeast(goVersion string) bool {
	reaches := func(declared string) bool { return declared == "" || version.Compare(declared, goVersion) >= 0 }
	// A file with //go:build go1.13 counts as of Go 1.21 for its language, though older versions build it.
	file, module := f.node.File(), f.Types.GoVersion()
	return reaches(f.Info.FileVersions[file]) && (reaches(module) || reaches(cmp.Or(file.GoVersion, module)))
}

// newGlobal reserves a package-level name, like base, that nothing uses.
func (f *function) newGlobal(base string) string {
	name := numbered(base, func(name string) bool { return f.Taken(name) || f.pass.chosen[name] })
	f.pass.chosen[name] = true
	return name
}

// numbered returns base, with a number after it if that is needed to make a name that is not taken.
func numbered(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name) || token.IsKeyword(name); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

// newSibling returns the name for a function or method beside this one, with the
// same receiver. Methods of one name share it, and so do the candidates of one
// function, which must conflict.
func (f *function) newSibling(suffix string) string {
	name := f.decl.Name.Name
	key := [2]string{name, suffix}
	if f.pass.siblings[key] == "" || name == "init" || name == "_" { // of which there can be several
		f.pass.siblings[key] = f.newGlobal(unexported(name) + suffix)
	}
	return f.pass.siblings[key]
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
	return func(base string) string {
		name := numbered(base, func(name string) bool { return taken[name] })
		taken[name] = true
		return name
	}
}

// fresh returns a name for advice to use, like base, that means nothing in the function or its package.
func (f *function) fresh(base string) string {
	return numbered(base, func(name string) bool { return f.Declared(name) || f.localNames()(name) != name })
}

// edited returns the source of n after edits within it.
func (f *function) edited(n ast.Node, edits []edit) string {
	file := f.Fset.File(n.Pos())
	return string(splice(f.FileAt(n.Pos()).Text[file.Offset(n.Pos()):file.Offset(n.End())], n.Pos(), edits, false))
}

// lookup returns what name means at pos, which is in the function or else stands for the top of its file, or nil.
func (f *function) lookup(name string, pos token.Pos) types.Object {
	scope := cmp.Or(f.Info.Scopes[f.decl.Type].Innermost(pos), f.Info.Scopes[f.node.File()])
	_, obj := scope.LookupParent(name, pos)
	return obj
}

// predeclared reports whether each of names has its usual meaning at pos, in every build.
func (f *function) predeclared(pos token.Pos, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return f.Declared(name) || f.lookup(name, pos) != types.Universe.Lookup(name) })
}

// predeclaredInFile is like predeclared, for declarations added to the function's file.
func (f *function) predeclaredInFile(names ...string) bool {
	return f.predeclared(token.NoPos, names...)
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
	for f.lookup(name, token.NoPos) != nil || f.Declared(name) {
		name = "std" + name
	}
	c.imports = append(c.imports, importSpec{f.decl.Pos(), name, importPath})
	return name
}

// importAt is like importName, for code at pos. It reports false if a local name hides the package there.
func (f *function) importAt(c *Candidate, importPath string, pos token.Pos) (string, bool) {
	name := f.importName(c, importPath)
	return name, !prove.IsLocal(f.lookup(name, pos))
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
	if f.pass.helpers[key] == "" {
		f.pass.helpers[key] = f.newGlobal(base)
	}
	end := f.node.File().FileEnd
	c.edits = append(c.edits, edit{end, end, "\n" + fmt.Sprintf(format, f.pass.helpers[key]) + "\n"})
	return f.pass.helpers[key]
}

func (f *function) afterComment(pos token.Pos) token.Pos { return afterComment(f.Package, pos) }

// afterComment returns pos, or the end of the comments that follow it directly on its line.
func afterComment(p *prove.Package, pos token.Pos) token.Pos {
	for comment := range commentsFrom(p.FileAt(pos).Syntax, pos) {
		if gap := comment.Pos() - pos; gap > 1000 || strings.TrimLeft(p.Text(pos, comment.Pos()), " \t") != "" {
			break
		}
		pos = comment.End()
	}
	return pos
}

// commentsFrom yields those of file that start at pos or later.
func commentsFrom(file *ast.File, pos token.Pos) iter.Seq[*ast.Comment] {
	return func(yield func(*ast.Comment) bool) {
		first := sort.Search(len(file.Comments), func(i int) bool { return file.Comments[i].End() > pos })
		for _, group := range file.Comments[first:] {
			for _, comment := range group.List {
				if comment.Pos() >= pos && !yield(comment) {
					return
				}
			}
		}
	}
}
