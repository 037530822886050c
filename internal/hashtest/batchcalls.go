package hashtest

import (
	"bytes"
	"fmt"
	"hash"
	"iter"
	"reflect"
	"slices"
	"testing"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

func (s Suite[T, D]) checkBatches(t *testing.T, batches iter.Seq2[[]int, [][]byte]) {
	r := kerneltest.NewRand(1)
	for owners, msgs := range batches {
		s.checkBatch(t, r, owners, msgs)
	}
}

// checkBatch compares the batch calls with loops over Write and Sum, which other
// tests compare with the reference, and one message with the reference itself.
func (s Suite[T, D]) checkBatch(t *testing.T, r kerneltest.Rand, owners []int, msgs [][]byte) {
	t.Helper()
	looped := func(prefix func(job int) T, tails [][]byte) []byte {
		want := []byte("kept")
		for i := range msgs {
			d := D(new(prefix(i)))
			if tails != nil {
				hash.Hash(d).Write(tails[i])
			}
			want = d.Sum(want)
		}
		return want
	}
	got := s.SumMany([]byte("kept"), msgs)
	expect(t, got, looped(func(int) (zero T) { return zero }, msgs), "SumMany of %d", len(msgs))
	if len(msgs) > 0 {
		want := s.Variants[0].want(msgs[len(msgs)-1])
		expect(t, got[len(got)-len(want):], want, "the last of %d", len(msgs))
	}

	// Streams start empty, or alike, or whole blocks apart, or anyhow.
	start, common, mixed := r.IntN(4), r.Length(8, s.blockSize()), r.IntN(2)
	batched, twins := map[int]D{}, map[int]D{}
	ds := make([]D, len(msgs))
	for i, owner := range owners {
		if batched[owner] == nil {
			d := D(new(T))
			if variant := mixed * r.IntN(len(s.Variants)); variant > 0 {
				d = s.Variants[variant].New().(D)
			}
			if n := []int{0, common, common + r.IntN(3)*s.blockSize(), r.Length(8, s.blockSize())}[start]; n > 0 {
				hash.Hash(d).Write(r.Bytes(n))
			}
			batched[owner], twins[owner] = d, new(*d)
		}
		ds[i] = batched[owner]
	}
	twin := func(job int) T { return *twins[owners[job]] }
	expect(t, s.FinishMany([]byte("kept"), ds, msgs), looped(twin, msgs), "FinishMany of %d", len(msgs))
	for owner, d := range batched {
		if !reflect.ValueOf(*d).Equal(reflect.ValueOf(*twins[owner])) {
			t.Fatalf("FinishMany of %d changed a digest", len(msgs))
		}
	}
	s.WriteMany(ds, msgs)
	for i, owner := range owners {
		hash.Hash(twins[owner]).Write(msgs[i])
	}
	want := looped(twin, nil)
	expect(t, looped(func(job int) T { return *ds[job] }, nil), want, "WriteMany of %d", len(msgs))
	expect(t, s.FinishMany([]byte("kept"), ds, nil), want, "FinishMany of %d with no tails", len(msgs))
}

// Fuzz fuzzes the batch calls on every backend.
func (s Suite[T, D]) Fuzz(f *testing.F) {
	r := kerneltest.NewRand(1)
	for _, count := range []int{0, 3, 20, widestBatch} {
		f.Add(r.Bytes(3*count), r.Bytes(101), uint64(count))
	}
	backends := cpu.HashTunings()
	f.Fuzz(func(t *testing.T, jobs, pattern []byte, seed uint64) {
		owners, msgs := decodeBatch(jobs, pattern)
		for _, b := range backends {
			func() {
				defer b.Select()()
				s.checkBatch(t, kerneltest.NewRand(seed), owners, msgs)
			}()
		}
	})
}

func (s Suite[T, D]) fresh(count int) []D {
	ds := make([]D, count)
	for i := range ds {
		ds[i] = new(T)
	}
	return ds
}

func (s Suite[T, D]) inPlace(t *testing.T) {
	const count = 100
	size := D(new(T)).Size()
	for _, shortest := range []int{size, 1} {
		original := kerneltest.NewRand(2).Bytes(count * size)
		buf, msgs := bytes.Clone(original), make([][]byte, count)
		var want []byte
		for i := range msgs {
			msgs[i] = buf[i*size:][:max(shortest, i%size)]
			want = append(want, s.Variants[0].want(msgs[i])...)
		}
		s.SumMany(buf[:0], msgs)
		expect(t, buf, want, "SumMany")
		copy(buf, original)
		s.FinishMany(buf[:0], s.fresh(count), msgs)
		expect(t, buf, want, "FinishMany")
	}
}

func (s Suite[T, D]) badBatches(t *testing.T) {
	d, dst := D(new(T)), make([]byte, 1024)
	msgs := slices.Repeat([][]byte{[]byte("x")}, 4)
	for name, ds := range map[string][]D{"too few digests": {d}, "nil digest": {d, d, d, nil}} {
		kerneltest.Panics(t, "WriteMany, "+name, func() { s.WriteMany(ds, msgs) })
		kerneltest.Panics(t, "FinishMany, "+name, func() { s.FinishMany(dst[:0], ds, msgs) })
	}
	kerneltest.Panics(t, "FinishMany, tails empty but not nil", func() { s.FinishMany(dst[:0], []D{d}, msgs[:0]) })
	if !reflect.ValueOf(*d).IsZero() || slices.Max(dst) != 0 {
		t.Error("a refused batch wrote something")
	}
}

// afterFault checks that no digest of a call that was cut short gives a sum until it is reset.
func (s Suite[T, D]) afterFault(t *testing.T) {
	damaged, msg := kerneltest.Damaged(t, 1<<17, 1<<16), kerneltest.NewRand(3).Bytes(2000)
	for _, count := range []int{2, widestBatch} {
		ds, msgs, bystander := s.fresh(count), slices.Repeat([][]byte{damaged[:1<<16]}, count), D(new(T))
		msgs[0] = damaged[1<<15:]
		kerneltest.Fault(t, func() { s.WriteMany(ds, msgs) })
		for _, d := range []D{ds[0], ds[1], ds[count-1]} {
			for name, use := range map[string]func(){
				"Write":         func() { hash.Hash(d).Write(nil) },
				"Sum":           func() { d.Sum(nil) },
				"MarshalBinary": func() { marshal(t, d) },
				"WriteMany":     func() { s.WriteMany([]D{bystander, d}, [][]byte{msg, msg}) },
				"FinishMany":    func() { s.FinishMany(nil, []D{d}, nil) },
				"SumParts":      func() { _, _ = d.SumParts(nil, bytes.NewReader(msg), 10, 1) },
			} {
				kerneltest.Panics(t, name, use)
			}
		}
		for _, d := range ds {
			d.Reset()
		}
		ds[0] = bystander
		s.WriteMany(ds, slices.Repeat([][]byte{msg}, count))
		expect(t, s.FinishMany(nil, ds, nil), bytes.Repeat(s.Variants[0].want(msg), count), "after Reset")
	}
}

// calls yields every way to reach a kernel, each with an input for all its streams.
func (s Suite[T, D]) calls(yield func(string, func(input []byte)) bool) {
	_ = yield("Sum", func(input []byte) { s.Variants[0].Sum(input) }) &&
		yield("Write", func(input []byte) { hash.Hash(D(new(T))).Write(input) })
	for _, count := range []int{1, 5, 40} {
		repeated := func(input []byte) [][]byte { return slices.Repeat([][]byte{input}, count) }
		_ = yield(fmt.Sprint("SumMany of ", count), func(input []byte) { s.SumMany(nil, repeated(input)) }) &&
			yield(fmt.Sprint("WriteMany of ", count), func(input []byte) { s.WriteMany(s.fresh(count), repeated(input)) }) &&
			yield(fmt.Sprint("FinishMany of ", count), func(input []byte) { s.FinishMany(nil, s.fresh(count), repeated(input)) })
	}
}

func (s Suite[T, D]) bounded(t *testing.T) {
	for name, call := range s.calls {
		kerneltest.Bounded(t, name, cpu.AVX2, call)
	}
}

// Races checks that the race detector learns what the kernels read.
func (s Suite[T, D]) Races(t *testing.T) {
	kerneltest.Races(t, func(check func(string, *byte, func())) {
		for _, b := range cpu.HashBackends() {
			restore := b.Select()
			for name, call := range s.calls {
				for _, size := range []int{1000, 20000} {
					input := make([]byte, size)
					check(fmt.Sprintf("%s, %s, %d bytes", b.Name, name, size), &input[size/2], func() { call(input) })
				}
			}
			restore()
		}
	})
}

// Benchmark measures SumMany on every backend.
func (s Suite[T, D]) Benchmark(b *testing.B) {
	for _, c := range []struct{ count, size int }{{1, 64}, {1, 16 << 10}, {960, 64}, {96, 16 << 10}} {
		b.Run(fmt.Sprintf("%dx%d", c.count, c.size), func(b *testing.B) {
			msgs := slices.Collect(slices.Chunk(kerneltest.NewRand(1).Bytes(c.count*c.size), c.size))
			sums := s.SumMany(nil, msgs)
			kerneltest.Each(b, cpu.HashBackends(), func(b *testing.B) {
				b.SetBytes(int64(c.count * c.size))
				b.ReportAllocs()
				for b.Loop() {
					s.SumMany(sums[:0], msgs)
				}
			})
		})
	}
}
