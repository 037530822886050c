// Package blake2b computes BLAKE2b (RFC 7693), the BLAKE2 for 64-bit
// processors, with the whole specification: keys, salt, personalisation and
// trees in [Digest], BLAKE2bp in [Parallel] and BLAKE2Xb in [Extendable].
//
// It replaces golang.org/x/crypto/blake2b by a change of import. The batch calls
// [Digest.SumMany], [WriteMany] and [FinishMany] run many messages in vector
// lanes. The concrete types never allocate, except to return a copy or an error.
//
// Digests and keys have up to 64 bytes, and salt and personalisation up to 16.
// This code is not audited, and BLAKE2 is not a FIPS algorithm.
package blake2b

import (
	"crypto"
	"encoding/binary"
	"hash"
)

const (
	// BlockSize is the number of bytes that BLAKE2b compresses at a time.
	BlockSize = 128
	// Size is the length in bytes of a BLAKE2b-512 digest, the largest.
	Size = 64
	// Size384 is the length in bytes of a BLAKE2b-384 digest.
	Size384 = 48
	// Size256 is the length in bytes of a BLAKE2b-256 digest.
	Size256 = 32
)

type word = uint64

const (
	wordSize       = 8
	nodeOffsetSize = 8
	magic          = "b2b"
)

func getWord(b []byte) word           { return binary.LittleEndian.Uint64(b) }
func putWord(b []byte, w word)        { binary.LittleEndian.PutUint64(b, w) }
func getMarshalledWord(b []byte) word { return binary.BigEndian.Uint64(b) }

func appendMarshalledWord(b []byte, w word) []byte { return binary.BigEndian.AppendUint64(b, w) }

func init() { register(crypto.BLAKE2b_256, crypto.BLAKE2b_384, crypto.BLAKE2b_512) }

// Sum512 returns the BLAKE2b-512 digest of data.
//
//hotpath:noalloc
//hotpath:noescape
func Sum512(data []byte) (digest [Size]byte) {
	sum(digest[:], data)
	return digest
}

// Sum384 returns the BLAKE2b-384 digest of data.
func Sum384(data []byte) (digest [Size384]byte) {
	sum(digest[:], data)
	return digest
}

// Sum256 returns the BLAKE2b-256 digest of data.
func Sum256(data []byte) (digest [Size256]byte) {
	sum(digest[:], data)
	return digest
}

// The constructors repeat one body and stay just within the inlining budget,
// which lets a caller see the concrete type and keep the Digest on its stack.

// New returns a [Digest] of 1 to 64 bytes. A key, of up to 64 bytes, makes it a
// MAC. A hash wants at least 32 bytes, and a MAC 16.
//
//hotpath:inline
func New(size int, key []byte) (h hash.Hash, err error) {
	var d Digest
	if err = d.initSequential(size, key); err == nil {
		h = &d
	}
	return
}

// New512 is [New] for BLAKE2b-512.
func New512(key []byte) (h hash.Hash, err error) {
	var d Digest
	if err = d.initSequential(Size, key); err == nil {
		h = &d
	}
	return
}

// New384 is [New] for BLAKE2b-384.
func New384(key []byte) (h hash.Hash, err error) {
	var d Digest
	if err = d.initSequential(Size384, key); err == nil {
		h = &d
	}
	return
}

// New256 is [New] for BLAKE2b-256.
func New256(key []byte) (h hash.Hash, err error) {
	var d Digest
	if err = d.initSequential(Size256, key); err == nil {
		h = &d
	}
	return
}

// NewXOF returns an [Extendable] with size bytes of output, as
// [Extendable.Init] describes. A key, of up to 64 bytes, makes it a MAC.
func NewXOF(size uint32, key []byte) (xof XOF, err error) {
	var x Extendable
	if err = x.initKeyed(size, key); err == nil {
		xof = &x
	}
	return
}

type outputLength = uint32

// Init starts x afresh with p's key, salt and personalisation; its Tree must be
// nil and its Size 0 or [Size]. The output has length bytes, at most 2³²-2, and
// depends on that number. With [OutputLengthUnknown] it has 256 GiB. On error x
// is unchanged.
func (x *Extendable) Init(p Params, length uint32) error { return x.init(&p, length) }
