// Package sha1 computes SHA-1 (FIPS 180-4). It replaces crypto/sha1 by a change
// of import, and adds a concrete [Digest] and the batch calls [SumMany],
// [WriteMany], [FinishMany] and [Digest.SumParts], which run many messages in
// vector lanes. None of these allocates, except to return a copy. A long
// message alone is compressed by crypto/sha1.
//
// SHA-1 is broken: collisions have been made, and this package does not detect
// them as Git does. Use it only where a format or protocol demands it, or against
// accidental damage, never for security. Unlike crypto/sha1, this package also
// works under GODEBUG=fips140=only.
package sha1

import (
	"crypto/subtle"
	"encoding/binary"
	"hash"
)

const (
	// Size is the length of a checksum in bytes.
	Size = 20
	// BlockSize is the number of bytes that SHA-1 compresses at a time.
	BlockSize = 64
)

// New returns a new [Digest] as a [hash.Hash].
func New() hash.Hash { return new(Digest) }

// Sum returns the SHA-1 checksum of data.
//
//hotpath:noescape
func Sum(data []byte) (sum [Size]byte) {
	h := variant{}.initialState()
	h.finish(data, uint64(len(data)))
	h.outputAll(&sum)
	return sum
}

func checksum(data []byte) [Size]byte { return Sum(data) }

// ConstantTimeSum is [Digest.Sum] in a time that does not depend on the
// message's length, as the CBC cipher suites of TLS need.
func (d *Digest) ConstantTimeSum(b []byte) []byte {
	d.checkIntact()
	var t trailer
	n := d.buffered()
	for i, c := range d.buf {
		kept, marked := subtle.ConstantTimeLessOrEq(i+1, n), subtle.ConstantTimeEq(int32(i), int32(n))
		t[i] = c&byte(-kept) | byte(marked<<7)
	}
	t.putLength(len(t), d.length)
	oneBlock := subtle.ConstantTimeLessOrEq(n+1+lengthSize, BlockSize)
	subtle.ConstantTimeCopy(oneBlock, t[BlockSize-lengthSize:BlockSize], t[len(t)-lengthSize:])

	h := d.state()
	var first, sum [Size]byte
	compressChunk(&h, t[:BlockSize])
	h.outputAll(&first)
	compressChunk(&h, t[BlockSize:])
	h.outputAll(&sum)
	subtle.ConstantTimeCopy(oneBlock, sum[:], first[:])
	return append(b, sum[:]...)
}

// state is the chaining value.
type state [5]uint32

var lengthOrder = binary.BigEndian

func (h *state) outputAll(sum *[Size]byte) {
	binary.BigEndian.PutUint32(sum[0:], h[0])
	binary.BigEndian.PutUint32(sum[4:], h[1])
	binary.BigEndian.PutUint32(sum[8:], h[2])
	binary.BigEndian.PutUint32(sum[12:], h[3])
	binary.BigEndian.PutUint32(sum[16:], h[4])
}

func getMarshalledWord(b []byte) uint32              { return binary.BigEndian.Uint32(b) }
func appendMarshalledWord(b []byte, w uint32) []byte { return binary.BigEndian.AppendUint32(b, w) }

// magic starts a marshalled state.
const magic = "sha\x01"

// SHA-1 has only one variant.
type variant struct{}

func (variant) initialState() state {
	return state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}
}
func (variant) size() int     { return Size }
func (variant) magic() string { return magic }
