package p

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var vowels = regexp.MustCompile(`[ae]{2}`)

func Search(a, b []byte) (bool, int) {
	return strings.Contains(string(a), "x"), strings.LastIndex(string(a), string(b))
}

func Valid(b []byte) bool { return utf8.ValidString(string(b)) }

func Match(s string, b []byte) (bool, bool) {
	return vowels.Match([]byte(s)), vowels.MatchString(string(b))
}

func Sum(s string) (sum rune) {
	for _, r := range []rune(s) {
		sum = 3*sum + r
	}
	return sum
}
