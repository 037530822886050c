package catalogue

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue/verb"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// bufferType returns "bytes.Buffer" or "strings.Builder" if x is one or points to one, and otherwise "".
func bufferType(x typed.Node) string {
	t := types.Unalias(x.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if name := t.String(); name == "bytes.Buffer" || name == "strings.Builder" {
		return name
	}
	return ""
}

// destination returns the buffer to which the call's text goes, by Fprintf or by
// WriteString, and the statement that does no more than that. They may be zero.
func (m *formatting) destination() (buffer, statement typed.Node) {
	write := m.call
	if write.Callee().Name()[0] == 'F' {
		buffer = write.Args()[0]
	} else if write = write.Parent(); slices.Contains(m.callsOf("(*bytes.Buffer).WriteString", "(*strings.Builder).WriteString"), write) {
		buffer = receiver(write)
	}
	if !buffer.OK() || bufferType(buffer) == "" {
		return typed.Node{}, typed.Node{}
	}
	statement = write.Parent()
	targets, values := typed.Sides(statement.Syntax())
	discards := len(values) == 1 && all(targets, func(x ast.Expr) bool { return m.Source(x) == "_" })
	if !inList(statement) || !typed.Is[*ast.ExprStmt](statement) && !discards {
		return typed.Node{}, typed.Node{}
	}
	return buffer, statement
}

// unwritable says why the pieces cannot be written to buffer one by one, or returns "".
func (m *formatting) unwritable(buffer typed.Node) string {
	for _, x := range m.operands {
		if isAddress := typed.Is[*ast.Ident](buffer) && !typed.Under[*types.Pointer](buffer.Type()); !isAddress && !m.OrderFree(buffer, x) {
			return "the order in which the writer and the operands are evaluated could show"
		}
	}
	if m.count(verb.Any) > 1 {
		return "more than one operand is an interface"
	} else if bufferType(buffer) == "bytes.Buffer" && m.readsBytes() {
		return "an operand may be part of the buffer"
	}
	return ""
}

// write replaces statement with a write of each piece.
func (m *formatting) write(buffer, statement typed.Node) {
	// With a long text among its parts, the buffer can grow several times where fmt has it grow once.
	m.c.NeverLoses = m.count(verb.Any, verb.Hex, verb.Quoted) == 0 && (len(m.pieces) == 1 || m.count(verb.String, verb.Bytes) == 0)
	available := bufferType(buffer) == "bytes.Buffer" && m.atLeast("go1.21")
	target, pointer := buffer, m.text(buffer)
	if address, ok := buffer.Syntax().(*ast.UnaryExpr); ok && address.Op == token.AND {
		target = buffer.Sub(address.X)
	} else if !typed.Under[*types.Pointer](buffer.Type()) {
		pointer = "&" + pointer
	}
	// No operand may fail, or have an effect, once a part is written.
	operands := m.Footprint(m.operands...)
	needsFormat := m.named != nil || m.released && m.count(verb.Any) > 0 // in a comment, or to fall back on
	if !needsFormat && !operands.Acts && !operands.MayPanic() && !m.Footprint(target).Acts && (typed.Is[*ast.Ident](target) || typed.Is[*ast.SelectorExpr](target)) {
		fresh := m.localNames()
		m.replace(statement, "%s", m.writes(m.text(target), available, fresh("text"), fresh("ok"), func() string { return m.Source(statement.Syntax()) }))
		return
	}
	pkg, typ, _ := strings.Cut(bufferType(buffer), ".")
	m.replace(statement, "%s", m.outline("write", pointer, "buf *"+m.pkg(pkg)+"."+typ, "", func() string {
		return m.writes("buf", available, "text", "ok", func() string {
			args := []string{"buf", m.format()}
			for _, p := range m.verbs() {
				args = append(args, p.Operand)
			}
			return m.pkg("fmt") + ".Fprintf(" + strings.Join(args, ", ") + ")"
		})
	}))
}

// writes returns the statements that write the pieces to buffer. If one is an
// interface, they test it for a string with the two names, and else run fallback.
func (m *formatting) writes(buffer string, available bool, text, ok string, fallback func() string) string {
	var lines []string
	var tested string
	for _, p := range m.pieces {
		switch kind := p.Kind(); {
		case kind == verb.Any:
			tested, lines = p.Operand, append(lines, buffer+".WriteString("+text+")")
		case kind == verb.Literal:
			lines = append(lines, writeConstant(buffer, p.Literal, m.scope.Text(p)))
		case kind == verb.Bytes:
			lines = append(lines, buffer+".Write("+p.Operand+")")
		case kind == verb.Character:
			lines = append(lines, buffer+".WriteRune("+p.As(types.Universe.Lookup("rune").Type())+")")
		case kind < verb.Integer:
			lines = append(lines, buffer+".WriteString("+m.scope.Text(p)+")")
		case available:
			lines = append(lines, buffer+".Write("+m.scope.Append(buffer+".AvailableBuffer()", p)+")")
		default:
			lines = append(lines, buffer+".Write("+m.scope.Append("make([]byte, 0, 64)", p)+")")
		}
	}
	if tested == "" {
		return strings.Join(lines, "\n")
	} else if tested[0] == '*' {
		tested = "(" + tested + ")"
	}
	return fmt.Sprintf("if %s, %s := %s.(string); %[2]s {\n%[4]s\n} else {\n%[5]s\n}", text, ok, tested, strings.Join(lines, "\n"), fallback())
}

// writeConstant returns the statement that writes value, which is spelt so, to buffer.
func writeConstant(buffer, value, spelt string) string {
	if len(value) == 1 && value[0] < 0x80 {
		return fmt.Sprintf("%s.WriteByte(%q)", buffer, value[0])
	}
	return buffer + ".WriteString(" + spelt + ")"
}
