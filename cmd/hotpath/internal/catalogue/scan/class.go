package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A span is the characters from lo to hi, both included.
type span struct{ lo, hi rune }

// A class is a set of characters: spans in order, which neither overlap nor touch.
type class []span

var nonASCII = class{{utf8.RuneSelf, unicode.MaxRune}}

func classOf(characters ...rune) (c class) {
	for _, r := range characters {
		c = c.union(class{{r, r}})
	}
	return c
}

func (c class) union(d class) (merged class) {
	spans := slices.Concat(c, d)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.lo <= merged[last].hi+1 {
			merged[last].hi = max(merged[last].hi, s.hi)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func (c class) complement() (rest class) {
	var next rune
	for _, s := range c {
		if next < s.lo {
			rest = append(rest, span{next, s.lo - 1})
		}
		next = s.hi + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, span{next, unicode.MaxRune})
	}
	return rest
}

func (c class) without(d class) class { return c.complement().union(d).complement() }
func (c class) within(d class) bool   { return len(c.without(d)) == 0 }
func (c class) overlaps(d class) bool { return !c.within(d.complement()) }
func (c class) isASCII() bool         { return !c.overlaps(nonASCII) }

// byFirstByte reports whether a character's first byte tells if it is in c. An
// invalid byte, which package regexp reads as U+FFFD, is then judged rightly too.
func (c class) byFirstByte() bool { return c.isASCII() || nonASCII.within(c) }

// terms returns Go conditions on x, one of which holds if x is in c.
func (c class) terms(x string) (terms []string) {
	var singles []string
	for _, s := range c {
		switch {
		case s.hi-s.lo < 2:
			for r := s.lo; r <= s.hi; r++ {
				singles = append(singles, x+" == "+character(r))
			}
		case s.lo == 0:
			terms = append(terms, x+" <= "+character(s.hi))
		default:
			terms = append(terms, fmt.Sprintf("%s <= %s && %[2]s <= %s", character(s.lo), x, character(s.hi)))
		}
	}
	return append(terms, singles...)
}

func character(r rune) string {
	if r < utf8.RuneSelf {
		return strconv.QuoteRune(r)
	}
	return fmt.Sprintf("0x%04X", r)
}

// familiar has the names for the tests of classes that have one.
var familiar = map[string]string{
	"09": "isDigit", "az": "isLower", "AZ": "isUpper", "AZaz": "isLetter", "09AZaz": "isAlnum", "09AZ__az": "isWord",
	"09AFaf": "isHex", "09af": "isLowerHex", "\t\n\f\r  ": "isSpace",
}

// name returns a name for the test of c, which is unfamiliar if c has no better.
func (c class) name(unfamiliar string) string {
	var ends strings.Builder
	for _, s := range c {
		ends.WriteString(string([]rune{s.lo, s.hi}))
	}
	return cmp.Or(familiar[ends.String()], unfamiliar)
}
