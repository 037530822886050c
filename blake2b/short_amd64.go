//go:build !purego

package blake2b

import (
	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/race"
)

// sumShort does the leading messages, a group at a time, while they fit in a
// block and a kernel can do all their work. It returns how many it took.
func (d *Digest) sumShort(digests []byte, msgs [][]byte) (done int) {
	// The narrow kernel pays once more than a quarter of its lanes are in use.
	size, least := d.Size(), min(1+leafCount/4, lanes.BLAKE2b.Shape().Least)
	if !cpu.AVX512 || len(msgs) < least || len(msgs[0]) > BlockSize || d.buffered > 0 || size%16 != 0 {
		return 0
	}
	s := d.state()
	s.markFinal(BlockSize, d.lastNode)
	for len(msgs)-done >= least {
		group := msgs[done:min(done+2*leafCount, len(msgs))]
		shortest, longest := BlockSize, 0
		for _, msg := range group {
			race.Read(msg)
			shortest, longest = min(shortest, len(msg)), max(longest, len(msg))
		}
		// An empty message makes the key block the last.
		if longest > BlockSize || shortest == 0 && d.startsWithKey() {
			break
		}
		s.sumGroup(digests[done*size:][:len(group)*size], group, longest, size)
		done += len(group)
	}
	return done
}

// sumGroup is not inlined, because its stack check is where the runtime can stop the loop.
//
//go:noinline
func (s *state) sumGroup(digests []byte, msgs [][]byte, longest, size int) {
	race.Write(digests)
	if len(msgs) <= leafCount {
		sumFewShortAVX512(s, &msgs[0], len(msgs), longest, &digests[0], size)
	} else {
		sumShortAVX512(s, &msgs[0], len(msgs), longest, &digests[0], size)
	}
}
