package aescbc

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"encoding/binary"
	"hash"
	"unsafe"
)

// A tag is the first half of the HMAC of the additional data, the nonce, the
// ciphertext, and the additional data's length in bits.

// partSizes are the lengths of a message's additional data and ciphertext.
type partSizes struct{ additionalData, crypt int }

// A macJob writes or checks the tag that follows a ciphertext. Its buffers have been checked.
type macJob struct {
	key            *AEAD
	additionalData *byte
	nonce          *[BlockSize]byte
	crypt          *byte
	sizes          partSizes
	// tail is scratch space for a kernel. After a check, it is zero if the tag is right.
	tail [2]uint64
}

func (j *macJob) genuine() bool { return j.tail[0]|j.tail[1] == 0 }

// run writes the tag when encrypting. Otherwise it checks it, in a time that
// depends only on the sizes. The key is j's own: it comes apart because part of
// it escapes, which the compiler would hold against all that j points to.
func (j *macJob) run(key *AEAD, dir direction) {
	switch {
	case key.stdMAC != nil:
		j.runStandard(key.stdMAC, dir)
	case !key.usesSHA256():
		j.run512(dir)
	case !j.runWhole(dir):
		j.run256(dir)
	}
}

// runMACs runs jobs of one suite. If they are more than fewMessages, it may
// overwrite the rest of their array, whose length is a multiple of 16.
func runMACs(jobs []macJob, dir direction, coming *prefetcher) {
	switch key := jobs[0].key; {
	case key.stdMAC != nil || len(jobs) == 1:
		runMACsAlone(jobs, dir, coming)
	case key.usesSHA256():
		if jobs = runWholeMACs(jobs, dir, coming); len(jobs) > 0 {
			runMACs256(jobs, dir, coming)
		}
	default:
		runMACs512(jobs, dir, coming)
	}
}

func runMACsAlone(jobs []macJob, dir direction, coming *prefetcher) {
	for i := range jobs {
		coming.askFor(1)
		jobs[i].run(jobs[i].key, dir)
	}
}

// A chunk is what one instruction moves.
type chunk = [BlockSize]byte

// at returns the address offset bytes from p, unchecked.
func at[T any](p *byte, offset int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), offset)) }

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
func (j *macJob) runStandard(k *stdMAC, dir direction) {
	sealed := unsafe.Slice(j.crypt, j.sizes.crypt+j.key.tagSize)
	additionalData, crypt, tag := unsafe.Slice(j.additionalData, j.sizes.additionalData), sealed[:j.sizes.crypt], sealed[j.sizes.crypt:]
	m := k.states.borrow()
	if m == nil {
		newHash := [...]func() hash.Hash{sha256.New, sha512.New384, sha512.New}[len(k.key)/8-2]
		m = &stdMACState{hash: hmac.New(newHash, k.key)}
	}
	m.hash.Reset()
	var bits [8]byte
	binary.BigEndian.PutUint64(bits[:], 8*uint64(len(additionalData)))
	for _, part := range [...][]byte{additionalData, j.nonce[:], crypt, bits[:]} {
		for len(part) > 0 {
			n := copy(m.buf[:], part)
			m.hash.Write(m.buf[:n])
			part = part[n:]
		}
	}
	if sum := m.hash.Sum(m.buf[:0])[:len(tag)]; dir == encrypting {
		copy(tag, sum)
	} else {
		j.tail = [2]uint64{uint64(1 - subtle.ConstantTimeCompare(tag, sum))}
	}
	k.states.giveBack(m)
}

// erase is not inlined, so that the compiler cannot find its stores dead.
//
//go:noinline
func erase[T any](secrets []T) { clear(secrets) }
