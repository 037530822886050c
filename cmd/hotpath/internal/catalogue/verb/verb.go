// Package verb translates a format of package fmt, for operands of known types,
// to calls of strconv and the like that give the same text in every version of Go.
package verb

import (
	"cmp"
	"fmt"
	"go/types"
	"regexp"
	"strconv"
	"strings"
)

// A Piece of a format is a verb with its operand, or else literal text.
type Piece struct {
	Literal string

	Spec    string // as in %02d
	Verb    byte
	Operand string     // an expression; Parse leaves it and its type for the caller to set
	Type    types.Type // which has no method that fmt would call for this verb

	width     int // to make up with zeros
	precision int // or -1
}

var spec = regexp.MustCompile(`^%(?:(?:0([1-9]\d?)?)?(?:\.(\d\d?))?([a-zA-Z])|\+(v))`)

// Parse cuts a format into pieces. Of flags it knows zero padding, a precision and %+v.
func Parse(format string) (pieces []Piece, err error) {
	for format != "" {
		switch m := spec.FindStringSubmatch(format); {
		case m != nil:
			p := Piece{Spec: m[0], Verb: (m[3] + m[4])[0]}
			p.width, _ = strconv.Atoi(cmp.Or(m[1], "0"))
			p.precision, _ = strconv.Atoi(cmp.Or(m[2], "-1"))
			pieces, format = append(pieces, p), format[len(m[0]):]
		case strings.HasPrefix(format, "%%"):
			pieces, format = AddLiteral(pieces, "%"), format[2:]
		case format[0] == '%':
			return nil, fmt.Errorf("the verb at %q has a flag, a width or an index", format)
		default:
			text, _, _ := strings.Cut(format, "%")
			pieces, format = AddLiteral(pieces, text), format[len(text):]
		}
	}
	return pieces, nil
}

// Default returns the piece for an operand of fmt.Print.
func Default() Piece { return Piece{Spec: "%v", Verb: 'v', precision: -1} }

// AddLiteral appends text to pieces, as part of the last if that is literal.
func AddLiteral(pieces []Piece, text string) []Piece {
	if last := len(pieces) - 1; last >= 0 && pieces[last].Verb == 0 {
		pieces[last].Literal += text
		return pieces
	}
	return append(pieces, Piece{Literal: text})
}

// Methods returns the names of the methods that fmt would call for p.
func (p Piece) Methods() []string {
	if strings.IndexByte("vsxXq", p.Verb) >= 0 {
		return []string{"Format", "Error", "String"}
	}
	return []string{"Format"}
}

// A Kind is the way in which a piece is translated.
type Kind uint8

// The kinds. Those from Integer on have a function that appends them.
const (
	Unknown Kind = iota // not translated
	Literal
	String
	Bytes
	Any // %s or %v of an empty interface, which goes to fmt unless it holds a string
	Character
	Hex
	Bool
	Integer
	Padded
	Float
	Quoted
)

var bases = map[byte]int{'v': 10, 'd': 10, 'x': 16, 'o': 8, 'b': 2}

// Kind returns the kind of p.
func (p Piece) Kind() Kind {
	if p.Verb == 0 {
		return Literal
	}
	among := func(verbs string) bool { return strings.IndexByte(verbs, p.Verb) >= 0 }
	plain := p.width == 0 && p.precision < 0
	switch t := p.Type.Underlying().(type) {
	case *types.Basic:
		switch info := t.Info(); {
		case info&types.IsFloat != 0 && among("vefgEG") && p.width == 0:
			return Float
		case info&types.IsInteger != 0 && bases[p.Verb] > 0 && p.width > 0 && p.precision < 0:
			return Padded
		case !plain:
		case info&types.IsInteger != 0 && bases[p.Verb] > 0:
			return Integer
		case (t.Kind() == types.Int32 || t.Kind() == types.Uint8) && among("c"):
			return Character
		case info&types.IsBoolean != 0 && among("vt"):
			return Bool
		case info&types.IsString != 0:
			return map[byte]Kind{'v': String, 's': String, 'q': Quoted, 'x': Hex}[p.Verb]
		}
	case *types.Slice:
		if plain && types.Identical(t.Elem(), types.Typ[types.Byte]) {
			return map[byte]Kind{'s': Bytes, 'q': Quoted, 'x': Hex}[p.Verb]
		}
	case *types.Interface:
		if _, generic := types.Unalias(p.Type).(*types.TypeParam); plain && among("vs") && t.Empty() && !generic {
			return Any
		}
	}
	return Unknown
}

// A Scope is the place for which a translation is written.
type Scope struct {
	// Import returns the name of a standard package there.
	Import func(path string) string

	// Helper declares a function, and returns its name, which is like base. That
	// name is the one operand of format.
	Helper func(base, format string) string
}

var byteSlice = types.NewSlice(types.Typ[types.Byte])

// As returns the operand of p, converted to t unless it has that type.
func (p Piece) As(t types.Type) string {
	if types.Identical(p.Type, t) {
		return p.Operand
	}
	return strings.Replace(t.String(), "[]uint8", "[]byte", 1) + "(" + p.Operand + ")"
}

func (p Piece) as(kind types.BasicKind) string { return p.As(types.Typ[kind]) }

// Text returns an expression of type string for p. It is an operand of + if p's own operand is.
func (s Scope) Text(p Piece) string {
	switch p.Kind() {
	case Literal:
		return strconv.Quote(p.Literal)
	case String, Bytes:
		return p.as(types.String)
	case Any:
		name := map[string]string{"%s": "stringOf", "%+v": "detailsOf"}[p.Spec]
		format := strings.NewReplacer("FMT", s.Import("fmt"), "SPEC", "%"+p.Spec).Replace(anyHelper)
		return s.Helper(cmp.Or(name, "valueOf"), format) + "(" + p.Operand + ")"
	case Character:
		return "string(" + p.As(types.Universe.Lookup("rune").Type()) + ")"
	case Hex:
		return s.Import("encoding/hex") + ".EncodeToString(" + p.As(byteSlice) + ")"
	case Padded:
		return "string(" + s.Append("make([]byte, 0, 32)", p) + ")"
	case Quoted:
		return s.Import("strconv") + ".Quote(" + p.as(types.String) + ")"
	}
	if p.Kind() == Integer && bases[p.Verb] == 10 && types.Identical(p.Type.Underlying(), types.Typ[types.Int]) {
		return s.Import("strconv") + ".Itoa(" + p.as(types.Int) + ")"
	}
	name, args := p.conversion()
	return s.Import("strconv") + ".Format" + name + "(" + args + ")"
}

// Append returns an expression that appends p to the byte slice dst.
func (s Scope) Append(dst string, p Piece) string {
	switch p.Kind() {
	case Literal:
		if len(p.Literal) == 1 && p.Literal[0] < 0x80 {
			return fmt.Sprintf("append(%s, %q)", dst, p.Literal[0])
		}
	case Bytes:
		return fmt.Sprintf("append(%s, %s...)", dst, p.Operand)
	case Padded:
		name, args := p.conversion()
		format := strings.NewReplacer("STRCONV", s.Import("strconv"), "Int(", name+"(", "int64", strings.ToLower(name)+"64").Replace(paddedHelper)
		if name == "Uint" {
			format = strings.Replace(format, paddedSign, "", 1)
		}
		return fmt.Sprintf("%s(%s, %s, %d)", s.Helper("appendPadded"+name, format), dst, args, p.width)
	case Bool, Integer, Float, Quoted:
		name, args := p.conversion()
		return fmt.Sprintf("%s.Append%s(%s, %s)", s.Import("strconv"), name, dst, args)
	}
	return fmt.Sprintf("append(%s, %s...)", dst, s.Text(p))
}

// conversion returns the end of the name of strconv's function for p, and its arguments.
func (p Piece) conversion() (name, args string) {
	switch basic, _ := p.Type.Underlying().(*types.Basic); {
	case p.Kind() == Quoted:
		return "Quote", p.as(types.String)
	case p.Kind() == Bool:
		return "Bool", p.as(types.Bool)
	case p.Kind() == Float:
		verb, precision, bits := p.Verb, p.precision, 64
		if verb == 'v' {
			verb = 'g'
		} else if precision < 0 && verb != 'g' && verb != 'G' {
			precision = 6
		}
		if basic.Kind() == types.Float32 {
			bits = 32
		}
		return "Float", fmt.Sprintf("%s, %q, %d, %d", p.as(types.Float64), verb, precision, bits)
	case basic.Info()&types.IsUnsigned != 0:
		return "Uint", fmt.Sprintf("%s, %d", p.as(types.Uint64), bases[p.Verb])
	}
	return "Int", fmt.Sprintf("%s, %d", p.as(types.Int64), bases[p.Verb])
}

const anyHelper = `// %s formats v with SPEC, which for a string takes no formatting.
func %[1]s(v interface{}) string {
	if s, ok := v.(string); ok {
		return s
	}
	return FMT.Sprintf("SPEC", v)
}`

const paddedSign = `
	if n < 0 {
		b, digits, width = append(b, '-'), digits[1:], width-1
	}`

const paddedHelper = `// %s appends n to b, with leading zeros to make up width.
func %[1]s(b []byte, n int64, base, width int) []byte {
	digits := STRCONV.AppendInt(make([]byte, 0, 24), n, base)` + paddedSign + `
	for ; width > len(digits); width-- {
		b = append(b, '0')
	}
	return append(b, digits...)
}`
