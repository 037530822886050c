package code

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
)

// Printed is a function as Go source, not yet formatted.
type Printed struct {
	Text    string
	Imports map[string]string // names by path
	Params  map[string]string // the names of parameters, by their names in the source
}

type printer struct {
	*namer
	out    strings.Builder
	labels map[*Stmt]string
	header bool // in that of an if, for or switch, where T{ would start the body
}

// Print returns f as a declaration of name in the package home. No import
// gets a name that is declared there.
func (f *Func) Print(home *types.Package, name string, declared func(name string) bool) Printed {
	p := &printer{namer: newNamer(f, home, declared), labels: map[*Stmt]string{}}
	p.label(f.Body, nil, nil)
	p.out.WriteString("func ")
	if f.Recv != nil {
		p.out.WriteString(p.params([]Param{*f.Recv}))
	}
	fmt.Fprintf(&p.out, "%s%s%s", name, p.expr(f.TypeParams), p.params(f.Params))
	if len(f.Results) > 0 {
		p.out.WriteString(p.params(f.Results))
	}
	p.block(f.Body)
	renamed := map[string]string{}
	for _, param := range f.inputs() {
		renamed[param.Var.Name] = p.variable(param.Var)
	}
	return Printed{p.out.String(), p.printed, renamed}
}

func (p *printer) params(params []Param) string {
	var list []string
	for i, param := range params {
		text := p.expr(param.Type)
		if param.Var != nil {
			if i+1 < len(params) && p.expr(params[i+1].Type) == text {
				text = ""
			}
			text = p.variable(param.Var) + " " + text
		}
		list = append(list, text)
	}
	return "(" + strings.Join(list, ", ") + ")"
}

// label names the statements that a jump cannot reach without a label. loop and
// breakable are what a plain continue and a plain break in list would mean.
func (p *printer) label(list []*Stmt, loop, breakable *Stmt) {
	for _, s := range list {
		switch s.Kind {
		case For, Range:
			p.label(s.Body, s, s)
		case Switch:
			p.label(s.Body, loop, s)
		case Jump:
			if s.Target == nil || s.Tok == token.BREAK && s.Target == breakable || s.Tok == token.CONTINUE && s.Target == loop {
				continue
			}
			if p.labels[s.Target] == "" {
				p.labels[s.Target] = p.fresh(cmp.Or(s.Target.Text, "outer"))
			}
			s.Text = p.labels[s.Target]
		default:
			p.label(s.Body, loop, breakable)
			p.label(s.Else, loop, breakable)
		}
	}
}

func (p *printer) block(list []*Stmt) {
	p.out.WriteString(" {\n")
	p.list(list)
	p.out.WriteString("}")
}

func (p *printer) list(list []*Stmt) {
	for i := 0; i < len(list); i++ {
		s := list[i]
		switch s.Kind {
		case Declare: // with those of the same type that follow
			names, t := slices.Clone(s.Lhs), p.expr(s.Rhs[0])
			for ; i+1 < len(list) && list[i+1].Kind == Declare && p.expr(list[i+1].Rhs[0]) == t; i++ {
				names = append(names, list[i+1].Lhs...)
			}
			fmt.Fprintf(&p.out, "var %s %s", p.exprs(names), t)
		case Comment:
			if i > 0 && list[i-1].Kind != Comment {
				p.out.WriteString("\n")
			}
			p.out.WriteString("// " + s.Text)
		case Marked:
			p.marked(s)
			continue
		default:
			p.stmt(s)
		}
		p.out.WriteString("\n")
	}
}

// marked prints the contracts of s before a block of its statements, or else before each.
func (p *printer) marked(s *Stmt) {
	contracts := func(list []*Stmt) {
		if names := Applicable(s.Contracts, list); len(names) > 0 {
			fmt.Fprintln(&p.out, directive.Directive{Names: names})
		}
	}
	if s.Tok != token.DEFINE && len(s.Body) > 1 {
		contracts(s.Body)
		p.block(s.Body)
		p.out.WriteString("\n")
		return
	}
	for i, inner := range s.Body {
		if inner.Kind != Comment {
			contracts(s.Body[i : i+1])
		}
		p.list(s.Body[i : i+1])
	}
}

// Applicable returns the contracts that have something to promise in list. With
// every loop unrolled, nospill has not.
func Applicable(contracts []string, list []*Stmt) []string {
	return slices.DeleteFunc(slices.Clone(contracts), func(name string) bool { return name == directive.NoSpill && !loops(list) })
}

func (p *printer) stmt(s *Stmt) {
	if label := p.labels[s]; label != "" && s.Kind != Block {
		p.out.WriteString(label + ":\n")
	}
	switch s.Kind {
	case Return:
		p.out.WriteString("return " + p.exprs(s.Rhs))
	case Jump:
		p.out.WriteString(s.Tok.String() + " " + s.Text)
	case Block:
		p.block(s.Body)
		p.out.WriteString("\n" + p.labels[s] + ":")
	case Case:
		if len(s.Rhs) == 0 {
			p.out.WriteString("default:\n")
		} else {
			p.out.WriteString("case " + p.exprs(s.Rhs) + ":\n")
		}
		p.list(s.Body)
		p.out.WriteString(";") // for a last label to stand on; gofmt drops it otherwise
	case If, For, Range, Switch:
		p.out.WriteString(p.headerOf(s))
		p.block(s.Body)
		if len(s.Else) > 0 {
			p.out.WriteString(" else ")
			if len(s.Else) == 1 && s.Else[0].Kind == If {
				p.stmt(s.Else[0])
			} else {
				p.block(s.Else)
			}
		}
	default:
		p.out.WriteString(p.simple(s))
	}
}

func (p *printer) headerOf(s *Stmt) string {
	p.header = true
	defer func() { p.header = false }()
	switch s.Kind {
	case If:
		return "if " + p.exprs(s.Rhs)
	case Switch:
		return "switch " + p.exprs(s.Rhs)
	case For:
		return fmt.Sprintf("for %s; %s; %s", p.simple(s.Init...), p.exprs(s.Rhs), p.simple(s.Post...))
	}
	lhs := s.Lhs
	for len(lhs) > 0 && lhs[len(lhs)-1].Op == Blank {
		lhs = lhs[:len(lhs)-1]
	}
	if len(lhs) == 0 {
		return "for range " + p.exprs(s.Rhs)
	}
	return fmt.Sprintf("for %s %s range %s", p.exprs(lhs), s.Tok, p.exprs(s.Rhs))
}

// simple returns the text of one simple statement, or of none.
func (p *printer) simple(list ...*Stmt) string {
	if len(list) == 0 {
		return ""
	}
	switch s := list[0]; s.Kind {
	case Assign:
		lhs, rhs := p.each(s.Lhs), p.each(s.Rhs)
		for i := range rhs {
			if s.pairwise() && lhs[i] == rhs[i] { // vet would take it for a slip
				rhs[i] = "(" + rhs[i] + ")"
			}
		}
		return commas(lhs) + " " + s.Tok.String() + " " + commas(rhs)
	case Send:
		return p.expr(s.Rhs[0]) + " <- " + p.expr(s.Rhs[1])
	default:
		return p.expr(s.Rhs[0])
	}
}
