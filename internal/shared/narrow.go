package shared

import (
	"sync"
	"sync/atomic"
	"time"
)

// A batch is narrow if it fills at most half the lanes. One batch of the members
// of two then takes no longer than each, and leaves a core free. So a few fast
// streams wait for each other, where a crowd has no need to.
type narrowBatches struct {
	running  sync.RWMutex // held by such a batch; readers wait for its end
	size     atomic.Int32 // of the one that is running, or 0
	expected atomic.Int32 // the last one's members, and the streams that it missed
}

// mostNarrow stops at 8, beyond which one core would spend too long on the copies.
func mostNarrow(width int) int { return min(width/2, 8) }

// patience is long enough for a woken goroutine to fill its backlog on another core.
const patience = 100 * time.Microsecond

// startNarrow reports whether the caller must call endNarrow after its batch.
func (g *Group[D, P]) startNarrow(members, width int) bool {
	if members > mostNarrow(width) || !g.narrow.running.TryLock() {
		return false
	}
	g.narrow.size.Store(int32(members))
	return true
}

func (g *Group[D, P]) endNarrow(released int) {
	g.narrow.expected.Store(int32(released + g.listed()))
	g.narrow.size.Store(0)
	g.narrow.running.Unlock()
}

func (g *Group[D, P]) listed() (streams int) {
	for i := range g.queues {
		streams += int(g.queues[i].length.Load())
	}
	return streams
}

// gather lets the other streams of a narrow batch catch up with s, whose backlog is full.
func (s *Stream[D, P]) gather(c *core) {
	g := s.group
	if size := int(g.narrow.size.Load()); size > 0 {
		if size+g.listed() > mostNarrow(s.width) {
			return
		}
		g.narrow.running.RLock()
		g.narrow.running.RUnlock() //nolint:staticcheck // only to wait
	}
	expected := min(int(g.narrow.expected.Load()), mostNarrow(s.width))
	for end := clock() + patience; s.backlogFull() && g.listed() < expected && clock() < end && s.yield(c); {
	}
}
