package md5

import "hash"

// A Digest is a running computation. The zero value is ready to use, as the
// hash that [New] returns, and assignment makes an independent copy. A *Digest
// is a [hash.Hash] and a [hash.Cloner], and marshals to the same bytes as
// crypto/md5's hash.
type Digest struct {
	h       state  // meaningful only once started
	length  uint64 // bytes written; the last length%BlockSize wait in buf
	variant variant
	started bool
	inLane  bool // during WriteMany: h is stale, and a lane holds the state
	faulted bool // a WriteMany was cut short
	buf     [BlockSize]byte
}

// Size returns the length of the checksum in bytes.
func (d *Digest) Size() int { return d.variant.size() }

// BlockSize returns [BlockSize].
func (d *Digest) BlockSize() int { return BlockSize }

// Reset empties the message.
func (d *Digest) Reset() { *d = Digest{variant: d.variant} }

// Clone returns an independent copy of d, and a nil error.
func (d *Digest) Clone() (hash.Cloner, error) {
	clone := *d
	return &clone, nil
}

// Write adds p to the message. It always returns len(p), nil.
//
//hotpath:noalloc
//hotpath:noescape
func (d *Digest) Write(p []byte) (int, error) {
	written := len(p)
	d.checkIntact()
	d.ready()
	buffered := d.buffered()
	d.length += uint64(len(p))
	if buffered > 0 {
		n := copy(d.buf[buffered:], p)
		if buffered+n < BlockSize {
			return written, nil
		}
		compressChunk(&d.h, d.buf[:])
		p = p[n:]
	}
	whole := leadingBlocks(len(p))
	if whole > 0 {
		compress(&d.h, p[:whole])
	}
	if whole < len(p) {
		copy(d.buf[:], p[whole:])
	}
	return written, nil
}

// buffer is Write, inlined, for a p that completes no block. It reports whether p was such.
func (d *Digest) buffer(p []byte) bool {
	room := d.buf[d.length%BlockSize:]
	if len(p) >= len(room) || !d.started {
		return false
	}
	d.length += uint64(copy(room, p))
	return true
}

// Sum appends the checksum of the message so far to b. It leaves d unchanged.
//
//hotpath:noescape
func (d *Digest) Sum(b []byte) []byte {
	d.checkIntact()
	var sum [Size]byte
	if atOnce(BlockSize) && d.started {
		d.h.sumAtOnce(&sum, nil, d.pending(), d.length)
	} else {
		h := d.state()
		var t trailer
		compressChunk(&h, t[:t.pad(d.pending(), d.length)])
		h.outputAll(&sum)
	}
	return append(b, sum[:d.Size()]...)
}

// sumWith fills sum with the checksum of d's message followed by more.
func (d *Digest) sumWith(sum, more []byte) {
	h, rest, length := d.state(), d.pending(), d.length+uint64(len(more))
	switch {
	case len(rest) == 0:
		rest = more
	case len(more) > 0:
		block := d.buf
		n := copy(block[len(rest):], more)
		if rest = block[:len(rest)+n]; n < len(more) {
			compressChunk(&h, block[:])
			rest = more[n:]
		}
	}
	if atOnce(len(rest)) && len(sum) == Size {
		h.sumAtOnce((*[Size]byte)(sum), nil, rest, length)
		return
	}
	h.finish(rest, length)
	h.output(sum)
}

func (d *Digest) buffered() int   { return int(d.length % BlockSize) }
func (d *Digest) pending() []byte { return d.buf[:d.buffered()] }

func (d *Digest) state() state {
	if !d.started {
		return d.variant.initialState()
	}
	return d.h
}

func (d *Digest) setState(h *state) { d.h = *h }

// ready completes a zero value, before it is changed.
func (d *Digest) ready() {
	if !d.started {
		d.h, d.started = d.variant.initialState(), true
	}
}

// keep ends a write of p, of which all before offset has been compressed.
func (d *Digest) keep(p []byte, offset int) {
	d.length += uint64(len(p))
	copy(d.buf[:], p[offset:])
}

// leadingBlocks returns how many of n bytes may be compressed at once.
func leadingBlocks(n int) (size int) { return n &^ (BlockSize - 1) }
