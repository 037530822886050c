package p

import (
	"bytes"
	"strings"
)

const special = "\"x"

func Any(b []byte, s string) (bool, int) {
	return bytes.ContainsAny(b, "\";\\"), strings.IndexAny(s, special)
}

func Trim(s string) (string, string, string) {
	return strings.Trim(s, "ab"), strings.TrimLeft(s, "ab"), strings.TrimRight(s, "0123456789abcdef")
}

func Members(s string, r int, c byte) (n int, in, out bool) {
	for _, r := range s {
		if strings.Contains(special, string(r)) {
			n++
		}
	}
	return n, strings.ContainsRune("\x00\x01?", rune(r)), strings.IndexByte("0123456789abcdef", c) < 0
}

var early = Early("a ", ' ')

func Early(s string, r int) bool {
	return strings.ContainsAny(s, "\"e") || strings.ContainsRune(" \t", rune(r))
}
