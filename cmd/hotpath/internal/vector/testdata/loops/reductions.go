package loops

import (
	"errors"
	"math/bits"
)

//hotpath:expand countAboveFast
func countAbove(xs []int64, limit int64) (n int) {
	//hotpath:vector
	for _, x := range xs {
		if x > limit {
			n++
		}
	}
	return n
}

//hotpath:expand countByteFast
func countByte(b []byte, c byte) (n int) {
	//hotpath:vector
	for _, x := range b {
		if x == c {
			n++
		}
	}
	return n
}

//hotpath:expand boundsFast
func bounds(xs []int32) (lo, hi int32) {
	lo, hi = xs[0], xs[0]
	//hotpath:vector
	for _, x := range xs[1:] {
		if x < lo {
			lo = x
		}
		if x > hi {
			hi = x
		}
	}
	return lo, hi
}

//hotpath:expand sumsFast
func sums(a []int8, b []uint16, c []int32) (s int, t uint32, u int64, or uint16, and int8, most int, product uint32, any bool) {
	and, product = -1, 3
	//hotpath:vector
	for _, x := range a {
		s -= int(x)
		and &= x | 0x71
		most = max(most, int(x))
	}
	//hotpath:vector
	for _, x := range b {
		t += uint32(x)
		or |= x &^ 0x0f00
		if x == 3 {
			any = true
		}
	}
	//hotpath:vector
	for i, x := range c {
		u += int64(x) ^ int64(i)
		product *= uint32(x) | 1
	}
	return
}

//hotpath:expand populationFast
func population(a, b []uint64) (n uint64) {
	//hotpath:vector
	for i := range a {
		n += uint64(bits.OnesCount64(a[i] & b[i]))
	}
	return n
}

//hotpath:expand indexFast
func index(xs []uint16, x uint16) int {
	//hotpath:vector
	for i, y := range xs {
		if y == x|0x80 {
			return i
		}
	}
	return -1
}

//hotpath:expand commonPrefixFast
func commonPrefix(a, b []byte) (i int) {
	//hotpath:vector
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	return i
}

var errHigh = errors.New("high")

//hotpath:expand copyUntilFast
func copyUntil(dst, src []byte) (sum, at int, err error) {
	//hotpath:vector
	for i, c := range src {
		if c >= 0xfe {
			at, err = i, errHigh
			break
		}
		dst[i] = c + 1
		sum += int(c)
	}
	return
}

//hotpath:expand checkFast
func check(xs []int32, shift int) {
	//hotpath:vector
	for i, x := range xs {
		if x == -1 {
			panic("minus one")
		}
		xs[i] = x >> shift >> (x>>29&3 - x&1&(x>>4)&(x>>8)&(x>>12))
	}
}
