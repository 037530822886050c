package blake2b

import (
	"crypto"
	"fmt"
	"hash"
)

// A Digest is a running BLAKE2b computation. The zero value is the unkeyed hash
// of the largest size, and assignment makes an independent copy. A *Digest is
// a [hash.Hash] and a [hash.Cloner], and marshals unless it is keyed.
//
// A keyed Digest holds its key. Package fmt does not show it, unless it reaches
// the Digest through an unexported field, where it cannot call Format.
type Digest struct {
	s state
	// The last block is held back in buf until more input comes, so buffered is
	// 0 only while the message is empty.
	buf      [BlockSize]byte
	buffered int

	first [8]word // the chaining value that the parameters give
	// The key block is compressed once, into afterKey. Only the empty message
	// needs the key again, because it makes the key block the last.
	afterKey [8]word
	key      [Size]byte
	keyLen   uint8
	size     uint8 // 0 in the zero value, whose s and first are not yet set
	lastNode bool
	inLane   bool // during WriteMany: s is stale, and a lane holds the state
	faulted  bool // a WriteMany was cut short

	// UnmarshalBinary has given a keyed digest a message that does not start with
	// the key, and that message's lastNode.
	resumed, ownLastNode bool
}

// register makes hashes available by name. The last registration wins, so it
// leaves alone those that another package has already provided.
func register(hashes ...crypto.Hash) {
	for _, h := range hashes {
		if !h.Available() {
			crypto.RegisterHash(h, func() hash.Hash {
				d := new(Digest)
				d.start(sequentialState(h.Size(), 0), h.Size(), nil, false)
				return d
			})
		}
	}
}

// Init starts d afresh as the function that p selects. A key costs one
// compression here, and none in later messages after Reset or in copies of d.
// On error d is unchanged.
//
//hotpath:noescape
func (d *Digest) Init(p Params) error {
	if err := p.check(); err != nil {
		return err
	}
	switch {
	case p.Tree != nil:
		d.start(p.firstState(p.Tree), p.size(), p.Key, p.Tree.LastNode)
	case len(p.Salt)+len(p.Personal) > 0:
		d.start(p.firstState(&Tree{Fanout: 1, MaxDepth: 1}), p.size(), p.Key, false)
	default:
		d.start(sequentialState(p.size(), len(p.Key)), p.size(), p.Key, false)
	}
	return nil
}

// initSequential is Init for the constructors, which do not take 0 for a size.
func (d *Digest) initSequential(size int, key []byte) error {
	if size == 0 {
		return rangeError("Size", size, 1, Size)
	}
	return d.Init(Params{Size: size, Key: key})
}

func (d *Digest) start(first [8]word, size int, key []byte, lastNode bool) {
	*d = Digest{}
	d.s.h, d.first, d.size, d.lastNode = first, first, uint8(size), lastNode
	if len(key) > 0 {
		d.keyLen = uint8(copy(d.key[:], key))
		block := d.keyBlock()
		compress(&d.s, block[:])
		d.afterKey = d.s.h
	}
}

// ready completes a zero value, before it is changed.
func (d *Digest) ready() {
	if d.size == 0 {
		d.start(sequentialState(Size, 0), Size, nil, false)
	}
}

func (d *Digest) startsWithKey() bool { return d.keyLen > 0 && !d.resumed }

func (d *Digest) keyBlock() (block [BlockSize]byte) {
	*(*[Size]byte)(block[:]) = d.key
	return block
}

// state returns d.s, also for a zero value, which readers must not change.
func (d *Digest) state() state {
	if d.size == 0 {
		return state{h: sequentialState(Size, 0)}
	}
	return d.s
}

// Size returns the length of the digest in bytes.
func (d *Digest) Size() int {
	if d.size == 0 {
		return Size
	}
	return int(d.size)
}

// BlockSize returns [BlockSize].
func (d *Digest) BlockSize() int { return BlockSize }

// Reset empties the message, and keeps the key and the other parameters.
func (d *Digest) Reset() {
	d.s, d.buffered, d.inLane, d.faulted = state{h: d.first}, 0, false, false
	if d.keyLen > 0 {
		d.s.h, d.s.t[0] = d.afterKey, BlockSize
		if d.resumed {
			d.resumed, d.lastNode = false, d.ownLastNode
		}
	}
}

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
	if d.buffer(p) {
		return written, nil
	}
	if d.buffered > 0 {
		p = p[copy(d.buf[d.buffered:], p):]
		compress(&d.s, d.buf[:])
	}
	d.buffered = copy(d.buf[:], d.s.absorb(p))
	return written, nil
}

// buffer is Write, inlined, for a p that fits in the buffer. It reports whether
// p did. It needs d to be ready.
func (d *Digest) buffer(p []byte) bool {
	if len(p) > BlockSize-d.buffered {
		return false
	}
	d.buffered += copy(d.buf[d.buffered:], p)
	return true
}

// Sum appends the digest of the message so far to b. It leaves d unchanged.
//
//hotpath:noescape
func (d *Digest) Sum(b []byte) []byte {
	d.checkIntact()
	b, digest := extend(b, d.Size())
	d.sumWith(digest, nil)
	return b
}

// sumWith fills digest with the hash of d's message followed by more.
func (d *Digest) sumWith(digest, more []byte) {
	s, rest := d.state(), d.buf[:d.buffered]
	var block [BlockSize]byte
	switch {
	case len(more) == 0:
		if len(rest) == 0 && d.startsWithKey() {
			block = d.keyBlock()
			s, rest = state{h: d.first}, block[:]
		}
	case len(rest) == 0:
		rest = s.absorb(more)
	default:
		block = d.buf
		n := copy(block[len(rest):], more)
		if rest = block[:len(rest)+n]; n < len(more) {
			compress(&s, block[:])
			rest = s.absorb(more[n:])
		}
	}
	s.finish(rest, d.lastNode)
	s.output(digest)
}

func (d *Digest) pending() []byte   { return d.buf[:d.buffered] }
func (d *Digest) setState(s *state) { d.s = *s }

// keep ends a write of p, of which all before offset has been compressed.
func (d *Digest) keep(p []byte, offset int) { d.buffered = copy(d.buf[:], p[offset:]) }

// Format implements [fmt.Formatter], so that printing d shows no secret.
func (d Digest) Format(f fmt.State, _ rune) { describe(f, "Digest", d.Size(), d.keyLen) }

func describe(f fmt.State, typeName string, size any, keyLen uint8) {
	fmt.Fprintf(f, "blake2b.%s{size: %d, keyed: %t}", typeName, size, keyLen > 0)
}
