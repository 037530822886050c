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
		// The head is one block or two, the body at least one, and the trailer one or two.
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
func (s *stage256) fill(l *layout256, j *macJob) {
	to := &s.blocks[0]
	if n, from := l.nonceAt, j.additionalData; n >= 8 {
		from = at[byte](from, l.adEnd)
		*at[[8]byte](to, 0) = *at[[8]byte](from, 0)
		for ; n > 8; n -= 8 {
			*at[[8]byte](to, n-8) = *at[[8]byte](from, n-8)
		}
	} else {
		for i := range n {
			*at[byte](to, i) = *at[byte](from, l.adEnd+i)
		}
	}
	head, crypt := at[byte](to, l.nonceAt), j.crypt
	*at[chunk](head, 0) = *j.nonce
	for i, end := 0, l.bodyStart; i < end; i += BlockSize {
		*at[chunk](head, BlockSize+i) = *at[chunk](crypt, i)
	}
	// The rest is copied from its end, so that nothing spills onto the padding.
	i, first := l.sizes.crypt, l.bodyEnd
	shift := l.cryptEnd - i
	for ; i >= first+4*BlockSize; i -= 4 * BlockSize {
		dst, src := at[[4]chunk](to, shift+i-4*BlockSize), at[[4]chunk](crypt, i-4*BlockSize)
		dst[0] = src[0]
		dst[1] = src[1]
		dst[2] = src[2]
		dst[3] = src[3]
	}
	for ; i > first; i -= BlockSize {
		*at[chunk](to, shift+i-BlockSize) = *at[chunk](crypt, i-BlockSize)
	}
}

// parts returns a staged message's four parts.
func (s *stage256) parts(l *layout256, j *macJob) (additionalData, head, body, trailer []byte) {
	return unsafe.Slice(j.additionalData, l.adEnd), s.blocks[:l.headSize],
		unsafe.Slice(j.crypt, l.bodyEnd)[l.bodyStart:], s.blocks[l.trailerAt:l.stopsAt]
}

// An outerBlock256 is all that the outer hash compresses after its key.
type outerBlock256 [block256]byte

// pad needs a block that is zero.
func (b *outerBlock256) pad(digestSize int) {
	b[digestSize] = 0x80
	binary.BigEndian.PutUint64(b[block256-8:], 8*uint64(block256+digestSize))
}

// startOuter moves the inner hash from h to the padded block, and starts the outer one in h.
func (b *outerBlock256) startOuter(h *sha256block.State, key *AEAD) {
	h.Put((*[sha256block.Size]byte)(b[:]))
	if digestSize := 2 * key.tagSize; digestSize < sha256block.Size {
		*at[chunk](&b[0], digestSize) = chunk{0x80}
	}
	copyState256(h, &key.mac256()[1])
}

// copyState256 copies in chunks, because two whole states might overlap for all
// that the compiler knows, and would be copied twice.
func copyState256(dst, src *sha256block.State) {
	to, from := (*[sha256block.Size / 16]chunk)(unsafe.Pointer(dst)), (*[sha256block.Size / 16]chunk)(unsafe.Pointer(src))
	to[0] = from[0]
	to[1] = from[1]
	for i := 2; i < len(to); i++ {
		to[i] = from[i]
	}
}

// settle256 writes or checks the tag that h ends in.
func (j *macJob) settle256(h *sha256block.State, dir direction) {
	var difference uint64
	for i, tag := 0, at[byte](j.crypt, j.sizes.crypt); i < j.key.tagSize/8; i++ {
		if word := at[[8]byte](tag, 8*i)[:]; dir == encrypting {
			binary.BigEndian.PutUint64(word, h.Uint64(i))
		} else {
			difference |= binary.BigEndian.Uint64(word) ^ h.Uint64(i)
		}
	}
	j.tail = [2]uint64{difference}
}

func (j *macJob) run256(dir direction) {
	var l layout256
	var s stage256
	l.init(j.sizes)
	s.pad(&l)
	s.fill(&l, j)
	h := j.key.mac256()[0]
	additionalData, head, body, trailer := s.parts(&l, j)
	for _, part := range [...][]byte{additionalData, head, body} {
		if len(part) > 0 {
			sha256block.Compress(&h, part)
		}
	}
	sha256block.CompressChunk(&h, trailer)
	var outer outerBlock256
	outer.pad(2 * j.key.tagSize)
	outer.startOuter(&h, j.key)
	sha256block.CompressChunk(&h, outer[:])
	j.settle256(&h, dir)
}

// macLanes256 is the scratch space of runMACs256.
type macLanes256 struct {
	h      [sha256block.MaxLanes]sha256block.State
	outer  [sha256block.MaxLanes]outerBlock256
	stages [sha256block.MaxLanes]stage256
}

// runMACs256 runs jobs of one suite in lanes. Those are not refilled, because
// the jobs come sorted by length.
func runMACs256(jobs []macJob, dir direction, coming *prefetcher) {
	var b macLanes256
	var outer [len(b.h)]*byte
	shape := lanes.SHA256.Shape()
	for lane := range min(len(jobs), shape.Width) {
		b.outer[lane].pad(2 * jobs[0].key.tagSize)
		outer[lane] = &b.outer[lane][0]
	}
	for len(jobs) >= shape.Least {
		group := jobs[:min(len(jobs), shape.Width, len(b.h))]
		coming.askFor(len(group) / 2)
		b.hashInner(shape, group)
		for lane := range group {
			b.outer[lane].startOuter(&b.h[lane], group[lane].key)
		}
		coming.askFor(len(group) - len(group)/2)
		sha256block.CompressLanes(b.h[:], outer[:], len(group), 1)
		for lane := range group {
			group[lane].settle256(&b.h[lane], dir)
		}
		jobs = jobs[len(group):]
	}
	runMACsAlone(jobs, dir, coming)
}

// stage stages the jobs' messages, and reports whether all have the layout that it leaves in l.
func (b *macLanes256) stage(l *layout256, jobs []macJob) (alike bool) {
	l.init(jobs[0].sizes)
	alike = true
	for lane := range jobs[:min(len(jobs), len(b.h))] {
		j, s := &jobs[lane], &b.stages[lane]
		copyState256(&b.h[lane], &j.key.mac256()[0])
		if j.sizes != l.sizes {
			l.init(j.sizes)
			alike = false
		}
		if s.padded != l.sizes {
			s.pad(l)
		}
		s.fill(l, j)
	}
	return alike
}

func (b *macLanes256) hashInner(shape lanes.Shape, jobs []macJob) {
	var l layout256
	if !b.stage(&l, jobs) || l.adEnd > 0 || l.bodyEnd > lanes.MaxStep*block256 {
		b.hashUneven(shape, jobs)
		return
	}
	var src [len(b.h)]*byte
	n := min(len(jobs), len(src))
	if l.headSize > 0 {
		for lane := range n {
			src[lane] = &b.stages[lane].blocks[0]
		}
		sha256block.CompressLanes(b.h[:], src[:], n, l.headSize/block256)
		for lane := range n {
			src[lane] = at[byte](jobs[lane].crypt, l.bodyStart)
		}
		sha256block.CompressLanes(b.h[:], src[:], n, (l.bodyEnd-l.bodyStart)/block256)
	}
	for lane := range n {
		src[lane] = at[byte](&b.stages[lane].blocks[0], l.trailerAt)
	}
	sha256block.CompressLanes(b.h[:], src[:], n, (l.stopsAt-l.trailerAt)/block256)
}

func (b *macLanes256) hashUneven(shape lanes.Shape, jobs []macJob) {
	var inputs [4][sha256block.MaxLanes][]byte
	for lane := range jobs {
		var l layout256
		l.init(jobs[lane].sizes)
		inputs[0][lane], inputs[1][lane], inputs[2][lane], inputs[3][lane] = b.stages[lane].parts(&l, &jobs[lane])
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
