package p

import "errors"

func Double(a []byte) ([]byte, bool) {
	var out []byte
	for _, x := range a {
		out = append(out, 2*x)
	}
	return out, out == nil
}

func Literal(a []byte) ([]byte, bool) {
	out := []byte{}
	for i := 0; i < len(a); i++ {
		out = append(out, a[i], 0)
	}
	return out, out == nil
}

func Wide(a []byte) ([]string, bool) {
	var out []string
	for _, x := range a {
		out = append(out, string(rune(x)))
	}
	return out, out == nil
}

// A huge or negative count fails no sooner.
func Counted(n int) ([]int, error) {
	out := make([]int, 0)
	for i := 0; i < n; i++ {
		if i == 100 {
			return nil, errors.New("too many")
		}
		out = append(out, i)
	}
	return out, nil
}

func Fixed(n int) []int {
	var out []int
	for i := 0; i < 12; i++ {
		out = append(out, i*n)
	}
	return out
}

func Filter(s string) (runes []rune, isNil bool) {
	for _, r := range s {
		if r == 'x' {
			runes = append(runes, r)
			runes = append(runes, '!')
		} else if r > 0xff {
			runes = append(runes, '?')
		}
	}
	return runes, runes == nil
}

func Breaks(a []byte) ([]int, bool) {
	var out []int
	for _, x := range a {
		if x < 30 {
			break
		}
		out = append(out, int(x))
	}
	return out, out == nil
}

func SeesNil(a []byte) (n int) {
	var out []byte
	for _, x := range a {
		if out == nil {
			n++
		}
		out = append(out, x)
	}
	return n + len(out)
}

func Spread(rows [][]int) ([]int, bool) {
	var out []int
	for _, row := range rows {
		out = append(out, row[:len(row)/40]...)
		if len(row) < 20 {
			out = append(out, -1)
		}
	}
	return out, out == nil
}

func Tokens(s string) []string {
	tokens := []string{}
	for len(s) > 2 {
		tokens = append(tokens, s[:2])
		s = s[2:]
	}
	return tokens
}

// The loop does not start at 0, so it may make no pass though n is positive.
func FromAnywhere(i, n int) (out []int) {
	i, n = i%64, n%64
	for i += 0; i < n; i++ {
		out = append(out, i)
	}
	return out
}
