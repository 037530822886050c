package p

import "bytes"

// Rows swaps two rows.
func Rows(s string, n int) (int, int) {
	// The rows start empty.
	row := make([]int, n%300+1) // one more
	var next = make([]int, len(s))
	for i := range s {
		next[i] += row[i%3] + i
		row, next = next, row
	}
	return cap(row), len(next)
}

type counts []uint16

func Sized(n int) int {
	var total counts
	total = make(counts, 0, uint8(n))
	total = append(total, 7)
	return cap(total) + int(total[0])
}

// Fresh starts from zeros each time.
func Fresh(n int) (sum int) {
	for i := 0; i < 3; i++ {
		row := make([]int, n%99)
		row[0] += i
		sum += row[0]
	}
	return sum
}

func Pair(m, n int) bool {
	a, b := make([]byte, m%300), make([]byte, int64(n%300))
	return bytes.Equal(a, b)
}

func Runes(s, t string) string {
	return differing([]rune(s), []rune(t))
}

func differing(a, b []rune) string {
	if len(a) < len(b) {
		return differing(b, a)
	}
	b = b[:len(b)-1]
	return string(a[len(b):]) + string(b[0])
}

type name string

func Bytes(s string) string {
	b := []byte(name(s))
	b[0] = 'x'
	if bytes.HasSuffix(b, b[1:]) {
		return ""
	}
	return string(b)
}
