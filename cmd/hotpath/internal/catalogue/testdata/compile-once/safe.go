package p

import (
	"crypto/sha1"
	"fmt"
	"regexp" // for patterns
)

const vowels = `[aeiou]+`

// Strip drops vowels.
func Strip(s string) string {
	return regexp.MustCompile(vowels).ReplaceAllString(s, "")
}

func Longest(s string) (string, error) {
	pattern := `a|a.`
	re, err := regexp.CompilePOSIX(pattern)
	if err != nil {
		return "", err
	}
	return re.FindString(s), nil
}

func IsWord(s string, b []byte) (bool, error) {
	if ok, _ := regexp.Match(`^\pL`, b); ok {
		return true, nil
	}
	return regexp.MatchString(`^\w+$`, s)
}

func Digits(s string) (int, error) {
	pattern := `\d`
	found, err := regexp.MatchString(pattern, s)
	if found && err == nil {
		return len(s), nil
	}
	return 0, fmt.Errorf("no %s", pattern)
}

func Warm(s string) int {
	_, _ = regexp.MatchString(`a`, s)
	return len(s)
}

// Registered has the only use of a package that registers itself.
func Registered(s string) bool {
	re, err := regexp.Compile(`b`)
	if err != nil {
		return sha1.Size > 0
	}
	return re.MatchString(s)
}
