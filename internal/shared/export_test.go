package shared

import "hash"

const (
	ChunkSize  = chunkSize
	MaxBacklog = maxBacklog
	MaxChunks  = maxChunks
)

func LiveChunks() int { return int(liveChunks.Load()) }

type inspectable interface {
	share()
	chunks() [][]byte
}

// Share makes h postpone its next chunkSize bytes, as if it had company. It
// reports false if h is a plain digest.
func Share(h hash.Hash) bool {
	s, ok := h.(inspectable)
	if ok {
		s.share()
	}
	return ok
}

func (s *stream[D, P]) share() {
	if !s.backlogFull() {
		s.sharing, s.untilTurn = true, chunkSize
	}
}

// Chunks returns the memory that holds h's backlog.
func Chunks(h hash.Hash) [][]byte {
	if s, ok := h.(inspectable); ok {
		return s.chunks()
	}
	return nil
}

func (s *stream[D, P]) chunks() (held [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.backlog.chunks {
		if c != nil {
			held = append(held, c[:])
		}
	}
	return held
}
