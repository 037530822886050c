package sha1

import (
	"hash"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
)

var sharedLanes gatheredLanes

type gatheredLanes struct{}

// Shape allows for the copies, which take what AVX2's lanes gain over SHA instructions.
func (gatheredLanes) Shape() lanes.Shape {
	shape := lanes.SHA1.Shape()
	if cpu.SHANI && !cpu.AVX512 {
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
