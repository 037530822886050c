package sha256

import (
	"hash"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/shared"
)

var sharedStreams = shared.Group[Digest, *Digest]{Lanes: sharedLanes{}, WriteMany: WriteMany}

type sharedLanes struct{}

// Width is 2 with SHA instructions. Two streams then gain about all that there
// is to gain, and to gather more would only take them from other cores.
func (sharedLanes) Width() int {
	if cpu.SHANI || cpu.SHA2 {
		return min(2, lanes.SHA256.Width())
	}
	return lanes.SHA256.Width()
}

// NewShared returns a hash that gives the same results as [New], and whose
// blocks share vector lanes with those of the process's other such hashes. It
// saves processor time where many goroutines each hash a long stream, as in a
// server, and costs about the same as New elsewhere.
//
// Like any hash it is for one goroutine at a time. It clones and marshals as a
// [Digest] does, never waits for another stream's data, and needs no closing.
// It may copy input to hash later; all such copies together take at most 48 MiB.
func NewShared() hash.Hash { return sharedStreams.New(Digest{}, false) }
