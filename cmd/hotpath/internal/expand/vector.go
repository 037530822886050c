package expand

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/eval"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector"
)

// unitName starts the names that the kernels of decl, expanded as name, declare. They are not exported.
func unitName(decl *ast.FuncDecl, name string) string {
	if receiver := typed.Receiver(decl); receiver != "" {
		name = receiver + "_" + name
	}
	if token.IsExported(name) {
		return "_" + name
	}
	return name
}

// namesLevel reports whether err is only that the source sets or reads which kernels a function runs.
func (p *Package) namesLevel(err types.Error) bool {
	return strings.HasSuffix(err.Msg, "_level") && slices.ContainsFunc(p.requests, func(r request) bool { return err.Msg == "undefined: "+unitName(r.decl, r.name)+"_level" })
}

// evaluate is eval.Expand, with the marked loops compiled into the unit that it returns.
func (p *Package) evaluate(decl *ast.FuncDecl, name, plain string) (*eval.Result, *vector.Unit, error) {
	unit := &vector.Unit{View: p.From(decl.Pos()).CheckingConstants(), Name: unitName(decl, name)}
	var refusal *vector.Refusal
	var lanes eval.Lanes
	if p.marks > 0 {
		lanes = func(f *code.Func) {
			if refusal == nil {
				refusal = unit.Compile(f)
			}
		}
	}
	r, err := eval.Expand(p.Package, decl, plain, p.directives, lanes)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("%s: cannot expand %s: %w; keep a loop with //hotpath:nounroll, or a call with //go:noinline", source.PosOf(p.Fset, decl.Name.Pos()), decl.Name.Name, err)
	case refusal != nil:
		return nil, nil, p.refused(refusal, r.Notes)
	case len(unit.Loops) == 0:
	case strings.HasSuffix(p.FileAt(decl.Pos()).Path, "_test.go"):
		refusal = &vector.Refusal{Cause: "Go has no assembly that is only for tests", Change: "move the function out of the test file"}
	case slices.ContainsFunc(p.Files, func(f *file) bool { return f.Constraint == prove.Cgo }):
		refusal = &vector.Refusal{Cause: `a package that imports "C" cannot have Go assembly`, Change: "move the function to a package of its own"}
	}
	if refusal != nil {
		refusal.Pos = unit.Loops[0].Pos
		return nil, nil, p.refused(refusal, nil)
	}
	return r, unit, nil
}

// refused returns the error for r, with the reason why a call in its line was not inlined.
func (p *Package) refused(r *vector.Refusal, notes []eval.Note) error {
	at := source.PosOf(p.Fset, r.Pos)
	for _, note := range notes {
		if pos := source.PosOf(p.Fset, note.Pos); pos.File == at.File && pos.Line == at.Line && strings.Contains(note.Text, " is not inlined: ") {
			r.Cause += " (" + note.Text + ")"
			break
		}
	}
	return fmt.Errorf("%s: cannot vectorise: %w", at, r)
}

const doubtful = "the loop may gain little: "

// addKernels adds the files of unit to o.
func (p *Package) addKernels(o *Output, decl *ast.FuncDecl, unit *vector.Unit, mayFuse bool) error {
	files, err := unit.Files(!mayFuse, p.importPath, func(builds string) (string, error) {
		if mayFuse {
			builds = "(" + neverFuses + ") && (" + builds + ")"
		}
		return p.preamble(decl, builds)
	})
	for _, f := range files {
		o.Extra = append(o.Extra, &Output{Path: p.outputPath(decl, o.Name, f.Suffix), Text: f.Text})
	}
	for _, loop := range unit.Loops {
		o.vectorised = append(o.vectorised, loop.Pos)
		if doubt := loop.Doubt(); doubt != "" {
			o.Notes = append(o.Notes, Note{source.PosOf(p.Fset, loop.Pos), doubtful + doubt})
		}
	}
	return err
}

// checkMarks returns an error for the first marked loop that none of the outputs has compiled.
func (p *Package) checkMarks(outputs []*Output) error {
	for _, n := range slices.SortedFunc(maps.Keys(p.directives), func(a, b ast.Node) int { return int(a.Pos() - b.Pos()) }) {
		if !p.directives.Has(n, directive.Vector) || slices.ContainsFunc(outputs, func(o *Output) bool { return slices.Contains(o.vectorised, n.Pos()) }) {
			continue
		}
		decl, _ := p.directives[n][0].Decl.(*ast.FuncDecl)
		cause := "the loop is not in a function that is marked //hotpath:expand NAME, nor in one that is inlined into such a function; add that directive"
		for _, o := range outputs {
			for _, note := range o.Notes {
				if decl != nil && hides(note, decl, source.PosOf(p.Fset, decl.Pos()), source.PosOf(p.Fset, n.Pos())) {
					cause = fmt.Sprintf("expand does not reach the loop (%s); change that, or give the loop a function of its own", note)
				}
			}
		}
		return p.errorAt(n.Pos(), "cannot vectorise: %s", cause)
	}
	return nil
}

// hides reports whether the note may say why the loop, in decl, which starts at start, was passed over.
func hides(note Note, decl *ast.FuncDecl, start, loop source.Pos) bool {
	return strings.Contains(note.Text, decl.Name.Name+" is not inlined") || strings.HasPrefix(note.Text, decl.Name.Name+" is copied") ||
		strings.HasPrefix(note.Text, "left as it is") && note.Pos.File == loop.File && start.Line <= note.Pos.Line && note.Pos.Line <= loop.Line
}

// ExpandMarked is Expand as if loop, in decl, were marked //hotpath:vector. If the
// loop cannot be compiled, or is unlikely to gain, the error says why. It takes some milliseconds for a short loop.
func (p *Package) ExpandMarked(decl *ast.FuncDecl, loop ast.Stmt, name, plain string) (*Output, error) {
	before := p.directives[loop]
	p.directives[loop] = append(slices.Clip(before), directive.Directive{Names: []string{directive.Vector}, Decl: decl, Stmt: loop})
	p.marks++
	defer func() {
		p.marks--
		if p.directives[loop] = before; before == nil {
			delete(p.directives, loop)
		}
	}()
	o, err := p.Expand(decl, name, plain)
	if err == nil && !slices.Contains(o.vectorised, loop.Pos()) {
		err = errors.New("expand does not reach the loop")
	} else if err == nil {
		if i := slices.IndexFunc(o.Notes, func(n Note) bool { return strings.HasPrefix(n.Text, doubtful) }); i >= 0 {
			err = errors.New(o.Notes[i].String())
		}
	}
	return o, err
}
