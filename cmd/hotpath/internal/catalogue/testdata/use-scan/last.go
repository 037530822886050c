package p

import "regexp"

var ending = regexp.MustCompile(`ab$`)

func Ends(s string) bool { return ending.MatchString(s) }
