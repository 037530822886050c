package blake2b

import "unsafe"

// state is what a kernel reads and writes. The assembly knows its layout.
type state struct {
	h [8]word // chaining value
	t [2]word // bytes compressed, low word first; a kernel adds BlockSize before each block
	f [2]word // all ones for the last block, and for the last block of a last node
}

// markFinal prepares s for a last block that holds n bytes of message.
func (s *state) markFinal(n int, lastNode bool) {
	padding := word(BlockSize - n)
	if s.t[0] < padding {
		s.t[1]--
	}
	s.t[0] -= padding
	s.f[0] = ^word(0)
	if lastNode {
		s.f[1] = ^word(0)
	}
}

// finish compresses the last block, given the message bytes in it.
func (s *state) finish(rest []byte, lastNode bool) {
	s.markFinal(len(rest), lastNode)
	if len(rest) == BlockSize {
		compressChunk(s, rest)
		return
	}
	var block [BlockSize]byte
	copy(block[:], rest)
	compressChunk(s, block[:])
}

// output fills digest, of up to Size bytes, from the chaining value.
func (s *state) output(digest []byte) {
	if len(digest) == Size {
		s.outputAll((*[Size]byte)(digest))
		return
	}
	var all [Size]byte
	s.outputAll(&all)
	copy(digest, all[:])
}

func (s *state) outputAll(digest *[Size]byte) {
	putWord(digest[0*wordSize:], s.h[0])
	putWord(digest[1*wordSize:], s.h[1])
	putWord(digest[2*wordSize:], s.h[2])
	putWord(digest[3*wordSize:], s.h[3])
	putWord(digest[4*wordSize:], s.h[4])
	putWord(digest[5*wordSize:], s.h[5])
	putWord(digest[6*wordSize:], s.h[6])
	putWord(digest[7*wordSize:], s.h[7])
}

// laneOutput is output for where there are lane kernels: all of those
// processors are little-endian.
func (s *state) laneOutput(digest []byte) {
	all := (*[Size]byte)(unsafe.Pointer(&s.h))
	if len(digest) == Size {
		apart := *all // cannot overlap, so both copies are inline
		*(*[Size]byte)(digest) = apart
	} else {
		copy(digest, all[:])
	}
}

// leadingBlocks returns how many of n bytes may be compressed before it is
// known whether more follow: all whole blocks but the last one, even if full.
func leadingBlocks(n int) (size int) { return max(n-1, 0) &^ (BlockSize - 1) }

// absorb compresses the leading blocks of p and returns the rest.
func (s *state) absorb(p []byte) (rest []byte) {
	size := leadingBlocks(len(p))
	if size > 0 {
		compress(s, p[:size])
	}
	return p[size:]
}

// sum fills digest with the unkeyed hash of that size.
func sum(digest, data []byte) {
	s := state{h: sequentialState(len(digest), 0)}
	s.finish(s.absorb(data), false)
	s.output(digest)
}
