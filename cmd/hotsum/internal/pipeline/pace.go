package pipeline

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// seekTime is more than a read takes from memory or flash, and less than a seek.
	seekTime = 2 * time.Millisecond
	// A thread that loses its core also sees a slow read, but seldom several with little else between.
	leastSeeks, leastStall = 2, 12 * time.Millisecond

	// readAhead keeps a disk streaming, and a file server's requests in flight, for one file.
	// Requests are not always served in order, so more would have the disk seek within the file.
	readAhead = 1 << 20

	// flashSpeed, in bytes a second, is more than one spinning disk gives.
	flashSpeed = 400 << 20
	// leastRead stands for the cost of the system call in a short read.
	leastRead = 16 << 10

	leastPatience, mostPatience = 4 << 20, 1 << 30
)

// A pace decides whether files are read by turns, which fills the lanes, or in
// order, which spares a disk a seek for every chunk.
type pace struct {
	inOrder atomic.Bool

	mu       sync.Mutex
	patience int64         // bytes that must come at flashSpeed before turns are tried again
	bytes    int64         // of those, so far
	took     time.Duration // to read them
	resumed  int64         // the pipeline's progress when turns last began
}

// A stall is one worker's slow reads, as long as they take up most of its time.
type stall struct {
	since  time.Time
	waited time.Duration
	reads  int
}

// add counts a slow read, and reports whether the disk seems to be seeking.
func (s *stall) add(start time.Time, took time.Duration) bool {
	if busy := start.Sub(s.since) - s.waited; s.reads == 0 || 3*busy > s.waited+took {
		*s = stall{since: start}
	}
	s.waited += took
	s.reads++
	return s.reads >= leastSeeks && s.waited >= leastStall
}

// slowDown begins reading in order. If turns have only just been tried, it waits
// longer for the next try: an array of disks is fast until it has to seek.
func (p *pace) slowDown(progress int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inOrder.Swap(true) {
		return
	}
	if progress-p.resumed > 16*leastPatience {
		p.patience = 0
	}
	p.patience = min(max(4*p.patience, leastPatience), mostPatience)
	p.bytes, p.took = 0, 0
}

// observe counts a read that was made in order, and returns to turns once reads are fast.
func (p *pace) observe(n int, took time.Duration, progress int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bytes += int64(max(n, leastRead))
	p.took += took
	switch {
	case p.took.Seconds()*flashSpeed > float64(p.patience):
		p.bytes, p.took = 0, 0
	case p.bytes >= p.patience:
		p.resumed = progress
		p.inOrder.Store(false)
	}
}

// A timedStream reads a stream for a worker, and tells the pace how long that takes.
type timedStream struct {
	w *worker
	s *stream
}

func (t *timedStream) Read(b []byte) (int, error) {
	p := t.w.p
	inOrder := p.pace.inOrder.Load()
	// Small files are read whole anyway, and a file server is best asked for several at once.
	if !inOrder && t.s.job.Info.Size <= chunkSize {
		return t.s.Read(b)
	}
	start := time.Now()
	if inOrder {
		t.s.askAhead()
	}
	n, err := t.s.Read(b)
	switch took := time.Since(start); {
	case inOrder:
		t.w.stall = stall{}
		p.pace.observe(n, took, p.BytesRead())
	case took > seekTime && t.w.stall.add(start, took):
		p.pace.slowDown(p.BytesRead())
	}
	return n, err
}
