// Package sha512 computes SHA-512, SHA-384, SHA-512/224 and SHA-512/256 (FIPS
// 180-4). It replaces crypto/sha512 by a change of import, and adds a concrete
// [Digest], a prepared [HMAC] key, and the batch calls [SumMany], [WriteMany],
// [FinishMany] and [HMACMany], which run many messages in vector lanes. None of
// these allocates, except to return a copy.
//
// This code is neither audited nor FIPS-validated. In FIPS 140 mode it has the
// standard library compress every block and compute every HMAC. Under
// GODEBUG=fips140=only, crypto/hmac and its kin take only crypto/sha512's own hashes.
package sha512

import (
	standard "crypto/sha512"
	"encoding/binary"
	"hash"

	"github.com/hotpath/hotpath/internal/sha512block"
)

const (
	// Size is the length of a SHA-512 checksum in bytes.
	Size = 64
	// Size384 is the length of a SHA-384 checksum in bytes.
	Size384 = 48
	// Size224 is the length of a SHA-512/224 checksum in bytes.
	Size224 = 28
	// Size256 is the length of a SHA-512/256 checksum in bytes.
	Size256 = 32
	// BlockSize is the number of bytes that all four compress at a time.
	BlockSize = 128
)

const (
	sha512 variant = iota
	sha384
	sha512To224
	sha512To256
)

var variants = [...]variantFacts{
	sha512:      {&sha512block.Initial512, Size, "sha\x07"},
	sha384:      {&sha512block.Initial384, Size384, "sha\x04"},
	sha512To224: {&sha512block.Initial224, Size224, "sha\x05"},
	sha512To256: {&sha512block.Initial256, Size256, "sha\x06"},
}

// New returns a [Digest] for SHA-512, as a [hash.Hash].
func New() hash.Hash { return new(Digest) }

// New384 returns a [Digest] for SHA-384, as a [hash.Hash].
func New384() hash.Hash { return &Digest{variant: sha384} }

// New512_224 returns a [Digest] for SHA-512/224, as a [hash.Hash].
func New512_224() hash.Hash { return &Digest{variant: sha512To224} }

// New512_256 returns a [Digest] for SHA-512/256, as a [hash.Hash].
func New512_256() hash.Hash { return &Digest{variant: sha512To256} }

// Sum512 returns the SHA-512 checksum of data.
//
//hotpath:noescape
func Sum512(data []byte) (sum [Size]byte) {
	if sha512block.Standard() {
		//hotpath:mayalloc // it appends, but to an array that has room
		return standard.Sum512(data)
	}
	sha512.sum(sum[:], data)
	return sum
}

// Sum384 returns the SHA-384 checksum of data.
//
//hotpath:noescape
func Sum384(data []byte) (sum [Size384]byte) {
	if sha512block.Standard() {
		return standard.Sum384(data)
	}
	sha384.sum(sum[:], data)
	return sum
}

// Sum512_224 returns the SHA-512/224 checksum of data.
//
//hotpath:noescape
func Sum512_224(data []byte) (sum [Size224]byte) {
	if sha512block.Standard() {
		return standard.Sum512_224(data)
	}
	sha512To224.sum(sum[:], data)
	return sum
}

// Sum512_256 returns the SHA-512/256 checksum of data.
//
//hotpath:noescape
func Sum512_256(data []byte) (sum [Size256]byte) {
	if sha512block.Standard() {
		return standard.Sum512_256(data)
	}
	sha512To256.sum(sum[:], data)
	return sum
}

func checksum(data []byte) [Size]byte { return Sum512(data) }

func appendMarshalledWord(b []byte, w uint64) []byte { return binary.BigEndian.AppendUint64(b, w) }
