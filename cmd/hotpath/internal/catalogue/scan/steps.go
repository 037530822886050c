package scan

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A writer writes the statements of a scan, in which s is the input and i the
// offset that has been reached.
type writer struct {
	Func
	method
	prefix string // that package regexp has found all matches to start with
	code   strings.Builder

	tests    map[string]string // the names of the classes' tests, by their function literals
	prologue strings.Builder   // their declarations

	fail     string          // the statement that gives up an attempt
	origin   string          // what i is known to equal, or ""
	declared map[string]bool // variables in scope
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.code, format+"\n", args...) }

func (w *writer) failIf(format string, args ...any) {
	w.line("if %s {\n%s\n}", fmt.Sprintf(format, args...), w.fail)
}

// set assigns to variables, and declares them if they are not in scope.
func (w *writer) set(names, value string) {
	if w.declared[names] {
		w.line("%s = %s", names, value)
	} else {
		w.line("%s := %s", names, value)
	}
	w.declared[names] = true
}

// library returns the name of a function of package strings, or bytes if that is the input.
func (w *writer) library(name string) string {
	if w.bytes {
		return w.Import("bytes") + "." + name
	}
	return w.Import("strings") + "." + name
}

// constant spells text in the type of the input.
func (w *writer) constant(text string) string {
	if w.bytes {
		return "[]byte(" + strconv.Quote(text) + ")"
	}
	return strconv.Quote(text)
}

func (w *writer) decode(at string) string {
	if w.bytes {
		return w.Import("unicode/utf8") + ".DecodeRune(s[" + at + ":])"
	}
	return w.Import("unicode/utf8") + ".DecodeRuneInString(s[" + at + ":])"
}

// test returns a condition that x, a byte or a rune, is in c or is not, as want
// says. It can be an operand of && and ||.
func (w *writer) test(c class, x string, want bool) string {
	unfamiliar := "inClass"
	if last := c[len(c)-1]; last.hi == nonASCII[0].hi {
		c, want, unfamiliar = c.complement(), !want, "isExcepted"
	}
	if terms := c.terms(x); len(terms) == 1 && c[0].lo == c[0].hi {
		if !want {
			return x + " != " + character(c[0].lo)
		}
		return terms[0]
	}
	parameter, typ := "c", "byte"
	if x == "r" {
		parameter, typ = "r", "rune"
	}
	function := fmt.Sprintf("func(%s %s) bool { return %s }", parameter, typ, strings.Join(c.terms(parameter), " || "))
	if w.tests[function] == "" {
		name := c.name(unfamiliar)
		for n := 2; slices.Contains(slices.Collect(maps.Values(w.tests)), name); n++ {
			name = c.name(unfamiliar) + strconv.Itoa(n)
		}
		w.tests[function] = name
		fmt.Fprintf(&w.prologue, "%s := %s\n", name, function)
	}
	if !want {
		return "!" + w.tests[function] + "(" + x + ")"
	}
	return w.tests[function] + "(" + x + ")"
}

// next returns a condition that the input at i goes on with what seq starts with, or does not.
func (w *writer) next(seq sequence, want bool) string {
	switch text := seq[seq.lead()].text; {
	case len(text) > 1 && want:
		return fmt.Sprintf("%s(s[i:], %s)", w.library("HasPrefix"), w.constant(text))
	case len(text) > 1:
		return "!" + w.next(seq, true)
	case want:
		return "i < len(s) && " + w.test(seq.first(), "s[i]", true)
	}
	return "i == len(s) || " + w.test(seq.first(), "s[i]", false)
}

// steps writes seq. If guarded, the condition from next is known to hold.
func (w *writer) steps(seq sequence, guarded bool) {
	for _, s := range seq {
		switch s.kind {
		case opens:
			w.set("open"+strconv.Itoa(s.group), "i")
			continue
		case closes:
			w.line("group%d = s[open%[1]d:i]", s.group)
			continue
		case literal:
			w.advance(s, len(s.text), guarded)
		case run:
			w.run(s, guarded)
		case choice:
			w.choice(s)
		case repeat:
			if s.max == unbounded {
				w.line("for %s {", w.next(s.branches[0], true))
			} else {
				w.line("for turn := 0; turn < %d; turn++ {", s.max)
			}
			w.block(s.branches[0], s.max == unbounded)
			w.line("}")
		}
		guarded, w.origin = false, ""
	}
}

func (w *writer) block(seq sequence, guarded bool) {
	outer := maps.Clone(w.declared)
	w.origin = ""
	w.steps(seq, guarded)
	w.declared = outer
}

// advance writes a step of a fixed size.
func (w *writer) advance(s step, size int, guarded bool) {
	if !guarded {
		w.failIf("%s", w.next(sequence{s}, false))
	}
	if size == 1 {
		w.line("i++")
	} else {
		w.line("i += %d", size)
	}
}

func (w *writer) choice(s step) {
	if len(s.branches) == 1 && s.min == 0 {
		w.line("if %s {", w.next(s.branches[0], true))
		w.block(s.branches[0], true)
		w.line("}")
		return
	}
	w.line("switch {")
	for _, branch := range s.branches {
		w.line("case %s:", w.next(branch, true))
		w.block(branch, true)
	}
	if s.min > 0 {
		w.line("default:\n%s", w.fail)
	}
	w.line("}")
}

func (w *writer) run(s step, guarded bool) {
	// A run of a class that has all of non-ASCII ends at an ASCII byte, so bytes will do unless it is counted.
	if !s.class.isASCII() && (!s.class.byFirstByte() || s.max != unbounded || s.min > 1) {
		w.runOfRunes(s)
		return
	}
	switch {
	case s.min == 1 && s.max == 1:
		w.advance(s, 1, guarded)
		return
	case s.max == 1:
		w.line("if %s {\ni++\n}", w.next(sequence{s}, true))
		return
	}
	mayFail := s.min > 1 || s.min == 1 && !guarded
	from, limit := w.origin, ""
	if from == "" && (mayFail || s.max != unbounded) {
		from = "from"
		w.set(from, "i")
	}
	length := strings.TrimSuffix("i-"+from, "-0")
	if s.max != unbounded {
		limit = fmt.Sprintf("%s < %d && ", length, s.max)
	}
	w.line("for %s%s {\ni++\n}", limit, w.next(sequence{s}, true))
	if s.min > 1 {
		w.failIf("%s < %d", length, s.min)
	} else if mayFail {
		w.failIf("i == %s", from)
	}
}

func (w *writer) runOfRunes(s step) {
	if s.min == 1 && s.max == 1 {
		w.set("r, size", w.decode("i"))
		w.failIf("size == 0 || %s", w.test(s.class, "r", false))
		w.line("i += size")
		return
	}
	switch {
	case s.max != unbounded:
		w.set("n", "0")
		w.line("for ; n < %d && i < len(s); n++ {", s.max)
	case s.min > 0:
		w.set("n", "0")
		w.line("for ; i < len(s); n++ {")
	default:
		w.line("for i < len(s) {")
	}
	w.line("r, size := %s\nif %s {\nbreak\n}\ni += size\n}", w.decode("i"), w.test(s.class, "r", false))
	if s.min > 0 {
		w.failIf("n < %d", s.min)
	}
}
