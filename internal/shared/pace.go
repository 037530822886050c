package shared

import (
	"sync/atomic"
	"time"
)

const (
	// A stream that takes longer than this for a chunk is not held up by its
	// hash, and loses nothing in a lane, though a lane is slower than a core.
	slowChunk = 400 * time.Microsecond
	// Shorter writes than this cost less to hash than to postpone.
	leastWrite = 32
	// With this many streams waiting for one core, none is likely to be idle.
	crowd = 8
	// Company comes and goes, so a stream gives up only after this many misses.
	maxMisses = 8
)

// A mark is the time of an event that stays news for a few milliseconds.
type mark struct{ expiry atomic.Int64 }

const markLife = 5 * time.Millisecond

func (m *mark) recent(now time.Duration) bool { return now > 0 && int64(now) < m.expiry.Load() }

// renew writes seldom, because every core reads m.
func (m *mark) renew(now time.Duration) {
	if int64(now+markLife*3/4) > m.expiry.Load() {
		m.expiry.Store(int64(now + markLife))
	}
}

// A pace is what a stream knows of its own speed and its company.
type pace struct {
	sharing   bool // input goes to the backlog
	untilTurn int  // bytes
	turnEnded time.Duration
	slowTurns uint32 // the group's count, as this stream left it
	wasSlow   bool   // since the backlog was last full
	misses    int    // turns in a row at which sharing gained nothing
}

func newPace() pace { return pace{untilTurn: chunkSize} }

// leastCompany returns how many other streams it takes for lanes to pay.
func (s *stream[D, P]) leastCompany() int { return min(2, s.width-1) }

// turn comes after every chunkSize bytes. It makes room for as many more, and
// decides whether they go to the backlog. They do if there is company, and the
// stream has no better use for a core: it is slow, or has to share one anyway.
func (s *stream[D, P]) turn(writeSize int) {
	s.untilTurn = chunkSize
	if writeSize < leastWrite {
		s.stopSharing()
		return
	}
	c, now := &s.group.cores[currentCore()], clock()
	slow := false
	if s.turnEnded != 0 {
		c.worked(min(now-s.turnEnded, slowChunk))
		slow = now-s.turnEnded > slowChunk
	}
	company := 0
	if slow {
		company, s.wasSlow = s.slowCompany(), true
	}
	switch {
	case s.sharing:
		s.keepSharing(c, slow)
	case s.group.contested.recent(now):
		s.sharing = true
	case slow:
		s.sharing = company >= s.leastCompany()
	case c.worthProbing(now):
		s.sharing = c.yield() >= s.leastCompany()
	default:
		s.turnEnded = now
		return
	}
	s.turnEnded = clock()
}

// slowCompany returns about how many other slow streams have had a turn since
// this one's last. A single other stream counts as one, however many it had.
func (s *stream[D, P]) slowCompany() int {
	last := s.slowTurns
	if last != 0 && s.group.slowTurns.Load() == last {
		return 0
	}
	s.slowTurns = s.group.slowTurns.Add(1)
	if last == 0 {
		return 0
	}
	return int(min(s.slowTurns-last-1, maxChunks))
}

// keepSharing makes room in the backlog, or stops sharing if that no longer pays.
// A crowd takes turns chunk by chunk, which keeps the chunks in the core's cache.
// A few streams fill their backlogs first, since their yields may wake a core.
func (s *stream[D, P]) keepSharing(c *core, slow bool) {
	waited := false
	if slow || c.waiting.Load() < crowd {
		if !s.backlogFull() {
			return
		}
		waited = s.group.awaitThinBatch(s.width)
	}
	rivals := c.yield()
	if rivals >= s.leastCompany() {
		s.group.contested.renew(clock())
	}
	if paid := s.makeRoom(); paid && (rivals > 0 || s.wasSlow || waited) {
		s.misses = 0
	} else if s.misses++; s.misses == maxMisses {
		s.stopSharing()
	}
	s.wasSlow = false
}

func (s *stream[D, P]) backlogFull() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.backlog.full()
}

// makeRoom reports false if it had to hash a chunk alone.
func (s *stream[D, P]) makeRoom() (paid bool) {
	s.mu.Lock()
	defer s.unlock()
	if !s.backlog.full() || s.runBatch(false) {
		return true
	}
	s.hashFirstChunk()
	return false
}

// lastTurn lets waiting rivals add to the batch that Sum is about to run.
func (s *stream[D, P]) lastTurn() {
	if !s.sharing {
		return
	}
	if c := &s.group.cores[currentCore()]; c.waiting.Load() > 0 {
		c.yield()
	}
}
