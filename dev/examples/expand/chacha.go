package expand

import "math/bits"

// chachaPlain is the block function of ChaCha20, after RFC 8439.
//
//hotpath:expand chachaFast
//hotpath:nobounds,noalloc
func chachaPlain(out, in *[16]uint32) {
	x := *in
	for range 10 {
		for i := range 4 {
			quarterRound(&x, i, 4+i, 8+i, 12+i)
		}
		for i := range 4 {
			quarterRound(&x, i, 4+(i+1)%4, 8+(i+2)%4, 12+(i+3)%4)
		}
	}
	for i := range x {
		out[i] = x[i] + in[i]
	}
}

func quarterRound(x *[16]uint32, a, b, c, d int) {
	x[a] += x[b]
	x[d] = bits.RotateLeft32(x[d]^x[a], 16)
	x[c] += x[d]
	x[b] = bits.RotateLeft32(x[b]^x[c], 12)
	x[a] += x[b]
	x[d] = bits.RotateLeft32(x[d]^x[a], 8)
	x[c] += x[d]
	x[b] = bits.RotateLeft32(x[b]^x[c], 7)
}
