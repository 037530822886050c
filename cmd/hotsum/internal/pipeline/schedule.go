package pipeline

import (
	"cmp"
	"slices"
)

// Every method of Pipeline in this file is called with p.mu held.

const (
	maxLanes     = 64  // open files in one round
	maxFreshJobs = 256 // jobs begun in one round
)

// A hand is the work of one round.
type hand struct {
	streams []*stream // open files; the round adds and removes some
	fresh   []*Job    // jobs to begin; the round leaves those that it had no room for, and adds those to read again
	ended   []*Job    // jobs that the round finished
	turns   []*Job    // jobs that must await their turn
	dealt   int       // len(streams) at first
	quota   int       // how many files the round may open and keep
	spare   bool      // a core is free to read ahead
	starved bool      // jobs have run out, perhaps because the submitter lacks a core
	inOrder bool      // the pace when the hand was dealt
	alone   bool      // no file but the round's one can be open
	crowded bool      // the system refused to open one more file
}

func (p *Pipeline) wakeWorker() {
	switch {
	case p.idle > 0:
		p.work.Signal()
	case p.started < p.config.Workers:
		p.started++
		p.running.Go((&worker{p: p}).run)
	}
}

func (p *Pipeline) canOpen() bool {
	return p.fresh.len() > 0 && p.streams+p.reserved < p.maxOpen
}

func (p *Pipeline) hasWork() bool {
	if p.pace.inOrder.Load() && p.rounds >= p.readers {
		return false
	}
	return len(p.ready) > 0 || p.canOpen()
}

// nextRound reports what it can, then waits for work and deals it to w.
// It returns false when there will be no more.
func (p *Pipeline) nextRound(w *worker) bool {
	for !p.closed && !p.Stopped() {
		switch {
		case !p.reporting && p.head != nil && p.head.state != pending:
			p.report(w)
		case p.hasWork():
			p.deal(&w.hand)
			return true
		default:
			p.idle++
			p.work.Wait()
			p.idle--
		}
	}
	return false
}

// deal gives h an even share of the work. Lanes are bound by latency, so a few
// files finish sooner spread over the cores than packed into one core's lanes.
func (p *Pipeline) deal(h *hand) {
	share := func(n int) int { return (n + p.config.Workers - 1) / p.config.Workers }
	p.rounds++
	h.inOrder, h.alone, h.crowded = p.pace.inOrder.Load(), p.maxOpen == 1, false
	if h.inOrder {
		slices.SortFunc(p.ready, func(a, b *stream) int { return cmp.Compare(a.job.number, b.job.number) })
	}
	var first *Job
	if len(p.ready) > 0 {
		first = p.ready[0].job
	} else {
		first = p.fresh.peek()
	}
	lanes := first.lanes()
	if h.inOrder {
		lanes = 1
	}

	h.dealt = min(share(p.streams), lanes, len(p.ready))
	h.streams = append(h.streams, p.ready[:h.dealt]...)
	p.ready = slices.Delete(p.ready, 0, h.dealt)

	h.quota = 0
	if h.dealt < lanes && p.canOpen() {
		h.fresh = p.fresh.take(h.fresh, min(share(p.fresh.len()), maxFreshJobs))
		h.quota = min(lanes-h.dealt, len(h.fresh), p.maxOpen-p.streams-p.reserved)
		p.reserved += h.quota
	}
	h.spare = h.inOrder || p.streams+p.reserved+p.fresh.len() < p.config.Workers
	h.starved = p.fresh.len() == 0 && p.weight <= p.wakeAt
	if p.hasWork() {
		p.wakeWorker()
	}
}

// settle takes back what a round has left in h.
func (p *Pipeline) settle(h *hand) {
	for _, j := range h.ended {
		j.state = finished
	}
	for _, j := range h.turns {
		j.state = awaitingTurn
	}
	p.fresh.putBack(h.fresh)
	p.ready = append(p.ready, h.streams...)
	p.streams += len(h.streams) - h.dealt
	if h.crowded {
		p.maxOpen = max(min(p.maxOpen, p.streams+p.reserved)/2, 1)
	}
	p.reserved -= h.quota
	p.rounds--
	h.streams, h.fresh, h.ended, h.turns = emptied(h.streams), emptied(h.fresh), emptied(h.ended), emptied(h.turns)
}

// report passes the jobs at the head of the window to their Done functions.
// The worker holds no files meanwhile, so a slow reader of the output, or a
// slow pipe, does not hold up the other workers.
func (p *Pipeline) report(w *worker) {
	p.reporting = true
	if p.hasWork() {
		p.wakeWorker()
	}
	first, last := p.head, p.head
	for last.next != nil && last.next.state == finished {
		last = last.next
	}
	p.mu.Unlock()

	if first.state == awaitingTurn {
		w.readInTurn(first)
	}
	weight := 0
	for j := first; !p.Stopped(); {
		weight += j.weight()
		j.Done(j)
		if j == last {
			break
		}
		// A reported job that something still points to must not keep all later ones alive.
		j, j.next = j.next, nil
	}
	p.config.Flush()

	p.mu.Lock()
	p.head, last.next = last.next, nil
	p.weight -= weight
	p.reporting = false
	if p.weight <= p.wakeAt || p.Stopped() {
		p.room.Signal()
	}
}

func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// A jobQueue is first in, first out, but takes jobs back at its front.
type jobQueue struct {
	// The queue is front, reversed, and then back.
	front, back []*Job
}

func (q *jobQueue) len() int { return len(q.front) + len(q.back) }

func (q *jobQueue) push(j *Job) { q.back = append(q.back, j) }

func (q *jobQueue) peek() *Job {
	if len(q.front) == 0 {
		q.front, q.back = q.back, q.front
		slices.Reverse(q.front)
	}
	return q.front[len(q.front)-1]
}

// take moves n jobs to the end of dst.
func (q *jobQueue) take(dst []*Job, n int) []*Job {
	for range n {
		dst = append(dst, q.peek())
		q.front = slices.Delete(q.front, len(q.front)-1, len(q.front))
	}
	return dst
}

func (q *jobQueue) putBack(jobs []*Job) {
	for _, j := range slices.Backward(jobs) {
		q.front = append(q.front, j)
	}
}
