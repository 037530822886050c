package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue/verb"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// useStrconv replaces a call of package fmt with concatenation, strconv and
// appends: in place where that is short, and otherwise in a function of its own,
// which like fmt has all its operands before it starts.
//
// Preconditions: the format is the same constant in every build, with verbs that
// package verb knows. No operand has, in any build, a method that fmt would call;
// one of type any still goes to fmt unless it holds a string. The order of the
// operands cannot matter. A writer is a *bytes.Buffer or a *strings.Builder, and
// the results of writing are not used.
var useStrconv = optimisation{id: UseStrconv, cures: []Kind{InCallee}, gain: 0.6, edit: replaceFmt, editGain: 0.55, failure: "the compiled code is the same"}

// A formatting is one call of package fmt.
type formatting struct {
	*draft
	call     typed.Node
	scope    verb.Scope
	pieces   []verb.Piece
	operands []typed.Node // of the pieces that have one
	named    types.Object // the package's constant that is the format, which a comment must then name
	released bool         // the format is a local variable, which the edit may remove
}

func replaceFmt(f *function) {
	for _, call := range f.callsOf("fmt.Sprintf", "fmt.Sprint", "fmt.Sprintln", "fmt.Errorf", "fmt.Fprintf", "fmt.Fprint", "fmt.Fprintln") {
		if slices.ContainsFunc(call.Args(), f.testedForString) {
			continue
		}
		name := call.Callee().Name()
		m := &formatting{draft: f.draft(call, "format without fmt.%s", name), call: call}
		m.scope = verb.Scope{Import: m.pkg, Helper: m.helperFunc}
		why, served := m.read(), call
		buffer, statement := m.destination()
		switch {
		case why != "":
		case statement.OK() && m.unwritable(buffer) == "":
			m.write(buffer, statement)
			served = statement
		case name[0] == 'F' && statement.OK():
			why = m.unwritable(buffer)
		case name[0] == 'F':
			why = "the writer is not a *bytes.Buffer or a *strings.Builder, or the results are used"
		default:
			why = m.concatenate()
		}
		if why != "" {
			f.refuse(call.Syntax(), nil, "%s", why)
		} else {
			m.submit(served)
		}
	}
}

// testedForString reports whether x is an interface that the function tests for a string already.
func (f *function) testedForString(x typed.Node) bool {
	return types.IsInterface(x.Type()) && f.node.Any(func(n typed.Node) bool {
		if !typed.Is[*ast.Ident](n) || n.String() != "string" {
			return false
		} else if n.Role() == edge.CaseClause_List {
			return n.Parent().Parent().Contains(x)
		}
		return n.Role() == edge.TypeAssertExpr_Type && f.Same(n.Parent().Syntax().(*ast.TypeAssertExpr).X, expr(x))
	})
}

// read sets the pieces and operands. It says why the call has no translation, or returns "".
func (m *formatting) read() string {
	name, args := m.call.Callee().Name(), m.call.Args()
	if name[0] == 'F' {
		args = args[1:]
	}
	if strings.HasSuffix(name, "f") {
		format, _, ok := m.ConstantString(expr(args[0]))
		if !ok || !m.release(m.c, expr(args[0])) {
			return "the format is not a constant, the same in every build"
		}
		var err error
		if m.pieces, err = verb.Parse(format); err != nil {
			return err.Error()
		}
		m.operands, m.released = args[1:], args[0].Local() != nil
		if id, ok := args[0].Syntax().(*ast.Ident); ok && !namesLocal(args[0]) {
			if m.named = m.Info.Uses[id]; len(args) == 1 && !strings.Contains(format, "%") { // it can stay as it is
				m.named, m.pieces, m.operands = nil, []verb.Piece{verb.Default()}, args
			}
		}
	} else if m.operands = args; !m.readPrint(strings.HasSuffix(name, "ln")) {
		return "the spaces between the operands depend on what an interface holds"
	}
	if len(m.pieces) == 0 || len(m.verbs()) != len(m.operands) {
		return "the format is empty, or its verbs and operands do not pair up"
	}
	for i, p := range m.verbs() {
		x := m.operands[i]
		p.Operand, p.Type = m.text(x), types.Default(x.Type())
		switch {
		case p.Kind() == verb.Unknown || x.Any(shiftsConstant):
			return fmt.Sprintf("%s of %s, a %s, has no short form", p.Spec, types.ExprString(expr(x)), x.TypeString(p.Type))
		case !m.LacksMethods(p.Type, p.Methods()...):
			return fmt.Sprintf("%s may have a method that formats it", x.TypeString(p.Type))
		}
	}
	if !m.OrderFree(m.operands...) {
		return "the order in which the operands are evaluated could show"
	}
	return ""
}

// shiftsConstant reports whether n is the like of 1<<i, which a conversion around it would give another type.
func shiftsConstant(n typed.Node) bool {
	x, op, _ := n.Binary()
	return (op == token.SHL || op == token.SHR) && x.Const() != nil && n.Const() == nil
}

// readPrint sets the pieces of a call that has no format, and reports whether it can.
func (m *formatting) readPrint(line bool) bool {
	for i, x := range m.operands {
		if pair := m.operands[max(0, i-1) : i+1]; i > 0 && (line || !typed.Has(pair[0].Type(), types.IsString) && !typed.Has(x.Type(), types.IsString)) {
			if !line && (types.IsInterface(pair[0].Type()) || types.IsInterface(x.Type())) {
				return false
			}
			m.pieces = verb.AddLiteral(m.pieces, " ")
		}
		m.pieces = append(m.pieces, verb.Default())
	}
	if line {
		m.pieces = verb.AddLiteral(m.pieces, "\n")
	}
	return true
}

// verbs returns the pieces that have operands.
func (m *formatting) verbs() (verbs []*verb.Piece) {
	for i := range m.pieces {
		if m.pieces[i].Verb != 0 {
			verbs = append(verbs, &m.pieces[i])
		}
	}
	return verbs
}

func (m *formatting) count(kinds ...verb.Kind) (n int) {
	for _, p := range m.pieces {
		if slices.Contains(kinds, p.Kind()) {
			n++
		}
	}
	return n
}

// readsBytes reports whether an operand has a slice of bytes in it, which may change after the operand is evaluated.
func (m *formatting) readsBytes() bool {
	return slices.ContainsFunc(m.operands, func(x typed.Node) bool {
		return x.Any(func(n typed.Node) bool { return elem(n.Type()) != nil && isByte(elem(n.Type()).Underlying()) })
	})
}

// concatenate replaces a call that returns a string or an error. It says why it cannot, or returns "".
func (m *formatting) concatenate() string {
	isError := m.call.Calls("fmt.Errorf")
	if role := m.call.Outer().Syntax(); typed.IsSyntax[*ast.ExprStmt](role) || typed.IsSyntax[*ast.GoStmt](role) || typed.IsSyntax[*ast.DeferStmt](role) {
		return "its result is not used"
	} else if !isError && all(m.operands, func(x typed.Node) bool { return x.Const() != nil }) {
		return "all of it is constant, and can be written out"
	}
	converted, operands := len(m.pieces)-m.count(verb.Literal, verb.String, verb.Bytes), m.Footprint(m.operands...)
	operands.Loads = operands.Loads || m.readsBytes()
	staysCall := isError || len(m.pieces) == 1 && converted == 1 && m.count(verb.Character, verb.Padded) == 0
	// fmt reads bytes, and calls methods, only once it has every operand.
	formatsLate := len(m.operands) > 1 && (operands.Acts && m.readsBytes() || m.count(verb.Any) > 0 && !operands.Inert())
	inPlace := m.named == nil && converted <= 1 && m.count(verb.Padded) == 0 && !formatsLate && (staysCall || m.Floats(m.call, operands))
	var text string
	if inPlace {
		if text = m.sum(); !isError && (m.call.Role() == edge.IndexExpr_X || m.call.Role() == edge.SliceExpr_X) {
			text = "(" + text + ")"
		}
	} else {
		text = m.outline("format", "", "", "string", func() string {
			if converted == 0 {
				return "return " + m.sum()
			}
			lines := []string{fmt.Sprintf("buf := make([]byte, 0, %d)", 64*(1+len(m.format())/40))}
			for _, p := range m.pieces {
				lines = append(lines, "buf = "+m.scope.Append("buf", p))
			}
			return strings.Join(append(lines, "return string(buf)"), "\n")
		})
	}
	if isError {
		text = m.pkg("errors") + ".New(" + text + ")"
	}
	// fmt builds long texts in a buffer that it keeps, where these would allocate twice.
	m.c.NeverLoses = m.count(verb.Any, verb.Hex, verb.Quoted) == 0 && (inPlace || converted == 0 || m.count(verb.String, verb.Bytes) == 0)
	m.replace(m.call, "%s", text)
	return ""
}

func (m *formatting) sum() string {
	var terms []string
	for _, p := range m.pieces {
		terms = append(terms, m.scope.Text(p))
	}
	return strings.Join(terms, " + ")
}

// outline adds a function whose parameters stand for the operands while body
// runs, and returns a call of it. first and its parameter go before them, if not "".
func (m *formatting) outline(action, first, parameter, result string, body func() string) string {
	var args, parameters, names []string
	for i, p := range m.verbs() {
		typ := p.Type.Underlying()
		spelt := strings.Replace(typ.String(), "[]uint8", "[]byte", 1)
		if types.IsInterface(typ) {
			typ, spelt = p.Type, "interface{}"
		}
		name := numbered(parameterName(m.operands[i], spelt), func(name string) bool {
			return slices.Contains(names, name) || inOutlines.MatchString(name) || types.Universe.Lookup(name) != nil
		})
		if i > 0 && strings.HasSuffix(parameters[i-1], " "+spelt) {
			parameters[i-1] = names[i-1]
		}
		args, parameters, names = append(args, p.As(typ)), append(parameters, name+" "+spelt), append(names, name)
		p.Operand, p.Type = name, typ
	}
	if first != "" {
		args, parameters = slices.Insert(args, 0, first), slices.Insert(parameters, 0, parameter)
	}
	subject := m.decl.Name.Name
	if subject == "String" || subject == "Error" {
		subject = strings.Replace(m.name(), ".", "", 1)
	}
	signature := fmt.Sprintf("(%s) %s {\n%s\n}", strings.Join(parameters, ", "), result, body())
	comment := " does what package fmt does for the format " + m.format() + ".\n"
	if m.named != nil {
		comment += keepInStep(m.named.Name())
	}
	name := m.shared(comment+signature, action+title(subject))
	m.add("// " + name + comment + "func " + name + signature)
	return name + "(" + strings.Join(args, ", ") + ")"
}

// inOutlines matches the names that the body of an outlined function may need: its own, its packages' and its helpers'.
var inOutlines = regexp.MustCompile(`^(buf|ok|text|fmt|hex|strconv|(string|value|details)Of|appendPadded(Int|Uint))$`)

// parameterName returns a name for x, from the last one in it or else from its type.
func parameterName(x typed.Node, typ string) string {
	for x.IsConversion() {
		x = x.Args()[0]
	}
	if x.Var() != nil {
		return unexported(x.Var().Name())
	} else if fn, ok := x.Callee().(*types.Func); ok && len(x.Args()) == 0 {
		return unexported(fn.Name())
	} else if strings.Contains(typ, "int") && typ != "interface{}" {
		return "n"
	}
	return "v"
}

// format returns a literal for the pieces.
func (m *formatting) format() string {
	var format strings.Builder
	for _, p := range m.pieces {
		format.WriteString(strings.ReplaceAll(p.Literal, "%", "%%") + p.Spec)
	}
	return strconv.Quote(format.String())
}
