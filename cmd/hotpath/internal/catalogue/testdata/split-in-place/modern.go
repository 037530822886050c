//go:build go1.24
// +build go1.24

package p

import "strings"

func Sequence(s string) (n int) {
	for _, part := range strings.Split(s, "a") {
		n = 3*n + len(part)
	}
	for _, word := range strings.Fields(strings.ReplaceAll(s, "x", " ")) {
		n = 3*n + len(word)
	}
	for i, part := range strings.Split(s, "b") {
		n += i * len(part)
	}
	return n
}
