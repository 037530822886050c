// Package blake2s computes BLAKE2s (RFC 7693), the BLAKE2 with 32-bit words,
// with the whole specification: keys, salt, personalisation and trees in
// [Digest], BLAKE2sp in [Parallel] and BLAKE2Xs in [Extendable].
//
// It replaces golang.org/x/crypto/blake2s by a change of import. The batch calls
// [Digest.SumMany], [WriteMany] and [FinishMany] run many messages in vector
// lanes. The concrete types never allocate, except to return a copy or an error.
//
// Digests and keys have up to 32 bytes, salt and personalisation up to 8, and
// node offsets 48 bits. This code is not audited, and BLAKE2 is not a FIPS
// algorithm.
package blake2s

import (
	"crypto"
	"encoding/binary"
	"errors"
	"hash"
)

const (
	// BlockSize is the number of bytes that BLAKE2s compresses at a time.
	BlockSize = 64
	// Size is the length in bytes of a BLAKE2s-256 digest, the largest.
	Size = 32
	// Size128 is the length in bytes of a BLAKE2s-128 digest.
	Size128 = 16
)

type word = uint32

const (
	wordSize       = 4
	nodeOffsetSize = 6
	magic          = "b2s"
)

func getWord(b []byte) word           { return binary.LittleEndian.Uint32(b) }
func putWord(b []byte, w word)        { binary.LittleEndian.PutUint32(b, w) }
func getMarshalledWord(b []byte) word { return binary.BigEndian.Uint32(b) }

func appendMarshalledWord(b []byte, w word) []byte { return binary.BigEndian.AppendUint32(b, w) }

func init() { register(crypto.BLAKE2s_256) }

// Sum256 returns the BLAKE2s-256 digest of data.
//
//hotpath:noalloc
//hotpath:noescape
func Sum256(data []byte) (digest [Size]byte) {
	sum(digest[:], data)
	return digest
}

// The constructors repeat one body and stay just within the inlining budget,
// which lets a caller see the concrete type and keep the Digest on its stack.

// New256 returns a [Digest] for BLAKE2s-256. A key, of up to 32 bytes, makes it a MAC.
func New256(key []byte) (h hash.Hash, err error) {
	var d Digest
	if err = d.initSequential(Size, key); err == nil {
		h = &d
	}
	return
}

// New128 returns a [Digest] for BLAKE2s-128. That is long enough for a MAC but
// not for a hash, so it needs a key, of 1 to 32 bytes.
func New128(key []byte) (h hash.Hash, err error) {
	var d Digest
	if err = d.init128(key); err == nil {
		h = &d
	}
	return
}

//go:noinline
func (d *Digest) init128(key []byte) error {
	if len(key) == 0 {
		return errors.New("blake2s: a 128-bit digest needs a Key of 1 to 32 bytes")
	}
	return d.initSequential(Size128, key)
}

// NewXOF returns an [Extendable] with size bytes of output, as
// [Extendable.Init] describes. A key, of up to 32 bytes, makes it a MAC.
func NewXOF(size uint16, key []byte) (xof XOF, err error) {
	var x Extendable
	if err = x.initKeyed(size, key); err == nil {
		xof = &x
	}
	return
}

type outputLength = uint16

// Init starts x afresh with p's key, salt and personalisation; its Tree must be
// nil and its Size 0 or [Size]. The output has length bytes, at most 65,534, and
// depends on that number. With [OutputLengthUnknown] it has 128 GiB. On error x
// is unchanged.
func (x *Extendable) Init(p Params, length uint16) error { return x.init(&p, length) }
