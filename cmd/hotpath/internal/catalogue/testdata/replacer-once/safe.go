package p

import "strings"

func Escape(s string) string { return strings.NewReplacer("\"", "&quot;", "ab", "é").Replace(s) }

func Twice(s string) string {
	const quote = "\""
	r := strings.NewReplacer(quote, "a", "a", "b")
	return r.Replace(r.Replace(s))
}
