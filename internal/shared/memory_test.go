package shared_test

import (
	"bytes"
	"hash"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/race"
	"github.com/hotpath/hotpath/internal/shared"
	"github.com/hotpath/hotpath/md5"
	"github.com/hotpath/hotpath/sha256"
)

// collectChunks fails unless every chunk can be collected.
func collectChunks(t *testing.T) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); shared.LiveChunks() > 0; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("%d chunks are still alive", shared.LiveChunks())
		}
	}
}

func TestDroppedStreamsAreCollected(t *testing.T) {
	for _, a := range thatShare() {
		postponed(t, a, 40, 20_000)
	}
	if shared.LiveChunks() == 0 {
		t.Error("no chunk was taken")
	}
	collectChunks(t)
	together(20, func(i int) { exercise(t, i, 20) }) // meets the dead in the queues
}

func TestLoneStreamCopiesNothing(t *testing.T) {
	time.Sleep(50 * time.Millisecond) // for the news of earlier tests' crowds to pass
	collectChunks(t)
	for _, a := range algorithms {
		p := a.pair()
		for i, chunk := range slices.Collect(slices.Chunk(pattern, 40_000)) {
			if p.write(t, chunk); i < 5 {
				time.Sleep(time.Millisecond)
			}
		}
		p.write(t, pattern)
		p.check(t)
	}
	if n := shared.LiveChunks(); n > 0 {
		t.Errorf("%d chunks were taken", n)
	}
}

func TestShortMessagesTakeNoChunk(t *testing.T) {
	collectChunks(t)
	together(200, func(i int) {
		h := algorithms[i%len(algorithms)].shared()
		for range 2 {
			for p := range slices.Chunk(pattern[:shared.ChunkSize], 4096) {
				h.Write(p)
				runtime.Gosched()
			}
			h.Reset()
		}
	})
	if n := shared.LiveChunks(); n > 0 {
		t.Errorf("%d chunks were taken", n)
	}
}

var escaped hash.Hash

func TestShortMessagesAllocateAsPlainOnes(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector changes what is allocated")
	}
	allocations := func(newHash func() hash.Hash) float64 {
		return testing.AllocsPerRun(10, func() {
			escaped = newHash()
			escaped.Write(pattern[:4096])
			escaped.Sum(nil)
		})
	}
	for _, a := range algorithms {
		if got, want := allocations(a.shared), allocations(a.plain); got > want {
			t.Errorf("%s: %v allocations, want %v", a.name, got, want)
		}
	}
}

func TestWithoutLanesItIsADigest(t *testing.T) {
	defer cpu.HashBackends()[0].Select()()
	if _, ok := md5.NewShared().(*md5.Digest); !ok {
		t.Errorf("got %T", md5.NewShared())
	}
}

func TestSHA256SharesOnlyWhereItGains(t *testing.T) {
	kerneltest.Each(t, cpu.HashBackends(), func(t *testing.T) {
		want := lanes.SHA256.Width() > 1 && (cpu.AVX512 || !cpu.SHANI && !cpu.SHA2)
		if _, plain := sha256.NewShared().(*sha256.Digest); plain == want {
			t.Errorf("got %T", sha256.NewShared())
		}
	})
}

func heapInUse() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestOpenStreamsStayWithinTheBound(t *testing.T) {
	streams := make([]hash.Hash, 100_000)
	for i := range streams {
		streams[i] = algorithms[i%len(algorithms)].shared()
	}
	collectChunks(t)
	before := heapInUse()
	synctest.Test(t, func(*testing.T) {
		together(100, func(first int) {
			for i := first; i < len(streams); i += 100 {
				if shared.Share(streams[i]); i < scaled(300) {
					for p := range slices.Chunk(pattern[:300_000], 50_000) {
						time.Sleep(time.Millisecond)
						streams[i].Write(p)
					}
				}
				streams[i].Write(pattern[:100])
			}
		})
	})
	if grown := heapInUse() - before; grown > 64<<20 || shared.LiveChunks() > shared.MaxChunks {
		t.Errorf("the heap grew by %d bytes, with %d chunks", grown, shared.LiveChunks())
	}
	runtime.KeepAlive(streams)
}

// Batches soon free the chunks of stalled streams, so it takes many groups,
// each too small for a batch, to use them all up.
func TestPastTheBoundStreamsHashForThemselves(t *testing.T) {
	var stalled []*pair
	held := 0
	for range shared.MaxChunks/15 + 2 {
		stalled = append(stalled, postponed(t, watched(func([][]byte) {}), 15, 100)...)
	}
	for _, p := range stalled {
		held += len(shared.Chunks(p.got))
	}
	if live := shared.LiveChunks(); held > live || live > shared.MaxChunks || !race.Enabled && held < shared.Allowance()-100 {
		t.Errorf("streams hold %d of %d chunks, and the bound is %d", held, live, shared.MaxChunks)
	}
	together(30, func(i int) { exercise(t, i, 30) })
	for _, p := range stalled {
		p.check(t)
	}
}

func TestInputIsCleared(t *testing.T) {
	for _, a := range thatShare() {
		for name, end := range map[string]func(hash.Hash){"Reset": hash.Hash.Reset, "Sum": func(h hash.Hash) { h.Sum(nil) }} {
			for _, streams := range []int{1, 3} {
				var chunks [][]byte
				pairs := postponed(t, a, streams, 20_000)
				for _, p := range pairs {
					chunks = append(chunks, shared.Chunks(p.got)...)
				}
				for _, p := range pairs {
					end(p.got)
				}
				for _, c := range chunks {
					if bytes.Count(c, []byte{0}) != len(c) {
						t.Errorf("%s: input is left after %s of %d streams", a.name, name, streams)
					}
				}
			}
		}
	}
}
