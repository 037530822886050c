package shared_test

import (
	stdmd5 "crypto/md5"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/hotpath/hotpath/internal/kerneltest"
	"github.com/hotpath/hotpath/internal/shared"
	"github.com/hotpath/hotpath/md5"
)

// watched returns MD5 with 16 lanes, which calls after when each batch has been hashed.
func watched(after func(inputs [][]byte)) algorithm {
	return algorithm{"watched", withLanes(16, func(ds []*md5.Digest, ps [][]byte) {
		md5.WriteMany(ds, ps)
		after(ps)
	}), stdmd5.New}
}

// postponed returns streams that each have a backlog of n bytes.
func postponed(t *testing.T, a algorithm, streams, n int) []*pair {
	pairs := make([]*pair, streams)
	for i := range pairs {
		pairs[i] = a.pair()
		if !shared.Share(pairs[i].got) {
			t.Fatal(a.name, "does not share")
		}
		pairs[i].write(t, pattern[i:][:n])
	}
	return pairs
}

// The bubble's clock makes the streams slow, whatever the machine.
func TestSlowStreamsFillLanes(t *testing.T) {
	var inLanes atomic.Int64
	a := watched(func(inputs [][]byte) {
		for _, p := range inputs {
			if len(inputs) >= 8 {
				inLanes.Add(int64(len(p)))
			}
		}
	})
	const streams = 32
	synctest.Test(t, func(t *testing.T) {
		together(streams, func(i int) {
			p := a.pair()
			time.Sleep(time.Duration(i))
			for chunk := range slices.Chunk(pattern, shared.ChunkSize) {
				time.Sleep(4 * time.Millisecond)
				p.write(t, chunk)
			}
			p.check(t)
		})
	})
	if got, all := inLanes.Load(), int64(streams*len(pattern)); got < all*3/4 {
		t.Errorf("%d of %d bytes went in batches of 8 or more", got, all)
	}
}

// Streams that never block meet only by yielding. A busy machine can make them
// give that up for a while, hence the attempts.
func TestFastStreamsFillLanes(t *testing.T) {
	quickest := time.Hour
	for range 20 {
		start := time.Now()
		md5.Sum(pattern[:shared.ChunkSize])
		quickest = min(quickest, time.Since(start))
	}
	if quickest > shared.SlowChunk/4 {
		t.Skipf("a chunk takes %v to hash, as under an emulator, so no stream is fast", quickest)
	}
	setProcs(t, 1)
	for range 20 {
		shared.ForgetLedger()
		var full atomic.Bool
		a := watched(func(inputs [][]byte) { full.CompareAndSwap(false, len(inputs) == 16) })
		together(32, func(int) { a.shared().Write(pattern[:512<<10]) })
		if full.Load() {
			return
		}
	}
	t.Error("no batch had all its lanes filled")
}

// strangers runs goroutines that only compute, until the test ends.
func strangers(t *testing.T, n int) {
	var done atomic.Bool
	var all sync.WaitGroup
	for range n {
		all.Go(func() {
			for !done.Load() {
			}
		})
	}
	t.Cleanup(func() {
		done.Store(true)
		all.Wait()
		shared.ForgetLedger()
	})
}

func TestShortMessagesNeverYieldToStrangers(t *testing.T) {
	setProcs(t, 2)
	shared.ForgetLedger()
	strangers(t, 3)
	g := newGroup(shape{Width: 16, Least: 3}, md5.WriteMany)
	together(4, func(int) {
		for range 8 {
			time.Sleep(time.Millisecond)
			g.New(md5.Digest{}).Write(pattern[:256<<10])
		}
	})
	if n := g.Yields(); n > 0 {
		t.Errorf("%d yields", n)
	}
}

func TestAWaitBehindStrangersBansYields(t *testing.T) {
	setProcs(t, 1)
	shared.ForgetLedger()
	strangers(t, 4)
	h := withLanes(16, md5.WriteMany)()
	for deadline := time.Now().Add(2 * time.Minute); !shared.Banned(); {
		if h.Write(pattern); time.Now().After(deadline) {
			t.Fatal("no ban")
		}
	}
}

func TestManyGoroutinesKeepTheirStacks(t *testing.T) {
	var traceback string
	a := watched(func([][]byte) { traceback = string(debug.Stack()) })
	end := make(chan bool)
	defer close(end)
	for _, idle := range []int{0, shared.FewGoroutines} {
		for range idle {
			go func() { <-end }()
		}
		for _, p := range postponed(t, a, 6, 5000) {
			p.check(t)
		}
		if ownStack := strings.Contains(traceback, ".Sum("); traceback == "" || ownStack != (idle == 0) {
			t.Errorf("beside %d goroutines the batch ran in\n%s", idle, traceback)
		}
	}
	t.Run("panic", TestPanicInABatchHarmsNobody)
}

// Below its least count a batch call is a loop, which is not worth a copy.
func TestTooFewSlowStreamsCopyNothing(t *testing.T) {
	const least = 7
	for streams, wantCopies := range map[int]bool{least - 1: false, least: true} {
		g := newGroup(shape{Width: 16, Least: least}, md5.WriteMany)
		var copied atomic.Bool
		synctest.Test(t, func(*testing.T) {
			together(streams, func(i int) {
				h := g.New(md5.Digest{})
				time.Sleep(time.Duration(i))
				for chunk := range slices.Chunk(pattern[:8*shared.ChunkSize], shared.ChunkSize) {
					time.Sleep(4 * time.Millisecond)
					h.Write(chunk)
					copied.CompareAndSwap(false, shared.Chunks(h) != nil)
				}
			})
		})
		if copied.Load() != wantCopies {
			t.Errorf("%d streams: copied is %v", streams, copied.Load())
		}
	}
}

func TestStalledStreamsHoldUpNobody(t *testing.T) {
	for _, a := range thatShare() {
		stalled := postponed(t, a, 50, 20_000)
		active := postponed(t, a, 1, 20_000)[0]
		active.write(t, pattern)
		active.check(t)
		for _, p := range stalled {
			p.write(t, pattern[:100])
			p.check(t)
		}
	}
}

func TestPanicInABatchHarmsNobody(t *testing.T) {
	broken := true
	pairs := postponed(t, watched(func([][]byte) {
		if broken {
			panic("after every digest has changed")
		}
	}), 6, 5000)
	kerneltest.Panics(t, "Sum", func() { pairs[0].got.Sum(nil) })
	broken = false
	together(len(pairs), func(i int) { pairs[i].check(t) })
}

// Only the goroutine that passes bad memory can be ready to recover from it.
func TestFaultInWriteHarmsNobody(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("no guard pages")
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	mem := kerneltest.Guarded(t, 4096)
	pastTheEnd := unsafe.Slice(&mem[len(mem)-1000], 2000)
	for _, a := range thatShare() {
		for _, before := range []int{0, 5000} {
			others, faulty := postponed(t, a, 5, 5000), postponed(t, a, 1, before)[0]
			kerneltest.Panics(t, a.name, func() { faulty.got.Write(pastTheEnd) })
			for _, p := range append(others, faulty) {
				p.write(t, pattern[:100])
				p.check(t)
			}
		}
	}
}
