// Package md5 computes MD5 (RFC 1321). It replaces crypto/md5 by a change of
// import, and adds a concrete [Digest] and the batch calls [SumMany],
// [WriteMany] and [FinishMany], which run many messages in vector lanes. None of
// these allocates, except to return a copy.
//
// MD5 is broken: collisions are cheap to make. Use it only where a format or
// protocol demands it, or against accidental damage, never for security.
// Unlike crypto/md5, this package also works under GODEBUG=fips140=only.
package md5

import (
	"crypto"
	"encoding/binary"
	"hash"
)

const (
	// Size is the length of a checksum in bytes.
	Size = 16
	// BlockSize is the number of bytes that MD5 compresses at a time.
	BlockSize = 64
)

func init() {
	// The last registration wins, and a program may want crypto/md5's.
	if !crypto.MD5.Available() {
		crypto.RegisterHash(crypto.MD5, New)
	}
}

// New returns a new [Digest] as a [hash.Hash].
func New() hash.Hash { return new(Digest) }

// Sum returns the MD5 checksum of data.
//
//hotpath:noalloc
//hotpath:noescape
func Sum(data []byte) (sum [Size]byte) {
	// This is state.finish, whose call would show in a short message's time.
	h := variant{}.initialState()
	whole := leadingBlocks(len(data))
	if whole > 0 {
		compress(&h, data[:whole])
	}
	var t trailer
	compressChunk(&h, t[:t.pad(data[whole:], uint64(len(data)))])
	h.outputAll(&sum)
	return sum
}

func checksum(data []byte) [Size]byte { return Sum(data) }

// state is the chaining value.
type state [4]word

type word = uint32

var lengthOrder = binary.LittleEndian

func (h *state) outputAll(sum *[Size]byte) {
	binary.LittleEndian.PutUint64(sum[0:], uint64(h[0])|uint64(h[1])<<32)
	binary.LittleEndian.PutUint64(sum[8:], uint64(h[2])|uint64(h[3])<<32)
}

func getMarshalledWord(b []byte) word              { return binary.BigEndian.Uint32(b) }
func appendMarshalledWord(b []byte, w word) []byte { return binary.BigEndian.AppendUint32(b, w) }

// MD5 has only one variant.
type variant struct{}

func (variant) initialState() state { return state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476} }
func (variant) size() int           { return Size }
func (variant) magic() string       { return "md5\x01" }
