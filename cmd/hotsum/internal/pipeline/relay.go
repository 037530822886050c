package pipeline

import (
	"cmp"
	"errors"
	"io"
)

const (
	relayBuffers = 4
	// Each chunk costs the hashing thread a system call, to wake the reader; larger ones gain nothing.
	relayChunk = 512 << 10
	soloChunks = 64 // before the scheduler looks for company for a lone file
)

// soloRound advances the hand's only file, which cannot fill the lanes, with
// another core doing the reading.
func (w *worker) soloRound() {
	h := &w.hand
	s := h.streams[0]
	err := s.stopMapping()
	if err == nil {
		err = w.relay(s.hashes, w.timed(s), s.job.counts(), func(chunks int) bool { return chunks < soloChunks && w.keepsPace() })
	}
	if err != nil {
		h.streams = emptied(h.streams)
		w.end(s, err)
		w.batch.Flush()
		w.finishEnding()
	}
}

// readInTurn does the whole of a job that may block.
func (w *worker) readInTurn(j *Job) {
	source := w.p.config.Stdin
	if j.Name != StdinName {
		f, err := Open(j.Name)
		if err != nil {
			j.Err = err
			return
		}
		defer f.Close()
		source = f
	}
	source = newSizeGuard(source, j)
	if j.Sink != nil {
		j.Err = w.relayAll(j.Sink, source)
		return
	}
	if j.Plan != nil {
		j.Plan.Begin(j, true)
	}
	var hs hashes
	if j.Err = hs.reset(j.Specs, w.p.config.Keying); j.Err != nil {
		return
	}
	if j.Err = w.relayAll(hs, source); j.Err != nil {
		return
	}
	hs.sum(&w.batch, j)
	w.batch.Flush()
	if j.Plan != nil {
		j.Plan.Again(j)
	}
}

func (w *worker) relayAll(dst io.Writer, src io.Reader) (err error) {
	for err == nil {
		err = w.relay(dst, src, true, func(int) bool { return true })
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// relay copies a little, then chunks for as long as more allows, and returns the error that
// ended src, if any. Unless there is one worker only, reading overlaps writing.
func (w *worker) relay(dst io.Writer, src io.Reader, counts bool, more func(chunks int) bool) (err error) {
	read := func(buf []byte) []byte {
		var n int
		n, err = fill(src, buf)
		return buf[:n]
	}
	write := func(chunk []byte) {
		_, _ = dst.Write(chunk) // hashes and sinks do not fail
		if counts {
			w.p.bytesRead.Add(int64(len(chunk)))
		}
	}
	// A short stream needs neither the large buffer nor a goroutine.
	write(read(w.space(1)[:chunkSize]))
	if err != nil || w.p.config.Workers == 1 {
		return err
	}
	buffers := w.space(relayBuffers * relayChunk / chunkSize)
	// One buffer is being filled and one hashed; the channel holds the others.
	filled := make(chan []byte, relayBuffers-2)
	go func() {
		defer close(filled)
		for i := 0; err == nil && more(i); i++ {
			filled <- read(buffers[i%relayBuffers*relayChunk:][:relayChunk])
		}
	}()
	for chunk := range filled {
		write(chunk)
	}
	return err
}

// A sizeGuard reads for a job in its turn, and fails if a regular file,
// such as redirected standard input, is cut short meanwhile, or grows though it must not.
type sizeGuard struct {
	io.Reader
	job *Job
}

func newSizeGuard(r io.Reader, j *Job) sizeGuard {
	j.Info = InfoOf(r)
	return sizeGuard{r, j}
}

func (g sizeGuard) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	g.job.Length += int64(n)
	if errors.Is(err, io.EOF) && g.job.Info.Regular {
		err = cmp.Or(g.job.resized(InfoOf(g.Reader)), err)
	}
	return n, err
}
