// Package sha512block is the compression function of SHA-512, for one stream
// and in lanes. Packages sha512 and aescbc stand on it.
package sha512block

import "encoding/binary"

const (
	// Size is the length of a chaining value in bytes.
	Size = 64
	// BlockSize is the number of bytes compressed at a time.
	BlockSize = 128

	// magic starts the standard library's marshalled state.
	magic = "sha\x07"
)

// A Word is what the rounds compute on.
type Word = uint64

// A State is a chaining value.
type State [8]Word

// GetWord reads a word in the hash's byte order.
func GetWord(b []byte) Word { return binary.BigEndian.Uint64(b) }

// Put writes h in the hash's byte order.
func (h *State) Put(b *[Size]byte) {
	binary.BigEndian.PutUint64(b[0:], h[0])
	binary.BigEndian.PutUint64(b[8:], h[1])
	binary.BigEndian.PutUint64(b[16:], h[2])
	binary.BigEndian.PutUint64(b[24:], h[3])
	binary.BigEndian.PutUint64(b[32:], h[4])
	binary.BigEndian.PutUint64(b[40:], h[5])
	binary.BigEndian.PutUint64(b[48:], h[6])
	binary.BigEndian.PutUint64(b[56:], h[7])
}

// Uint64 returns bytes 8i to 8i+8 of what Put writes, as a big-endian number.
func (h *State) Uint64(i int) uint64 { return h[i&7] }

// The first chaining values of SHA-512, SHA-384, SHA-512/224 and SHA-512/256.
var (
	Initial512 = State{
		0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
		0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
	}
	Initial384 = State{
		0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
		0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4,
	}
	Initial224 = State{
		0x8c3d37c819544da2, 0x73e1996689dcd4d6, 0x1dfab7ae32ff9c82, 0x679dd514582f9fcf,
		0x0f6d2b697bd44da8, 0x77e36f7304c48942, 0x3f9d85a86a1d36c8, 0x1112e6ad91d692a1,
	}
	Initial256 = State{
		0x22312194fc2bf72c, 0x9f555fa3c84c64c2, 0x2393b86b6f53b151, 0x963877195940eabd,
		0x96283ee2a88effe3, 0xbe5e1e2553863992, 0x2b0199fc2c85b8aa, 0x0eb72ddc81c52ca2,
	}
)

// ForHMAC returns the first chaining value of the hash with a digest of that
// size, among those that RFC 7518 uses.
func ForHMAC(digestSize int) *State {
	if digestSize < Size {
		return &Initial384
	}
	return &Initial512
}
