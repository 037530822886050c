package p

import "regexp" // for patterns

const vowels = `[aeiou]+`

// Strip drops vowels.
func Strip(s string) string {
	return regexp.MustCompile(vowels /* all of them */).ReplaceAllString(s, "")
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

// Early is set by a call that hides what it depends on.
var Early = interface{ strip(string) string }(stripper{}).strip("early")

type stripper struct{}

func (stripper) strip(s string) string { return Strip(s) }
