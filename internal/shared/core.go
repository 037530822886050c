package shared

import (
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

// An instant is a reading of the clock that goroutines share.
type instant struct{ value atomic.Int64 }

func (i *instant) load() time.Duration   { return time.Duration(i.value.Load()) }
func (i *instant) store(t time.Duration) { i.value.Store(int64(t)) }

// ahead reports whether i is still to come. In a synctest bubble none is.
func (i *instant) ahead(now time.Duration) bool { return now > 0 && now < i.load() }

// postponable reports whether it is worth a store to move i on to until. Every
// core reads such an instant, so it is written seldom.
func (i *instant) postponable(until time.Duration) bool { return until-i.load() > newsLife/4 }

func (i *instant) postpone(until time.Duration) {
	if i.postponable(until) {
		i.store(until)
	}
}

// A yield that wakes an idle processor costs some 10 µs, so a core on which one
// found nobody tries again only after this long.
const probeInterval = 2 * time.Millisecond

// A core is where streams that compete for a processor find each other: one
// yields, and the others, seeing it wait, soon yield too. Without that, each
// would run for its whole time slice, far longer than a backlog lasts.
type core struct {
	waiting   atomic.Int32  // streams that have yielded here and not yet resumed
	yields    atomic.Uint32 // ever made here
	nextProbe instant

	_ padding
}

// yield lets other goroutines run.
func (c *core) yield() {
	yields := c.yields.Add(1)
	c.waiting.Add(1)
	now := process.yield()
	c.waiting.Add(-1)
	if c.yields.Load() == yields { // no other stream came
		c.nextProbe.store(now + probeInterval)
	} else {
		process.trustedUntil.postpone(now + newsLife)
	}
}
