// Package expand writes functions again, partly evaluated: loops unrolled, calls
// inlined, tables folded and arrays turned into variables. The plain function
// stays, and the expanded one goes in a generated file of its own.
//
// Package prove says what may be relied on, eval does the evaluation, code
// improves and prints what is left, and record lets tests tell when that is stale.
package expand

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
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
	Path  string
	Text  []byte     // nil if its directive is gone, so that the file should go too
	Pos   source.Pos // of the plain function, or of the file if there is none
	Stale bool       // the file is not as it should be; set by Load

	// The rest is set only for the main file of a function.
	Name    string
	Extra   []*Output // its other files
	Notes   []Note
	Inlined []*ast.FuncDecl // the declarations that it holds copies of
	Gained  bool            // it has done something that the compiler would not

	tables     []*types.Var
	vectorised []token.Pos // its marked loops
}

// outputs returns the files for each //hotpath:expand in p, and those left from
// directives that are gone.
func (p *Package) outputs() (outputs []*Output, err error) {
	owners := map[string]string{}
	for _, r := range p.requests {
		o, err := p.Expand(r.decl, r.name, r.decl.Name.Name)
		if err != nil {
			return nil, err
		}
		p.addRecord(o, r.decl)
		for _, file := range append([]*Output{o}, o.Extra...) {
			if other := owners[file.Path]; other != "" {
				return nil, fmt.Errorf("%s: %s and %s would both go in %s: choose another name", o.Pos, other, o.Name, source.Short(file.Path))
			}
			owners[file.Path], file.Pos, outputs = o.Name, o.Pos, append(outputs, file)
		}
	}
	if err := p.checkMarks(outputs); err != nil {
		return nil, err
	}
	for _, path := range p.existing {
		if owners[path] == "" {
			outputs = append(outputs, &Output{Path: path, Pos: startOf(path)})
		}
	}
	return outputs, nil
}

func startOf(path string) source.Pos { return source.Pos{File: path, Line: 1, Col: 1} }

// Expand returns the file that declares name as decl expanded, for when decl is
// called plain. It takes time in proportion to that file, not to the package.
func (p *Package) Expand(decl *ast.FuncDecl, name, plain string) (*Output, error) {
	o := &Output{Path: p.outputPath(decl, name, ".go"), Name: name, Pos: source.PosOf(p.Fset, decl.Name.Pos())}
	r, kernels, err := p.evaluate(decl, name, plain)
	if err != nil {
		return nil, err
	}
	if err = p.write(o, decl, r, plain); err == nil {
		err = p.verify(o, decl, plain, kernels)
	}
	if err == nil {
		err = p.addKernels(o, decl, kernels, r.MayFuse)
	}
	if err != nil {
		o.vectorised = nil
		r = eval.Copy(p.Package, decl, eval.Note{Pos: decl.Name.Pos(), Text: "its expansion does not compile, which is a fault of hotpath: " + err.Error()})
		if err := p.write(o, decl, r, plain); err != nil {
			return nil, err
		}
	}
	for _, file := range append([]*Output{o}, o.Extra...) {
		if p.handWritten[strings.ToLower(file.Path)] {
			return nil, inTheWay(o.Pos, file.Path)
		}
	}
	for _, note := range r.Notes {
		o.Notes = append(o.Notes, Note{source.PosOf(p.Fset, note.Pos), note.Text})
	}
	slices.SortFunc(o.Notes, func(a, b Note) int { return cmp.Or(a.Pos.Compare(b.Pos), cmp.Compare(a.Text, b.Text)) })
	o.Notes, o.Inlined, o.Gained, o.tables = slices.Compact(o.Notes), r.Inlined, r.Gained, r.Tables
	return o, nil
}

// write sets the Text and Extra of o.
func (p *Package) write(o *Output, decl *ast.FuncDecl, r *eval.Result, plain string) (err error) {
	const expanded, copied = "%s is %s, expanded: it does the same for all inputs.", "%s is a copy of %s, which rounds as that does in these builds."
	if o.Extra = nil; !r.MayFuse {
		o.Text, err = p.render(decl, r.Func, o.Name, fmt.Sprintf(expanded, o.Name, plain), "")
		return err
	}
	// The compiler picks the products to fuse by the code around them, that of
	// callers included, so only the same code is sure to round the same.
	fused := &Output{Path: p.outputPath(decl, o.Name, "_fused.go")}
	if fused.Text, err = p.render(decl, eval.Copy(p.Package, decl, eval.Note{}).Func, o.Name, fmt.Sprintf(copied, o.Name, plain), "!("+neverFuses+")"); err != nil {
		return err
	}
	o.Extra = []*Output{fused}
	o.Text, err = p.render(decl, r.Func, o.Name, fmt.Sprintf(expanded, o.Name, plain), neverFuses)
	return err
}

// neverFuses is the constraint of the builds that round every product.
const neverFuses = "386 || (amd64 && !amd64.v3) || arm || wasm"

func inTheWay(pos source.Pos, path string) error {
	return fmt.Errorf("%s: %s is in the way, and hotpath did not write it", pos, source.Short(path))
}

func (p *Package) errorAt(pos token.Pos, format string, args ...any) error {
	return fmt.Errorf("%s: %s", source.PosOf(p.Fset, pos), fmt.Sprintf(format, args...))
}
