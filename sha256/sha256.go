// Package sha256 computes SHA-256 and SHA-224 (FIPS 180-4). It replaces
// crypto/sha256 by a change of import, and adds a concrete [Digest], a prepared
// [HMAC] key, and the batch calls [SumMany], [WriteMany], [FinishMany] and
// [HMACMany], which run many messages in vector lanes. None of these allocates,
// except to return a copy.
//
// This code is neither audited nor FIPS-validated. In FIPS 140 mode it has the
// standard library compress every block and compute every HMAC. Under
// GODEBUG=fips140=only, crypto/hmac and its kin take only crypto/sha256's own hashes.
package sha256

import (
	standard "crypto/sha256"
	"encoding/binary"
	"hash"

	"github.com/hotpath/hotpath/internal/sha256block"
)

const (
	// Size is the length of a SHA-256 checksum in bytes.
	Size = 32
	// Size224 is the length of a SHA-224 checksum in bytes.
	Size224 = 28
	// BlockSize is the number of bytes that both compress at a time.
	BlockSize = 64
)

const (
	sha256 variant = iota
	sha224
)

var variants = [...]variantFacts{
	sha256: {&sha256block.Initial256, Size, "sha\x03"},
	sha224: {&sha256block.Initial224, Size224, "sha\x02"},
}

// New returns a [Digest] for SHA-256, as a [hash.Hash].
func New() hash.Hash { return new(Digest) }

// New224 returns a [Digest] for SHA-224, as a [hash.Hash].
func New224() hash.Hash { return &Digest{variant: sha224} }

// Sum256 returns the SHA-256 checksum of data.
//
//hotpath:noescape
func Sum256(data []byte) (sum [Size]byte) {
	if atOnce(len(data)) {
		(*state)(&sha256block.Initial256).sumAtOnce(&sum, nil, data, uint64(len(data)))
		return sum
	}
	if sha256block.Standard() {
		//hotpath:mayalloc // it appends, but to an array that has room
		return standard.Sum256(data)
	}
	sha256.sum(sum[:], data)
	return sum
}

// Sum224 returns the SHA-224 checksum of data.
//
//hotpath:noescape
func Sum224(data []byte) (sum [Size224]byte) {
	if sha256block.Standard() {
		return standard.Sum224(data)
	}
	sha224.sum(sum[:], data)
	return sum
}

func checksum(data []byte) [Size]byte { return Sum256(data) }

func appendMarshalledWord(b []byte, w uint32) []byte { return binary.BigEndian.AppendUint32(b, w) }
