package md5

import (
	"bytes"
	"testing"

	"github.com/hotpath/hotpath/internal/hashtest"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

var suite = hashtest.Suite[Digest, *Digest]{
	Variants: testVariants, SumMany: appendSums, WriteMany: WriteMany, FinishMany: FinishMany,
}

func TestConformance(t *testing.T)     { suite.Run(t) }
func TestRacesAreNoticed(t *testing.T) { suite.Races(t) }
func FuzzBatches(f *testing.F)         { suite.Fuzz(f) }
func BenchmarkSumMany(b *testing.B)    { suite.Benchmark(b) }

// The suite calls through function values, which move buffers to the heap. The
// tests below need them on the stack.

func TestBatchesStayOnTheStack(t *testing.T) {
	hashtest.Each(t, func(t *testing.T) {
		kerneltest.NoAllocs(t, "WriteMany and FinishMany", func() {
			var msg [300]byte
			var sums [4 * Size]byte
			var a, b, c Digest
			ds, msgs := []*Digest{&a, &b, &c, &a}, [][]byte{msg[:], msg[1:], msg[:3], msg[70:]}
			WriteMany(ds, msgs)
			FinishMany(sums[:0], ds, msgs)
			FinishMany(sums[:0], ds, nil)
		})
		const size = 400 << 10
		r := bytes.NewReader(make([]byte, size))
		kerneltest.NoAllocs(t, "SumParts", func() {
			var sums [4 * Size]byte
			var d Digest
			for _, partSize := range []int64{size / 4, size / 3} {
				if _, err := d.SumParts(sums[:0], r, size, partSize); err != nil {
					t.Error(err)
				}
			}
		})
	})
}

func TestBatchesOnMovingStacks(t *testing.T) {
	const count = 70
	data := [3000]byte(kerneltest.NewRand(3).Bytes(3000))
	var want []byte
	for i := range count {
		want = append(want, testVariants[0].Sum(append(bytes.Clone(data[i*40:]), data[:200]...))...)
	}
	hashtest.Each(t, func(t *testing.T) {
		kerneltest.Stress(t, func() {
			onStack := data
			var digests [count]Digest
			var ds [count]*Digest
			var msgs, tails [count][]byte
			var sums [count * Size]byte
			for i := range count {
				ds[i], msgs[i], tails[i] = &digests[i], onStack[i*40:], onStack[:200]
			}
			WriteMany(ds[:], msgs[:])
			if !bytes.Equal(FinishMany(sums[:0], ds[:], tails[:]), want) {
				t.Error("wrong sum")
			}
		})
	})
}
