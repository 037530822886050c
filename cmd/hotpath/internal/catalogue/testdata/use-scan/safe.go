package p

import (
	"regexp"
	"strings"
)

const wordPattern = `^[a-z0-9_]+$`

// word matches what may be a key.
var word = regexp.MustCompile(wordPattern)

var (
	reOthers = regexp.MustCompile(`[^a-e]+`) // what a slug lacks
	pair     = regexp.MustCompile(`([ab])(e+)`)
	kept     = regexp.MustCompile(`(?i)^a?b`)
)

func IsWord(s string) bool { return word.MatchString(s) }

func Slug(s string) string { return reOthers.ReplaceAllString(s, "-") }

func Both(s string, b []byte) (bool, []byte) {
	return reOthers.MatchString(s), reOthers.ReplaceAll(b, []byte("<$0>"))
}

func Swap(s string) string { return pair.ReplaceAllString(s, "${2}_$1") }

func Kept(s string) (bool, []int) { return kept.MatchString(s), kept.FindStringIndex(s) }

func Local(s string) []string {
	pattern := `^(a*)(?:"([^"]*)")?b`
	re := regexp.MustCompile(pattern)
	return re.FindStringSubmatch(s)
}

func Direct(s string) string {
	return regexp.MustCompile(`"[^"]*"`).ReplaceAllStringFunc(s, strings.ToUpper)
}
