package md5

import "encoding/binary"

// A trailer holds the end of a message with its padding: one block or two.
type trailer [2 * BlockSize]byte

const (
	// lengthSize is the room that the message's length takes at the end.
	lengthSize = BlockSize / 8
	// maxRest is the most message that fits in a trailer, beside 0x80 and the length.
	maxRest = len(trailer{}) - 1 - lengthSize
)

// pad fills t, which must be zero, with rest, the last bytes of a message of
// the given length, and its padding. It returns the size of the blocks used.
func (t *trailer) pad(rest []byte, length uint64) (size int) {
	// Each word is stored whole. A load that spans two stores has to wait until
	// both have retired, which stops one short message overlapping the next.
	const wordOffsets = len(t) - 8
	n := 0
	if len(rest) >= 32 { // worth a call
		n = copy(t[:], rest[:len(rest)&^7])
		rest = rest[n:]
	}
	for ; len(rest) >= 8; n, rest = n+8, rest[8:] {
		*(*[8]byte)(t[n&wordOffsets:]) = [8]byte(rest)
	}
	last := uint64(0x80)
	for i := len(rest) - 1; i >= 0; i-- {
		last = last<<8 | uint64(rest[i])
	}
	binary.LittleEndian.PutUint64(t[n&wordOffsets:], last)
	size = paddedSize(n)
	t.putLength(size, length)
	return size
}

// paddedSize returns the size of the trailer for n bytes of message.
func paddedSize(n int) int { return (n+lengthSize)&BlockSize + BlockSize }

func (t *trailer) putLength(size int, length uint64) { lengthOrder.PutUint64(t[size-8:], length*8) }

// stageTrailer fills t, which must be zero, with pending, msg[offset:], and the
// padding of what d holds followed by msg. It returns the number of blocks.
func (d *Digest) stageTrailer(_ *state, t *trailer, pending, msg []byte, offset int) (blocks int) {
	length := d.length + uint64(len(msg))
	if len(pending) == 0 {
		return t.pad(msg[offset:], length) / BlockSize
	}
	n := copy(t[:], pending)
	n += copy(t[n:], msg[offset:])
	t[n] = 0x80
	t.putLength(paddedSize(n), length)
	return paddedSize(n) / BlockSize
}

// finish compresses rest, the end of a message of the given length, and its padding.
func (h *state) finish(rest []byte, length uint64) {
	whole := leadingBlocks(len(rest))
	if whole > 0 {
		compress(h, rest[:whole])
	}
	var t trailer
	compressChunk(h, t[:t.pad(rest[whole:], length)])
}

// output fills sum, of up to Size bytes, from the chaining value.
func (h *state) output(sum []byte) {
	if len(sum) == Size {
		h.outputAll((*[Size]byte)(sum))
		return
	}
	var all [Size]byte
	h.outputAll(&all)
	copy(sum, all[:])
}
