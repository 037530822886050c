package blake2b

import (
	"fmt"
	"io"

	"github.com/hotpath/hotpath/internal/lanes"
)

// XOF is a hash with output of any length. Those that this package returns
// also implement [hash.XOF].
type XOF interface {
	// Write adds to the message. It panics after the first Read.
	io.Writer
	// Read returns the next bytes of output, and io.EOF once there are no more.
	io.Reader
	// Clone returns an independent copy.
	Clone() XOF
	// Reset empties the message and allows Write again.
	Reset()
}

// OutputLengthUnknown stands for the length of an [XOF] whose reader does not
// know beforehand how much it needs.
const OutputLengthUnknown = 0

// unknownLength stands for OutputLengthUnknown in the parameter block.
const unknownLength = ^outputLength(0)

// An Extendable is a running BLAKE2Xb computation. The zero value is unkeyed,
// with output of unknown length, and assignment makes an independent copy.
// An *Extendable is an [XOF] and a [hash.XOF].
//
// Output is made of independent nodes of [Size] bytes, so a large Read computes
// them in vector lanes.
type Extendable struct {
	root      Digest
	firstNode [8]word // the chaining value that starts output node 0
	length    uint64  // of the output; 0 in the zero value, which is not yet started

	reading bool
	seed    [BlockSize]byte // once reading: the root's digest, padded
	offset  uint64          // bytes read
	partial [Size]byte      // the node that offset is inside, if it is not on a boundary
}

// initKeyed must stay a call, so that NewXOF can be inlined.
//
//go:noinline
func (x *Extendable) initKeyed(length outputLength, key []byte) error {
	return x.init(&Params{Key: key}, length)
}

func (x *Extendable) init(p *Params, length outputLength) error {
	if err := p.checkWithoutTree("BLAKE2Xb"); err != nil {
		return err
	}
	if p.size() != Size {
		return fmt.Errorf("blake2b: Size is %d, must be 0 or %d: the length argument sets the output's length", p.Size, Size)
	}
	if length == unknownLength {
		return rangeError("XOF length", length, 0, uint64(unknownLength)-1)
	}
	x.start(p, length)
	return nil
}

func (x *Extendable) start(p *Params, length outputLength) {
	*x = Extendable{length: uint64(length)}
	if length == OutputLengthUnknown {
		length, x.length = unknownLength, Size<<32
	}
	// The length takes the upper part of the node offset.
	offset := uint64(length) << 32
	x.root.start(p.firstState(&Tree{Fanout: 1, MaxDepth: 1, NodeOffset: offset}), Size, p.Key, false)
	node := Params{Salt: p.Salt, Personal: p.Personal}
	x.firstNode = node.firstState(&Tree{LeafSize: Size, NodeOffset: offset, InnerSize: Size})
}

func (x *Extendable) ready() {
	if x.length == 0 {
		x.start(&Params{}, OutputLengthUnknown)
	}
}

// BlockSize returns [BlockSize].
func (x *Extendable) BlockSize() int { return BlockSize }

// Reset empties the message and allows Write again. It keeps the parameters.
func (x *Extendable) Reset() {
	x.root.Reset()
	x.reading, x.offset = false, 0
}

// Clone returns an independent copy of x.
func (x *Extendable) Clone() XOF {
	clone := *x
	return &clone
}

// Write adds p to the message, and returns len(p), nil. It panics after Read.
func (x *Extendable) Write(p []byte) (int, error) {
	if x.reading {
		panic("blake2b: write to XOF after read")
	}
	x.ready()
	return x.root.Write(p)
}

// Read fills p with the next bytes of output, or with as many as are left.
// Once none are, it returns [io.EOF].
//
//hotpath:noalloc
//hotpath:noescape
func (x *Extendable) Read(p []byte) (int, error) {
	if !x.reading {
		x.ready()
		x.root.sumWith(x.seed[:Size], nil)
		x.reading = true
	}
	if x.offset == x.length {
		return 0, io.EOF
	}
	p = p[:min(uint64(len(p)), x.length-x.offset)]
	for rest := p; len(rest) > 0; {
		var n int
		if within := x.offset % Size; within > 0 {
			n = copy(rest, x.partial[within:])
		} else if shape := lanes.BLAKE2b.Shape(); len(rest)/Size >= shape.Least {
			n = x.readInLanes(shape, rest)
		} else {
			// A short last node declares its true size.
			s := state{h: x.firstNode}
			s.h[0] ^= word(Size ^ min(Size, x.length-x.offset))
			s.h[nodeOffsetWord] ^= word(x.offset / Size)
			s.markFinal(Size, false)
			compress(&s, x.seed[:])
			s.outputAll(&x.partial)
			n = copy(rest, x.partial[:])
		}
		x.offset += uint64(n)
		rest = rest[n:]
	}
	return len(p), nil
}

// readInLanes fills p with whole nodes while there are enough for a lane
// kernel, and returns their size.
func (x *Extendable) readInLanes(shape lanes.Shape, p []byte) (n int) {
	var states [maxLanes]state
	var src [maxLanes]*byte
	for lane := range src {
		src[lane] = &x.seed[0]
	}
	first := state{h: x.firstNode}
	first.markFinal(Size, false)
	for node := word(x.offset / Size); (len(p)-n)/Size >= shape.Least; {
		active := states[:min((len(p)-n)/Size, shape.Width)]
		for lane := range active {
			active[lane] = first
			active[lane].h[nodeOffsetWord] = first.h[nodeOffsetWord] ^ node
			node++
		}
		compressLanes(states[:], src[:], len(active), 1)
		for lane := range active {
			active[lane].laneOutput(p[n:][:Size])
			n += Size
		}
	}
	return n
}

// Format implements [fmt.Formatter], so that printing x shows no secret.
func (x Extendable) Format(f fmt.State, _ rune) {
	x.ready()
	describe(f, "Extendable", x.length, x.root.keyLen)
}
