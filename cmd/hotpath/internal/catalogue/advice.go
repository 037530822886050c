package catalogue

import (
	"cmp"
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A Remedy says what to do about a symptom. The zero Remedy is no advice.
type Remedy struct {
	ID      ID
	Problem string // what is slow about a Loop
	Text    string // what to do
	Code    string // to write, in the user's names; "..." stands for code that is there already
	Caveat  string // how behaviour changes, if it does

	// Gain is a guess at the share of the symptom's time that it would save.
	Gain float64
}

// String returns all of r as text.
func (r Remedy) String() string {
	text := r.Text
	if r.Code != "" {
		text += ":\n" + r.Code
	}
	if r.Caveat != "" {
		text += "\nbut: " + r.Caveat
	}
	return text
}

// MarshalText returns r.String().
func (r Remedy) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// A Kind is a kind of symptom.
type Kind uint8

// The kinds, each with what the Node of its symptom is.
const (
	Bounds        Kind = iota // an index that is checked
	Loop                      // a loop, as a whole
	NotInlined                // a call
	Indirect                  // a call of an interface's method
	Division                  // by a variable
	InCallee                  // an operation whose time is spent in the runtime or a library
	Growth                    // a call of append that allocates
	Concatenation             // a statement that adds to a string
	Oversized                 // a make or a conversion that allocates although it does not escape
	Escape                    // an expression on the heap, or the identifier that declares such a variable
	Boxed                     // the same, converted to an interface
	TooLarge                  // the same, too large for the stack
	SelfPointer               // an assignment that makes a struct point into itself
)

// A Symptom is something slow that the compiler or a profile has shown.
type Symptom struct {
	Kind Kind
	Node typed.Node

	Hot   bool       // of a Loop: a profile has samples in it
	Last  typed.Node // of an Escape: its last step, in the same function
	Size  float64    // of Oversized: the bytes that it was seen to take, or 0
	Usual string     // of Indirect: the symbol that takes most of the calls, if that is known

	// Of NotInlined:
	Callee    typed.Node // the declaration
	Why       facts.Inlining
	Inlinable bool // the callee is, in other callers
	Leaf      bool // its code has no loop and no call

	// Share returns the part of the callee's samples that is on these lines of it.
	// It is nil if there are too few to tell.
	Share func(from, to int) float64
}

// An Advisor chooses remedies. The zero value is ready.
type Advisor struct{ passes map[*typed.Package]*pass }

// Advise returns the first remedy for s whose preconditions hold, or the zero Remedy.
func (a *Advisor) Advise(s Symptom) Remedy {
	f := a.function(s.Node)
	if f == nil {
		return Remedy{}
	}
	// The compiler knows a literal by its & or by its brace.
	if s.Kind == Escape && s.Node.Role() == edge.UnaryExpr_X && typed.Is[*ast.CompositeLit](s.Node) {
		s.Node = s.Node.Parent()
	}
	for _, o := range optimisations {
		if !slices.Contains(o.cures, s.Kind) {
			continue
		}
		in, changed := f, s.Node
		if s.Kind == NotInlined && o != &splitCaller && o != &expandFunction {
			in, changed = a.function(s.Callee), s.Callee
		}
		if in == nil {
			continue
		}
		var r Remedy
		if in.current = o; o.advise == nil {
			r = in.shown(o, s)
		} else if r = o.advise(in, s); r.Text != "" && r.Caveat == "" && r.ID == "" {
			r.Caveat = in.hazard(changed.Syntax(), false)
		}
		if r.Text != "" {
			r.ID, r.Gain = o.id, cmp.Or(r.Gain, o.gain)
			return r
		}
	}
	return Remedy{}
}

// function returns that around n, or nil.
func (a *Advisor) function(n typed.Node) *function {
	if !n.OK() {
		return nil
	} else if a.passes == nil {
		a.passes = map[*typed.Package]*pass{}
	}
	p, tried := a.passes[n.Pkg]
	if !tried {
		p, _ = newPass(n.Pkg, Options{Assembly: true}) // without its source, nothing can be proved of it
		a.passes[n.Pkg] = p
	}
	if p == nil {
		return nil
	}
	return p.function(n.Up((*ast.FuncDecl)(nil)))
}

// shown returns the edit of o that cures s, as a Remedy that has its ID, or the zero Remedy.
func (f *function) shown(o *optimisation, s Symptom) Remedy {
	for _, c := range f.candidates(o) {
		if c.cures == nil && typed.Within(s.Node.Syntax().Pos(), c.served) || c.cures != nil && c.cures(s) {
			return Remedy{ID: o.id, Text: c.Message, Code: c.newLines()}
		}
	}
	return Remedy{}
}

// newLines returns the lines that c writes in the function's file, with "..." for those that it keeps or moves.
func (c *Candidate) newLines() string {
	file := c.in.FileAt(c.served.Pos())
	files, err := Apply(c)
	if err != nil {
		return ""
	}
	var lines, kept []string
	for line := range strings.Lines(string(diff.Diff("", file.Text, "", files[file.Path]))) {
		switch text := strings.TrimRight(line[1:], "\r\n"); {
		case line[0] == ' ' || line[0] == '@':
			kept = append(kept, text)
		case line[0] != '+' || strings.HasPrefix(line, "+++"):
		case len(lines) == 0 && (text == "" || importLine.MatchString(text)):
		case len(lines) > 0 && len(kept) > 2:
			lines, kept = append(lines, indent(text)+"...", text), nil
		case len(lines) > 0:
			lines, kept = append(append(lines, kept...), text), nil
		default:
			lines, kept = []string{text}, nil
		}
	}
	if len(lines) > 0 && len(kept) > 0 && kept[0] == indent(lines[0])+"}" { // the new block ends as the old did
		lines = append(lines, kept[0])
	}
	original := strings.Split(c.in.Source(c.served), "\n")
	for i := len(lines) - len(original); i >= 0 && len(original) > 2; i-- {
		if slices.EqualFunc(lines[i:i+len(original)], original, func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }) {
			lines = slices.Replace(lines, i, i+len(original), indent(lines[i])+"... // as it is")
			break
		}
	}
	inside := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "func ") }) // an added one keeps its layout
	if inside < 0 {
		inside = len(lines)
	}
	for i := inside - 1; i >= 0; i-- {
		lines[i] = strings.TrimPrefix(lines[i], indent(lines[0]))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

var importLine = regexp.MustCompile(`^(import \(|\)|(import |\t)(\S+ )?"[^"]*"( //.*)?)$`)

func indent(line string) string { return line[:len(line)-len(strings.TrimLeft(line, "\t"))] }

// code formats lines of code. Its verbs count arguments across all of them.
func code(lines []string, args ...any) string { return fmt.Sprintf(strings.Join(lines, "\n"), args...) }
