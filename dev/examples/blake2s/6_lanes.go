package blake2s

import "encoding/binary"

//go:generate go run ../../../cmd/hotpath expand

// Rung 6 has the rounds of rung 1 again, unchanged, with one message in each vector lane.

// blocksEach compresses all but the last block of each message.
//
//hotpath:expand blocksLanes
func blocksEach(h [][8]uint32, msgs [][]byte) {
	//hotpath:vector
	for i := range h {
		var count uint64
		for p := msgs[i]; len(p) > blockSize; p = p[blockSize:] {
			var v, m [16]uint32
			for j := range m {
				m[j] = binary.LittleEndian.Uint32(p[4*j:])
			}
			for j := range iv {
				v[j], v[j+8] = h[i][j], iv[j]
			}
			count += blockSize
			v[12] ^= uint32(count)
			v[13] ^= uint32(count >> 32)
			roundsPlain(&v, &m)
			for j := range iv {
				h[i][j] ^= v[j] ^ v[j+8]
			}
		}
	}
}

// SumEach returns the digest of each message. Neighbours that have equally many blocks share the lanes.
func SumEach(msgs *[16][]byte) (digests [16][size]byte) {
	var h [len(msgs)][8]uint32
	for i := range h {
		h[i] = iv
		h[i][0] ^= parameters
	}
	blocksLanes(h[:], msgs[:])
	for i, msg := range msgs {
		done := max(len(msg)-1, 0) / blockSize * blockSize
		d := digest{h: h[i], count: uint64(done)}
		d.write(msg[done:])
		d.sumInto(&digests[i])
	}
	return digests
}
