package shared

import (
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

// A queue lists streams that have a backlog, oldest first. Its pointers are
// weak, so that a dropped stream is collected, and its chunks with it.
type queue[D any, P Digest[D]] struct {
	mu      sync.Mutex
	streams []weak.Pointer[Stream[D, P]]
	length  atomic.Int32 // of streams, for a look without the lock
	_       padding
}

// lockQueue locks this core's queue or, rather than wait, the next that is free.
func (g *Group[D, P]) lockQueue() *queue[D, P] {
	here := currentCore()
	for i := range maxCores {
		if q := &g.queues[(here+i)%maxCores]; q.mu.TryLock() {
			return q
		}
	}
	g.queues[here].mu.Lock()
	return &g.queues[here]
}

// enqueue lists s, and returns the length of its queue.
func (g *Group[D, P]) enqueue(s weak.Pointer[Stream[D, P]]) (length int) {
	q := g.lockQueue()
	defer q.mu.Unlock()
	q.streams = append(q.streams, s)
	q.length.Store(int32(len(q.streams)))
	return len(q.streams)
}

// A batch is streams that one goroutine has locked, to hash their backlogs.
type batch[D any, P Digest[D]] struct {
	// The first member is the goroutine's own stream, which its caller unlocks.
	members []*Stream[D, P]

	// The arguments of WriteMany.
	copies  []D
	digests []*D
	inputs  [][]byte
}

// A batch call would grow a goroutine's stack from 2 KiB to as much as 32, for
// as long as its connection lasts. That is harmless with up to this many.
const fewGoroutines = 512

// runBatch hashes the start of s's backlog with those of other streams. It does
// nothing, and returns false, if they are too few for lanes to pay, unless it
// must free their chunks. The caller holds s.mu.
func (s *Stream[D, P]) runBatch(must bool) (ran bool) {
	if runtime.NumGoroutine() <= fewGoroutines {
		return s.runBatchHere(must)
	}
	// A coroutine leaves garbage, so none is made for a batch that cannot run.
	if others := s.group.recruitable(); others == 0 || !must && others < s.leastCompany {
		return false
	}
	return s.runBatchAside(must)
}

// runBatchAside borrows the stack of a coroutine, which starts and ends without the scheduler.
func (s *Stream[D, P]) runBatchAside(must bool) (ran bool) {
	run, _ := iter.Pull(func(func(struct{}) bool) { ran = s.runBatchHere(must) })
	run()
	return ran
}

func (s *Stream[D, P]) runBatchHere(must bool) (ran bool) {
	g, here, start := s.group, currentCore(), clock()
	b, ok := g.batches.Get().(*batch[D, P])
	if !ok {
		b = new(batch[D, P])
	}
	b.members = append(b.members, s)
	defer func() {
		b.release(func(*Stream[D, P]) bool { return true })
		b.members[0], b.members = nil, b.members[:0]
		g.batches.Put(b)
	}()
	for i := 0; i < maxCores && len(b.members) < s.width; i++ {
		b.recruit(&g.queues[(here+i)%maxCores], s.width)
	}
	recruited := len(b.members)
	if g.contestedUntil.ahead(start) && recruited > s.leastCompany {
		if g.lead.start(recruited) {
			defer func() { g.lead.end(recruited + g.listed()) }()
		}
		if s.outrunCores(recruited) {
			g.contestedUntil.postpone(start + newsLife)
		}
	}
	// An empty lane costs as much as a full one, so what is left when the first
	// few have emptied does better in a later batch.
	for enough := len(b.members) * 3 / 4; len(b.members) > enough; {
		if !b.pays() && (ran || !must) {
			break
		}
		b.hashFirstChunks()
		b.release(func(m *Stream[D, P]) bool { return m.backlog.empty() })
		ran = true
	}
	end := clock()
	process.credit(here, &g.cores[here], end, end-start)
	s.credited += end - start
	return ran
}

// recruitable counts, up to a few, the streams in the queues that are not locked.
// A goroutine that was preempted may hold one for as long as all the others take to run.
func (g *Group[D, P]) recruitable() (streams int) {
	for i := range g.queues {
		if q := &g.queues[i]; q.length.Load() > 0 && q.mu.TryLock() {
			streams += len(q.streams)
			q.mu.Unlock()
		}
		if streams >= fewStreams {
			break
		}
	}
	return streams
}

// recruit moves streams from q to b, up to width. It passes over whatever is
// locked: a stream's owner may be stuck in a page fault.
func (b *batch[D, P]) recruit(q *queue[D, P], width int) {
	if q.length.Load() == 0 || !q.mu.TryLock() {
		return
	}
	defer q.mu.Unlock()
	q.streams = slices.DeleteFunc(q.streams, func(listed weak.Pointer[Stream[D, P]]) bool {
		if len(b.members) == width {
			return false
		}
		switch s := listed.Value(); {
		case s == nil:
		case s == b.members[0]:
			s.listed = false
		case !s.mu.TryLock():
			return false
		case s.backlog.empty():
			s.listed = false
			s.mu.Unlock()
		default:
			s.listed = false
			b.members = append(b.members, s)
		}
		return true
	})
	q.length.Store(int32(len(q.streams)))
}

// release unlocks and removes the other goroutines' streams that are done.
func (b *batch[D, P]) release(done func(*Stream[D, P]) bool) {
	own := b.members[0]
	b.members = slices.DeleteFunc(b.members, func(s *Stream[D, P]) bool {
		if s == own || !done(s) {
			return false
		}
		s.unlock()
		return true
	})
}

// busy returns the members that have a backlog: all, or all but the first.
func (b *batch[D, P]) busy() []*Stream[D, P] {
	if b.members[0].backlog.empty() {
		return b.members[1:]
	}
	return b.members
}

// pays reports whether the first chunks fill enough lanes for long enough.
func (b *batch[D, P]) pays() bool {
	total, longest := 0, 0
	for _, s := range b.busy() {
		n := len(s.backlog.first())
		total, longest = total+n, max(longest, n)
	}
	return total > longest*b.members[0].leastCompany
}

// hashFirstChunks moves each member's first chunk into its digest. It works on
// copies, so that a panic leaves every stream as it was.
func (b *batch[D, P]) hashFirstChunks() {
	defer func() {
		clear(b.copies) // they may hold keys
		clear(b.inputs)
		b.copies, b.digests, b.inputs = b.copies[:0], b.digests[:0], b.inputs[:0]
	}()
	busy := b.busy()
	b.copies = slices.Grow(b.copies, len(busy))
	for i, s := range busy {
		b.copies = append(b.copies, s.Digest)
		b.digests = append(b.digests, &b.copies[i])
		b.inputs = append(b.inputs, s.backlog.first())
	}
	b.members[0].group.WriteMany(b.digests, b.inputs)
	for i, s := range busy {
		s.Digest = b.copies[i]
		s.backlog.dropFirst()
	}
}
