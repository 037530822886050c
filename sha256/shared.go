package sha256

import (
	"hash"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
)

var sharedLanes gatheredLanes

type gatheredLanes struct{}

// Shape allows for SHA instructions, which leave sharing little to gain. Pairs of
// streams save about what their copies cost, so only AVX-512's lanes are worth
// gathering, and only if they are nearly half full.
func (gatheredLanes) Shape() lanes.Shape {
	shape := lanes.SHA256.Shape()
	switch {
	case cpu.SHANI && cpu.AVX512:
		shape.Least = max(shape.Least, 7)
	case cpu.SHANI || cpu.SHA2:
		shape.Width = 1
	}
	return shape
}

// NewShared returns a hash that gives the same results as [New], and whose
// blocks share vector lanes with those of the process's other such hashes. It
// saves processor time where many goroutines each hash a long stream, as in a
// server, and costs about the same as New elsewhere. On a processor with SHA
// instructions but no AVX-512, lanes gain too little, and it does not share.
//
// Like any hash it is for one goroutine at a time. It clones and marshals as a
// [Digest] does, never waits for another stream's data, and needs no closing.
// It may copy input to hash later; all such copies together take at most 48 MiB.
func NewShared() hash.Hash { return sharedStreams.New(Digest{}) }
