// Package md5 speeds up MD5 in pure Go by unrolling it. It is a worked
// case of docs/guide.md. MD5 is broken for security.
package md5

import "encoding/binary"

// Rungs lists the versions. All give the same digest.
var Rungs = []struct {
	Name string
	Sum  func(msg []byte) [16]byte
}{
	{"table", func(msg []byte) [16]byte { return sum(msg, table) }},
	{"partly", func(msg []byte) [16]byte { return sum(msg, partly) }},
	{"literals", func(msg []byte) [16]byte { return sum(msg, literals) }},
	{"unrolled", func(msg []byte) [16]byte { return sum(msg, unrolled) }},
}

type rung int

const (
	table rung = iota
	partly
	literals
	unrolled
)

// blocks is a switch because a function value would move h and p to the heap.
func (r rung) blocks(h *[4]uint32, p []byte) {
	switch r {
	case table:
		blocksTable(h, p)
	case partly:
		blocksPartly(h, p)
	case literals:
		blocksLiterals(h, p)
	case unrolled:
		blocksUnrolled(h, p)
	}
}

const blockSize = 64

var start = [4]uint32{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}

func sum(msg []byte, r rung) [16]byte {
	h := start
	r.blocks(&h, msg[:len(msg)/blockSize*blockSize])
	return finish(h, msg, r)
}

// finish returns the digest of msg, whose whole blocks have given h.
func finish(h [4]uint32, msg []byte, r rung) (digest [16]byte) {
	var tail [2 * blockSize]byte
	n := copy(tail[:], msg[len(msg)/blockSize*blockSize:])
	tail[n] = 0x80
	padded := (n+8)/blockSize*blockSize + blockSize
	binary.LittleEndian.PutUint64(tail[padded-8:], 8*uint64(len(msg)))
	r.blocks(&h, tail[:padded])

	for i, word := range h {
		binary.LittleEndian.PutUint32(digest[4*i:], word)
	}
	return digest
}

// The function that each round mixes three state words with. x is the newest.
func mix1(x, y, z uint32) uint32 { return (y^z)&x ^ z }
func mix2(x, y, z uint32) uint32 { return (x^y)&z ^ y }
func mix3(x, y, z uint32) uint32 { return y ^ z ^ x }
func mix4(x, y, z uint32) uint32 { return (x | ^z) ^ y }

// sines holds each step's constant, the first 32 bits of |sin(i+1)|.
var sines = [64]uint32{
	0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
	0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
	0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
	0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
	0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
	0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
	0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
	0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
}

// order holds the message word that each step takes.
var order = [64]uint8{
	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
	1, 6, 11, 0, 5, 10, 15, 4, 9, 14, 3, 8, 13, 2, 7, 12,
	5, 8, 11, 14, 1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15, 2,
	0, 7, 14, 5, 12, 3, 10, 1, 8, 15, 6, 13, 4, 11, 2, 9,
}

// rotations holds each round's four, which its steps take in turn.
var rotations = [4][4]int{{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}}
