package shared

import (
	"fmt"
	"hash"
	"sync"
	"weak"
)

// A stream is the hash that NewShared returns. Its owner is the goroutine that
// calls its methods.
type stream[D any, P Digest[D]] struct {
	group        *Group[D, P]
	width        int // the most streams in a batch
	leastCompany int // how many other streams it takes for lanes to pay
	keyed        bool

	pace // the owner's alone

	// Others touch digest only while there is a backlog, and there is none
	// unless the stream is sharing. The owner then needs no lock.
	mu      sync.Mutex
	digest  D
	backlog backlog
	listed  bool                       // in a queue; it may have no backlog left
	self    weak.Pointer[stream[D, P]] // made when first listed
}

func (s *stream[D, P]) Write(p []byte) (int, error) {
	if !s.sharing && len(p) <= s.untilTurn {
		s.untilTurn -= len(p)
		return P(&s.digest).Write(p)
	}
	for rest := p; len(rest) > 0; {
		if s.untilTurn == 0 {
			s.turn(len(p))
		}
		piece := rest[:min(len(rest), s.untilTurn)]
		s.untilTurn, rest = s.untilTurn-len(piece), rest[len(piece):]
		if s.sharing {
			if piece = s.postpone(piece); len(piece) == 0 {
				continue
			}
			s.stopSharing()
		}
		_, _ = P(&s.digest).Write(piece)
	}
	return len(p), nil
}

// postpone adds p to the backlog, and returns what it has no memory for.
func (s *stream[D, P]) postpone(p []byte) (rest []byte) {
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
func (s *stream[D, P]) list() (queued int) {
	if s.listed || s.backlog.empty() {
		return 0
	}
	if s.self == (weak.Pointer[stream[D, P]]{}) {
		s.self = weak.Make(s)
	}
	s.listed = true
	return s.group.enqueue(s.self)
}

func (s *stream[D, P]) unlock() {
	s.list()
	s.mu.Unlock()
}

// catchUp empties the backlog, so that the owner may use the digest.
func (s *stream[D, P]) catchUp() {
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

func (s *stream[D, P]) hashFirstChunk() {
	_, _ = P(&s.digest).Write(s.backlog.first())
	s.backlog.dropFirst(s.keyed)
}

func (s *stream[D, P]) stopSharing() {
	s.catchUp()
	s.sharing, s.misses = false, 0
}

func (s *stream[D, P]) Sum(b []byte) []byte {
	s.lastTurn()
	s.catchUp()
	return P(&s.digest).Sum(b)
}

func (s *stream[D, P]) Reset() {
	if s.sharing {
		s.mu.Lock()
		for !s.backlog.empty() {
			s.backlog.dropFirst(s.keyed)
		}
		s.mu.Unlock()
	}
	s.pace = newPace()
	P(&s.digest).Reset()
}

// Size needs the lock too: a batch stores the whole digest, parameters and all.
func (s *stream[D, P]) Size() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return P(&s.digest).Size()
}

func (s *stream[D, P]) BlockSize() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return P(&s.digest).BlockSize()
}

func (s *stream[D, P]) Clone() (hash.Cloner, error) {
	s.catchUp()
	return s.group.New(s.digest, s.keyed).(hash.Cloner), nil
}

func (s *stream[D, P]) MarshalBinary() ([]byte, error) {
	s.catchUp()
	return P(&s.digest).MarshalBinary()
}

func (s *stream[D, P]) AppendBinary(b []byte) ([]byte, error) {
	s.catchUp()
	return P(&s.digest).AppendBinary(b)
}

func (s *stream[D, P]) UnmarshalBinary(b []byte) error {
	s.catchUp() // an error must leave the message as it was
	s.pace = newPace()
	return P(&s.digest).UnmarshalBinary(b)
}

// Format keeps package fmt from showing a key, or reading what a batch is writing.
func (s *stream[D, P]) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "shared %T{size: %d, keyed: %t}", P(nil), s.Size(), s.keyed)
}
