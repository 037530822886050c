package loops

import (
	"encoding/binary"
	"math/bits"
)

//hotpath:expand mixFast
func mix(dst, src []uint64) {
	//hotpath:vector
	for i, x := range src {
		x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
		x = (x ^ x>>27) * 0x94d049bb133111eb
		dst[i] = x ^ x>>31
	}
}

func isLower(c byte) bool       { return c >= 'a' && atMost(c, 'z') }
func atMost(c, limit byte) bool { return c <= limit }

//hotpath:expand upperFast
func upper(dst []byte, src string) {
	//hotpath:vector
	for i := 0; i < len(src); i++ {
		c := src[i]
		if isLower(c) {
			c -= 'a' - 'A'
		}
		dst[i] = c
	}
}

//hotpath:expand upperInPlaceFast
func upperInPlace(b []byte) {
	//hotpath:vector
	for i, c := range b {
		if 'a' <= c && c <= 'z' {
			b[i] = c - 32
		}
	}
}

//hotpath:expand greyFast
func grey(dst, pix []byte) {
	//hotpath:vector
	for i := 0; i+4 <= len(pix); i += 4 {
		r, g, b := int(pix[i]), int(pix[i+1]), int(pix[i+2])
		dst[i/4] = byte((19595*r + 38470*g + 7471*b + 1<<15) >> 16)
	}
}

//hotpath:expand swapRGBFast
func swapRGB(dst, src []byte) {
	//hotpath:vector
	for i, j := 0, 0; i+3 <= len(src) && j+4 <= len(dst); i, j = i+3, j+4 {
		dst[j], dst[j+1], dst[j+2], dst[j+3] = src[i+2], src[i+1], src[i], 0xff
	}
}

//hotpath:expand dimFast
func dim(pix []byte, by uint8) []byte {
	//hotpath:vector
	for ; len(pix) >= 4; pix = pix[4:] {
		for c := range 3 {
			pix[c] = uint8(uint32(pix[c]) * uint32(by) / 255)
		}
	}
	return pix
}

//hotpath:expand hexFast
func hex(dst, src []byte) int {
	const digits = "0123456789abcdef"
	j := 0
	//hotpath:vector
	for _, b := range src[:len(src)/2] {
		dst[j] = digits[b>>4]
		dst[j+1] = digits[b&15]
		j += 2
	}
	return j
}

//hotpath:expand base64Fast
func base64(dst, src []byte, alphabet *[64]byte) {
	//hotpath:vector
	for si, di := 0, 0; si+3 <= len(src) && di+4 <= len(dst); si, di = si+3, di+4 {
		v := uint(src[si])<<16 | uint(src[si+1])<<8 | uint(src[si+2])
		dst[di], dst[di+1], dst[di+2], dst[di+3] = alphabet[v>>18&63], alphabet[v>>12&63], alphabet[v>>6&63], alphabet[v&63]
	}
}

var squares = [...]uint16{0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225, 256, 289, 324, 361}

//hotpath:expand lookUpFast
func lookUp(dst []uint16, src []int8) {
	//hotpath:vector
	for i, x := range src {
		dst[i] = squares[x]
	}
}

//hotpath:expand fromBigEndianFast
func fromBigEndian(dst []uint32, src []byte) {
	//hotpath:vector
	for i := range dst {
		dst[i] = binary.BigEndian.Uint32(src[4*i:])
	}
}

//hotpath:expand toBigEndianFast
func toBigEndian(dst []byte, src []int16) {
	//hotpath:vector
	for i, x := range src {
		binary.BigEndian.PutUint16(dst, uint16(x))
		dst = dst[2:]
		_ = i
	}
}

//hotpath:expand clampFast
func clamp(dst []uint8, a, b []int16) {
	//hotpath:vector
	for i := range a {
		v := int(a[i]) + int(b[i])*3
		switch {
		case v < 0:
			v = 0
		case v > 255:
			v = 255
		}
		dst[i] = uint8(v)
	}
}

//hotpath:expand divideFast
func divide(a []int32, b []uint64, c []uint16, d []int64) {
	//hotpath:vector
	for i := range a {
		a[i] = a[i]/7 + a[i]%10 + a[i]/-8
	}
	//hotpath:vector
	for i := range b {
		b[i] = b[i]/7 + b[i]%1000
	}
	//hotpath:vector
	for i := range c {
		c[i] = c[i]/7 + c[i]%3
	}
	//hotpath:vector
	for i := range d {
		d[i] = d[i]/1000000007 - d[i]%16
	}
}

//hotpath:expand bitTricksFast
func bitTricks(a []uint32, b []uint64, c []uint8, n int) {
	//hotpath:vector
	for i, x := range a {
		a[i] = uint32(bits.Len32(x)+bits.TrailingZeros32(x)) + bits.Reverse32(x) + bits.RotateLeft32(x, n) + x<<n
	}
	//hotpath:vector
	for i, x := range b {
		hi, lo := bits.Mul64(x, x+uint64(i))
		sum, carry := bits.Add64(hi, lo, 1)
		b[i] = sum ^ carry ^ bits.ReverseBytes64(x) ^ uint64(int64(x)>>(x&127))
	}
	//hotpath:vector
	for i, x := range c {
		c[i] = x>>(x&7) + uint8(bits.OnesCount8(x))*x
	}
}

//hotpath:expand backwardsFast
func backwards(dst, src []int32) {
	//hotpath:vector
	for i := len(src) - 1; i >= 0; i-- {
		dst[len(dst)-1-i] = src[i] + int32(i)
	}
}

//hotpath:expand differencesFast
func differences(a []int32, b []int32) {
	//hotpath:vector
	for i := 1; i < len(a); i++ {
		b[i] = a[i] - a[i-1]
	}
	//hotpath:vector
	for i := 0; i < len(a)-1; i++ {
		a[i] += a[i+1]
	}
	//hotpath:vector
	for i := 4; i < len(b); i++ {
		b[i] ^= b[i-4]
	}
}

//hotpath:expand butterfliesFast
func butterflies(a []uint32, half int) {
	//hotpath:vector
	for j := range half {
		t := a[j+half] * 3
		a[j], a[j+half] = a[j]+t, a[j]-t
	}
}

type picture struct {
	name          string
	pix           []uint16
	width, height int
	gain          uint16
	clipped       int
}

//hotpath:expand rowsFast
func rows(p *picture) {
	for y := range p.height {
		//hotpath:vector
		for x := 0; x < p.width; x++ {
			v := uint32(p.pix[y*p.width+x]) * uint32(p.gain) >> 8
			if v > 0xffff {
				p.clipped++
				continue
			}
			p.pix[y*p.width+x] = uint16(v)
		}
	}
}

type point struct {
	x, y int32
	tag  uint8
	seen bool
	far  int64
}

//hotpath:expand fieldsFast
func fields(points []point, limit int32) {
	//hotpath:vector
	for i := range points {
		p := &points[i]
		if p.seen = !p.seen; p.x > limit {
			p.far = int64(p.x) * int64(p.y)
		}
	}
}

//hotpath:expand columnFast
func column(dst []int32, m []int32, stride int) {
	//hotpath:vector
	for i := int32(0); i < int32(len(dst)/8); i++ {
		dst[i] = m[int(i)*stride] + 1
	}
}

func addAll[S ~[]E, E int16 | uint64](dst, src S, by E) {
	//hotpath:vector
	for i, x := range src {
		dst[i] = larger(x, by) + 1
	}
}

func larger[T int16 | uint64](a, b T) T {
	if a > b {
		return a
	}
	return b
}

//hotpath:expand genericFast
func generic(a, b []int16, c []uint64) {
	addAll(a, b, -7)
	addAll(c, c, 1<<63)
}
