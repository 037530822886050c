package p

import "regexp"

// These find runs.
var (
	ending = regexp.MustCompile(`ab$`)
	quotes = regexp.MustCompile(`a"+`)
)

func Quotes(s string) string { return quotes.FindString(s) }

func Ends(s string) bool { return ending.MatchString(s) }

var afterwards = Ends("ab")

func Afterwards(s string) bool { return afterwards && Ends(s) }

var (
	// lone is alone in its group.
	lone = regexp.MustCompile(`^e`)
)

func Lone(s string) bool { return lone.MatchString(s) }
