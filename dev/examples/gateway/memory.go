package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
)

// A mailbox is an in-memory link. It keeps the latest write.
type mailbox struct{ frames []byte }

func (m *mailbox) Close() error                { return nil }
func (m *mailbox) offer(p []byte) (int, error) { return m.Write(p) }

func (m *mailbox) Write(p []byte) (int, error) {
	m.frames = append(m.frames[:0], p...)
	return len(p), nil
}

// A memoryRig is the same hub without system calls.
type memoryRig struct {
	hub      *hub
	load     load
	keys     []byte // of all connections, and then the publisher's
	boxes    []mailbox
	from     *publisher
	outgoing *channel
	last     int // messages in the latest burst
}

func (r *memoryRig) key(i int) []byte { return r.keys[i*keySize:][:keySize] }

func connectInMemory(h *hub, l load) (rig, error) {
	r := &memoryRig{hub: h, load: l, keys: make([]byte, (l.connections+1)*keySize), boxes: make([]mailbox, l.connections)}
	rand.Read(r.keys)
	for i := range r.boxes {
		sub, err := h.subscribe(&r.boxes[i], r.key(i))
		if err != nil {
			return nil, err
		}
		if i == 0 {
			r.from = &publisher{outbox: &sub.outbox}
			if r.from.key, err = h.newKey(r.key(l.connections)); err != nil {
				return nil, err
			}
			if r.outgoing, err = newChannel(h.format, r.key(l.connections)); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

func (r *memoryRig) publish(count int) error {
	burst := make([]arrival, count)
	for i := range burst {
		burst[i] = arrival{r.from, r.outgoing.appendFrame(nil, r.outgoing.nextMessage(make([]byte, r.load.size)))}
	}
	r.hub.relay(burst)
	r.last = count
	return nil
}

// finish opens what every connection was sent last.
func (r *memoryRig) finish() error {
	want := make([]byte, r.load.size)
	for i, box := range r.boxes {
		incoming, err := newChannel(r.hub.format, r.key(i))
		if err != nil {
			return err
		}
		incoming.frames = r.outgoing.frames - uint64(r.last)
		for frames := bytes.NewReader(box.frames); incoming.frames < r.outgoing.frames; {
			if err := incoming.expect(frames, incoming.nextMessage(want)); err != nil {
				return fmt.Errorf("connection %d: %w", i, err)
			}
		}
	}
	return nil
}
