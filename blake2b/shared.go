package blake2b

import (
	"hash"

	"github.com/hotpath/hotpath/internal/lanes"
)

var sharedLanes = &lanes.BLAKE2b

// NewShared returns a hash that gives the same results as a [Digest] with these
// parameters, and whose blocks share vector lanes with those of the process's
// other such hashes, whatever their parameters. It saves processor time where
// many goroutines each hash a long stream, as in a server, and costs about the
// same as a Digest elsewhere.
//
// Like any hash it is for one goroutine at a time. It clones and marshals as a
// Digest does, never waits for another stream's data, and needs no closing.
// It may copy input to hash later; all such copies together take at most 48 MiB.
func NewShared(p Params) (hash.Hash, error) {
	var d Digest
	if err := d.Init(p); err != nil {
		return nil, err
	}
	return sharedStreams.New(d), nil
}
