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

// A layout256 divides a MAC's input into four parts, all whole blocks: the start
// of the additional data, a staged head, a body within the ciphertext, and a
// staged trailer. For a short message all but the trailer are empty.
type layout256 struct {
	sizes                      partSizes
	adEnd, headSize            int
	bodyStart, bodyEnd         int
	nonceAt, cryptEnd, stopsAt int // in the stage
	trailerAt                  int
}

// A stage256 holds a head of one block or two and a trailer likewise, or a short
// message. The gap between takes what copying in whole chunks spills.
type stage256 struct {
	blocks [4*block256 + 64]byte
	padded partSizes // those for which the blocks hold the padding
	_      [48]byte  // so that stages are whole cache lines apart
}

func (l *layout256) init(sizes partSizes) {
	const shortest, fixed = 4 * block256, BlockSize + 8 + leastPadding256
	*l = layout256{sizes: sizes}
	if sizes.additionalData > shortest-fixed-sizes.crypt {
		l.adEnd = sizes.additionalData &^ (block256 - 1)
	}
	l.nonceAt = sizes.additionalData - l.adEnd
	l.cryptEnd = l.nonceAt + BlockSize + sizes.crypt
	if sizes.crypt > shortest-fixed-l.nonceAt {
		l.headSize = (l.nonceAt + BlockSize + block256 - 1) &^ (block256 - 1)
		l.bodyStart = l.headSize - l.nonceAt - BlockSize
		l.bodyEnd = l.bodyStart + (sizes.crypt-l.bodyStart)&^(block256-1)
		l.trailerAt = len(stage256{}.blocks) - 2*block256
		l.cryptEnd = l.trailerAt + sizes.crypt - l.bodyEnd
	}
	l.stopsAt = l.trailerAt + (l.cryptEnd-l.trailerAt+8+leastPadding256+block256-1)&^(block256-1)
}

// pad writes all that follows the ciphertext.
func (s *stage256) pad(l *layout256) {
	*(*[BlockSize]byte)(s.blocks[max(l.stopsAt-block256-BlockSize, 0):]) = [BlockSize]byte{}
	*(*[block256]byte)(s.blocks[l.stopsAt-block256:]) = [block256]byte{}
	binary.BigEndian.PutUint64(s.blocks[l.cryptEnd:], 8*uint64(l.sizes.additionalData))
	s.blocks[l.cryptEnd+8] = 0x80
	length := block256 + uint64(l.sizes.additionalData) + BlockSize + uint64(l.sizes.crypt) + 8
	binary.BigEndian.PutUint64(s.blocks[l.stopsAt-8:], 8*length)
	s.padded = l.sizes
}

// fill copies in the parts of a message that has l's sizes. It calls nothing and
// checks no bounds: either would cost more than these few moves.
func (s *stage256) fill(l *layout256, additionalData, nonce, crypt *byte) {
	to := &s.blocks[0]
	if l.nonceAt >= 8 {
		for i := 0; i < l.nonceAt-8; i += 8 {
			*at[[8]byte](to, i) = *at[[8]byte](additionalData, l.adEnd+i)
		}
		*at[[8]byte](to, l.nonceAt-8) = *at[[8]byte](additionalData, l.sizes.additionalData-8)
	} else {
		for i := range l.nonceAt {
			*at[byte](to, i) = *at[byte](additionalData, l.adEnd+i)
		}
	}
	*at[chunk](to, l.nonceAt) = *at[chunk](nonce, 0)
	head, bodyStart := at[byte](to, l.nonceAt+BlockSize), l.bodyStart
	for i := 0; i < bodyStart; i += BlockSize {
		*at[chunk](head, i) = *at[chunk](crypt, i)
	}
	for i, shift, bodyEnd := l.sizes.crypt, l.cryptEnd-l.sizes.crypt, l.bodyEnd; i > bodyEnd; {
		i -= BlockSize
		*at[chunk](to, shift+i) = *at[chunk](crypt, i)
	}
}

// parts returns a staged message's four parts.
func (s *stage256) parts(l *layout256, additionalData, crypt []byte) [4][]byte {
	return [...][]byte{additionalData[:l.adEnd], s.blocks[:l.headSize], crypt[l.bodyStart:l.bodyEnd], s.blocks[l.trailerAt:l.stopsAt]}
}

// An outerBlock256 is all that the outer hash compresses after its key.
type outerBlock256 [block256]byte

// fill needs a block that is zero, or was filled with a digest of this size.
func (b *outerBlock256) fill(inner *sha256block.State, digestSize int) {
	inner.Put((*[sha256block.Size]byte)(b[:]))
	*at[chunk](&b[0], digestSize) = chunk{0x80}
	binary.BigEndian.PutUint64(b[block256-8:], 8*uint64(block256+digestSize))
}

func (a *AEAD) computeTag256(tag *[maxTagSize]byte, additionalData []byte, nonce *[BlockSize]byte, crypt []byte) {
	var l layout256
	var s stage256
	l.init(partSizes{len(additionalData), len(crypt)})
	s.pad(&l)
	s.fill(&l, unsafe.SliceData(additionalData), &nonce[0], &crypt[0])
	h := a.mac256()[0]
	for _, part := range s.parts(&l, additionalData, crypt) {
		if len(part) > 0 {
			sha256block.Compress(&h, part)
		}
	}
	var outer outerBlock256
	outer.fill(&h, 2*a.tagSize)
	h = a.mac256()[1]
	sha256block.CompressChunk(&h, outer[:])
	h.PutFirstHalf(tag)
}

// macLanes256 is the scratch space of computeTags256.
type macLanes256 struct {
	h      [sha256block.MaxLanes]sha256block.State
	outer  [sha256block.MaxLanes]outerBlock256
	stages [sha256block.MaxLanes]stage256
}

// computeTags256 computes the tag of each job. Lanes are not refilled, because
// the jobs come sorted by length.
func computeTags256(jobs []macJob, coming *prefetcher) {
	var b macLanes256
	shape, digestSize := lanes.SHA256.Shape(), 2*jobs[0].m.Key.tagSize
	var src [sha256block.MaxLanes]*byte
	for len(jobs) >= shape.Least {
		n := min(len(jobs), shape.Width)
		coming.askFor(n / 2)
		b.hashInner(shape, jobs[:n])
		for lane := range jobs[:n] {
			b.outer[lane].fill(&b.h[lane], digestSize)
			h := jobs[lane].m.Key.mac256()[1]
			b.h[lane], src[lane] = h, &b.outer[lane][0]
		}
		coming.askFor(n - n/2)
		sha256block.CompressLanes(b.h[:], src[:], n, 1)
		for lane := range jobs[:n] {
			b.h[lane].PutFirstHalf(&jobs[lane].tag)
		}
		jobs = jobs[n:]
	}
	computeTagsAlone(jobs, coming)
}

// stage stages the jobs' messages, and reports whether all have the layout that it leaves in l.
func (b *macLanes256) stage(l *layout256, jobs []macJob) (alike bool) {
	l.init(jobs[0].sizes())
	alike = true
	for lane := range jobs {
		j, s := &jobs[lane], &b.stages[lane]
		if j.sizes() != l.sizes {
			l.init(j.sizes())
			alike = false
		}
		if s.padded != l.sizes {
			s.pad(l)
		}
		h := j.m.Key.mac256()[0]
		b.h[lane] = h
		s.fill(l, unsafe.SliceData(j.m.AdditionalData), unsafe.SliceData(j.m.Nonce), j.crypt)
	}
	return alike
}

func (b *macLanes256) hashInner(shape lanes.Shape, jobs []macJob) {
	var l layout256
	if !b.stage(&l, jobs) || max(l.adEnd, l.bodyEnd) > lanes.MaxStep*block256 {
		b.hashUneven(shape, jobs)
		return
	}
	var src [sha256block.MaxLanes]*byte
	for part, size := range [...]int{l.adEnd, l.headSize, l.bodyEnd - l.bodyStart, l.stopsAt - l.trailerAt} {
		if size == 0 {
			continue
		}
		for lane := range jobs {
			switch part {
			case 0:
				src[lane] = &jobs[lane].m.AdditionalData[0]
			case 1:
				src[lane] = &b.stages[lane].blocks[0]
			case 2:
				src[lane] = at[byte](jobs[lane].crypt, l.bodyStart)
			default:
				src[lane] = &b.stages[lane].blocks[l.trailerAt]
			}
		}
		sha256block.CompressLanes(b.h[:], src[:], len(jobs), size/block256)
	}
}

func (b *macLanes256) hashUneven(shape lanes.Shape, jobs []macJob) {
	var inputs [4][sha256block.MaxLanes][]byte
	for lane := range jobs {
		var l layout256
		j := &jobs[lane]
		l.init(j.sizes())
		for i, part := range b.stages[lane].parts(&l, j.m.AdditionalData, j.ciphertext()) {
			inputs[i][lane] = part
		}
	}
	for i := range inputs {
		compressUneven256(shape, &b.h, inputs[i][:len(jobs)])
	}
}

// compressUneven256 compresses inputs[i], which is whole blocks or empty, into
// h[i]. It packs the lanes that have input left, again after every kernel call.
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
