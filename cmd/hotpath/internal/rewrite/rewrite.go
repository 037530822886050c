// Package rewrite finds edits that may make Go code faster and cannot change
// what it does. Whether one does make it faster is for a measurement to say.
//
// Each rewrite is a file, whose doc states its preconditions. All of them keep
// results, panics and the effects that precede a panic, in any program that has
// no data race and does not use package unsafe to see one type as another.
// Stack traces may differ.
package rewrite

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A rewrite calls propose for each place in a function where it is safe.
type rewrite struct {
	id      string // stable; the same as that of the remedy that it carries out
	find    func(*function)
	failure string
}

// StackArray is the ID of the rewrites that remove an allocation.
const StackArray = "stack-array"

var rewrites = []rewrite{
	{"expand", expandFunction, "the compiled expansion has no fewer loops, calls or bounds checks"},
	{StackArray, makeOnStack, "the compiler moves the array to the heap"},
	{StackArray, convertOnStack, "the compiler moves the array to the heap"},
	{"word-wide", useWords, "the compiler does not inline the loads and stores of words"},
	{"check-length", checkLengthOnce, "the compiler keeps the bounds checks"},
	{"unsigned-guard", compareUnsigned, "the compiler keeps the bounds check"},
	{"move-rare-path", moveRarePath, "the compiler still cannot inline the rest"},
	{"compile-once", compileOnce, "the function still compiles the expression"},
}

// A Candidate is one rewrite at one place.
type Candidate struct {
	ID      string // of the rewrite
	Message string // what it does, in the user's names
	Func    string // the function around it, as F or T.M

	// From and To are the ends of the source whose time it should save.
	From, To source.Pos

	// Failure says what it means if Worked returns false.
	Failure string

	edits   []edit
	imports []importSpec
	created map[string][]byte // whole files by path; several candidates may bring the same
	pkg     *pass

	needed func(before *facts.Program) bool        // nil is true
	worked func(before, after *facts.Program) bool // nil is true
}

// An edit replaces the source from start up to end, and inserts if they are equal.
type edit struct {
	start, end token.Pos
	text       string
}

// An importSpec is an import that the file around at must have.
type importSpec struct {
	at         token.Pos
	name, path string
}

// Covers reports whether pos is on one of the lines from c.From to c.To.
func (c *Candidate) Covers(pos source.Pos) bool {
	return pos.File == c.From.File && c.From.Line <= pos.Line && pos.Line <= c.To.Line
}

// Needed reports whether the compiler left something for c to remove.
func (c *Candidate) Needed(before *facts.Program) bool { return c.needed == nil || c.needed(before) }

// Worked reports whether that is gone from after, a build with c alone applied.
// Most rewrites keep the original code for the inputs that their guard turns
// away, so its findings are still there, and do not count.
func (c *Candidate) Worked(before, after *facts.Program) bool {
	return c.worked == nil || c.worked(before, after)
}

// Find returns every safe candidate in pkg, hot or not, in the order of the
// source's functions. It leaves tests, generated files and cgo alone.
func Find(pkg *typed.Package) ([]*Candidate, error) {
	p, err := newPass(pkg)
	if err != nil {
		return nil, err
	}
	for file := range pkg.Root().All((*ast.File)(nil)) {
		name := file.Filename()
		if strings.HasSuffix(name, "_test.go") || ast.IsGenerated(file.File()) || !slices.Contains(pkg.GoFiles, name) {
			continue
		}
		src, err := pkg.Program.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if len(src) != pkg.Fset.File(file.File().FileStart).Size() {
			return nil, fmt.Errorf("%s changed while it was being read", source.Short(name))
		}
		p.sources[name] = src
		for node := range file.All((*ast.FuncDecl)(nil)) {
			decl := node.Syntax().(*ast.FuncDecl)
			if decl.Body == nil || hasCompilerDirective(decl) {
				continue
			}
			f := &function{pass: p, node: node, decl: decl, src: src}
			for _, r := range rewrites {
				f.rewrite = r
				r.find(f)
			}
		}
	}
	return p.found, nil
}

// hasCompilerDirective reports whether decl has one such as go:nosplit, which
// limits what its body may do.
func hasCompilerDirective(decl *ast.FuncDecl) bool {
	return decl.Doc != nil && slices.ContainsFunc(decl.Doc.List, func(c *ast.Comment) bool {
		return strings.HasPrefix(c.Text, "//go:") && c.Text != "//go:noinline" && !strings.HasPrefix(c.Text, "//go:generate")
	})
}

// propose adds c, which saves the time of the syntax served, unless its edits
// would lose a comment.
func (f *function) propose(served ast.Node, c *Candidate) {
	var written []byte
	for _, e := range c.edits {
		written = append(written, strings.ReplaceAll(e.text, "\r", "")...)
	}
	for _, group := range f.node.File().Comments {
		for _, comment := range group.List {
			replaced := slices.ContainsFunc(c.edits, func(e edit) bool { return e.start <= comment.Pos() && comment.Pos() < e.end })
			if replaced && !bytes.Contains(written, []byte(comment.Text)) {
				return
			}
		}
	}
	c.ID, c.Failure, c.Func, c.pkg = f.rewrite.id, f.rewrite.failure, f.name(), f.pass
	c.From, c.To = source.PosOf(f.Fset, served.Pos()), source.PosOf(f.Fset, served.End())
	f.found = append(f.found, c)
}
