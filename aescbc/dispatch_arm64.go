//go:build !purego

package aescbc

func encryptBlocks(s *stream, iv *[BlockSize]byte, dst, src *byte, n int) {
	encryptARMv8(s, int(s.rounds), iv, dst, src, n)
}

func decryptBlocks(s *stream, iv *[BlockSize]byte, dst, src *byte, n int) {
	decryptARMv8(s, int(s.rounds), iv, dst, src, n)
}

// maxLanes returns the width of the widest lane kernel. There is one for each
// smaller power of two.
func maxLanes() int { return 8 }

func encryptLanes(jobs *Job, order []uint8, ivs *laneIVs, rounds, from, to int) {
	switch n := len(order); {
	case n > 4:
		encrypt8ARMv8(jobs, order, ivs, rounds, from, to)
	case n > 2:
		encrypt4ARMv8(jobs, order, ivs, rounds, from, to)
	default:
		encrypt2ARMv8(jobs, order, ivs, rounds, from, to)
	}
}

// cpu.AVX2 is false here.

func expandKeyAVX(*stream, []byte)        { panic("unreachable") }
func expandInverseKeyAVX(*stream, []byte) { panic("unreachable") }
