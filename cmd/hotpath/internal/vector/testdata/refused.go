package loops

import (
	"math"
	"strings"
	"unsafe"
)

// Each loop is refused at the line that says why.

func floatSum(xs []float32) (sum float32) {
	//hotpath:vector
	for _, x := range xs {
		sum += x // would round otherwise.*sums\[i%16\] \+= x
	}
	return sum
}

func floatProduct(xs []float64) (p float64) {
	//hotpath:vector
	for _, x := range xs {
		p *= x // p would round otherwise
	}
	return p
}

func floatCompare(xs []float64) (most float64) {
	//hotpath:vector
	for _, x := range xs {
		if x > most { // order of the comparisons; use the built-in min or max
			most = x
		}
	}
	return most
}

func readsSums(xs []float64) (sums [8]float64) {
	//hotpath:vector
	for i := range xs { // reads its partial sums
		sums[i%8] += sums[0]
	}
	return sums
}

func prefixSum(xs []int) {
	//hotpath:vector
	for i := 1; i < len(xs); i++ {
		xs[i] += xs[i-1] // what the turn before it has written
	}
}

func runningSum(xs []int) {
	sum := 0
	//hotpath:vector
	for i, x := range xs {
		sum += x // each turn needs sum from the turn before
		xs[i] = sum
	}
}

func lastValue(xs []int) (last int) {
	//hotpath:vector
	for i, x := range xs {
		last = x + 1 // last keeps the value of the last turn
		xs[i] = last
	}
	return last
}

func gather(dst, index []int, table *[256]int) {
	//hotpath:vector
	for i, j := range index {
		dst[i] = table[j&255] // gathers are not compiled; .*at most 64 bytes
	}
}

func histogram(xs []byte, counts *[8]int) {
	//hotpath:vector
	for _, x := range xs {
		counts[x&7]++ // store goes to an element that depends on the data
	}
}

func foreignCall(xs []float64) {
	//hotpath:vector
	for i, x := range xs {
		xs[i] = math.Exp(x) // the loop calls math.Exp
	}
}

//go:noinline
func kept(x int) int { return x }

func keptCall(xs []int) {
	//hotpath:vector
	for i, x := range xs {
		xs[i] = kept(x) // calls kept \(kept is not inlined: it is marked //go:noinline\)
	}
}

func appends(xs []int) (out []int) {
	//hotpath:vector
	for _, x := range xs {
		out = append(out, x) // the loop calls append
	}
	return out
}

func runes(s string) (n int) {
	//hotpath:vector
	for _, r := range s { // ranges over runes
		n += int(r)
	}
	return n
}

func byVariable(xs []int, d int) {
	//hotpath:vector
	for i := range xs {
		xs[i] /= d // divided by a variable
	}
}

func unevenInner(xs []uint) {
	//hotpath:vector
	for i, x := range xs {
		for x > 1 { // count of an inner loop depends on what the turn computes
			x >>= 1
		}
		xs[i] = x
	}
}

func storesPointers(dst, src []*int) {
	//hotpath:vector
	for i := range src {
		dst[i] = src[i] // stores a pointer
	}
}

func guardedIndex(dst, src []int) {
	//hotpath:vector
	for i := range src {
		if i > 0 {
			dst[i] = src[i-1] // out of range.*first turn; start the loop
		}
	}
}

func nested(rows [][]int) {
	//hotpath:vector
	for _, row := range rows {
		//hotpath:vector
		for j := range row { // within another
			row[j]++
		}
	}
}

func generic[T int32 | int64](xs []T) {
	//hotpath:vector
	for i := range xs {
		xs[i]++ // size of \[\]T is not known; put //hotpath:expand on a function that calls
	}
}

func readsAhead(p []*byte, stop []bool) (n int) {
	//hotpath:vector
	for i := range p {
		s := unsafe.Slice(p[i], 8) // may end early
		if stop[i] {
			break
		}
		n += int(s[7])
	}
	return n
}

func foreignType(list []strings.Builder, out []int) {
	//hotpath:vector
	for i := range out {
		_ = &list[i] // may have another layout
		out[i] = 1
	}
}

func idle(n int) {
	//hotpath:vector
	for i := 0; i < n; i++ { // stores nothing
	}
}

func sumsAsOperand(xs []float32) (sums [8]float32, most float32) {
	//hotpath:vector
	for i, x := range xs { // reads its partial sums
		sums[i%8] += x
		most = max(most, sums[3])
	}
	return sums, most
}

func changingTable(dst, src []uint8, t *[1]uint8) {
	//hotpath:vector
	for i := range src { // every turn writes the same elements
		t[0]++
		dst[i] = t[src[i]>>7]
	}
}

func farApart(xs []int64) {
	//hotpath:vector
	for i := range xs { // more than 1073741824 bytes apart
		xs[i] = xs[i+300_000_000]
	}
}

func readByNextStart(xs []int, n int) {
	k := 0
	for range n {
		//hotpath:vector
		for i := k; i < len(xs); i++ {
			k = xs[i] & 3 // k keeps the value of the last turn
			xs[i]++
		}
	}
}

func readOnTheWayOut(xs, ys []int) {
	prev := 0
	//hotpath:vector
	for i := range xs {
		if ys[i] = prev; xs[i] == 0 {
			return
		}
		ys[i], prev = 0, xs[i]+1 // each turn needs prev
	}
}

func channel(xs []int, s *struct{ c chan int }) {
	//hotpath:vector
	for i := range xs {
		xs[i] = len(s.c) // a map, a channel|has no name
	}
}

func setsString(xs []int, s string) string {
	//hotpath:vector
	for i := range xs { // puts another slice or string in s
		xs[i]++
		s = "seen"
	}
	return s
}

func floatTable(xs []float32, at []uint8, table *[64]float32) {
	//hotpath:vector
	for i := range xs {
		xs[i] = table[at[i]&63] // gathers are not compiled
	}
}

func copyAfterAnd(dst, src []byte) (n int) {
	//hotpath:vector
	for i := range src {
		if src[i] > 9 && copy(dst[i:i+1], src[i:]) == 1 { // copy is called after
			n++
		}
	}
	return n
}

func copyInCase(dst, src []byte) (n int) {
	//hotpath:vector
	for i := range src {
		switch int(src[i]) { // copy is called after
		case 0, copy(dst[i:i+1], src[i:]):
			n++
		}
	}
	return n
}

func counterAddress(xs []int) {
	//hotpath:vector
	for i := range xs {
		var first *int
		for j := 0; j < 3; j++ { // each turn has another
			if j == 0 {
				first = &j
			}
		}
		xs[i] += *first
	}
}

func neverStored(xs []int, p *int) {
	//hotpath:vector
	for i := 1; i < len(xs); i++ { // a store that no turn reaches
		if xs[i]++; i == 0 {
			*p = 1
		}
	}
}

func neverStoredWithin(xs, ys []int, n int) {
	//hotpath:vector
	for i := range xs {
		for j := 1; j < n; j++ { // a store that no turn reaches
			if xs[i] *= 3; j == 0 {
				ys[i] = 1
			}
		}
	}
}

func sumsApart(xs []float32) (sums [8][2]float32) {
	//hotpath:vector
	for i, x := range xs {
		if i&15 < 8 {
			sums[i&15][0] += x // cannot follow the order
		}
	}
	return sums
}
