package expand

import (
	"encoding/binary"
	"math/bits"
)

// These are the same computations unrolled by hand, each in the fastest of the forms tried.

func quarter(a, b, c, d uint32) (_, _, _, _ uint32) {
	a += b
	d = bits.RotateLeft32(d^a, 16)
	c += d
	b = bits.RotateLeft32(b^c, 12)
	a += b
	d = bits.RotateLeft32(d^a, 8)
	c += d
	return a, bits.RotateLeft32(b^c, 7), c, d
}

func chachaByHand(out, in *[16]uint32) {
	x0, x1, x2, x3, x4, x5, x6, x7 := in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7]
	x8, x9, x10, x11, x12, x13, x14, x15 := in[8], in[9], in[10], in[11], in[12], in[13], in[14], in[15]
	for range 10 {
		x0, x4, x8, x12 = quarter(x0, x4, x8, x12)
		x1, x5, x9, x13 = quarter(x1, x5, x9, x13)
		x2, x6, x10, x14 = quarter(x2, x6, x10, x14)
		x3, x7, x11, x15 = quarter(x3, x7, x11, x15)
		x0, x5, x10, x15 = quarter(x0, x5, x10, x15)
		x1, x6, x11, x12 = quarter(x1, x6, x11, x12)
		x2, x7, x8, x13 = quarter(x2, x7, x8, x13)
		x3, x4, x9, x14 = quarter(x3, x4, x9, x14)
	}
	out[0], out[1], out[2], out[3] = x0+in[0], x1+in[1], x2+in[2], x3+in[3]
	out[4], out[5], out[6], out[7] = x4+in[4], x5+in[5], x6+in[6], x7+in[7]
	out[8], out[9], out[10], out[11] = x8+in[8], x9+in[9], x10+in[10], x11+in[11]
	out[12], out[13], out[14], out[15] = x12+in[12], x13+in[13], x14+in[14], x15+in[15]
}

func keccakByHand(a *[25]uint64) {
	var e [25]uint64
	for i := 0; i < len(roundConstants); i += 2 {
		keccakRound(&e, a, roundConstants[i])
		keccakRound(a, &e, roundConstants[i+1])
	}
}

func keccakRound(e, a *[25]uint64, constant uint64) {
	c0 := a[0] ^ a[5] ^ a[10] ^ a[15] ^ a[20]
	c1 := a[1] ^ a[6] ^ a[11] ^ a[16] ^ a[21]
	c2 := a[2] ^ a[7] ^ a[12] ^ a[17] ^ a[22]
	c3 := a[3] ^ a[8] ^ a[13] ^ a[18] ^ a[23]
	c4 := a[4] ^ a[9] ^ a[14] ^ a[19] ^ a[24]
	d0 := c4 ^ bits.RotateLeft64(c1, 1)
	d1 := c0 ^ bits.RotateLeft64(c2, 1)
	d2 := c1 ^ bits.RotateLeft64(c3, 1)
	d3 := c2 ^ bits.RotateLeft64(c4, 1)
	d4 := c3 ^ bits.RotateLeft64(c0, 1)

	c0 = a[0] ^ d0
	c1 = bits.RotateLeft64(a[6]^d1, 44)
	c2 = bits.RotateLeft64(a[12]^d2, 43)
	c3 = bits.RotateLeft64(a[18]^d3, 21)
	c4 = bits.RotateLeft64(a[24]^d4, 14)
	e[0] = c0 ^ c2&^c1 ^ constant
	e[1] = c1 ^ c3&^c2
	e[2] = c2 ^ c4&^c3
	e[3] = c3 ^ c0&^c4
	e[4] = c4 ^ c1&^c0

	c0 = bits.RotateLeft64(a[3]^d3, 28)
	c1 = bits.RotateLeft64(a[9]^d4, 20)
	c2 = bits.RotateLeft64(a[10]^d0, 3)
	c3 = bits.RotateLeft64(a[16]^d1, 45)
	c4 = bits.RotateLeft64(a[22]^d2, 61)
	e[5] = c0 ^ c2&^c1
	e[6] = c1 ^ c3&^c2
	e[7] = c2 ^ c4&^c3
	e[8] = c3 ^ c0&^c4
	e[9] = c4 ^ c1&^c0

	c0 = bits.RotateLeft64(a[1]^d1, 1)
	c1 = bits.RotateLeft64(a[7]^d2, 6)
	c2 = bits.RotateLeft64(a[13]^d3, 25)
	c3 = bits.RotateLeft64(a[19]^d4, 8)
	c4 = bits.RotateLeft64(a[20]^d0, 18)
	e[10] = c0 ^ c2&^c1
	e[11] = c1 ^ c3&^c2
	e[12] = c2 ^ c4&^c3
	e[13] = c3 ^ c0&^c4
	e[14] = c4 ^ c1&^c0

	c0 = bits.RotateLeft64(a[4]^d4, 27)
	c1 = bits.RotateLeft64(a[5]^d0, 36)
	c2 = bits.RotateLeft64(a[11]^d1, 10)
	c3 = bits.RotateLeft64(a[17]^d2, 15)
	c4 = bits.RotateLeft64(a[23]^d3, 56)
	e[15] = c0 ^ c2&^c1
	e[16] = c1 ^ c3&^c2
	e[17] = c2 ^ c4&^c3
	e[18] = c3 ^ c0&^c4
	e[19] = c4 ^ c1&^c0

	c0 = bits.RotateLeft64(a[2]^d2, 62)
	c1 = bits.RotateLeft64(a[8]^d3, 55)
	c2 = bits.RotateLeft64(a[14]^d4, 39)
	c3 = bits.RotateLeft64(a[15]^d0, 41)
	c4 = bits.RotateLeft64(a[21]^d1, 2)
	e[20] = c0 ^ c2&^c1
	e[21] = c1 ^ c3&^c2
	e[22] = c2 ^ c4&^c3
	e[23] = c3 ^ c0&^c4
	e[24] = c4 ^ c1&^c0
}

func sha256ByHand(state *[8]uint32, block *[64]byte) {
	var w [64]uint32
	for t := range 16 {
		w[t] = binary.BigEndian.Uint32(block[4*t:])
	}
	for t := 16; t < 64; t++ {
		w[t] = smallSigma1(w[t-2]) + w[t-7] + smallSigma0(w[t-15]) + w[t-16]
	}
	a, b, c, d, e, f, g, h := state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]
	for t := 0; t <= 56; t += 8 {
		h += cubeRoots[t+0] + w[t+0] + choose(e, f, g) + bigSigma1(e)
		d += h
		h += bigSigma0(a) + majority(a, b, c)
		g += cubeRoots[t+1] + w[t+1] + choose(d, e, f) + bigSigma1(d)
		c += g
		g += bigSigma0(h) + majority(h, a, b)
		f += cubeRoots[t+2] + w[t+2] + choose(c, d, e) + bigSigma1(c)
		b += f
		f += bigSigma0(g) + majority(g, h, a)
		e += cubeRoots[t+3] + w[t+3] + choose(b, c, d) + bigSigma1(b)
		a += e
		e += bigSigma0(f) + majority(f, g, h)
		d += cubeRoots[t+4] + w[t+4] + choose(a, b, c) + bigSigma1(a)
		h += d
		d += bigSigma0(e) + majority(e, f, g)
		c += cubeRoots[t+5] + w[t+5] + choose(h, a, b) + bigSigma1(h)
		g += c
		c += bigSigma0(d) + majority(d, e, f)
		b += cubeRoots[t+6] + w[t+6] + choose(g, h, a) + bigSigma1(g)
		f += b
		b += bigSigma0(c) + majority(c, d, e)
		a += cubeRoots[t+7] + w[t+7] + choose(f, g, h) + bigSigma1(f)
		e += a
		a += bigSigma0(b) + majority(b, c, d)
	}
	state[0], state[1], state[2], state[3] = state[0]+a, state[1]+b, state[2]+c, state[3]+d
	state[4], state[5], state[6], state[7] = state[4]+e, state[5]+f, state[6]+g, state[7]+h
}

// productByHand adds to 0 as productPlain does, which turns -0 into 0. c must be neither a nor b.
func productByHand(c, a, b *matrix) {
	a0, a1, a2, a3 := a[0][0], a[0][1], a[0][2], a[0][3]
	c[0][0] = 0 + a0*b[0][0] + a1*b[1][0] + a2*b[2][0] + a3*b[3][0]
	c[0][1] = 0 + a0*b[0][1] + a1*b[1][1] + a2*b[2][1] + a3*b[3][1]
	c[0][2] = 0 + a0*b[0][2] + a1*b[1][2] + a2*b[2][2] + a3*b[3][2]
	c[0][3] = 0 + a0*b[0][3] + a1*b[1][3] + a2*b[2][3] + a3*b[3][3]
	a0, a1, a2, a3 = a[1][0], a[1][1], a[1][2], a[1][3]
	c[1][0] = 0 + a0*b[0][0] + a1*b[1][0] + a2*b[2][0] + a3*b[3][0]
	c[1][1] = 0 + a0*b[0][1] + a1*b[1][1] + a2*b[2][1] + a3*b[3][1]
	c[1][2] = 0 + a0*b[0][2] + a1*b[1][2] + a2*b[2][2] + a3*b[3][2]
	c[1][3] = 0 + a0*b[0][3] + a1*b[1][3] + a2*b[2][3] + a3*b[3][3]
	a0, a1, a2, a3 = a[2][0], a[2][1], a[2][2], a[2][3]
	c[2][0] = 0 + a0*b[0][0] + a1*b[1][0] + a2*b[2][0] + a3*b[3][0]
	c[2][1] = 0 + a0*b[0][1] + a1*b[1][1] + a2*b[2][1] + a3*b[3][1]
	c[2][2] = 0 + a0*b[0][2] + a1*b[1][2] + a2*b[2][2] + a3*b[3][2]
	c[2][3] = 0 + a0*b[0][3] + a1*b[1][3] + a2*b[2][3] + a3*b[3][3]
	a0, a1, a2, a3 = a[3][0], a[3][1], a[3][2], a[3][3]
	c[3][0] = 0 + a0*b[0][0] + a1*b[1][0] + a2*b[2][0] + a3*b[3][0]
	c[3][1] = 0 + a0*b[0][1] + a1*b[1][1] + a2*b[2][1] + a3*b[3][1]
	c[3][2] = 0 + a0*b[0][2] + a1*b[1][2] + a2*b[2][2] + a3*b[3][2]
	c[3][3] = 0 + a0*b[0][3] + a1*b[1][3] + a2*b[2][3] + a3*b[3][3]
}
