package aescbc

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"hash"
	"unsafe"
)

// A tag is the first half of the HMAC of the additional data, the nonce, the
// ciphertext, and the additional data's length in bits.

func (a *AEAD) computeTag(tag *[maxTagSize]byte, additionalData []byte, nonce *[BlockSize]byte, crypt []byte) {
	switch {
	case a.stdMAC != nil:
		a.stdMAC.computeTag(tag, additionalData, nonce, crypt)
	case a.usesSHA256():
		a.computeTag256(tag, additionalData, nonce, crypt)
	default:
		a.computeTag512(tag, additionalData, nonce, crypt)
	}
}

// partSizes are the lengths of a message's additional data and ciphertext.
type partSizes struct{ additionalData, crypt int }

// A macJob is a message in a group.
type macJob struct {
	m         *Message
	crypt     *byte
	cryptSize int
	tag       [maxTagSize]byte
}

func (j *macJob) sizes() partSizes   { return partSizes{len(j.m.AdditionalData), j.cryptSize} }
func (j *macJob) ciphertext() []byte { return unsafe.Slice(j.crypt, j.cryptSize) }

// computeTags computes the tags of jobs of one suite.
func computeTags(jobs []macJob, coming *prefetcher) {
	switch key := jobs[0].m.Key; {
	case key.stdMAC != nil || len(jobs) == 1:
		computeTagsAlone(jobs, coming)
	case key.usesSHA256():
		computeTags256(jobs, coming)
	default:
		computeTags512(jobs, coming)
	}
}

func computeTagsAlone(jobs []macJob, coming *prefetcher) {
	for i := range jobs {
		j := &jobs[i]
		coming.askFor(1)
		j.m.Key.computeTag(&j.tag, j.m.AdditionalData, (*[BlockSize]byte)(j.m.Nonce), j.ciphertext())
	}
}

// A chunk is what one instruction moves.
type chunk = [BlockSize]byte

// at returns the address offset bytes from p, unchecked.
func at[T any](p *byte, offset int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), offset)) }

// putTag copies the first size bytes of tag, 16 to 32, to dst.
func putTag(dst *byte, tag *[maxTagSize]byte, size int) {
	for i := 0; i < size; i += 8 {
		*at[[8]byte](dst, i) = *at[[8]byte](&tag[0], i)
	}
}

// tagsEqual compares the first size bytes, in a time that depends on nothing else.
func tagsEqual(claimed *byte, tag *[maxTagSize]byte, size int) bool {
	var difference uint64
	for i := 0; i < size; i += 8 {
		difference |= binary.LittleEndian.Uint64(at[[8]byte](claimed, i)[:]) ^ binary.LittleEndian.Uint64(at[[8]byte](&tag[0], i)[:])
	}
	return difference == 0
}

// A stdMAC is a key in crypto/hmac's hands, for FIPS 140 mode.
type stdMAC struct {
	key    []byte // as long as a tag
	states lender[stdMACState]
}

// A stdMACState serves one call. What a hash.Hash sees must be on the heap, so
// it sees only copies.
type stdMACState struct {
	hash hash.Hash
	buf  [512]byte
}

//hotpath:mayalloc
func (k *stdMAC) computeTag(tag *[maxTagSize]byte, additionalData []byte, nonce *[BlockSize]byte, crypt []byte) {
	m := k.states.borrow()
	if m == nil {
		newHash := [...]func() hash.Hash{sha256.New, sha512.New384, sha512.New}[len(k.key)/8-2]
		m = &stdMACState{hash: hmac.New(newHash, k.key)}
	}
	m.hash.Reset()
	var bits [8]byte
	binary.BigEndian.PutUint64(bits[:], 8*uint64(len(additionalData)))
	for _, part := range [...][]byte{additionalData, nonce[:], crypt, bits[:]} {
		for len(part) > 0 {
			n := copy(m.buf[:], part)
			m.hash.Write(m.buf[:n])
			part = part[n:]
		}
	}
	copy(tag[:], m.hash.Sum(m.buf[:0]))
	k.states.giveBack(m)
}

// erase is not inlined, so that the compiler cannot find its stores dead.
//
//go:noinline
func erase[T any](secrets []T) { clear(secrets) }
