package loops

import (
	"math/bits"

	"loops/dep"
)

// The initialiser of first runs the expanded function, and must still come before that of second.
var (
	order  []int
	first  = note(int(countFast(make([]uint64, 100))))
	second = note(2)
)

func note(n int) int {
	order = append(order, n)
	return n
}

//hotpath:expand countFast
func count(xs []uint64) (n uint64) {
	//hotpath:vector
	for _, x := range xs {
		n += uint64(bits.OnesCount64(x))
	}
	return n
}

//hotpath:expand churnFast
func churn(h *[64]uint32, data *[64][]byte, turns int) {
	//hotpath:vector
	for i := range h {
		x := h[i]
		for j := range turns {
			x = x*5 ^ x>>3 + uint32(data[i][0]) + uint32(j)
		}
		h[i] = x
	}
}

//hotpath:expand scaleFast
func scale(xs []uint32) {
	//hotpath:vector
	for i := range xs {
		xs[i] *= dep.Factor
	}
}

//hotpath:expand keepFast
func keep(pix []byte, n []uint16) {
	//hotpath:vector
	for i := range n {
		if pix[4*i], pix[4*i+2] = 1, 2; n[i]&1 == 0 {
			pix[4*i+1] = 3
		}
	}
}
