package aescbc

import (
	"bytes"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

// The method is that of Reparaz, Balasch and Verbauwhede, "Dude, is my code
// constant time?": time two classes of input in random order, and compare them
// with Welch's t-test, also with the slowest samples left out.

const (
	timingSamples = 200_000
	callsInSample = 32 // the clock is too coarse for one call
	leakThreshold = 10 // of |t|; noise stays below about 4.5
)

// largestT returns the greatest |t| between f's times on inputs of class 0 and class 1.
func largestT(input func(class int) []byte, f func([]byte)) float64 {
	r := kerneltest.NewRand(20)
	classes, times := make([]int, timingSamples), make([]float64, timingSamples)
	var inputs []byte
	for i := range classes {
		classes[i] = r.IntN(2)
		inputs = append(inputs, input(classes[i])...)
	}
	size := len(inputs) / timingSamples
	buf := make([]byte, size)
	for i := range times {
		copy(buf, inputs[i*size:])
		start := time.Now()
		for range callsInSample {
			f(buf)
		}
		times[i] = float64(time.Since(start))
	}
	sorted, largest := slices.Sorted(slices.Values(times)), 0.0
	for _, percentile := range []int{50, 75, 90, 99} {
		var n, sum, squares [2]float64
		for i, x := range times {
			if c := classes[i]; x <= sorted[timingSamples/100*percentile] {
				n[c], sum[c], squares[c] = n[c]+1, sum[c]+x, squares[c]+x*x
			}
		}
		mean := func(c int) float64 { return sum[c] / n[c] }
		meanVariance := func(c int) float64 { return (squares[c]/n[c] - mean(c)*mean(c)) / (n[c] - 1) }
		if min(n[0], n[1]) < 2 {
			return math.Inf(1) // the classes do not even overlap
		}
		if mean(0) != mean(1) {
			largest = max(largest, math.Abs(mean(0)-mean(1))/math.Sqrt(meanVariance(0)+meanVariance(1)))
		}
	}
	return largest
}

// commonPrefix leaks, as a careless comparison would.
//
//go:noinline
func commonPrefix(a, b []byte) (n int) {
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

func TestTiming(t *testing.T) {
	if os.Getenv("HOTPATH_TIMING") != "1" {
		t.Skip("set HOTPATH_TIMING=1, on an idle machine")
	}
	r := kerneltest.NewRand(21)
	// damaged returns inputs that differ from b in one byte, which the class picks.
	damaged := func(b []byte, positions ...int) func(int) []byte {
		return func(class int) []byte {
			out := bytes.Clone(b)
			out[positions[class]] ^= byte(1 + r.IntN(255))
			return out
		}
	}
	unpad := func(b []byte) { _, _ = Unpad(b) }
	padding := Pad(nil)
	a := must(NewAEAD(r.Bytes(32)))
	sealed := a.Seal(nil, zeroIV, r.Bytes(20), nil)
	tag := len(sealed) - 16
	open := func(b []byte) { _, _ = a.Open(nil, zeroIV, b, nil) }
	genuine := Message{Key: a.(*AEAD), Nonce: zeroIV, Src: sealed}
	batch, out := []Message{genuine, genuine, genuine, genuine}, make([]byte, 0, 32)
	openMany := func(b []byte) {
		batch[0].Dst, batch[1].Src, batch[2].Src, batch[3].Src = out, b, b, b
		OpenMany(batch)
	}

	for _, c := range []struct {
		name  string
		input func(class int) []byte
		f     func([]byte)
		leaks bool
	}{
		{"Unpad, first or last pad byte wrong", damaged(padding, 0, 14), unpad, false},
		{"Unpad, pad byte wrong or count too large", func(class int) []byte {
			return append(make([]byte, 15), byte(2+class*100+r.IntN(15)))
		}, unpad, false},
		{"Unpad, 1 or 16 bytes of padding", func(class int) []byte { return Pad(r.Bytes(15 * class)) }, unpad, false},
		{"UnpadSize, first or last pad byte wrong", damaged(PadSize(nil, 32), 0, 30), func(b []byte) { _, _ = UnpadSize(b, 32) }, false},
		{"UnpadSize, 1 or 32 bytes of padding", func(class int) []byte { return PadSize(r.Bytes(31*class), 32) }, func(b []byte) { _, _ = UnpadSize(b, 32) }, false},
		{"Open, first or last tag byte wrong", damaged(sealed, tag, tag+15), open, false},
		{"Open, forgery with good or bad padding", damaged(sealed, 0, 15), open, false},
		{"OpenMany, first or last tag byte wrong", damaged(sealed, tag, tag+15), openMany, false},
		{"OpenMany, forgery with good or bad padding", damaged(sealed, 0, 15), openMany, false},
		{"control: early exit", damaged(padding, 0, 14), func(b []byte) { commonPrefix(b, padding) }, true},
		{"control: early exit after a MAC", damaged(sealed, tag, tag+15), func(b []byte) {
			open(b)
			commonPrefix(b[tag:], sealed[tag:])
		}, true},
	} {
		got := largestT(c.input, c.f)
		t.Logf("%s: |t| = %.1f", c.name, got)
		if got > leakThreshold != c.leaks {
			t.Errorf("%s: leak found: %v, want %v", c.name, !c.leaks, c.leaks)
		}
	}
}
