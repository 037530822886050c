package sha256block

import (
	"crypto/sha256"
	"encoding"

	"github.com/hotpath/hotpath/internal/cpu"
)

// Standard reports whether the standard library does the work: in FIPS 140
// mode, and where it has assembly and this package has none.
func Standard() bool { return cpu.FIPS || cpu.StandardSHA2 }

func compressPortable(h *State, p []byte) {
	if Standard() {
		compressStandard(h, p)
	} else {
		compressGo(h, p)
	}
}

// compressStandard hands the chaining value to the standard library and takes
// it back, as a marshalled state with nothing buffered.
//
//hotpath:noescape
//hotpath:mayalloc // only an error would, or an append that has no room
func compressStandard(h *State, p []byte) {
	var marshalled [len(magic) + Size + BlockSize + 8]byte
	words := (*[Size]byte)(marshalled[copy(marshalled[:], magic):])
	h.Put(words)
	d := sha256.New()
	if err := d.(encoding.BinaryUnmarshaler).UnmarshalBinary(marshalled[:]); err != nil {
		panic(err)
	}
	d.Write(p)
	if _, err := d.(encoding.BinaryAppender).AppendBinary(marshalled[:0]); err != nil {
		panic(err)
	}
	for i := range h {
		h[i] = GetWord(words[i*Size/len(h):])
	}
}
