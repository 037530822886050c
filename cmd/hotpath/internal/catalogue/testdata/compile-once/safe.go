package p

import (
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
