package shared

import "hash"

const (
	ChunkSize  = chunkSize
	MaxBacklog = maxBacklog
	MaxChunks  = maxChunks

	FewGoroutines = fewGoroutines
	SlowChunk     = slowChunk
)

func Allowance() int  { return int(allowance()) }
func LiveChunks() int { return int(liveChunks.Load()) }

// ForgetLedger keeps earlier tests from counting as strangers, or as a calm. No stream may be running.
func ForgetLedger() { process = ledger{} }

// Banned reports whether strangers have ruled out yields.
func Banned() bool { return process.bannedUntil.ahead(clock()) }

// Yields returns how often g's streams have yielded.
func (g *Group[D, P]) Yields() (n int) {
	for i := range g.cores {
		n += int(g.cores[i].yields.Load())
	}
	return n
}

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

func (s *Stream[D, P]) share() {
	if !s.backlogFull() {
		s.sharing, s.sinceTurn, s.turns = true, 0, max(s.turns, 1)
	}
}

// Chunks returns the memory that holds h's backlog.
func Chunks(h hash.Hash) [][]byte {
	if s, ok := h.(inspectable); ok {
		return s.chunks()
	}
	return nil
}

func (s *Stream[D, P]) chunks() (held [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.backlog.chunks {
		if c != nil {
			held = append(held, c[:])
		}
	}
	return held
}
