package catalogue

import (
	"fmt"
	"go/ast"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// vectorLoop marks a loop //hotpath:vector, and hands its function to hotpath
// expand as expandFunction does, under the same preconditions. Package vector
// answers for the kernels, and says why it refuses a loop.
//
// The edit adds assembly, so fix must be asked for it. explain shows it only for
// a loop with samples, and advises the bare directives where the edit cannot be made.
var vectorLoop = optimisation{
	id: Vector, cures: []Kind{Loop}, gain: 0.7, advise: adviseVector,
	edit: markLoops, editGain: 0.7, failure: "the function is compiled as it was",
}

func markLoops(f *function) {
	if !f.pass.Assembly {
		return
	}
	for n := range f.node.All((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		loop, marked := n.Syntax().(ast.Stmt), n
		if typed.Is[*ast.LabeledStmt](n.Parent()) {
			marked = n.Parent()
		}
		if n.Func() != f.node {
			continue
		}
		c, _, err := f.forward(func(p *expand.Package, fast, plain string) (*expand.Output, error) {
			return p.ExpandMarked(f.decl, loop, fast, plain)
		})
		if err != nil {
			_, cause, found := strings.Cut(err.Error(), "cannot vectorise: ")
			if !found {
				cause = err.Error()
			}
			f.refuse(loop, nil, "%s", cause)
			continue
		}
		at, directive := marked.Syntax().Pos(), "//hotpath:vector\n"
		if start := f.Fset.File(at).LineStart(f.Fset.PositionFor(at, false).Line); strings.TrimSpace(f.Text(start, at)) != "" {
			directive = "\n" + directive
		}
		c.Message = fmt.Sprintf("run the loop on line %d in vector lanes", line(n))
		c.edits = append(c.edits, edit{at, at, directive})
		c.cures = func(s Symptom) bool { return s.Node == n }
		f.propose(loop, c)
	}
}

func adviseVector(f *function, s Symptom) Remedy {
	if !s.Hot || s.Node.Func() != f.node || s.Node.InBenchmark() || !f.Editable(f.decl.Pos()) {
		return Remedy{}
	}
	r := f.shown(f.current, s)
	if r.Problem = "the loop takes one turn at a time"; r.Text != "" {
		r.Text += ": write this, and run hotpath expand"
		return r
	}
	name := f.fresh(unexported(f.decl.Name.Name) + "Vector")
	expander, err := f.pass.expander()
	if err == nil {
		_, err = expander.ExpandMarked(f.decl, s.Node.Syntax().(ast.Stmt), name, f.decl.Name.Name)
	}
	if err != nil {
		return Remedy{}
	}
	r.Text = fmt.Sprintf("run it in vector lanes: mark %s and the loop, run hotpath expand, and call %s", f.decl.Name.Name, name)
	r.Code = code([]string{"//hotpath:expand %s", "func ... {", "\t//hotpath:vector", "\tfor ... {"}, name)
	return r
}
