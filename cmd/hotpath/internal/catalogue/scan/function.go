package scan

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// function writes the body of a scan. The results are the expressions that make
// up a replacement, or the elements of a list of submatches.
func (w *writer) function(p pattern, groups []int, results []string) {
	none := [...]string{match: "false", find: `""`, findSubmatch: "nil", replace: "s"}[w.job]
	if w.job == replace && w.bytes {
		none = "append([]byte(nil), s...)"
	}
	only := p.steps[0]
	oneClass := w.job == match && len(p.steps) == 1 && only.kind == run && only.class.byFirstByte()
	switch {
	case w.job == match && len(p.steps) == 1 && only.kind == literal:
		w.matchLiteral(p)
	case oneClass && only.min == 1 && only.max == 1 && !p.atStart && !p.atEnd:
		w.line("for i := 0; i < len(s); i++ {\nif %s {\nreturn true\n}\n}\nreturn false", w.test(only.class, "s[i]", true))
	case oneClass && only.min <= 1 && only.max == unbounded && p.atStart && p.atEnd:
		w.line("for i := 0; i < len(s); i++ {\nif %s {\nreturn false\n}\n}", w.test(only.class, "s[i]", false))
		w.line("return %s", []string{"true", "len(s) > 0"}[only.min])
	case p.atStart:
		w.fail, w.origin = "return "+none, "0"
		w.declareGroups(groups)
		w.line("i := 0")
		w.steps(p.steps, false)
		if w.job == match && p.atEnd {
			w.line("return i == len(s)")
			return
		}
		w.checkEnd(p)
		for i, result := range results {
			if !strings.HasPrefix(result, `"`) {
				results[i] = strings.Replace(result, "s[start:", "s[:", 1)
			}
		}
		w.returnMatch("s[:i]", results)
	case w.job == replace:
		w.replaceAll(p, groups, results)
	default:
		w.search(p, groups, false)
		w.returnMatch("s[start:i]", results)
		w.line("}\nreturn %s", none)
	}
}

func (w *writer) matchLiteral(p pattern) {
	name := "Contains"
	switch {
	case p.atStart && p.atEnd && w.bytes:
		name = "Equal"
	case p.atStart && p.atEnd:
		w.line("return s == %q", p.steps[0].text)
		return
	case p.atStart:
		name = "HasPrefix"
	case p.atEnd:
		name = "HasSuffix"
	}
	w.line("return %s(s, %s)", w.library(name), w.constant(p.steps[0].text))
}

func (w *writer) declareGroups(groups []int) {
	var names []string
	for _, group := range groups {
		names = append(names, "group"+strconv.Itoa(group))
	}
	if len(names) > 0 && w.bytes {
		w.line("var %s []byte", strings.Join(names, ", "))
	} else if len(names) > 0 {
		w.line("var %s string", strings.Join(names, ", "))
	}
}

func (w *writer) checkEnd(p pattern) {
	if p.atEnd {
		w.failIf("i < len(s)")
	}
}

// lastAdvance matches a step of i that nothing will read.
var lastAdvance = regexp.MustCompile(`\ni(\+\+| \+= \w+)\n$`)

// returnMatch ends a scan at its one match.
func (w *writer) returnMatch(text string, results []string) {
	switch {
	case w.job == match:
		code := lastAdvance.ReplaceAllString(w.code.String(), "\n")
		w.code.Reset()
		w.line("%sreturn true", code)
	case w.job == find:
		w.line("return %s", text)
	case w.job == findSubmatch:
		w.line("return []string{%s}", strings.Join(results, ", "))
	case w.bytes:
		w.line("var out []byte")
		w.output(results...)
		w.line("return append(out, s[i:]...)")
	default:
		w.line("return %s", strings.Join(append(results, "s[i:]"), " + "))
	}
}

func (w *writer) output(parts ...string) {
	for _, part := range parts {
		if w.bytes {
			w.line("out = append(out, %s...)", part)
		} else {
			w.line("out.WriteString(%s)", part)
		}
	}
}

func (w *writer) replaceAll(p pattern, groups []int, results []string) {
	if w.bytes {
		w.line("var out []byte")
	} else {
		w.line("var out %s", w.library("Builder"))
	}
	w.line("done := 0")
	w.search(p, groups, true)
	if !w.bytes {
		w.line("if done == 0 {\nout.Grow(len(s))\n}")
	}
	w.output("s[done:start]")
	w.output(results...)
	w.line("done, next = i, i\n}")
	if w.bytes {
		w.line("return append(out, s[done:]...)")
	} else {
		w.line("if done == 0 {\nreturn s\n}\nout.WriteString(s[done:])\nreturn out.String()")
	}
}

// search opens a loop that tries p from each start, and leaves a match in
// s[start:i]. If the loop goes on after a match, it does so from next.
func (w *writer) search(p pattern, groups []int, goesOn bool) {
	prefix, first := p.steps[p.steps.lead()].text, p.steps.first()
	if len(w.prefix) > len(prefix) {
		prefix = w.prefix
	}
	settled := p.steps.settledByGuard() && !p.atEnd
	// An attempt must not start inside a character. None does if it would fail there at once, or if only ASCII can fail.
	byByte := prefix != "" || first.isASCII() || first.byFirstByte() && settled
	skipped := p.skipAfter()
	if skipped >= 0 && p.steps[skipped+1:].mayBeEmpty() && !p.atEnd {
		skipped = -1
	}
	hasNext := goesOn || !byByte || skipped >= 0
	if hasNext {
		w.line("for start, next := 0, 0; start < len(s); start = next {")
	} else {
		w.line("for start := 0; start < len(s); start++ {")
	}
	if prefix != "" { // package regexp looks for one this way too, many bytes at a time
		index := fmt.Sprintf("%s(s[start:], %s)", w.library("Index"), w.constant(prefix))
		w.line("skip := %s\nif skip < 0 {\nbreak\n}\nstart += skip", index)
	}
	switch {
	case !byByte:
		w.line("_, width := %s\nnext = start + width", w.decode("start"))
	case hasNext && (prefix == "" || !settled):
		w.line("next = start + 1")
	}
	w.fail, w.origin = "continue", "start"
	w.declareGroups(groups)
	w.line("i := start")
	w.steps(p.steps[:skipped+1], prefix != "")
	if skipped >= 0 && p.steps[:skipped+1].mayBeEmpty() {
		w.line("if i > next {\nnext = i // a start on the way here would fare no better\n}")
	} else if skipped >= 0 {
		w.line("next = i // a start on the way here would fare no better")
	}
	w.steps(p.steps[skipped+1:], prefix != "" && skipped < 0)
	w.checkEnd(p)
}
