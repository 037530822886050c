package md5

import (
	"hash"

	"github.com/hotpath/hotpath/internal/shared"
)

var sharedStreams = shared.Group[Digest, *Digest]{Lanes: sharedLanes, WriteMany: WriteMany, Allocate: allocateShared}

// A sharedDigest takes a short message straight to its Digest. Keys are derived
// by millions of those, each an UnmarshalBinary, a Write and a Sum.
type sharedDigest struct{ shared.Stream[Digest, *Digest] }

func allocateShared() (hash.Hash, *shared.Stream[Digest, *Digest]) {
	s := new(sharedDigest)
	return s, &s.Stream
}

func (s *sharedDigest) Write(p []byte) (int, error) {
	switch {
	case !s.Direct(len(p)):
		return s.Stream.Write(p)
	case s.Digest.buffer(p):
		return len(p), nil
	}
	return s.Digest.Write(p)
}

func (s *sharedDigest) Sum(b []byte) []byte {
	if s.Young() {
		return s.Digest.Sum(b)
	}
	return s.Stream.Sum(b)
}

func (s *sharedDigest) UnmarshalBinary(b []byte) error {
	if s.Young() {
		s.Restart()
		return s.Digest.UnmarshalBinary(b)
	}
	return s.Stream.UnmarshalBinary(b)
}
