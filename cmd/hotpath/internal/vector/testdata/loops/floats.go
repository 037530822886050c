package loops

import "math"

//go:noinline
//hotpath:expand axpyFast
func axpy(a float32, x, y []float32) {
	//hotpath:vector
	for i, v := range x {
		y[i] += float32(a * v)
	}
}

//go:noinline
//hotpath:expand functionsFast
func functions(x []float64, y []float32, n int) {
	//hotpath:vector
	for i, v := range x {
		x[i] = math.FMA(math.Sqrt(math.Abs(v)), math.Floor(v), -math.Ceil(v)) + max(v, 0) + min(math.Trunc(v), math.RoundToEven(v))
	}
	//hotpath:vector
	for i, v := range y {
		if v < 0 || v != v {
			v = float32(math.Sqrt(float64(-v)))
		}
		y[i] = float32(v / float32(n))
	}
}

//go:noinline
//hotpath:expand convertFast
func convert(a []float32, b []int16, c []float64, d []int64, e []uint32) {
	//hotpath:vector
	for i := range a {
		b[i], a[i] = int16(a[i]), float32(b[i])
	}
	//hotpath:vector
	for i := range c {
		c[i], d[i] = float64(d[i])+float64(a[i]), int64(c[i])
	}
	//hotpath:vector
	for i := range e {
		a[i] = float32(e[i])
	}
	//hotpath:vector
	for i := range d {
		a[i], e[i] = float32(uint64(d[i]))+float32(d[i]), uint32(c[i])
	}
}

//go:noinline
//hotpath:expand extremesFast
func extremes(x []float64, y []float32) (lo float64, hi float32) {
	//hotpath:vector
	for _, v := range x {
		lo = min(lo, v)
	}
	//hotpath:vector
	for _, v := range y {
		hi = max(hi, v)
	}
	return
}

//go:noinline
//hotpath:expand dotFast
func dot(x, y []float32) [16]float32 {
	var sums [16]float32
	//hotpath:vector
	for i := range x {
		sums[i%16] += float32(x[i] * y[i])
	}
	return sums
}

//go:noinline
//hotpath:expand sumByEightsFast
func sumByEights(x []float64) (sums [8]float64) {
	//hotpath:vector
	for ; len(x) >= 8; x = x[8:] {
		for j := range sums {
			sums[j] += x[j]
		}
	}
	return sums
}

//go:noinline
//hotpath:expand sumByFoursFast
func sumByFours(x []float32) float32 {
	var s0, s1, s2, s3 float32
	//hotpath:vector
	for i := 0; i+4 <= len(x); i += 4 {
		s0 += x[i]
		s1 += x[i+1]
		s2 += x[i+2]
		s3 += x[i+3]
	}
	return s0 + s1 + s2 + s3
}

//go:noinline
//hotpath:expand filterFast
func filter(dst, x []float32, taps []float32, n int) {
	taps = taps[:n]
	//hotpath:vector
	for i := 0; i+len(taps) <= len(x); i++ {
		var s float32
		for j, t := range taps {
			s += float32(t * x[i+j])
		}
		dst[i] = s
	}
}
