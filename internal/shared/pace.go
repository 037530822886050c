package shared

import "time"

const (
	// A stream that takes longer than this for each chunk is not held up by its
	// hash, and loses nothing in a lane, though a lane is slower than a core.
	slowChunk = 400 * time.Microsecond
	// A stream that has paused is taken to have run this long for its chunk.
	usualChunk = slowChunk / 4
	// A message is long once it has had this many turns.
	longMessage = 9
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
	turns     uint8         // in this message, up to longMessage
	sharing   bool          // input goes to the backlog; never before the first turn
	misses    uint8         // turns in a row at which sharing gained nothing
	slowTurns uint32        // the group's, as this stream left it
	sinceTurn int           // bytes
	turnEnded mark          // zero before the first
	credited  time.Duration // to the ledger since then, for batches
	signed    time.Duration // the group's, as this stream left it
	lag       time.Duration // behind a stream that takes slowChunk for each chunk
}

// Direct reports whether the owner may write n bytes straight to the digest, and then counts them.
func (p *pace) Direct(n int) bool {
	if p.sharing || n > chunkSize-p.sinceTurn {
		return false
	}
	p.sinceTurn += n
	return true
}

// Young reports whether the message has had no turn, so that the digest is all there is to it.
func (p *pace) Young() bool { return p.turns == 0 }

// Restart starts the count of a young stream's next message.
func (p *pace) Restart() { p.sinceTurn = 0 }

func (p *pace) slow() bool { return p.lag > 0 }

// turn comes after every chunkSize bytes. It makes room for as many more, and
// decides whether they go to the backlog. They do if there is company, and the
// stream has no better use for a core: it is slow, or has to share one anyway.
func (s *Stream[D, P]) turn(writeSize int) {
	s.sinceTurn, s.turns = 0, min(s.turns+1, longMessage)
	if writeSize < leastWrite {
		s.stopSharing()
		return
	}
	here, now := currentCore(), clock()
	c := &s.group.cores[here]
	process.credit(here, c, now, s.account(now))
	process.judge(s.turnEnded, now)
	slowCompany := s.slow() && s.othersAreSlow() // asked at every turn, so that they see this one
	switch {
	case s.sharing:
		s.keepSharing(c)
	case slowCompany || s.group.contestedUntil.ahead(now):
		s.sharing = true
	case !s.slow() && s.mayHaveRivals(c, now):
		s.yield(c)
		s.sharing = s.group.contested()
	}
	s.turnEnded = process.mark(clock())
}

// account updates the lag, and returns how long the stream has run since its last turn.
func (p *pace) account(now time.Duration) time.Duration {
	if p.turnEnded.at == 0 {
		return usualChunk
	}
	took := now - p.turnEnded.at
	p.lag = min(max(p.lag+took-slowChunk, leastLag), mostLag)
	if took, p.credited = took-p.credited, 0; took > slowChunk {
		return usualChunk
	}
	return took
}

// othersAreSlow reports whether enough other slow streams have had a turn since
// this one's last. A single other stream counts as one, however many it had.
func (s *Stream[D, P]) othersAreSlow() bool {
	last := s.slowTurns
	if last != 0 && s.group.slowTurns.Load() == last {
		return false
	}
	s.slowTurns = s.group.slowTurns.Add(1)
	return last != 0 && s.slowTurns-last > uint32(s.leastCompany)
}

// mayHaveRivals reports whether a fast stream should yield, to find out whether
// others are waiting for its core. A lone stream never does.
func (s *Stream[D, P]) mayHaveRivals(c *core, now time.Duration) bool {
	if c.waiting.Load() > 0 {
		return true
	}
	if now-s.signed < probeInterval {
		return false
	}
	previous := time.Duration(s.group.signed.Swap(int64(now)))
	others := previous != s.signed && previous != 0 && now-previous < newsLife
	s.signed = now
	return others && !c.nextProbe.ahead(now)
}

// yield gives rivals a turn, and notes whether there are enough on the average
// core for lanes to pay there. With fewer, a batch would leave other cores idle.
func (s *Stream[D, P]) yield(c *core) (yielded bool) {
	g, now := s.group, clock()
	if !process.mayYield(now, s.turns == longMessage) {
		return false
	}
	if int(c.waiting.Load()) >= s.leastCompany && g.contestedUntil.postponable(now+newsLife) {
		waiting := 0
		for i := range g.cores {
			waiting += int(g.cores[i].waiting.Load())
		}
		if s.outrunCores(waiting + int(process.procs.Load())) {
			g.contestedUntil.store(now + newsLife)
		}
	}
	c.yield()
	return true
}

// outrunCores reports whether that many streams go faster in lanes than on a core
// each. The least number that gains on one core has about half a stream to spare.
func (s *Stream[D, P]) outrunCores(streams int) bool {
	return 2*streams >= (2*s.leastCompany+1)*int(process.procs.Load())
}

func (g *Group[D, P]) contested() bool { return g.contestedUntil.ahead(clock()) }

// keepSharing makes room in the backlog, or stops sharing if that no longer pays.
// A crowd takes turns chunk by chunk, which keeps its chunks few and in cache.
// A few streams fill their backlogs first, since their yields may wake a core.
func (s *Stream[D, P]) keepSharing(c *core) {
	if (s.slow() || c.waiting.Load() < crowd) && !s.backlogFull() {
		return
	}
	s.yield(c)
	if s.group.contested() && s.backlogFull() {
		s.gather(c)
	}
	if s.makeRoom() && (s.slow() || s.group.contested()) {
		s.misses = 0
	} else if s.misses++; s.misses == maxMisses {
		s.stopSharing()
	}
}

func (s *Stream[D, P]) backlogFull() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.backlog.full()
}

// makeRoom reports false if it had to hash a chunk alone.
func (s *Stream[D, P]) makeRoom() (paid bool) {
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
func (s *Stream[D, P]) lastTurn() {
	if s.signed != 0 {
		s.group.signed.CompareAndSwap(int64(s.signed), 0) // the next message has no rival in this one
	}
	if s.sharing && !s.slow() && s.group.contested() {
		s.yield(&s.group.cores[currentCore()])
	}
}
