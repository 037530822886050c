package sha256

import (
	"encoding/binary"
	"unsafe"

	"github.com/hotpath/hotpath/internal/sha256block"
)

// This file gives the kernels the names that the shared driver knows.

// state is the chaining value.
type state sha256block.State

const maxLanes = sha256block.MaxLanes

var lengthOrder = binary.BigEndian

func (h *state) block() *sha256block.State { return (*sha256block.State)(h) }
func (h *state) outputAll(sum *[Size]byte) { h.block().Put(sum) }

func compress(h *state, p []byte)      { sha256block.Compress(h.block(), p) }
func compressChunk(h *state, p []byte) { sha256block.CompressChunk(h.block(), p) }

func compressLanes(h []state, src []*byte, active, blocks int) {
	sha256block.CompressLanes(unsafe.Slice(h[0].block(), len(h)), src, active, blocks)
}

func getMarshalledWord(b []byte) sha256block.Word { return sha256block.GetWord(b) }

// A variant indexes variants. The zero one is SHA-256 itself.
type variant uint8

type variantFacts struct {
	initial *sha256block.State
	size    int
	magic   string // starts a marshalled state
}

func (v variant) facts() *variantFacts { return &variants[int(v)%len(variants)] }
func (v variant) initial() *state      { return (*state)(v.facts().initial) }
func (v variant) initialState() state  { return *v.initial() }
func (v variant) size() int            { return v.facts().size }
func (v variant) magic() string        { return v.facts().magic }

// sum fills sum with the checksum of data.
func (v variant) sum(sum, data []byte) {
	h := v.initialState()
	h.finish(data, uint64(len(data)))
	h.output(sum)
}
