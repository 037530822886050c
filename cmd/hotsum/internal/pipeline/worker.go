package pipeline

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

const (
	// chunkSize weighs the cost of a system call against keeping a round's chunks in cache.
	chunkSize = 64 << 10
	// A line between chunks keeps the lanes from competing for one cache set.
	cacheLine = 64
	slotSize  = chunkSize + cacheLine
)

type worker struct {
	p      *Pipeline
	hand   hand
	buffer []byte
	unused []byte // the end of buffer that this round has not filled
	read   int64  // in this round
	batch  algo.Batch
	ending []*stream // read to their end in this round
	held   int       // of those, the ones that stay open until they are hashed
	mapped int       // files so far
	spares []*stream // for reuse, with their hashes
	source timedStream
	stall  stall
}

func (w *worker) run() {
	p, h := w.p, &w.hand
	p.mu.Lock()
	for p.nextRound(w) {
		p.mu.Unlock()
		if h.spare && len(h.streams) == 1 && len(h.fresh) == 0 {
			w.soloRound()
		} else {
			w.round()
		}
		if h.starved {
			runtime.Gosched()
		}
		p.mu.Lock()
		p.settle(h)
	}
	p.mu.Unlock()
}

// space returns the buffer, with room for the given number of chunks, or for
// all the lanes. Starting small spares short runs a garbage collection.
func (w *worker) space(chunks int) []byte {
	if chunks = min(chunks, maxLanes); len(w.buffer) < chunks*slotSize {
		w.buffer = make([]byte, min(max(chunks*slotSize, 2*len(w.buffer)), maxLanes*slotSize))
	}
	return w.buffer
}

// round advances each file in the hand by a chunk. Small files begin and end
// here, behind the large ones, and so refill the lanes that those leave free.
func (w *worker) round() {
	h := &w.hand
	w.unused, w.read = w.space(len(h.streams)+len(h.fresh)), 0
	h.streams = slices.DeleteFunc(h.streams, func(s *stream) bool { return w.keepsPace() && !w.advance(s) })
	begun := 0
	for ; begun < len(h.fresh) && len(h.streams)+w.held < h.dealt+h.quota && len(w.unused) >= slotSize && w.keepsPace(); begun++ {
		s := w.begin(h.fresh[begun])
		if h.crowded {
			break
		}
		if s != nil && w.advance(s) {
			h.streams = append(h.streams, s)
		}
	}
	h.fresh = slices.Delete(h.fresh, 0, begun)
	w.p.bytesRead.Add(w.read)
	if faults(w.batch.Flush) {
		w.abandonRound()
	}
	w.finishEnding()
}

// keepsPace reports whether the pace is still that for which the hand was dealt.
func (w *worker) keepsPace() bool { return w.hand.inOrder == w.p.pace.inOrder.Load() }

func (w *worker) timed(s *stream) io.Reader {
	w.source = timedStream{w, s}
	return &w.source
}

// begin opens j's file, or returns nil if the rounds have no more to do for j.
func (w *worker) begin(j *Job) *stream {
	h := &w.hand
	switch {
	case len(j.Specs) == 0 && j.Sink == nil:
		h.ended = append(h.ended, j)
		return nil
	case j.needsTurn():
		h.turns = append(h.turns, j)
		return nil
	case j.Plan != nil && !j.repeat:
		j.Plan.Begin(j, false)
	}
	s := w.newStream(j)
	if j.Err = s.open(w.p.config.Keying); j.Err != nil {
		if h.crowded = TooManyOpen(j.Err) && w.mayRetry(j); h.crowded {
			j.Err = nil
		} else {
			h.ended = append(h.ended, j)
		}
		return nil
	}
	if s.view.begin(j, w.mapped) {
		w.mapped++
	}
	return s
}

// mayRetry reports whether j, refused for too many open files, could yet be opened. With
// none open it waits a little, since a file server learns of a closing some time later.
func (w *worker) mayRetry(j *Job) bool {
	const patience = 6
	if w.hand.alone {
		time.Sleep(time.Millisecond << j.refusals)
		j.refusals++
	}
	return j.refusals < patience
}

// needsTurn looks at the file without opening it, which would disturb a FIFO's writer.
func (j *Job) needsTurn() bool {
	if j.Name == StdinName || j.Sink != nil {
		return true
	}
	if j.Regular || j.Part != nil {
		return false
	}
	info, err := Stat(j.Name)
	return err == nil && !info.Regular
}

func (w *worker) newStream(j *Job) *stream {
	var s *stream
	if last := len(w.spares) - 1; last >= 0 {
		s, w.spares = w.spares[last], w.spares[:last]
	} else {
		s = new(stream)
	}
	s.job = j
	return s
}

// advance adds s's next chunk to the batch, and reports whether there is more.
func (w *worker) advance(s *stream) bool {
	chunk, err := s.mappedChunk()
	if chunk == nil && err == nil {
		chunk, err = w.readChunk(s)
	}
	for _, h := range s.hashes {
		w.batch.Write(h, chunk)
	}
	if s.job.counts() {
		w.read += int64(len(chunk))
	}
	if err != nil {
		w.end(s, err)
	}
	return err == nil
}

func (w *worker) readChunk(s *stream) ([]byte, error) {
	size := chunkSize
	if s.job.Info.Size-s.job.Length == chunkSize {
		size++ // to see the end now, and not take up a lane in the next round
	}
	n, err := fill(w.timed(s), w.unused[:size])
	chunk := w.unused[:n]
	w.unused = w.unused[(n/cacheLine+1)*cacheLine:]
	return chunk, err
}

// end adds to the batch the sums of s, whose last read returned err.
func (w *worker) end(s *stream, err error) {
	if errors.Is(err, io.EOF) {
		s.hashes.sum(&w.batch, s.job)
	} else {
		s.job.Err = err
	}
	if s.view.used {
		w.held++
	} else {
		s.close()
	}
	w.ending = append(w.ending, s)
}

// finishEnding follows the flush of the batch.
func (w *worker) finishEnding() {
	for _, s := range w.ending {
		j, trusted := s.job, true
		if s.view.used {
			trusted = s.closeMapped()
		}
		switch {
		case j.Err != nil:
			j.Sum = nil
			w.hand.ended = append(w.hand.ended, j)
		case !trusted:
			w.startOver(j)
		case j.Plan != nil && j.Plan.Again(j):
			j.Sum, j.Length, j.repeat = nil, 0, true
			w.hand.fresh = append(w.hand.fresh, j)
		default:
			w.hand.ended = append(w.hand.ended, j)
		}
		if s.job = nil; len(w.spares) < maxFreshJobs {
			w.spares = append(w.spares, s)
		}
	}
	w.ending, w.held = emptied(w.ending), 0
}

// abandonRound follows a fault on a mapping, whose file has shrunk or cannot be
// read. The fault leaves every hash of the batch in doubt, so all the files start
// over, except those that shrank. A read then finds any other cause.
func (w *worker) abandonRound() {
	h := &w.hand
	for _, s := range slices.Concat(h.streams, w.ending) {
		if s.view.used {
			s.closeMapped()
		} else if slices.Contains(h.streams, s) {
			s.close()
		}
		if j := s.job; j.Err == nil {
			w.startOver(j)
		} else {
			j.Sum, h.ended = nil, append(h.ended, j)
		}
	}
	h.streams, w.ending, w.batch = emptied(h.streams), emptied(w.ending), algo.Batch{}
}

// startOver has j's file read from its beginning, without a mapping.
func (w *worker) startOver(j *Job) {
	if j.counts() {
		w.p.bytesRead.Add(-j.Length)
	}
	j.Sum, j.Length, j.readOnly = nil, 0, true
	w.hand.fresh = append(w.hand.fresh, j)
}

// fill reads until buf is full or r returns an error, which may be io.EOF.
func fill(r io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = r.Read(buf[n:])
		n += more
	}
	return n, err
}
