package shared

import (
	"sync"
	"sync/atomic"
	"time"
)

// One batch of the members of two small ones takes little longer than each, and
// leaves a core free. So a few fast streams wait for each other, where a crowd
// has no need to. The batch that they wait for is the lead: any that starts
// while there is none.
type lead struct {
	size     atomic.Int32 // its members, or 0 if there is none
	expected atomic.Int32 // the last one's members, and the streams that it missed

	mu    sync.Mutex
	ended sync.Cond // nobody waits on it in a synctest bubble, where nothing is contested
}

const (
	// With more streams than this, one core would spend too long on their copies.
	fewStreams = 12
	// patience is long enough for a woken goroutine to fill its backlog on another core.
	patience = 100 * time.Microsecond
)

// start reports whether the caller's batch is the lead, and so must call end.
func (l *lead) start(members int) bool { return l.size.CompareAndSwap(0, int32(members)) }

func (l *lead) end(expected int) {
	l.expected.Store(int32(expected))
	l.mu.Lock()
	l.size.Store(0)
	l.mu.Unlock()
	l.ended.Broadcast()
}

func (l *lead) wait() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended.L == nil {
		l.ended.L = &l.mu
	}
	if l.size.Load() > 0 {
		l.ended.Wait()
	}
}

func (g *Group[D, P]) listed() (streams int) {
	for i := range g.queues {
		streams += int(g.queues[i].length.Load())
	}
	return streams
}

// gather lets the lead's members catch up with s, whose backlog is full, if the
// streams that it missed would fit beside them or are too few for a batch.
func (s *Stream[D, P]) gather(c *core) {
	g, few := s.group, min(s.width, fewStreams)
	if size := int(g.lead.size.Load()); size > 0 {
		if missed := g.listed(); size+missed > few && missed > s.leastCompany {
			return
		}
		g.lead.wait()
	}
	expected := min(int(g.lead.expected.Load()), few)
	for end := clock() + patience; s.backlogFull() && g.listed() < expected && clock() < end && s.yield(c); {
	}
}
