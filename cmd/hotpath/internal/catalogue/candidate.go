package catalogue

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A Place is where an optimisation matches.
type Place struct {
	ID   ID
	Func string // the function around it, as F or T.M

	// From and To are the ends of the source whose time it should save.
	From, To source.Pos

	needed func(before *facts.Program) bool // nil is true
}

// Covers reports whether pos is on one of the lines from p.From to p.To.
func (p Place) Covers(pos source.Pos) bool {
	return pos.File == p.From.File && p.From.Line <= pos.Line && pos.Line <= p.To.Line
}

// Needed reports whether the compiler left something there to remove.
func (p Place) Needed(before *facts.Program) bool { return p.needed == nil || p.needed(before) }

// A Refusal is a place where a precondition of an edit fails.
type Refusal struct {
	Place
	Reason string
}

// A Candidate is one edit at one place.
type Candidate struct {
	Place
	Message string // what it does, in the user's names

	Gain       float64 // a guess at the share of the time at the place that it saves
	NeverLoses bool    // it is no slower for any input, so needs no benchmark
	Failure    string  // what it means if Worked returns false

	edits   []edit
	imports []importSpec
	created map[string][]byte // whole files by path; several candidates may bring the same

	// anyBuild says that the edit has seen to other builds itself: to their names and their rounding.
	anyBuild bool

	in     *function
	served ast.Node
	cures  func(Symptom) bool                      // nil is for any in served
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

func replace(n ast.Node, text string) edit { return edit{n.Pos(), n.End(), text} }

// Worked reports whether the function's code in after, a build with c applied, has
// changed as c intends. Most edits keep the original code for the inputs that
// their guard turns away, so its findings are still there, and do not count.
func (c *Candidate) Worked(before, after *facts.Program) bool {
	return c.in.codeChanged(before, after) && (c.worked == nil || c.worked(before, after))
}

// candidates returns those of o in the function, which it looks for once.
func (f *function) candidates(o *optimisation) []*Candidate {
	if _, done := f.found[o]; !done && o.edit != nil && f.Editable(f.decl.Pos()) {
		f.current, f.found[o] = o, nil
		o.edit(f)
	}
	return f.found[o]
}

func (f *function) place(n ast.Node) Place {
	return Place{Func: f.name(), From: source.PosOf(f.Fset, n.Pos()), To: source.PosOf(f.Fset, n.End())}
}

// refuse notes why the current edit cannot serve some syntax. needed may be nil.
func (f *function) refuse(served ast.Node, needed func(*facts.Program) bool, format string, args ...any) {
	r := Refusal{f.place(served), fmt.Sprintf(format, args...)}
	r.ID, r.needed = f.current.id, needed
	f.refused = append(f.refused, r)
}

// propose adds c, which saves the time of the syntax served, unless it breaks a
// precondition that all edits share. It keeps c.needed.
func (f *function) propose(served ast.Node, c *Candidate) {
	needed := c.needed
	if why := cmp.Or(f.hazard(served, c.anyBuild), f.lostComment(c.edits)); why != "" {
		f.refuse(served, needed, "%s", why)
		return
	}
	c.Place, c.in, c.served = f.place(served), f, served
	c.ID, c.needed, c.Gain, c.Failure = f.current.id, needed, cmp.Or(c.Gain, f.current.editGain), f.current.failure
	f.found[f.current] = append(f.found[f.current], c)
}

// hazard says why no change to some syntax of the function is sure to be safe, or returns "".
func (f *function) hazard(served ast.Node, anyBuild bool) string {
	if directive := prove.CompilerDirective(f.decl); directive != "" && directive != "//go:noinline" {
		return fmt.Sprintf("%s is marked %s, which limits what it may do", f.name(), directive)
	} else if name := f.Unsettled(served); name.OK() && !anyBuild {
		return fmt.Sprintf("%s may be something else in another build", name)
	} else if at := f.MayFuse(f.decl); at.OK() && (!anyBuild || f.MayInline(f.decl)) { // in a caller
		return fmt.Sprintf("floats may round differently where products fuse with sums, as on arm64 (line %d)", line(at))
	}
	return ""
}

func (f *function) lostComment(edits []edit) string {
	var written strings.Builder
	for _, e := range edits {
		written.WriteString(strings.ReplaceAll(e.text, "\r", ""))
	}
	for _, e := range edits {
		for comment := range commentsFrom(f.FileAt(e.start).Syntax, e.start) {
			if comment.Pos() >= e.end {
				break
			} else if !strings.Contains(written.String(), comment.Text) {
				return fmt.Sprintf("the comment on line %d would be lost", f.Fset.Position(comment.Pos()).Line)
			}
		}
	}
	return ""
}
