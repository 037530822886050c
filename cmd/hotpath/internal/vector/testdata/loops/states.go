package loops

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

func quarter(x *[16]uint32, a, b, c, d int) {
	for _, n := range [2][2]int{{16, 12}, {8, 7}} {
		x[a] += x[b]
		x[d] = bits.RotateLeft32(x[d]^x[a], n[0])
		x[c] += x[d]
		x[b] = bits.RotateLeft32(x[b]^x[c], n[1])
	}
}

func rounds(x *[16]uint32) {
	for range 10 {
		for i := range 4 {
			quarter(x, i, 4+i, 8+i, 12+i)
		}
		for i := range 4 {
			quarter(x, i, 4+(i+1)%4, 8+(i+2)%4, 12+(i+3)%4)
		}
	}
}

//hotpath:expand permuteFast
func permute(states [][16]uint32) {
	//hotpath:vector
	for i := range states {
		rounds(&states[i])
	}
}

//hotpath:expand streamFast
func stream(dst, src []byte, key *[16]uint32) {
	//hotpath:vector
	for len(src) >= 64 {
		x := *key
		rounds(&x)
		for j := range x {
			binary.LittleEndian.PutUint32(dst[4*j:], binary.LittleEndian.Uint32(src[4*j:])^(x[j]+key[j]))
		}
		key[12]++
		dst, src = dst[64:], src[64:]
	}
}

var roundConstants = [...]uint64{1, 0x8082, 0x800000000000808a, 0x8000000080008000, 0x808b, 0x80000001, 0x8000000080008081, 9, 10, 11, 12, 13}

// sponge has the shape of Keccak, which needs more registers than there are.
//
//hotpath:expand spongeFast
func sponge(states []*[25]uint64) {
	//hotpath:vector
	for _, a := range states {
		for _, constant := range roundConstants {
			var c [5]uint64
			var b [25]uint64
			for x := range 5 {
				c[x] = a[x] ^ a[x+5] ^ a[x+10] ^ a[x+15] ^ a[x+20]
			}
			for x := range 5 {
				for y := range 5 {
					b[y+5*((2*x+3*y)%5)] = bits.RotateLeft64(a[x+5*y]^c[(x+4)%5]^bits.RotateLeft64(c[(x+1)%5], 1), 7*x+y*y)
				}
			}
			for i := range 25 {
				a[i] = b[i] ^ ^b[i/5*5+(i+1)%5]&b[i/5*5+(i+2)%5]
			}
			a[0] ^= constant
		}
	}
}

func block(h *[5]uint32, p *[64]byte) {
	var w [16]uint32
	a, b, c, d, e := h[0], h[1], h[2], h[3], h[4]
	for i := range 40 {
		if i < 16 {
			w[i] = binary.BigEndian.Uint32(p[4*i:])
		} else {
			t := w[(i-3)&15] ^ w[(i-8)&15] ^ w[(i-14)&15] ^ w[i&15]
			w[i&15] = t<<1 | t>>31
		}
		f := b&c | ^b&d
		if i >= 20 {
			f = b&c | b&d | c&d
		}
		a, b, c, d, e = bits.RotateLeft32(a, 5)+f+e+w[i&15]+0x5a827999, a, bits.RotateLeft32(b, 30), c, d
	}
	h[0], h[1], h[2], h[3], h[4] = h[0]+a, h[1]+b, h[2]+c, h[3]+d, h[4]+e
}

type job struct {
	state  [5]uint32
	data   []byte
	length uint64
}

//hotpath:expand hashJobsFast
func hashJobs(jobs []job) {
	//hotpath:vector
	for i := range jobs {
		j := &jobs[i]
		for p := j.data; len(p) >= 64; p = p[64:] {
			block(&j.state, (*[64]byte)(p))
			j.length += 64
		}
	}
}

//hotpath:expand hashPointersFast
func hashPointers(h [][5]uint32, src []*[192]byte, blocks int) {
	//hotpath:vector
	for i := range h {
		p := unsafe.Slice(&src[i][0], 192)
		for b := range blocks {
			block(&h[i], (*[64]byte)(p[b*64:]))
		}
	}
}

//hotpath:expand scaleRowsFast
func scaleRows(rows [][]uint16) (total uint64) {
	//hotpath:vector
	for _, row := range rows {
		var most uint16
		for _, x := range row {
			most = max(most, x)
		}
		for j := range row {
			if row[j] != 1 {
				row[j] = most - row[j]
			}
		}
		total += uint64(most)
	}
	return total
}

// churn runs long enough to yield.
//
//hotpath:expand churnFast
func churn(xs []uint32, turns int) {
	//hotpath:vector
	for i, x := range xs[:min(len(xs), 70)] {
		y := uint32(i)
		for j := 0; j < turns%4*9000; j++ {
			x, y = y+uint32(j), x*5^y>>3
		}
		xs[i] = x
	}
}

// tiles has a counter that an inner loop moves.
//
//hotpath:expand tilesFast
func tiles(dst []uint32, src *[3300]uint8) (k int) {
	//hotpath:vector
	for i := range dst {
		var h uint32
		for range 200 {
			h = h*31 + uint32(src[k]) ^ h>>7
			k++
		}
		dst[i] = h
	}
	return k
}

// counters has 64-bit values in a loop that is best run in lanes of 32 bits.
//
//hotpath:expand countersFast
func counters(states [][16]uint32, totals []int64, start uint64, turns int) {
	//hotpath:vector
	for i := range states {
		x, count, total := &states[i], start+uint64(i)<<29, totals[i]
		for j := range turns {
			x[12], x[13] = x[12]^uint32(count), x[13]^uint32(count>>32)
			rounds(x)
			count += 1 << 31
			if x[0]&1 == 0 {
				total -= int64(int32(x[1]))<<3 ^ int64(j)<<31
			}
			total += total>>40 | int64(x[2])
			x[3] += uint32(total >> 7)
		}
		totals[i] = total
	}
}
