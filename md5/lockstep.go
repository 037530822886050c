package md5

import (
	"unsafe"

	"github.com/hotpath/hotpath/internal/lanes"
)

// finishInLockstep does the leading jobs, a kernel's width at a time, while they
// agree in length and in the bytes that their prefixes have pending. It returns
// how many it took, and the size of their sums. Such lanes start and end
// together and keep their padding. Planning short messages one by one costs
// more than compressing them.
func finishInLockstep(shape lanes.Shape, out []byte, ds []*Digest, msgs [][]byte) (done, size int) {
	// Clearing room for every lane's trailer takes as long as a kernel call.
	const few = maxLanes / 4
	switch length, buffered := len(msgs[0]), ds[0].buffered(); {
	case length != len(msgs[1]) || length/BlockSize > lanes.MaxStep || buffered > 0 && buffered+length > maxRest:
		return 0, 0
	case length%BlockSize == 0 && len(ds) == 1 && buffered == 0 || min(len(msgs), shape.Width) <= few:
		var staged [few]trailer
		return lockstepWith(staged[:], shape, out, ds, msgs)
	}
	var staged [maxLanes]trailer
	return lockstepWith(staged[:], shape, out, ds, msgs)
}

// lockstepWith needs a zero trailer for each lane in use, or only one if the
// messages are whole blocks after a common prefix of whole blocks.
func lockstepWith(staged []trailer, shape lanes.Shape, out []byte, ds []*Digest, msgs [][]byte) (done, size int) {
	first, length, buffered := ds[0], len(msgs[0]), ds[0].buffered()
	whole := leadingBlocks(length) // read in place; the rest is staged
	if buffered > 0 || whole < length && length <= maxRest {
		whole = 0 // the copy is needed anyway, and this saves a kernel call
	}
	onePrefix, common := len(ds) == 1, first.state()
	oneTrailer := onePrefix && whole == length
	trailerBlocks := first.stageTrailer(nil, &staged[0], first.pending(), msgs[0], whole)
	var h [maxLanes]state
	var src, trailers [maxLanes]*byte
	for lane := range min(len(msgs), shape.Width) { // no later group is wider
		trailers[lane] = &staged[0][0]
		if !oneTrailer {
			staged[lane], trailers[lane] = staged[0], &staged[lane][0]
		}
	}
	for len(msgs)-done >= shape.Least {
		group := msgs[done:min(done+shape.Width, len(msgs))]
		for lane, msg := range group {
			if len(msg) != length {
				return done, size
			}
			h[lane], src[lane] = common, unsafe.SliceData(msg)
		}
		if !onePrefix {
			for lane, d := range ds[done:][:len(group)] {
				if d.buffered() != buffered {
					return done, size
				}
				h[lane] = d.state()
				staged[lane].putLength(trailerBlocks*BlockSize, d.length+uint64(length))
				if buffered > 0 {
					copy(staged[lane][:], d.pending())
				}
			}
		}
		if whole < length {
			lanes.Touch(group, length)
			for lane, msg := range group {
				copy(staged[lane][buffered:], msg[whole:])
			}
		}
		if whole > 0 {
			compressLanes(h[:], src[:], len(group), whole/BlockSize)
		}
		compressLanes(h[:], trailers[:], len(group), trailerBlocks)
		for lane := range group {
			if n := prefixOf(ds, done+lane).Size(); n == Size {
				h[lane].outputAll((*[Size]byte)(out[size:]))
				size += Size
			} else {
				h[lane].output(out[size:][:n])
				size += n
			}
		}
		done += len(group)
	}
	return done, size
}
