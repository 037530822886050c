package main

import (
	"io"
	"sync"
	"sync/atomic"
)

// A link carries bytes to one client. Close interrupts a Write.
type link interface {
	io.WriteCloser
	// offer writes as much of p as it can without waiting. It is never called during a Write.
	offer(p []byte) (int, error)
}

// maxQueue is how far a client may fall behind, beyond the kernel's buffer, and still be sent more.
const maxQueue = 64 << 10

// An outbox writes to a link without ever making its caller wait. While the
// client keeps up it has no queue and no goroutine.
type outbox struct {
	link   link
	closed atomic.Bool
	// draining is set while a goroutine writes the queue. It changes only under mu, and only send sets it.
	draining atomic.Bool

	mu    sync.Mutex
	queue []byte
}

// send delivers frames in order, or closes the connection. It is for one goroutine, and does not keep frames.
func (o *outbox) send(frames []byte) {
	if !o.draining.Load() {
		n, err := o.link.offer(frames)
		if err != nil {
			o.close()
		}
		if frames = frames[n:]; err != nil || len(frames) == 0 {
			return
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) >= maxQueue {
		o.close()
		return
	}
	o.queue = append(o.queue, frames...)
	if !o.draining.Swap(true) {
		go o.drain()
	}
}

// drain puts all that has gathered into each write.
func (o *outbox) drain() {
	for frames := o.takeQueue(); frames != nil; frames = o.takeQueue() {
		if _, err := o.link.Write(frames); err != nil {
			o.close()
		}
	}
}

func (o *outbox) takeQueue() (frames []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	frames, o.queue = o.queue, nil
	o.draining.Store(frames != nil)
	return frames
}

func (o *outbox) close() {
	if !o.closed.Swap(true) {
		o.link.Close()
	}
}
