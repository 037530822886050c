package pipeline

import (
	"errors"
	"io"
	"math"
	"os"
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
	if err := w.relay(s.hash, s, soloChunks, s.counts()); err != nil {
		h.streams = emptied(h.streams)
		w.end(s, err)
		w.finishEnding()
	}
}

// readInTurn does the whole of a job that may block.
func (w *worker) readInTurn(j *Job) {
	source := w.p.config.Stdin
	if j.Name != StdinName {
		f, err := os.Open(j.Name)
		if err != nil {
			j.Err = err
			return
		}
		defer f.Close()
		source = f
	}
	source = newShrinkGuard(source, j)
	if j.Sink != nil {
		j.Err = w.relayAll(j.Sink, source)
		return
	}
	h, err := j.Spec.New(w.p.config.Keying)
	if err == nil {
		err = w.relayAll(h, source)
	}
	if j.Err = err; err == nil {
		j.Sum = h.Sum(j.sum[:0])
	}
}

func (w *worker) relayAll(dst io.Writer, src io.Reader) (err error) {
	for err == nil {
		err = w.relay(dst, src, math.MaxInt, true)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// relay copies a little, then up to the given number of chunks, and returns the error that
// ended src, if any. Unless there is one worker only, reading overlaps writing.
func (w *worker) relay(dst io.Writer, src io.Reader, chunks int, counts bool) (err error) {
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
		for i := 0; i < chunks && err == nil; i++ {
			filled <- read(buffers[i%relayBuffers*relayChunk:][:relayChunk])
		}
	}()
	for chunk := range filled {
		write(chunk)
	}
	return err
}

// A shrinkGuard reads for a job in its turn, and fails if a regular file,
// such as redirected standard input, is cut short meanwhile.
type shrinkGuard struct {
	io.Reader
	job *Job
}

func newShrinkGuard(r io.Reader, j *Job) shrinkGuard {
	j.Info = InfoOf(r)
	return shrinkGuard{r, j}
}

func (g shrinkGuard) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	g.job.Length += int64(n)
	if err == io.EOF && g.job.Info.Regular && InfoOf(g.Reader).Size < g.job.Info.Size {
		err = ErrShrank
	}
	return n, err
}
