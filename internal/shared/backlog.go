package shared

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	// chunkSize is what io.Copy writes at a time.
	chunkSize = 32 << 10
	// maxBacklog is the most chunks that one stream holds.
	maxBacklog = 8
	// maxChunks is the most that exist, in use or not, for all algorithms together.
	maxChunks = 48 << 20 / chunkSize
)

type chunk [chunkSize]byte

var (
	freeChunks sync.Pool
	// liveChunks falls only when the collector frees a chunk, so neither a
	// dropped stream nor the pool can leak a part of the allowance.
	liveChunks atomic.Int32
)

// allowance is maxChunks, or less with few cores. More chunks than their batches
// can use would only wait, with the members of batches that were preempted.
func allowance() int32 { return int32(min(maxChunks, runtime.GOMAXPROCS(0)*maxChunks/6)) }

// newChunk returns nil if the allowance is taken.
func newChunk() *chunk {
	if c, ok := freeChunks.Get().(*chunk); ok {
		return c
	}
	for n := liveChunks.Load(); n < allowance(); n = liveChunks.Load() {
		if liveChunks.CompareAndSwap(n, n+1) {
			c := new(chunk)
			runtime.AddCleanup(c, func(struct{}) { liveChunks.Add(-1) }, struct{}{})
			return c
		}
	}
	return nil
}

// A backlog is input that is written but not yet hashed: the first size bytes
// of its chunks. A fault in add can leave a last chunk with none of them.
type backlog struct {
	chunks [maxBacklog]*chunk
	size   int
}

func (b *backlog) empty() bool { return b.chunks[0] == nil }

// full reports whether another chunkSize bytes might not fit.
func (b *backlog) full() bool { return b.size > (maxBacklog-1)*chunkSize }

// add copies as much of p as there are chunks for, and returns the rest.
func (b *backlog) add(p []byte) (rest []byte) {
	for len(p) > 0 && b.size < maxBacklog*chunkSize {
		last := &b.chunks[b.size/chunkSize]
		if *last == nil {
			if *last = newChunk(); *last == nil {
				break
			}
		}
		n := copy((*last)[b.size%chunkSize:], p)
		b.size, p = b.size+n, p[n:]
	}
	return p
}

// first returns the input in the first chunk.
func (b *backlog) first() []byte { return b.chunks[0][:min(b.size, chunkSize)] }

// dropFirst frees the first chunk, cleared: any input may be a secret.
func (b *backlog) dropFirst() {
	c := b.chunks[0]
	b.size -= len(b.first())
	copy(b.chunks[:], b.chunks[1:])
	b.chunks[maxBacklog-1] = nil
	clear(c[:])
	freeChunks.Put(c)
}
