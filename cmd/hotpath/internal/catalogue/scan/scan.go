// Package scan compiles a method of a simple regular expression to a small Go
// function that does the same on every input, invalid UTF-8 included, in linear time.
//
// A pattern is simple if it is made of literals, classes, runs and groups,
// perhaps between ^ and $, and the next character always settles which way a
// match goes on. The function builds with Go 1.10 and later.
package scan

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
)

// A Func describes the function to write. It has the parameters and results of
// the method, but for a template that Expands: that is compiled in.
type Func struct {
	Name     string
	Pattern  string // as for regexp.Compile
	Method   string // of regexp.Regexp
	Template string // if TakesTemplate(Method)

	// Import returns the name by which the function can refer to a standard package.
	Import func(path string) string
}

type job uint8

const (
	match job = iota
	find
	findSubmatch
	replace
)

type method struct {
	job       job
	bytes     bool
	signature string
	repl      string // the expression for a replacement
}

var methods = map[string]method{
	"MatchString":             {match, false, "(s string) bool", ""},
	"Match":                   {match, true, "(s []byte) bool", ""},
	"FindString":              {find, false, "(s string) string", ""},
	"FindStringSubmatch":      {findSubmatch, false, "(s string) []string", ""},
	"ReplaceAllString":        {replace, false, "(s, repl string) string", "repl"},
	"ReplaceAllLiteralString": {replace, false, "(s, repl string) string", "repl"},
	"ReplaceAllStringFunc":    {replace, false, "(s string, repl func(string) string) string", "repl(s[start:i])"},
	"ReplaceAll":              {replace, true, "(s, repl []byte) []byte", "repl"},
	"ReplaceAllLiteral":       {replace, true, "(s, repl []byte) []byte", "repl"},
}

// Methods returns the names of those that have scans, in order.
func Methods() []string { return slices.Sorted(maps.Keys(methods)) }

// Verb returns a word for what one of Methods does.
func Verb(method string) string {
	return [...]string{match: "match", find: "find", findSubmatch: "parse", replace: "replace"}[methods[method].job]
}

// TakesTemplate reports whether a method gives a meaning to $ in its second argument.
func TakesTemplate(method string) bool { return method == "ReplaceAllString" || method == "ReplaceAll" }

// Expands reports whether f has a template with a $, and so only one parameter.
func (f Func) Expands() bool { return TakesTemplate(f.Method) && strings.Contains(f.Template, "$") }

// Unicode's classes and cases grow with Go's version, and a scan would not.
var (
	unicodeClass = regexp.MustCompile(`\\[pP]`)
	foldsCase    = regexp.MustCompile(`\(\?[msU]*i`)
	beyondASCII  = regexp.MustCompile(`[^\x00-\x7f]|\\x[{89a-fA-F]|\\[2-7]`)
)

// Source returns the declaration of f, with its comment and not yet formatted.
// The error says why the pattern is not simple.
func (f Func) Source() (string, error) {
	m, ok := methods[f.Method]
	if !ok {
		return "", fmt.Errorf("there is no scan for %s", f.Method)
	}
	re, err := regexp.Compile(f.Pattern)
	if err != nil {
		return "", err
	}
	if unicodeClass.MatchString(f.Pattern) || foldsCase.MatchString(f.Pattern) && beyondASCII.MatchString(f.Pattern) {
		return "", errors.New("it depends on the version of Unicode")
	}
	var groups []int
	results := []string{m.repl}
	switch {
	case m.job == findSubmatch:
		results = []string{"s[start:i]"}
		for group := 1; group <= re.NumSubexp(); group++ {
			groups, results = append(groups, group), append(results, "group"+strconv.Itoa(group))
		}
	case f.Expands():
		m.signature = strings.Replace(m.signature, ", repl", "", 1)
		if groups, results, err = expansion(re, f.Template); err != nil {
			return "", err
		}
	}
	tree, err := syntax.Parse(f.Pattern, syntax.Perl)
	if err != nil {
		return "", err
	}
	p, err := parse(tree, groups)
	if err != nil {
		return "", err
	}
	p.stopLazyRuns()
	if m.job == match {
		p.trim()
	}
	if err := p.check(); err != nil {
		return "", err
	}
	w := &writer{Func: f, method: m, tests: map[string]string{}, declared: map[string]bool{}}
	w.prefix, _ = re.LiteralPrefix()
	w.function(p, groups, results)
	code := strings.NewReplacer("\ni := start\ni++\n", "\ni := start + 1\n", "\ni := start\ni += ", "\ni := start + ").Replace(w.code.String())
	return fmt.Sprintf("%s\nfunc %s%s {\n%s%s}", f.comment(), f.Name, m.signature, &w.prologue, code), nil
}

func (f Func) comment() string {
	quote := func(s string) string {
		if strconv.CanBackquote(s) {
			return "`" + s + "`"
		}
		return strconv.Quote(s)
	}
	what := f.Method
	if f.Expands() {
		what += ", with the template " + quote(f.Template) + ","
	}
	return fmt.Sprintf("// %s does what %s does for the regular expression\n// %s.", f.Name, what, quote(f.Pattern))
}

// expansion returns the groups that template refers to, and expressions for its
// parts. Package regexp reads the template: it expands it for a text in which
// each group is one character that the template lacks.
func expansion(re *regexp.Regexp, template string) (groups []int, parts []string, err error) {
	const firstMarker, markerSize = 0xF0000, 4
	isMarker := func(r rune) bool { return r >= firstMarker }
	var text string
	var indexes []int
	for group, name := range re.SubexpNames() {
		if name != "" && re.SubexpIndex(name) != group {
			return nil, nil, errors.New("two groups have one name")
		}
		indexes = append(indexes, len(text), len(text)+markerSize)
		text += string(rune(firstMarker + group))
	}
	if beyondASCII.MatchString(template) { // where a name ends would depend on the version of Unicode
		return nil, nil, errors.New("its template has a $, and is not ASCII")
	}
	for rest := string(re.ExpandString(nil, template, text, indexes)); rest != ""; {
		size := strings.IndexFunc(rest+text, isMarker)
		switch group := int([]rune(rest)[0] - firstMarker); {
		case size > 0:
			parts = append(parts, strconv.Quote(rest[:size]))
		case group == 0:
			parts, size = append(parts, "s[start:i]"), markerSize
		default:
			groups, parts, size = append(groups, group), append(parts, "group"+strconv.Itoa(group)), markerSize
		}
		rest = rest[size:]
	}
	slices.Sort(groups)
	return slices.Compact(groups), parts, nil
}
