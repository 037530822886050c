package shared

import (
	"fmt"
	"hash"
	"sync"
	"weak"
)

// A Stream is the hash that NewShared returns. Its owner is the goroutine that
// calls its methods.
//
// Each package embeds it in a type that calls the digest directly where Direct
// or Young allows: calls through a type parameter would show in a short
// message's time.
type Stream[D any, P Digest[D]] struct {
	// Others touch Digest only while there is a backlog, and there is none
	// unless the stream is sharing. The owner then needs no lock.
	Digest D
	pace   // the owner's alone

	group        *Group[D, P]
	width        int // the most streams in a batch
	leastCompany int // how many other streams it takes for lanes to pay

	mu      sync.Mutex
	backlog backlog
	listed  bool                       // in a queue; it may have no backlog left
	self    weak.Pointer[Stream[D, P]] // made when first listed
}

// Write adds p to the message.
func (s *Stream[D, P]) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if s.sinceTurn == chunkSize {
			s.turn(len(p))
		}
		piece := rest[:min(len(rest), chunkSize-s.sinceTurn)]
		s.sinceTurn, rest = s.sinceTurn+len(piece), rest[len(piece):]
		if s.sharing {
			if piece = s.postpone(piece); len(piece) == 0 {
				continue
			}
			s.stopSharing()
		}
		_, _ = P(&s.Digest).Write(piece)
	}
	return len(p), nil
}

// postpone adds p to the backlog, and returns what it has no memory for.
func (s *Stream[D, P]) postpone(p []byte) (rest []byte) {
	s.mu.Lock()
	defer s.unlock() // reading p may fault
	if rest = s.backlog.add(p); len(rest) > 0 && s.runBatch(true) {
		rest = s.backlog.add(rest)
	}
	if s.list() >= s.width {
		s.runBatch(true)
	}
	return rest
}

// list makes sure that others can find a backlog. If it adds s to a queue, it
// returns that queue's length. The caller holds s.mu.
func (s *Stream[D, P]) list() (queued int) {
	if s.listed || s.backlog.empty() {
		return 0
	}
	if s.self == (weak.Pointer[Stream[D, P]]{}) {
		s.self = weak.Make(s)
	}
	s.listed = true
	return s.group.enqueue(s.self)
}

func (s *Stream[D, P]) unlock() {
	s.list()
	s.mu.Unlock()
}

// catchUp empties the backlog, so that the owner may use the digest.
func (s *Stream[D, P]) catchUp() {
	if !s.sharing {
		return
	}
	s.mu.Lock()
	defer s.unlock()
	for !s.backlog.empty() && s.runBatch(false) {
	}
	for !s.backlog.empty() {
		s.hashFirstChunk()
	}
}

func (s *Stream[D, P]) hashFirstChunk() {
	_, _ = P(&s.Digest).Write(s.backlog.first())
	s.backlog.dropFirst()
}

func (s *Stream[D, P]) stopSharing() {
	s.catchUp()
	s.sharing, s.misses = false, 0
}

// Sum appends the sum so far to b.
func (s *Stream[D, P]) Sum(b []byte) []byte {
	s.lastTurn()
	s.catchUp()
	return P(&s.Digest).Sum(b)
}

// Reset empties the message, and drops its backlog.
func (s *Stream[D, P]) Reset() {
	if s.sharing {
		s.mu.Lock()
		for !s.backlog.empty() {
			s.backlog.dropFirst()
		}
		s.mu.Unlock()
	}
	s.pace = pace{}
	P(&s.Digest).Reset()
}

// Size needs the lock too: a batch stores the whole digest, parameters and all.
func (s *Stream[D, P]) Size() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return P(&s.Digest).Size()
}

// BlockSize is the digest's.
func (s *Stream[D, P]) BlockSize() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return P(&s.Digest).BlockSize()
}

// Clone returns a stream of the same group.
func (s *Stream[D, P]) Clone() (hash.Cloner, error) {
	s.catchUp()
	return s.group.New(s.Digest).(hash.Cloner), nil
}

// MarshalBinary is the digest's.
func (s *Stream[D, P]) MarshalBinary() ([]byte, error) {
	s.catchUp()
	return P(&s.Digest).MarshalBinary()
}

// AppendBinary is the digest's.
func (s *Stream[D, P]) AppendBinary(b []byte) ([]byte, error) {
	s.catchUp()
	return P(&s.Digest).AppendBinary(b)
}

// UnmarshalBinary is the digest's.
func (s *Stream[D, P]) UnmarshalBinary(b []byte) error {
	s.catchUp() // an error must leave the message as it was
	s.pace = pace{}
	return P(&s.Digest).UnmarshalBinary(b)
}

// Format keeps package fmt from showing a key, or reading what a batch is writing.
func (s *Stream[D, P]) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "shared %T{size: %d}", P(nil), s.Size())
}
