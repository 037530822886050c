//go:build !purego

package aescbc

import "github.com/hotpath/hotpath/internal/cpu"

func encryptBlocks(s *stream, iv *[BlockSize]byte, dst, src *byte, n int) {
	encryptAESNI(s, int(s.rounds), iv, dst, src, n)
}

func decryptBlocks(s *stream, iv *[BlockSize]byte, dst, src *byte, n int) {
	switch rounds := int(s.rounds); {
	case cpu.VAES512:
		decryptVAES512(s, rounds, iv, dst, src, n)
	case cpu.VAES:
		decryptVAES(s, rounds, iv, dst, src, n)
	default:
		decryptAESNI(s, rounds, iv, dst, src, n)
	}
}

// maxLanes returns the width of the widest lane kernel. There is one for each
// smaller power of two.
func maxLanes() int {
	switch {
	case cpu.VAES512:
		return 32
	case cpu.VAES:
		return 16
	}
	return 8
}

func encryptLanes(jobs *Job, order []uint8, ivs *laneIVs, rounds, from, to int) {
	switch n := len(order); {
	case n > 16:
		encrypt32VAES512(jobs, order, ivs, rounds, from, to)
	case n > 8 && cpu.VAES512:
		encrypt16VAES512(jobs, order, ivs, rounds, from, to)
	case n > 8:
		encrypt16VAES(jobs, order, ivs, rounds, from, to)
	case n > 4 && cpu.VAES:
		encrypt8VAES(jobs, order, ivs, rounds, from, to)
	case n > 4 && cpu.AVX2:
		encrypt8AVX(jobs, order, ivs, rounds, from, to)
	case n > 4:
		encrypt8AESNI(jobs, order, ivs, rounds, from, to)
	case n > 2:
		encrypt4AESNI(jobs, order, ivs, rounds, from, to)
	default:
		encrypt2AESNI(jobs, order, ivs, rounds, from, to)
	}
}
