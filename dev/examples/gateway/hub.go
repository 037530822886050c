package main

import (
	"context"
	"crypto/cipher"
	"crypto/rand"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/hotpath/hotpath/aescbc"
)

const (
	// batchSize is how many frames are sealed together: enough to fill the lanes
	// several times, and few enough to stay in cache until they are sent.
	batchSize = 128
	// maxBurst is the most frames that are opened together, and then go in one write.
	maxBurst = 32
)

// A subscriber is the sending half of one connection.
type subscriber struct {
	key    cipher.AEAD
	frames uint64
	outbox
}

// A publisher is the receiving half. Only the hub's goroutine uses it.
type publisher struct {
	key    cipher.AEAD
	frames uint64
	forged bool    // then nothing more of it counts
	outbox *outbox // of the same connection
}

// An arrival is a frame that has not been opened.
type arrival struct {
	from  *publisher
	frame []byte
}

// A hub sends each message that it receives to all its subscribers.
type hub struct {
	engine
	inbox  chan arrival
	spares chan []byte // frames that have been relayed, to be read into again

	mu    sync.Mutex
	subs  []*subscriber
	spent spending

	// What follows is scratch for relay.
	opened  [maxBurst][]byte
	arena   []byte
	msgs    [batchSize]aescbc.Message
	keys    [batchSize]cipher.AEAD
	numbers [batchSize]number
	ivs     [batchSize * aescbc.BlockSize]byte
}

// spending is what the hub has sent, and how long it worked for that.
type spending struct {
	frames, writes int
	time           time.Duration
}

func newHub(e engine) *hub {
	return &hub{engine: e, inbox: make(chan arrival, maxBurst), spares: make(chan []byte, 2*maxBurst)}
}

func (h *hub) subscribe(l link, key []byte) (*subscriber, error) {
	aead, err := h.newKey(key)
	if err != nil {
		return nil, err
	}
	s := &subscriber{key: aead, outbox: outbox{link: l}}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.subs = append(h.subs, s)
	return s, nil
}

func (h *hub) status() (subscribers int, spent spending) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.subs), h.spent
}

// receive hands r's frames to the hub's goroutine. It waits while that is behind, which slows the publisher.
func (h *hub) receive(ctx context.Context, from *publisher, r io.Reader) error {
	for {
		var spare []byte
		select {
		case spare = <-h.spares:
		default:
		}
		frame, err := h.readFrame(r, spare)
		if err != nil {
			return err
		}
		select {
		case h.inbox <- arrival{from, frame}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// run relays whatever has arrived, until ctx is done. It never waits for a burst to fill.
func (h *hub) run(ctx context.Context) {
	for burst := make([]arrival, 0, maxBurst); ; burst = burst[:0] {
		select {
		case first := <-h.inbox:
			burst = append(burst, first)
		case <-ctx.Done():
			return
		}
		for len(burst) < maxBurst && len(h.inbox) > 0 {
			burst = append(burst, <-h.inbox)
		}
		h.relay(burst)
		for _, a := range burst {
			select {
			case h.spares <- a.frame:
			default:
			}
		}
	}
}

// relay opens a burst, in place, and sends its genuine messages to everyone.
// It allocates only for a larger burst than any before, and for a client that falls behind.
func (h *hub) relay(burst []arrival) {
	h.mu.Lock()
	defer h.mu.Unlock()
	start := time.Now()
	if messages := h.openAll(burst); len(messages) > 0 {
		kept := h.subs[:0]
		for subs := range slices.Chunk(h.subs, batchSize/len(messages)) {
			h.send(subs, messages)
			for _, s := range subs {
				if !s.closed.Load() {
					kept = append(kept, s)
				}
			}
		}
		clear(h.subs[len(kept):])
		h.subs = kept
	}
	h.spent.time += time.Since(start)
}

// openAll closes each connection that has sent a forgery. The others' frames are not disturbed.
func (h *hub) openAll(burst []arrival) (messages [][]byte) {
	for i, a := range burst {
		h.msgs[i], h.keys[i] = h.message(a.frame, a.from.frames, &h.numbers[i]), a.from.key
		a.from.frames++
	}
	h.open(h.msgs[:len(burst)], h.keys[:len(burst)])
	messages = h.opened[:0]
	for i, a := range burst {
		if m := &h.msgs[i]; m.Err == nil && !a.from.forged && len(m.Dst) <= maxMessage {
			messages = append(messages, m.Dst)
		} else {
			a.from.forged = true
			a.from.outbox.close()
		}
	}
	return messages
}

// send seals every message for every subscriber in one call, and gives each its frames in one write.
func (h *hub) send(subs []*subscriber, messages [][]byte) {
	writeSize := 0
	for _, message := range messages {
		writeSize += h.frameSize(len(message))
	}
	h.arena = slices.Grow(h.arena[:0], len(subs)*writeSize)[:len(subs)*writeSize]
	rand.Read(h.ivs[:len(subs)*len(messages)*h.IVSize])

	n, free := 0, h.arena
	for _, s := range subs {
		for _, message := range messages {
			size := h.frameSize(len(message))
			frame := free[:size:size]
			startFrame(frame, h.ivs[n*h.IVSize:][:h.IVSize])
			h.msgs[n], h.keys[n] = h.message(frame, s.frames, &h.numbers[n]), s.key
			h.msgs[n].Src = message
			s.frames++
			n, free = n+1, free[size:]
		}
	}
	h.seal(h.msgs[:n], h.keys[:n])

	for i, s := range subs {
		s.send(h.arena[i*writeSize:][:writeSize])
	}
	h.spent.frames += n
	h.spent.writes += len(subs)
}
