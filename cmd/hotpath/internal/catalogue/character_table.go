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
	"unicode/utf8"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// characterTable tests characters against a table, where packages strings and
// bytes would search a constant set for each, or make a table on every call.
//
// Preconditions: the set is the same constant in every build, of two or more ASCII
// characters, so that bytes can be tested whatever the encoding of the rest. If an
// initialiser can reach the function, a switch stands in for the table's variable.
var characterTable = optimisation{
	id: "character-table", cures: []Kind{InCallee}, gain: 0.6,
	edit: useCharacterTables, editGain: 0.5, failure: "the compiled code is the same",
}

// A setFunction stands in for a function of package strings or bytes. In its text
// TYPE is the type of the input, and IN<c> tests the byte c.
type setFunction struct{ verb, text string }

const (
	trimsLeft  = "start := 0\nfor start < len(s) && IN<s[start]> {\nstart++\n}\n"
	trimsRight = "end := len(s)\nfor end > %s && IN<s[end-1]> {\nend--\n}\n"
)

var memberTest = regexp.MustCompile(`IN<(.*?)>`)

var (
	hasRune = setFunction{"in", "(r rune) bool {\nreturn uint32(r) < 256 && IN<byte(r)>\n}"}
	hasByte = setFunction{"in", "(c byte) bool {\nreturn IN<c>\n}"}

	setFunctions = map[string]setFunction{
		"ContainsAny": {"has", "(s TYPE) bool {\nfor i := 0; i < len(s); i++ {\nif IN<s[i]> {\nreturn true\n}\n}\nreturn false\n}"},
		"IndexAny":    {"index", "(s TYPE) int {\nfor i := 0; i < len(s); i++ {\nif IN<s[i]> {\nreturn i\n}\n}\nreturn -1\n}"},
		"Trim":        {"trim", "(s string) string {\n" + trimsLeft + fmt.Sprintf(trimsRight, "start") + "return s[start:end]\n}"},
		"TrimLeft":    {"trimLeft", "(s string) string {\n" + trimsLeft + "return s[start:]\n}"},
		"TrimRight":   {"trimRight", "(s string) string {\n" + fmt.Sprintf(trimsRight, "0") + "return s[:end]\n}"},
	}
)

func useCharacterTables(f *function) {
	for _, call := range f.callsOf("strings.ContainsAny", "strings.IndexAny", "bytes.ContainsAny", "bytes.IndexAny", "strings.Trim", "strings.TrimLeft",
		"strings.TrimRight", "strings.ContainsRune", "strings.IndexRune", "strings.IndexByte", "strings.Contains") {
		name, whole, not := call.Callee().Name(), call, ""
		input, set := call.Args()[0], call.Args()[1]
		function, searches := setFunctions[name]
		if !searches {
			input, set, function = set, input, hasRune
			if name == "Contains" { // of string(r)
				if !input.IsConversion() {
					continue
				}
				input = input.Args()[0]
			}
			if isByte(input.Type()) {
				function = hasByte
			} else if !types.Identical(input.Type(), types.Typ[types.Rune]) {
				continue
			}
			if strings.HasPrefix(name, "Index") {
				whole, not = f.foundTest(call)
			}
		}
		characters, _, _ := f.ConstantString(expr(set))
		if !whole.OK() || len(characters) < 2 || strings.ContainsFunc(characters, func(r rune) bool { return r >= utf8.RuneSelf }) {
			continue
		}
		d := f.draft(call, "test for the characters %q directly", characters)
		d.c.NeverLoses = !f.DuringInit(f.decl)
		if !f.release(d.c, expr(set)) {
			f.refuse(call.Syntax(), nil, "the variable that holds the characters has other uses")
		} else {
			d.replace(whole, "%s%s(%s)", not, d.setFunction(function, call, set, characters), f.text(input))
			d.submit(whole)
		}
	}
}

// foundTest returns the comparison of an index that says whether there is one, and "!" if it says there is none.
func (f *function) foundTest(call typed.Node) (test typed.Node, not string) {
	x, op, y := call.Parent().Binary()
	switch bound, ok := f.portableInt(y); {
	case x != call || !ok || !types.Identical(types.Default(call.Parent().Type()), types.Typ[types.Bool]):
	case bound == 0 && op == token.GEQ, bound == -1 && (op == token.NEQ || op == token.GTR):
		return call.Parent(), ""
	case bound == 0 && op == token.LSS, bound == -1 && op == token.EQL:
		return call.Parent(), "!"
	}
	return typed.Node{}, ""
}

// setFunction adds the table of characters and a function on it, and returns the latter's name.
func (d *draft) setFunction(function setFunction, call, set typed.Node, characters string) string {
	subject, note := d.decl.Name.Name+"Chars", ""
	switch {
	case strings.Trim(characters, " \t\r\n\v\f") == "":
		subject = "spaces"
	case strings.Trim(characters, "0123456789") == "":
		subject = "digits"
	}
	if typed.Is[*ast.Ident](set) {
		if subject = set.String() + "Table"; set.Local() == nil {
			note = keepInStep(set.String())
		}
	}
	var entries []string
	for i, c := range slices.Compact(slices.Sorted(slices.Values([]byte(characters)))) {
		if entries = append(entries, fmt.Sprintf("%q", c)); i%8 == 0 && i > 0 {
			entries[i] = "\n" + entries[i]
		}
	}
	var name, test string
	if key := strconv.Quote(characters) + note; d.DuringInit(d.decl) {
		name = d.shared("switch "+key, "isOneOf"+title(strings.TrimSuffix(subject, "Table")))
		test = name + "($1)"
		d.add(fmt.Sprintf("// %s reports whether c is in %q.\n%sfunc %[1]s(c byte) bool {\nswitch c {\ncase %[4]s:\nreturn true\n}\nreturn false\n}",
			name, characters, note, strings.Join(entries, ", ")))
	} else {
		name = d.shared("table "+key, unexported(subject))
		test = name + "[$1]"
		literal := strings.Join(entries, ": true, ") + ": true"
		if len(entries) > 8 {
			literal = "\n" + literal + ",\n"
		}
		d.add(fmt.Sprintf("// %s has the characters of %q.\n%svar %[1]s = [256]bool{%[4]s}", name, characters, note, literal))
	}
	input := "string"
	if call.Callee().Pkg().Path() == "bytes" {
		input = "[]byte"
	}
	text := memberTest.ReplaceAllString(strings.Replace(function.text, "TYPE", input, 1), test)
	caller := d.shared(text, function.verb+title(strings.TrimSuffix(subject, "Table")))
	d.add("func " + caller + text)
	return caller
}
