package md5

import (
	"crypto/md5"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func TestRungsAgree(t *testing.T) {
	data := kerneltest.NewRand(1).Bytes(5 * blockSize)
	for n := range len(data) + 1 {
		for _, r := range Rungs {
			if got, want := r.Sum(data[:n]), md5.Sum(data[:n]); got != want {
				t.Fatalf("%s, %d bytes: got %x, want %x", r.Name, n, got, want)
			}
		}
	}
}

func BenchmarkSum(b *testing.B) {
	msg := make([]byte, 8<<10)
	for _, r := range Rungs {
		b.Run(r.Name, func(b *testing.B) {
			b.SetBytes(int64(len(msg)))
			for b.Loop() {
				r.Sum(msg)
			}
		})
	}
}

func TestSumEach(t *testing.T) {
	for _, n := range []int{0, 64, 65, 200, 1000} {
		var msgs [16][]byte
		for i := range msgs {
			msgs[i] = kerneltest.NewRand(uint64(i)).Bytes(n + i/12*70)
		}
		for i, got := range SumEach(&msgs) {
			if want := Rungs[0].Sum(msgs[i]); got != want {
				t.Errorf("message %d of %d bytes: got %x, want %x", i, len(msgs[i]), got, want)
			}
		}
	}
}
