package walk

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var errPattern = errors.New(`expected a pattern such as '*.tmp', in which each [ has its ] and no \ comes last`)

// A glob is a shell pattern for one component of a name: a test for each
// character, or nil for a star. path.Match lacks the shell's bracket expressions.
type glob []func(rune) bool

// cutChar gives each byte that is not UTF-8 a value of its own, which no character has.
func cutChar(s string) (c rune, rest string) {
	c, size := utf8.DecodeRuneInString(s)
	if c == utf8.RuneError && size == 1 {
		c = unicode.MaxRune + rune(s[0])
	}
	return c, s[size:]
}

// cutLiteral cuts a character, which may be escaped.
func cutLiteral(s string) (c rune, rest string, err error) {
	if s = strings.TrimPrefix(s, `\`); s == "" {
		return 0, "", errPattern
	}
	c, rest = cutChar(s)
	return c, rest, nil
}

func between(low, high rune) func(rune) bool {
	return func(c rune) bool { return low <= c && c <= high }
}

func compile(pattern string) (g glob, err error) {
	for pattern != "" && err == nil {
		var test func(rune) bool
		switch pattern[0] {
		case '*':
			pattern = pattern[1:]
		case '?':
			test, pattern = func(rune) bool { return true }, pattern[1:]
		case '[':
			test, pattern, err = cutBracket(pattern[1:])
		default:
			var c rune
			c, pattern, err = cutLiteral(pattern)
			test = between(c, c)
		}
		g = append(g, test)
	}
	return g, err
}

// cutBracket cuts what follows an opening bracket, up to the closing one.
func cutBracket(s string) (test func(rune) bool, rest string, err error) {
	negated := strings.HasPrefix(s, "!") || strings.HasPrefix(s, "^")
	if negated {
		s = s[1:]
	}
	var members []func(rune) bool
	for len(members) == 0 || !strings.HasPrefix(s, "]") {
		if test, s, err = cutMember(s); err != nil {
			return nil, "", err
		}
		members = append(members, test)
	}
	return func(c rune) bool {
		return negated != slices.ContainsFunc(members, func(has func(rune) bool) bool { return has(c) })
	}, s[1:], nil
}

// cutMember cuts a class, a range or a character.
func cutMember(s string) (test func(rune) bool, rest string, err error) {
	if inner, ok := strings.CutPrefix(s, "[:"); ok {
		if name, rest, ok := strings.Cut(inner, ":]"); ok {
			if test = class(name); test == nil {
				return nil, "", fmt.Errorf("there is no character class %q", name)
			}
			return test, rest, nil
		}
	}
	low, s, err := cutBound(s)
	high := low
	if err == nil && strings.HasPrefix(s, "-") && !strings.HasPrefix(s, "-]") {
		high, s, err = cutBound(s[1:])
	}
	return between(low, high), s, err
}

// cutBound cuts a character, which may be written as [.c.] or [=c=].
func cutBound(s string) (c rune, rest string, err error) {
	if strings.HasPrefix(s, "[.") || strings.HasPrefix(s, "[=") {
		c, rest = cutChar(s[2:])
		if rest, ok := strings.CutPrefix(rest, s[1:2]+"]"); ok {
			return c, rest, nil
		}
	}
	return cutLiteral(s)
}

func class(name string) func(rune) bool {
	digit := between('0', '9')
	alnum := func(c rune) bool { return unicode.IsLetter(c) || digit(c) }
	graph := func(c rune) bool { return unicode.IsPrint(c) && c != ' ' }
	return map[string]func(rune) bool{
		"alnum": alnum, "alpha": unicode.IsLetter, "cntrl": unicode.IsControl, "digit": digit, "graph": graph,
		"lower": unicode.IsLower, "print": unicode.IsPrint, "space": unicode.IsSpace, "upper": unicode.IsUpper,
		"ascii":  between(0, unicode.MaxASCII),
		"blank":  func(c rune) bool { return c == ' ' || c == '\t' },
		"punct":  func(c rune) bool { return graph(c) && !alnum(c) },
		"word":   func(c rune) bool { return alnum(c) || c == '_' },
		"xdigit": func(c rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, c) },
	}[name]
}

// match lets the latest star take one more character whenever the rest fails.
func (g glob) match(name string) bool {
	afterStar, untaken := -1, ""
	for i := 0; ; {
		c, rest := cutChar(name)
		switch {
		case i < len(g) && g[i] == nil:
			i++
			afterStar, untaken = i, name
		case i < len(g) && name != "" && g[i](c):
			i, name = i+1, rest
		case i == len(g) && name == "":
			return true
		case untaken == "":
			return false
		default:
			_, untaken = cutChar(untaken)
			i, name = afterStar, untaken
		}
	}
}
