// Package expand writes functions again, partly evaluated: loops unrolled, calls
// inlined, tables folded and arrays turned into variables. The plain function
// stays, and the expanded one goes in a generated file of its own.
//
// Package prove says what may be relied on, eval does the evaluation, and code
// improves and prints what is left.
package expand

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"io/fs"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/eval"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A Note says what was left as it is, and why.
type Note struct {
	Pos  source.Pos
	Text string
}

// String formats n as go vet would.
func (n Note) String() string { return fmt.Sprintf("%s: %s", n.Pos, n.Text) }

// An Output is a generated file as it should be.
type Output struct {
	Path string
	Text []byte     // nil if its directive is gone, so that the file should go too
	Name string     // of the function in it
	Pos  source.Pos // of the plain function, or of the file if there is none

	Stale   bool // the file is not as it should be
	Notes   []Note
	Inlined []*ast.FuncDecl // the declarations that it holds copies of
	Gained  bool            // it has done something that the compiler would not
}

// compare sets o.Stale. Line ends do not count, since a checkout may change them.
func (p *Package) compare(o *Output) error {
	text, err := p.loaded.Program.ReadFile(o.Path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	o.Stale = !bytes.Equal(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), o.Text)
	return err
}

// Outputs returns the file for each //hotpath:expand in p, and those left from
// directives that are gone.
func (p *Package) Outputs() ([]*Output, error) {
	var outputs []*Output
	for _, r := range p.requests {
		o, err := p.Expand(r.decl, r.name, r.decl.Name.Name)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(outputs, func(other *Output) bool { return other.Path == o.Path }); i >= 0 {
			return nil, fmt.Errorf("%s: %s and %s would both go in %s: choose another name", o.Pos, outputs[i].Name, o.Name, source.Short(o.Path))
		}
		outputs = append(outputs, o)
	}
	for _, path := range p.existing {
		if !slices.ContainsFunc(outputs, func(o *Output) bool { return o.Path == path }) {
			outputs = append(outputs, &Output{Path: path, Pos: source.Pos{File: path, Line: 1, Col: 1}, Stale: true})
		}
	}
	return outputs, nil
}

// Expand returns the file that declares name as decl expanded, for when decl is called plain.
func (p *Package) Expand(decl *ast.FuncDecl, name, plain string) (*Output, error) {
	o := &Output{Path: p.outputPath(decl, name), Name: name, Pos: source.PosOf(p.Fset, decl.Name.Pos())}
	if slices.ContainsFunc(p.Files, func(f *file) bool { return strings.EqualFold(f.Path, o.Path) }) {
		return nil, fmt.Errorf("%s: %s is in the way, and hotpath did not write it", o.Pos, source.Short(o.Path))
	}
	r, err := eval.Expand(p.Package, decl, eval.Names{Plain: decl.Name.Name, Fuses: fusesName(decl, name)}, p.directives)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot expand %s: %w; keep a loop with //hotpath:nounroll, or a call with //go:noinline", o.Pos, decl.Name.Name, err)
	}
	if o.Text, err = p.render(decl, r, name, decl.Name.Name); err == nil {
		err = p.verify(o)
	}
	if err != nil {
		r = eval.Copy(p.Package, decl, eval.Note{Pos: decl.Name.Pos(), Text: "its expansion does not compile, which is a fault of hotpath: " + err.Error()})
	} else if plain != decl.Name.Name {
		r, err = eval.Expand(p.Package, decl, eval.Names{Plain: plain, Fuses: fusesName(decl, name)}, p.directives)
	}
	if err != nil || plain != decl.Name.Name {
		if o.Text, err = p.render(decl, r, name, plain); err != nil {
			return nil, err
		}
	}
	for _, note := range r.Notes {
		o.Notes = append(o.Notes, Note{source.PosOf(p.Fset, note.Pos), note.Text})
	}
	slices.SortFunc(o.Notes, func(a, b Note) int { return cmp.Or(a.Pos.Compare(b.Pos), cmp.Compare(a.Text, b.Text)) })
	o.Notes, o.Inlined, o.Gained = slices.Compact(o.Notes), r.Inlined, r.Gained
	return o, p.compare(o)
}

func (p *Package) errorAt(pos token.Pos, format string, args ...any) error {
	return fmt.Errorf("%s: %s", source.PosOf(p.Fset, pos), fmt.Sprintf(format, args...))
}
