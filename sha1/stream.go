package sha1

import (
	standard "crypto/sha1"
	"encoding"
	"runtime"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/race"
)

// maxChunk is what one call of the standard library's assembly takes, in about 100 µs.
const maxChunk = 64 << 10

// compress compresses p, which is one or more whole blocks.
func compress(h *state, p []byte) {
	for len(p) > maxChunk {
		compressChunk(h, p[:maxChunk])
		p = p[maxChunk:]
	}
	compressChunk(h, p)
}

// Handing a stream to the standard library and taking it back costs as much as a
// block with SHA instructions. These lengths earn that back, with them and without.
const leastWithInstructions, leastWithout = 8 << 10, 512

// standardOnly is for where only the standard library has SHA instructions.
const standardOnly = runtime.GOARCH == "s390x"

// compressChunk compresses from one block to maxChunk bytes. It is not inlined,
// because its stack check is where the runtime can stop a loop over kernel calls.
//
//go:noinline
func compressChunk(h *state, p []byte) {
	race.Read(p)
	race.WriteValue(h)
	// In FIPS 140 mode crypto/sha1 may refuse.
	switch instructions := hasInstructions(); {
	case instructions && (len(p) < leastWithInstructions || cpu.FIPS):
		compressByInstructions(h, p)
	case !instructions && !standardOnly && len(p) < leastWithout || cpu.FIPS:
		compressGo(h, p)
	default:
		compressStandard(h, p)
	}
}

// compressStandard passes the chaining value as a marshalled state with nothing buffered.
//
//hotpath:noescape
//hotpath:mayalloc // only an error would, or an append that has no room
func compressStandard(h *state, p []byte) {
	var marshalled [marshalledSize]byte
	words := (*[Size]byte)(marshalled[copy(marshalled[:], magic):])
	h.outputAll(words)
	d := standard.New()
	if err := d.(encoding.BinaryUnmarshaler).UnmarshalBinary(marshalled[:]); err != nil {
		panic(err)
	}
	d.Write(p)
	if _, err := d.(encoding.BinaryAppender).AppendBinary(marshalled[:0]); err != nil {
		panic(err)
	}
	for i := range h {
		h[i] = getMarshalledWord(words[4*i:])
	}
}
