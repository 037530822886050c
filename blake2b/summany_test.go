package blake2b

import (
	"hash"
	"slices"
	"testing"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/hashtest"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

// testVariants are the plain hash, a keyed one, and some with any parameters.
var testVariants = func() (variants []hashtest.Variant) {
	r := kerneltest.NewRand(5)
	for _, p := range []Params{{}, {Key: []byte("key")}, randomParams(r, true), randomParams(r, true), randomParams(r, true)} {
		variants = append(variants, hashtest.Variant{
			New: func() hash.Hash {
				d := new(Digest)
				if err := d.Init(p); err != nil {
					panic(err)
				}
				return d
			},
			Reference: func(msg []byte) []byte { return referenceSum(p, msg) },
		})
	}
	variants[0].Sum = func(msg []byte) []byte {
		digest := make([]byte, Size)
		sum(digest, msg)
		return digest
	}
	return variants
}()

func appendSums(dst []byte, msgs [][]byte) []byte { return new(Digest).SumMany(dst, msgs) }

func TestSumManyAfterAPrefix(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		r := kerneltest.NewRand(1)
		for n := range 200 {
			p, prefix := randomParams(r, true), r.Bytes(r.IntN(2)*r.Length(9, BlockSize))
			d := newDigest(t, p)
			d.Write(prefix)
			before, length := *d, r.Length(9, BlockSize)
			var msgs [][]byte
			var want []byte
			for range n % 40 {
				if n%3 == 0 {
					length = r.Length(9, BlockSize)
				}
				msgs = append(msgs, r.Bytes(length))
				want = append(want, referenceSum(p, prefix, msgs[len(msgs)-1])...)
			}
			expect(t, d.SumMany(nil, msgs), want, "%d messages after %d bytes, %+v", len(msgs), len(prefix), p)
			if *d != before {
				t.Fatal("SumMany changed its receiver")
			}
		}
	})
}

func TestSumManyOfShortMessages(t *testing.T) {
	const most = 4*leafCount + 3
	var fences [most + 1][]byte
	for i := range fences {
		fences[i] = kerneltest.Guarded(t, most*Size)
	}
	cut := func(i, n int, atEnd bool) []byte {
		if atEnd {
			return fences[i][len(fences[i])-n:]
		}
		return fences[i][:n:n]
	}
	eachBackend(t, func(t *testing.T) {
		r := kerneltest.NewRand(6)
		for n := range 8 * most {
			p, longest, atEnd := randomParams(r, true), 1+r.IntN(BlockSize+1), r.IntN(2) == 0
			p.Size = 16 * (1 + r.IntN(Size/16))
			msgs := make([][]byte, 1+n%most)
			var want []byte
			for i := range msgs {
				msgs[i] = cut(i, longest-r.IntN(2)*r.IntN(longest+1), atEnd)
				copy(msgs[i], r.Bytes(len(msgs[i])))
				want = append(want, referenceSum(p, msgs[i])...)
			}
			expect(t, newDigest(t, p).SumMany(cut(most, len(want), atEnd)[:0], msgs), want, "%d messages of up to %d bytes, %+v", len(msgs), longest, p)
		}
	})
}

func FuzzParallelAndExtendable(f *testing.F) {
	f.Add(kerneltest.NewRand(1).Bytes(3000), uint64(1))
	backends := cpu.HashTunings()
	f.Fuzz(func(t *testing.T, msg []byte, seed uint64) {
		msg = msg[:min(len(msg), 4096)]
		for _, b := range backends {
			func() {
				defer b.Select()()
				checkParallel(t, kerneltest.NewRand(seed), msg)
				checkXOF(t, kerneltest.NewRand(seed), msg[:len(msg)/16], make([]byte, len(msg)))
			}()
		}
	})
}

func TestParallelCallsAreBounded(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		kerneltest.Bounded(t, "Parallel", cpu.AVX2, func(input []byte) { new(Parallel).Write(input) })
	})
}

func TestOtherRacesAreNoticed(t *testing.T) {
	kerneltest.Races(t, func(check func(string, *byte, func())) {
		input := make([]byte, 20000)
		var digests [2 * Size]byte
		sumShort := func() { new(Digest).SumMany(digests[:0], [][]byte{input[:9], input[:9]}) }
		check("short messages", &input[3], sumShort)
		// The detector keeps four accesses to a word, so stores of its earlier bytes can push out the racing one.
		check("their digests", &digests[8], sumShort)
		check("Parallel", &input[len(input)/2], func() { new(Parallel).Write(input) })
	})
}

func TestCounterCarries(t *testing.T) {
	msg := kerneltest.NewRand(3).Bytes(4 * BlockSize)
	eachBackend(t, func(t *testing.T) {
		for _, low := range []word{^word(0) - BlockSize + 1, ^word(0) - 2*BlockSize + 1, ^word(0)>>1 - BlockSize + 1} {
			for _, n := range []int{1, BlockSize - 1, BlockSize, BlockSize + 1, 2 * BlockSize, 2*BlockSize + 1, len(msg)} {
				d := newDigest(t, Params{})
				d.s.t = [2]word{low, 7}
				want := referenceResume(d.s.h, d.s.t, msg[:n], false)
				for _, count := range []int{1, leafCount, 2 * leafCount, maxLanes} {
					msgs := slices.Repeat([][]byte{msg[:n]}, count)
					expect(t, d.SumMany(nil, msgs), slices.Repeat(want, count), "%d x %d bytes from %#x", count, n, low)
				}
			}
		}
	})
}

func TestStress(t *testing.T) {
	const count = 40
	data := [3000]byte(kerneltest.NewRand(4).Bytes(3000))
	var want []byte
	for i := range count {
		want = append(want, referenceSum(Params{}, data[i*70:])...)
	}
	want = append(want, referenceParallel(Params{}, data[:])...)
	var shared Digest
	eachBackend(t, func(t *testing.T) {
		kerneltest.Stress(t, func() {
			onStack := data
			var msgs [count][]byte
			var sums [(count + 1) * Size]byte
			for i := range msgs {
				msgs[i] = onStack[i*70:]
			}
			var p Parallel
			p.Write(onStack[:])
			if !slices.Equal(p.Sum(shared.SumMany(sums[:0], msgs[:])), want) {
				t.Error("wrong sum")
			}
		})
	})
}
