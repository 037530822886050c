package sha1

import (
	"encoding/binary"
	"math/bits"
)

//go:generate hotpath expand

// compressPlain compresses the whole blocks of p.
//
//hotpath:expand compressGo
func compressPlain(h *state, p []byte) {
	for ; len(p) >= BlockSize; p = p[BlockSize:] {
		compressBlock(h, (*[BlockSize]byte)(p))
	}
}

var roundConstants = [4]uint32{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6}

// compressBlock is the compression function, from section 6.1.3 of FIPS 180-4.
func compressBlock(h *state, block *[BlockSize]byte) {
	var w [16]uint32
	for t := range w {
		w[t] = binary.BigEndian.Uint32(block[4*t:])
	}
	a, b, c, d, e := h[0], h[1], h[2], h[3], h[4]
	for t := range 80 {
		if t >= 16 {
			w[t%16] = bits.RotateLeft32(w[t%16]^w[(t+2)%16]^w[(t+8)%16]^w[(t+13)%16], 1)
		}
		var mixed uint32
		switch t / 20 {
		case 0:
			mixed = d ^ b&(c^d)
		case 2:
			mixed = b&c | d&(b|c)
		default:
			mixed = b ^ c ^ d
		}
		a, b, c, d, e = e+roundConstants[t/20]+w[t%16]+mixed+bits.RotateLeft32(a, 5), a, bits.RotateLeft32(b, 30), c, d
	}
	h[0], h[1], h[2], h[3], h[4] = h[0]+a, h[1]+b, h[2]+c, h[3]+d, h[4]+e
}
