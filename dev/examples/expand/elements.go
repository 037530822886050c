package expand

// mixPlain is the finaliser of SplitMix64: two 64-bit products and three shifts.
//
//hotpath:expand mixFast
//hotpath:noalloc
func mixPlain(dst, src []uint64) {
	//hotpath:vector
	for i, x := range src {
		x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
		x = (x ^ x>>27) * 0x94d049bb133111eb
		dst[i] = x ^ x>>31
	}
}

//hotpath:expand upperFast
func upperPlain(dst, src []byte) {
	//hotpath:vector
	for i, c := range src {
		if 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		dst[i] = c
	}
}

// greyPlain weighs red, green and blue as JFIF does.
//
//hotpath:expand greyFast
func greyPlain(dst, rgba []byte) {
	//hotpath:vector
	for i := range dst {
		p := rgba[4*i : 4*i+4]
		dst[i] = byte((19595*int(p[0]) + 38470*int(p[1]) + 7471*int(p[2]) + 1<<15) >> 16)
	}
}

//hotpath:expand countAboveFast
func countAbovePlain(xs []int64, limit int64) (n int) {
	//hotpath:vector
	for _, x := range xs {
		if x > limit {
			n++
		}
	}
	return n
}

// axpyPlain rounds each product, and is never inlined, so that it gives the same on every processor.
//
//hotpath:expand axpyFast
//go:noinline
func axpyPlain(a float32, x, y []float32) {
	//hotpath:vector
	for i := range x {
		y[i] += float32(a * x[i])
	}
}
