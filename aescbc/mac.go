package aescbc

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"hash"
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

// putTag fills dst, of 16 to 32 bytes, from the start of tag.
func putTag(dst []byte, tag *[maxTagSize]byte) {
	rest := len(dst) - BlockSize
	first, last := [BlockSize]byte(tag[:]), [BlockSize]byte(tag[rest:])
	*(*[BlockSize]byte)(dst), *(*[BlockSize]byte)(dst[rest:]) = first, last
}

// tagsEqual compares claimed with the start of tag, in a time that depends only on its length.
func tagsEqual(claimed []byte, tag *[maxTagSize]byte) bool {
	var difference uint64
	for i := 0; i < len(claimed); i += 8 {
		difference |= binary.LittleEndian.Uint64(claimed[i:]) ^ binary.LittleEndian.Uint64(tag[i:])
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
