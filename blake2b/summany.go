package blake2b

import (
	"unsafe"

	"github.com/hotpath/hotpath/internal/lanes"
)

// SumMany appends to dst, for each message in order, the digest of what d holds
// followed by that message, and returns the result. It leaves d unchanged, so a
// key or a common prefix is absorbed once, and goroutines may share d.
//
// It is several times faster than a loop where the processor has vector lanes
// and the batch fills them: 32 messages do on any processor. Lengths may differ
// freely. Messages may share memory with each other, and a digest with its own
// message alone. It allocates only if dst lacks the capacity.
//
//hotpath:noescape
func (d *Digest) SumMany(dst []byte, msgs [][]byte) []byte {
	d.checkIntact()
	dst, digests := extend(dst, len(msgs)*d.Size())
	if len(msgs) == 1 {
		d.sumWith(digests, msgs[0])
	} else if done := d.sumShort(digests, msgs); done < len(msgs) {
		finish(digests[done*d.Size():], []*Digest{d}, msgs[done:])
	}
	return dst
}

// A trailer holds the last block of a message.
type trailer [BlockSize]byte

// maxRest is the most message that fits in a trailer.
const maxRest = BlockSize

// stageTrailer fills t, which must be zero, with pending and msg[offset:], and
// prepares s for that last block. It returns the number of blocks.
func (d *Digest) stageTrailer(s *state, t *trailer, pending, msg []byte, offset int) (blocks int) {
	n := 0
	if len(pending) > 0 {
		n = copy(t[:], pending)
	}
	if n += copy(t[n:], msg[offset:]); n == 0 && d.startsWithKey() {
		*s, *t, n = state{h: d.first}, d.keyBlock(), BlockSize
	}
	s.markFinal(n, d.lastNode)
	return 1
}

// finishInLockstep does the leading jobs, a kernel's width at a time, while they
// need no head and have bodies of one size. It returns how many it took, and the
// size of their digests. Such lanes start and end together, and planning short
// messages one by one would cost as much as compressing them.
func finishInLockstep(shape lanes.Shape, out []byte, ds []*Digest, msgs [][]byte) (done, size int) {
	switch whole := leadingBlocks(len(msgs[0])); {
	case whole != leadingBlocks(len(msgs[1])) || whole/BlockSize > lanes.MaxStep:
		return 0, 0
	case min(len(msgs), shape.Width) <= leafCount: // clearing room for all lanes would show
		var states [leafCount]state
		var staged [leafCount]trailer
		return lockstepWith(states[:], staged[:], shape, out, ds, msgs)
	}
	var states [maxLanes]state
	var staged [maxLanes]trailer
	return lockstepWith(states[:], staged[:], shape, out, ds, msgs)
}

func lockstepWith(states []state, staged []trailer, shape lanes.Shape, out []byte, ds []*Digest, msgs [][]byte) (done, size int) {
	whole := leadingBlocks(len(msgs[0]))
	var src [maxLanes]*byte
	for len(msgs)-done >= shape.Least {
		group := msgs[done:min(done+shape.Width, len(msgs))]
		for lane, msg := range group {
			d := prefixOf(ds, done+lane)
			if leadingBlocks(len(msg)) != whole || d.buffered > 0 && len(msg) > maxRest-d.buffered {
				return done, size
			}
			if states[lane] = d.s; d.size == 0 {
				states[lane].h = sequentialState(Size, 0)
			}
			src[lane] = unsafe.SliceData(msg)
		}
		if whole > 0 {
			compressLanes(states, src[:], len(group), whole/BlockSize)
		} else {
			lanes.Touch(group, BlockSize)
		}
		for lane, msg := range group {
			d := prefixOf(ds, done+lane)
			if len(msg)-whole == BlockSize {
				states[lane].markFinal(BlockSize, d.lastNode)
				src[lane] = &msg[whole]
				continue
			}
			t := &staged[lane]
			*t, src[lane] = trailer{}, &t[0]
			d.stageTrailer(&states[lane], t, d.pending(), msg, whole)
		}
		compressLanes(states, src[:], len(group), 1)
		for lane := range group {
			n := prefixOf(ds, done+lane).Size()
			states[lane].laneOutput(out[size:][:n])
			size += n
		}
		done += len(group)
	}
	return done, size
}
