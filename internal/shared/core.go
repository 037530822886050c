package shared

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// maxCores is the number of queues. More cores than this share them.
const maxCores = 64

// padding keeps what different cores write in different cache lines.
type padding [128]byte

var (
	// A sync.Pool hands back what the same processor put in, which is the only
	// way to tell processors apart. Now and then it forgets, and two share a number.
	coreNumbers = sync.Pool{New: func() any { return uint8(coresNumbered.Add(1) % maxCores) }}

	coresNumbered atomic.Uint32
)

// currentCore returns a number below maxCores, which is likely to be the same
// for goroutines that take turns on a processor, and to differ for others.
func currentCore() int {
	n := coreNumbers.Get()
	coreNumbers.Put(n)
	return int(n.(uint8))
}

var epoch = time.Now()

// clock returns a monotonic time. In a synctest bubble it is far in the past.
func clock() time.Duration { return time.Since(epoch) }

const (
	// A yield that wakes an idle processor costs some 10 µs, so a core on which
	// one found nobody tries again only after this long.
	probeInterval = 2 * time.Millisecond

	// A goroutine that yields goes behind all others, and they may each run for
	// 10 ms. To lose time to them puts a core in debt for lossPenalty times as
	// long, and with more than maxDebt its streams stop yielding.
	lossPenalty = 16
	maxDebt     = 20 * time.Millisecond * lossPenalty
)

// A core is where streams that compete for a processor find each other: one
// yields, and the others, seeing it wait, soon yield too. Without that, each
// would run for its whole time slice, far longer than a backlog lasts.
type core struct {
	waiting atomic.Int32  // streams that have yielded here and not yet resumed
	yields  atomic.Uint32 // ever made here
	work    atomic.Int64  // time that streams have run here

	// Readings of the clock.
	nextProbe, audited, debtPaid atomic.Int64

	_ padding
}

func (c *core) worked(d time.Duration) { c.work.Add(int64(max(d, 0))) }

func (c *core) probeIsDue(now time.Duration) bool { return int64(now) >= c.nextProbe.Load() }

// yield lets other goroutines run, unless that has lately cost too much.
func (c *core) yield() {
	start := int64(clock())
	if start < 0 || c.debtPaid.Load()-start > int64(maxDebt) {
		return
	}
	work, yields := c.work.Load(), c.yields.Add(1)
	c.waiting.Add(1)
	runtime.Gosched()
	c.waiting.Add(-1)
	end := int64(clock())

	// Lanes at least halve the work, so streams that keep half of the core lose nothing.
	lost := end - start - 2*(c.work.Load()-work)
	if start >= c.audited.Load() { // yields overlap, and each moment must count once
		c.audited.Store(end)
		debt := max(c.debtPaid.Load()-start, 0)
		// Debt grows by steps, because one long pause says nothing of the next yield.
		c.debtPaid.Store(end + min(debt+lost*lossPenalty, 2*debt+int64(maxDebt)/4))
	}
	if c.yields.Load() == yields { // no other stream came
		c.nextProbe.Store(end + int64(probeInterval) + min(max(lost, 0)*lossPenalty, int64(time.Second)))
	}
}
