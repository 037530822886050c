package p

import "strings"

var early = isEarly("a")

func isEarly(s string) string            { return strings.NewReplacer("a", "b").Replace(s) }
func variable(s, with string) string     { return strings.NewReplacer("a", with).Replace(s) }
func odd(s string) string                { return strings.NewReplacer("a").Replace(s) }
func spread(s string, p []string) string { return strings.NewReplacer(p...).Replace(s) }
func returned() *strings.Replacer        { return strings.NewReplacer("a", "b") }
