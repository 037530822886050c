package subject

// Where the compiler fuses products with sums, unrolling these would change their rounding.

func constantFactors(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	var out [4]float64
	for i := range out {
		out[i] = float64(i)*0.1 + -float64(x)/1e9
	}
	return floatBits(out[3]), 0
}

func constantStart(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	mean := 0.3
	for i := range p {
		mean = mean*0.7 + -float64(p[i]&3)/7
		log(floatBits(mean))
	}
	return 0, 0
}

func twoProducts(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	var v, out [4]float64
	for i := range v {
		v[i] = float64(p[i]) / 7.7
	}
	for i := range v {
		out[i] = v[i]*v[(i+1)%4] + v[(i+3)%4]*v[i]
	}
	return floatBits(out[0]) ^ floatBits(out[1]) ^ floatBits(out[2]) ^ floatBits(out[3]), 0
}

func scaled[T float32 | float64](v [4]T, by T) (out [4]T) {
	for i := range v {
		out[i] = v[i] * by
	}
	return out
}

func inCallee(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	v, z := scaled([4]float64{float64(x), float64(n)}, 0.1), complex(0.1, float64(x))
	for i := range v {
		z = z*z + complex(v[i]+0.3, 1)
	}
	return floatBits(real(z)) ^ floatBits(v[0]+v[1]), 0
}

func dotProduct(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	var a, b [4]float64
	var sum float64
	for i := range a {
		a[i], b[i] = float64(p[i])/7.7, float64(q[i])/3.3
	}
	for i := range a {
		sum += a[i] * b[i]
	}
	return floatBits(sum*0.3 + a[0]), 0
}
