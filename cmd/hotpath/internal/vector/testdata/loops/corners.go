package loops

import (
	"math/bits"
	"sync"
)

// The test that ends the inner loop may panic.
//
//hotpath:expand lastTestFast
func lastTest(rows [][]byte, out []uint32) {
	//hotpath:vector
	for i, row := range rows {
		var h uint32
		for j := 0; len(row[j:]) >= 4; j += 8 {
			h = h*3 + uint32(row[j])
		}
		out[i] = h
	}
}

// n and done are also names in a guard, as U1 is in the forms that write one.
type (
	n    uint16
	done struct {
		lock  sync.Mutex
		total n
		xs    []n
	}
)

//hotpath:expand sumU16Fast
func sumU16(d *done, odd bool) (sum n) {
	//hotpath:vector
	for _, x := range d.xs {
		if sum += x; odd {
			d.total ^= x
		}
	}
	return sum
}

//hotpath:expand narrowCountersFast
func narrowCounters(s string, b []byte, count uint8) (string, int) {
	total := 0
	//hotpath:vector
	for ; len(s) >= 2; s = s[2:] {
		total += int(s[1])
	}
	//hotpath:vector
	for i := range count {
		b[i] += i
	}
	return s, total
}

// Only each turn's own check shows that key has a first element.
//
//hotpath:expand sharedKeyFast
func sharedKey(rows [][]byte, key []uint32, out []uint32) {
	key = key[: len(key)&1 : len(key)&1]
	if len(key) == 0 {
		key = nil
	}
	//hotpath:vector
	for i := range rows {
		out[i] += key[:min(len(rows[i]), 1)][0]
	}
}

// The guard checks each constant that is not the same on every target, once.
//
//hotpath:expand signsFast
func signs(xs []int) {
	//hotpath:vector
	for i, x := range xs {
		xs[i] = x>>(bits.UintSize-1) + x&(bits.UintSize-1)
	}
}

//hotpath:expand manySumsFast
//go:noinline
func manySums(x []float64, y []float32) (a [16]float64, b [64]float32) {
	//hotpath:vector
	for i, v := range x {
		a[i%16] += v
	}
	//hotpath:vector
	for i, v := range y {
		b[i&63] += v
	}
	return a, b
}

// A number that is stored in a wider type does not bring its neighbours along.
//
//hotpath:expand widenedFast
func widened(a []uint16, b []uint32, c []uint64, src []byte, rows [][5]uint32) (sum byte) {
	//hotpath:vector
	for i := range len(src) / 2 {
		a[i] = uint16(src[2*i])
	}
	//hotpath:vector
	for i := range len(src) - 1 {
		b[i] = uint32(src[i])
		sum += src[i+1]
	}
	//hotpath:vector
	for i := range rows {
		c[i] = uint64(rows[i][1])
	}
	return sum
}

const letters = "abcdefghijklmnop"

// The constant in the loop hides the package's.
//
//hotpath:expand ownLettersFast
func ownLetters(b []byte) {
	//hotpath:vector
	for i, c := range b {
		b[i] = letters[c>>4]
		const letters = "ZYXWVUTSRQPONMLK"
		b[i] += 3 * letters[c&15]
	}
}

// The inner loop's count reads rows[i], which the first part of its test does not show to exist.
//
//hotpath:expand lateCountFast
func lateCount(xs, ys []int32, rows [][]int32) {
	if len(xs)%2 == 0 {
		rows = nil
	}
	//hotpath:vector
	for i := range xs {
		for j := 0; len(ys[j:]) > 0 && j < len(rows[i]); j++ {
			xs[i] += ys[j]
		}
	}
}
