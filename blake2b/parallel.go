package blake2b

import (
	"fmt"
	"hash"

	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/race"
)

const (
	// BLAKE2bp deals blocks to its leaves in turn; a stripe is one for each.
	leafCount  = 32 / wordSize
	stripeSize = leafCount * BlockSize
	// A stripe may be compressed once more than holdBack bytes follow it, because
	// then every leaf has a later block to be its last.
	holdBack = stripeSize - BlockSize
)

// A Parallel is a running BLAKE2bp computation: a fixed tree whose leaves share
// one message, so that a single stream fills vector lanes. Its digests differ
// from BLAKE2b's. The zero value is the unkeyed hash of the largest size, and
// assignment makes an independent copy. A *Parallel is a [hash.Hash] and a
// [hash.Cloner].
type Parallel struct {
	leaves   [leafCount]state
	buf      [2 * stripeSize]byte
	buffered int // at most stripeSize+holdBack

	firstLeaf, root [8]word // the chaining values that the parameters give
	key             [Size]byte
	keyLen          uint8
	size            uint8 // 0 in the zero value, whose chaining values are not yet set
}

// Init starts d afresh as the function that p selects. Its Tree must be nil.
// On error d is unchanged.
//
//hotpath:noescape
func (d *Parallel) Init(p Params) error {
	if err := p.checkWithoutTree("BLAKE2bp"); err != nil {
		return err
	}
	d.start(&p)
	return nil
}

// Every node declares the requested size and the key's length, though leaves
// output all their bytes and the root absorbs no key.
func (d *Parallel) start(p *Params) {
	*d = Parallel{}
	d.size, d.keyLen = uint8(p.size()), uint8(copy(d.key[:], p.Key))
	node := Tree{Fanout: leafCount, MaxDepth: 2, InnerSize: Size}
	d.firstLeaf = p.firstState(&node)
	node.NodeDepth = 1
	d.root = p.firstState(&node)
	d.Reset()
}

// Size returns the length of the digest in bytes.
func (d *Parallel) Size() int {
	if d.size == 0 {
		return Size
	}
	return int(d.size)
}

// BlockSize returns [BlockSize].
func (d *Parallel) BlockSize() int { return BlockSize }

// Reset empties the message, and keeps the key and the other parameters.
func (d *Parallel) Reset() {
	for i := range d.leaves {
		d.leaves[i] = state{h: d.firstLeaf}
		d.leaves[i].h[nodeOffsetWord] ^= word(i)
	}
	d.buffered = 0
	if d.keyLen > 0 {
		clear(d.buf[:stripeSize])
		for ; d.buffered < stripeSize; d.buffered += BlockSize {
			copy(d.buf[d.buffered:], d.key[:])
		}
	}
}

// Clone returns an independent copy of d, and a nil error.
func (d *Parallel) Clone() (hash.Cloner, error) {
	clone := *d
	return &clone, nil
}

// Write adds p to the message. It always returns len(p), nil.
//
//hotpath:noalloc
//hotpath:noescape
func (d *Parallel) Write(p []byte) (int, error) {
	written := len(p)
	if d.size == 0 {
		d.start(&Params{})
	}
	for d.buffered > 0 && len(p) > stripeSize+holdBack-d.buffered {
		if d.buffered < stripeSize {
			p = p[copy(d.buf[d.buffered:stripeSize], p):]
			d.buffered = stripeSize
		}
		compressStripes(&d.leaves, d.buf[:stripeSize])
		d.buffered = copy(d.buf[:], d.buf[stripeSize:d.buffered])
	}
	for len(p) > stripeSize+holdBack {
		size := min((len(p)-holdBack-1)/stripeSize, lanes.MaxStep) * stripeSize
		compressStripes(&d.leaves, p[:size])
		p = p[size:]
	}
	d.buffered += copy(d.buf[d.buffered:], p)
	return written, nil
}

// Sum appends the digest of the message so far to b. It leaves d unchanged.
//
//hotpath:noescape
func (d *Parallel) Sum(b []byte) []byte {
	if d.size == 0 {
		var fresh Parallel
		fresh.start(&Params{})
		return fresh.appendSum(b)
	}
	return d.appendSum(b)
}

func (d *Parallel) appendSum(b []byte) []byte {
	// The first leaves may have two blocks left, and the last ones none.
	leaves, advanced := d.leaves, d.leaves
	if d.buffered > stripeSize {
		compressStripes(&advanced, d.buf[:stripeSize])
	}
	var last [stripeSize]byte
	for i := range leaves {
		start := min(i*BlockSize, d.buffered)
		if start+stripeSize < d.buffered {
			leaves[i], start = advanced[i], start+stripeSize
		}
		n := copy(last[i*BlockSize:][:BlockSize], d.buf[start:d.buffered])
		leaves[i].markFinal(n, i == leafCount-1)
	}
	compressStripes(&leaves, last[:])

	var inner [leafCount * Size]byte
	for i := range leaves {
		leaves[i].output(inner[i*Size:][:Size])
	}
	root := state{h: d.root}
	root.finish(root.absorb(inner[:]), true)
	b, digest := extend(b, d.Size())
	root.output(digest)
	return b
}

// compressStripes compresses p, which is 1 to lanes.MaxStep whole stripes.
func compressStripes(leaves *[leafCount]state, p []byte) {
	if leafCount < lanes.BLAKE2b.Shape().Least {
		for i := 0; len(p) > 0; i, p = i+1, p[BlockSize:] {
			compress(&leaves[i%leafCount], p[:BlockSize])
		}
		return
	}
	race.WriteValue(leaves)
	var src [leafCount]*byte
	for i := range src {
		src[i] = &p[i*BlockSize]
	}
	compressStrided(leaves[:], src[:], leafCount, len(p)/stripeSize, stripeSize)
}

// Format implements [fmt.Formatter], so that printing d shows no secret.
func (d Parallel) Format(f fmt.State, _ rune) { describe(f, "Parallel", d.Size(), d.keyLen) }
