package shared

import (
	"runtime"
	"time"
)

const (
	// A stream that takes longer than this for each chunk is not held up by its
	// hash, and loses nothing in a lane, though a lane is slower than a core.
	slowChunk = 400 * time.Microsecond
	// One pause does not make a stream slow, nor one burst make it fast.
	leastLag, mostLag = -16 * slowChunk, maxBacklog * slowChunk
	// Shorter writes than this cost less to hash than to postpone.
	leastWrite = 32
	// With this many streams waiting for one core, no core is likely to be idle.
	crowd = 8
	// Company comes and goes, so a stream gives up only after this many misses.
	maxMisses = 8
	// What one stream learns of the others holds for two of the scheduler's time slices.
	newsLife = 20 * time.Millisecond
)

// A pace is what a stream knows of its own speed and its company.
type pace struct {
	sharing   bool          // input goes to the backlog
	misses    uint8         // turns in a row at which sharing gained nothing
	slowTurns uint32        // the group's, as this stream left it
	untilTurn int           // bytes
	turnEnded time.Duration // by the clock; 0 before the first
	signed    time.Duration // the group's, as this stream left it
	lag       time.Duration // behind a stream that takes slowChunk for each chunk
}

func newPace() pace { return pace{untilTurn: chunkSize} }

func (p *pace) slow() bool { return p.lag > 0 }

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
	if s.turnEnded != 0 {
		took := now - s.turnEnded
		c.worked(min(took, slowChunk))
		s.lag = min(max(s.lag+took-slowChunk, leastLag), mostLag)
	}
	slowCompany := s.slow() && s.othersAreSlow() // asked at every turn, so that they see this one
	switch {
	case s.sharing:
		s.keepSharing(c)
	case slowCompany || s.group.contested(now):
		s.sharing = true
	case !s.slow() && s.mayHaveRivals(c, now):
		s.yield(c)
		s.sharing = s.group.contested(clock())
	}
	s.turnEnded = clock()
}

// othersAreSlow reports whether enough other slow streams have had a turn since
// this one's last. A single other stream counts as one, however many it had.
func (s *stream[D, P]) othersAreSlow() bool {
	last := s.slowTurns
	if last != 0 && s.group.slowTurns.Load() == last {
		return false
	}
	s.slowTurns = s.group.slowTurns.Add(1)
	return last != 0 && s.slowTurns-last > uint32(s.leastCompany)
}

// mayHaveRivals reports whether a fast stream should yield, to find out whether
// others are waiting for its core. A lone stream never does.
func (s *stream[D, P]) mayHaveRivals(c *core, now time.Duration) bool {
	if c.waiting.Load() > 0 {
		return true
	}
	if now-s.signed < probeInterval {
		return false
	}
	previous := time.Duration(s.group.signed.Swap(int64(now)))
	others := previous != s.signed && previous != 0 && now-previous < newsLife
	s.signed = now
	return others && c.probeIsDue(now)
}

// yield gives rivals a turn, and notes whether there are enough on the average
// core for lanes to pay there. With fewer, a batch would leave other cores idle.
func (s *stream[D, P]) yield(c *core) {
	if g := s.group; int(c.waiting.Load()) >= s.leastCompany {
		// Every core reads contestedUntil, so it is written seldom.
		if until := int64(clock() + newsLife); until-g.contestedUntil.Load() > int64(newsLife/4) {
			waiting := 0
			for i := range g.cores {
				waiting += int(g.cores[i].waiting.Load())
			}
			if waiting >= s.leastCompany*runtime.GOMAXPROCS(0) {
				g.contestedUntil.Store(until)
			}
		}
	}
	c.yield()
}

func (g *Group[D, P]) contested(now time.Duration) bool {
	return now > 0 && int64(now) < g.contestedUntil.Load()
}

// keepSharing makes room in the backlog, or stops sharing if that no longer pays.
// A crowd takes turns chunk by chunk, which keeps its chunks few and in cache.
// A few streams fill their backlogs first, since their yields may wake a core.
func (s *stream[D, P]) keepSharing(c *core) {
	if (s.slow() || c.waiting.Load() < crowd) && !s.backlogFull() {
		return
	}
	s.yield(c)
	if s.makeRoom() && (s.slow() || s.group.contested(clock())) {
		s.misses = 0
	} else if s.misses++; s.misses == maxMisses {
		s.stopSharing()
	}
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

// lastTurn lets rivals add to the batch that Sum is about to run. Like Sum, it
// may be called by several goroutines at once.
func (s *stream[D, P]) lastTurn() {
	if s.signed != 0 {
		s.group.signed.CompareAndSwap(int64(s.signed), 0) // the next message has no rival in this one
	}
	if s.sharing && !s.slow() && s.group.contested(clock()) {
		s.yield(&s.group.cores[currentCore()])
	}
}
