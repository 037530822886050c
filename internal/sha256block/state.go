// Package sha256block is the compression function of SHA-256, for one stream
// and in lanes. Packages sha256 and aescbc stand on it.
package sha256block

import "encoding/binary"

const (
	// Size is the length of a chaining value in bytes.
	Size = 32
	// BlockSize is the number of bytes compressed at a time.
	BlockSize = 64

	// magic starts the standard library's marshalled state.
	magic = "sha\x03"
)

// A Word is what the rounds compute on.
type Word = uint32

// A State is a chaining value.
type State [8]Word

// GetWord reads a word in the hash's byte order.
func GetWord(b []byte) Word { return binary.BigEndian.Uint32(b) }

// Put writes h in the hash's byte order.
func (h *State) Put(b *[Size]byte) {
	binary.BigEndian.PutUint64(b[0:], uint64(h[0])<<32|uint64(h[1]))
	binary.BigEndian.PutUint64(b[8:], uint64(h[2])<<32|uint64(h[3]))
	binary.BigEndian.PutUint64(b[16:], uint64(h[4])<<32|uint64(h[5]))
	binary.BigEndian.PutUint64(b[24:], uint64(h[6])<<32|uint64(h[7]))
}

// Uint64 returns bytes 8i to 8i+8 of what Put writes, as a big-endian number.
func (h *State) Uint64(i int) uint64 { return uint64(h[2*i&7])<<32 | uint64(h[(2*i+1)&7]) }

// The first chaining values of SHA-256 and SHA-224.
var (
	Initial256 = State{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}
	Initial224 = State{0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939, 0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4}
)

// ForHMAC returns the first chaining value of the hash with a digest of that
// size, among those that RFC 7518 uses.
func ForHMAC(int) *State { return &Initial256 }
