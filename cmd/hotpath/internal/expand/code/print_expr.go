package code

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

const lineWidth = 100 // after which a list goes on in the next line

func commas(items []string) string {
	var out strings.Builder
	width := 0
	for i, item := range items {
		if i > 0 && width+len(item) > lineWidth {
			out.WriteString(",\n")
			width = 0
		} else if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(item)
		width += len(item) + len(", ")
	}
	return out.String()
}

func (p *printer) each(list []*Expr) (texts []string) {
	for _, x := range list {
		texts = append(texts, p.expr(x))
	}
	return texts
}

func (p *printer) exprs(list []*Expr) string { return commas(p.each(list)) }

func (x *Expr) precedence() int {
	switch {
	case x.Op == Binary:
		return x.Tok.Precedence()
	case x.Op == Verbatim && x.Tok.IsOperator():
		return x.Tok.Precedence()
	case x.Op == Unary, x.Op == Addr, x.Op == Deref, x.Op == Const && x.Bare && x.Val.Kind() == constant.Int && constant.Sign(x.Val) < 0:
		return token.UnaryPrec
	}
	return token.HighestPrec
}

func bitwise(op token.Token) bool { return op == token.XOR || op == token.OR }

// operand returns x, in parentheses unless it binds at least so tightly.
func (p *printer) operand(x *Expr, precedence int) string {
	if x.precedence() < precedence || x.Parens && x.Op == Binary {
		return "(" + p.expr(x) + ")"
	}
	return p.expr(x)
}

func (p *printer) expr(x *Expr) string {
	if x == nil {
		return ""
	}
	first := func() string { return p.operand(x.Args[0], token.HighestPrec) }
	switch x.Op {
	case Const:
		return p.constant(x)
	case Local:
		return p.variable(x.Var)
	case Blank:
		return "_"
	case Global:
		if len(x.Args) > 0 {
			return first() + "." + x.Text
		}
		return x.Text
	case Package:
		return p.qualifier(x.Pkg)
	case TypeName:
		return p.typeName(x.Type)
	case Verbatim:
		var text strings.Builder
		for i, arg := range x.Args {
			text.WriteString(x.Parts[i] + p.operand(arg, token.HighestPrec))
		}
		return text.String() + x.Parts[len(x.Args)]
	case Unary:
		return x.Tok.String() + first()
	case Addr:
		return "&" + first()
	case Deref:
		return "*" + first()
	case Binary:
		if x.Tok == token.LAND || x.Tok == token.LOR {
			return p.logical(x)
		}
		left := x.precedence()
		if inner := x.Args[0]; inner.Op == Binary && inner.Tok != x.Tok && (bitwise(inner.Tok) || bitwise(x.Tok)) {
			left++ // few know that a ^ b + c adds last
		}
		return p.operand(x.Args[0], left) + " " + x.Tok.String() + " " + p.operand(x.Args[1], x.precedence()+1)
	case Index, Slice:
		return first() + "[" + strings.Join(p.each(x.Args[1:]), ":") + "]"
	case Field, Member:
		return first() + "." + x.Text
	case Assert:
		return first() + ".(" + p.expr(x.Args[1]) + ")"
	case Convert:
		name := p.expr(x.Args[0])
		if strings.HasPrefix(name, "*") || strings.HasPrefix(name, "<-") || strings.Contains(name, "func(") {
			name = "(" + name + ")"
		}
		return name + "(" + p.expr(x.Args[1]) + ")"
	case Call:
		if x.Tok == token.ELLIPSIS {
			return first() + "(" + p.exprs(x.Args[1:]) + " ...)"
		}
		return first() + "(" + p.exprs(x.Args[1:]) + ")"
	case Composite:
		return p.composite(x)
	default:
		return p.expr(x.Args[0]) + ": " + p.expr(x.Args[1])
	}
}

// logical prints a chain of && or of ||. Unrolling can give it terms such as
// n == 1 && n == 2, or the same one twice, which vet would take for slips; those
// are negated twice.
func (p *printer) logical(x *Expr) string {
	suspect := token.EQL
	if x.Tok == token.LOR {
		suspect = token.NEQ
	}
	var texts []string
	seen := map[string]int{}
	for _, term := range termsOf(x, x.Tok) {
		text := p.operand(term, x.precedence()+1)
		key := strings.Trim(text, "()")
		if term.Op == Binary && term.Tok == suspect && term.Args[0].Constant != term.Args[1].Constant {
			variable := term.Args[slices.IndexFunc(term.Args, func(y *Expr) bool { return !y.Constant })]
			key = suspect.String() + p.expr(variable)
		}
		if seen[key]++; seen[key] > 1 {
			text = strings.Repeat("!!", seen[key]-1) + p.operand(term, token.HighestPrec)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " "+x.Tok.String()+" ")
}

func (p *printer) composite(x *Expr) string {
	name := p.expr(x.Args[0])
	if name == "" {
		return "{" + p.exprs(x.Args[1:]) + "}"
	}
	if strings.HasPrefix(name, "*") { // an element &T{} that was written {}
		name = "&" + name[1:]
	} else if !p.header {
		return name + "{" + p.exprs(x.Args[1:]) + "}"
	}
	return "(" + name + "{" + p.exprs(x.Args[1:]) + "})"
}

func (p *printer) constant(x *Expr) string {
	text := x.Text
	if text == "" {
		text = x.Val.ExactString()
		if n, ok := constant.Uint64Val(constant.ToInt(x.Val)); ok && n > 255 && typed.Has(x.Type, types.IsUnsigned) {
			text = fmt.Sprintf("%#x", n)
		}
	}
	if x.Bare || x.Type == types.Typ[types.Bool] {
		return text
	}
	return p.typeName(x.Type) + "(" + text + ")"
}
