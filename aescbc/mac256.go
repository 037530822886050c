package aescbc

import (
	"encoding/binary"
	"unsafe"

	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/sha256block"
)

// This file computes tags with SHA-256's kernels. It pads for itself, because a
// short message's four parts are best copied together once.

const (
	block256 = sha256block.BlockSize
	// leastPadding256 is 0x80 and the room for the length.
	leastPadding256 = 1 + block256/8
)

// mac256 returns the chaining values after the inner and the outer key block.
func (a *AEAD) mac256() *[2]sha256block.State {
	return (*[2]sha256block.State)(unsafe.Pointer(&a.mac))
}

func (a *AEAD) initMAC256(key []byte) {
	var block [block256]byte
	for i, pad := range [...]byte{0x36, 0x5c} {
		for j := range block {
			block[j] = pad
		}
		for j, b := range key {
			block[j] ^= b
		}
		h := &a.mac256()[i]
		*h = *sha256block.ForHMAC(2 * len(key))
		sha256block.CompressChunk(h, block[:])
	}
	erase(block[:])
}

// A stage256 holds the blocks of a MAC's input that must be put together.
type stage256 [4 * block256]byte

// fill stages a MAC's input, which is then the first adSize bytes of
// additionalData, s[:headSize], crypt[bodyStart:bodyEnd] and s[headSize:size].
// All are whole blocks, and for a short message all but the last are empty.
func (s *stage256) fill(additionalData []byte, nonce *[BlockSize]byte, crypt []byte) (adSize, headSize, bodyStart, bodyEnd, size int) {
	const fixed = BlockSize + 8 + leastPadding256
	if len(additionalData) > len(s)-fixed-len(crypt) {
		adSize = len(additionalData) &^ (block256 - 1)
	}
	prefix := len(additionalData) - adSize + BlockSize
	if len(crypt) > len(s)-leastPadding256-8-prefix {
		// The head is one block or two, and so is the rest with its padding.
		headSize = (prefix + block256 - 1) &^ (block256 - 1)
		bodyStart = headSize - prefix
		bodyEnd = bodyStart + (len(crypt)-bodyStart)&^(block256-1)
	}
	end := prefix + len(crypt) - (bodyEnd - bodyStart) + 8
	size = (end + leastPadding256 + block256 - 1) &^ (block256 - 1)
	*(*[BlockSize]byte)(s[max(size-block256-BlockSize, 0):]) = [BlockSize]byte{}
	*(*[block256]byte)(s[size-block256:]) = [block256]byte{}

	if adSize < len(additionalData) {
		copy(s[:], additionalData[adSize:])
	}
	*(*[BlockSize]byte)(s[prefix-BlockSize:]) = *nonce
	if bodyStart > 0 {
		copy(s[prefix:], crypt[:bodyStart])
	}
	copy(s[prefix+bodyStart:], crypt[bodyEnd:])
	binary.BigEndian.PutUint64(s[end-8:], 8*uint64(len(additionalData)))
	s[end] = 0x80
	length := uint64(block256+BlockSize+8) + uint64(len(additionalData)) + uint64(len(crypt))
	binary.BigEndian.PutUint64(s[size-8:], 8*length)
	return adSize, headSize, bodyStart, bodyEnd, size
}

// An outerBlock256 is all that the outer hash compresses after its key.
type outerBlock256 [block256]byte

// fill needs a block that is zero, or was filled with a digest of this size.
func (b *outerBlock256) fill(inner *sha256block.State, digestSize int) {
	inner.Put((*[sha256block.Size]byte)(b[:]))
	*(*[BlockSize]byte)(b[digestSize:]) = [BlockSize]byte{0x80}
	binary.BigEndian.PutUint64(b[block256-8:], 8*uint64(block256+digestSize))
}

func (a *AEAD) computeTag256(tag *[maxTagSize]byte, additionalData []byte, nonce *[BlockSize]byte, crypt []byte) {
	var s stage256
	adSize, headSize, bodyStart, bodyEnd, size := s.fill(additionalData, nonce, crypt)
	h := a.mac256()[0]
	if adSize > 0 {
		sha256block.Compress(&h, additionalData[:adSize])
	}
	if headSize > 0 {
		sha256block.CompressChunk(&h, s[:headSize])
	}
	if bodyEnd > bodyStart {
		sha256block.Compress(&h, crypt[bodyStart:bodyEnd])
	}
	sha256block.CompressChunk(&h, s[headSize:size])
	var outer outerBlock256
	outer.fill(&h, 2*a.tagSize)
	h = a.mac256()[1]
	sha256block.CompressChunk(&h, outer[:])
	h.PutFirstHalf(tag)
}

// computeTags256 sets the tag of each message of the group, whose ciphertext
// crypts holds. Lanes are not refilled, because the messages come sorted by length.
func (g *group) computeTags256(tags [][maxTagSize]byte, crypts [][]byte) {
	const width = sha256block.MaxLanes
	var (
		h      [width]sha256block.State
		stages [width]stage256
		outer  [width]outerBlock256
		parts  [4][width][]byte
	)
	shape := lanes.SHA256.Shape()
	for done := 0; done < len(g.order); done += shape.Width {
		order := g.order[done:min(done+shape.Width, len(g.order))]
		leading := 0 // not 0 if any lane has more than its last part
		for lane, i := range order {
			m, s, crypt := &g.msgs[i], &stages[lane], crypts[done+lane]
			adSize, headSize, bodyStart, bodyEnd, size := s.fill(m.AdditionalData, (*[BlockSize]byte)(m.Nonce), crypt)
			h[lane], parts[3][lane] = m.Key.mac256()[0], s[headSize:size]
			if leading |= adSize | headSize; adSize|headSize != 0 {
				parts[0][lane], parts[1][lane], parts[2][lane] = m.AdditionalData[:adSize], s[:headSize], crypt[bodyStart:bodyEnd]
			}
		}
		g.prefetchSome(len(order) / 2)
		if leading != 0 {
			for i := range parts[:3] {
				compressEach256(shape, &h, parts[i][:len(order)])
				clear(parts[i][:])
			}
		}
		compressEach256(shape, &h, parts[3][:len(order)])
		for lane, i := range order {
			key := g.msgs[i].Key
			outer[lane].fill(&h[lane], 2*key.tagSize)
			h[lane], parts[3][lane] = key.mac256()[1], outer[lane][:]
		}
		g.prefetchSome(len(order) - len(order)/2)
		compressEach256(shape, &h, parts[3][:len(order)])
		for lane := range order {
			h[lane].PutFirstHalf(&tags[done+lane])
		}
	}
}

// compressEach256 compresses inputs[i], which is whole blocks or empty, into h[i].
func compressEach256(shape lanes.Shape, h *[sha256block.MaxLanes]sha256block.State, inputs [][]byte) {
	var src [len(h)]*byte
	size, differences := len(inputs[0]), 0
	for lane, p := range inputs {
		src[lane] = unsafe.SliceData(p)
		differences |= len(p) ^ size
	}
	switch {
	case differences != 0 || size > lanes.MaxStep*block256 || len(inputs) < shape.Least:
		compressUneven256(shape, h, inputs)
	case size > 0:
		sha256block.CompressLanes(h[:], src[:], len(inputs), size/block256)
	}
}

// compressUneven256 packs the lanes that have input left, again after every kernel call.
func compressUneven256(shape lanes.Shape, h *[sha256block.MaxLanes]sha256block.State, inputs [][]byte) {
	var (
		packed [len(h)]sha256block.State
		src    [len(h)]*byte
		owner  [len(h)]int
	)
	for offset := 0; ; {
		active, step := 0, lanes.MaxStep*block256
		for lane, p := range inputs {
			if len(p) > offset {
				packed[active], src[active], owner[active] = h[lane], &p[offset], lane
				active, step = active+1, min(step, len(p)-offset)
			}
		}
		if active < shape.Least {
			for _, lane := range owner[:active] {
				sha256block.Compress(&h[lane], inputs[lane][offset:])
			}
			return
		}
		sha256block.CompressLanes(packed[:], src[:], active, step/block256)
		for i, lane := range owner[:active] {
			h[lane] = packed[i]
		}
		offset += step
	}
}
