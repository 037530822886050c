package aescbc

import "unsafe"

// A Message is one call of [AEAD.Seal] for [SealMany], or of [AEAD.Open] for [OpenMany].
type Message struct {
	Key                             *AEAD
	Dst, Nonce, Src, AdditionalData []byte
	Err                             error // set by OpenMany
}

// SealMany has the result of
//
//	for i := range msgs {
//		m := &msgs[i]
//		m.Dst = m.Key.Seal(m.Dst, m.Nonce, m.Src, m.AdditionalData)
//	}
//
// but encrypts and authenticates many messages side by side, on the calling
// goroutine. It allocates only for a Dst that lacks the capacity.
//
// Messages may have any lengths and suites, and a key may appear any number of
// times. They may share their inputs. What is appended to a Dst may overlap no
// other message, and its own Src only exactly. If Seal would panic for any
// message, SealMany panics before it has written anything.
//
//hotpath:noalloc
func SealMany(msgs []Message) {
	if n := len(msgs); n > 1 && n <= fewMessages && sealFew(msgs) {
		return
	}
	together, kinds := len(msgs) > 1, checkKeys(msgs)
	for i := range msgs {
		m := &msgs[i]
		if len(m.Nonce) != BlockSize {
			panic(nonceSizeError(len(m.Nonce)))
		}
		if out := m.room(paddedSize(len(m.Src)) + kinds.keyLike(m).tagSize); out != nil {
			if len(m.Src) > 0 {
				checkAlias(out, m.Src)
			}
			// Seal copies these if it must.
			together = together && !overlap(out, m.Nonce) && !overlap(out, m.AdditionalData)
		}
	}
	if together {
		inGroups(msgs, kinds, encrypting)
		return
	}
	for i := range msgs {
		m := &msgs[i]
		m.Key.sealInto(m.extendDst(paddedSize(len(m.Src))+m.Key.tagSize), m.Nonce, m.Src, m.AdditionalData)
	}
}

// OpenMany has the result of
//
//	for i := range msgs {
//		m := &msgs[i]
//		var opened []byte
//		if opened, m.Err = m.Key.Open(m.Dst, m.Nonce, m.Src, m.AdditionalData); m.Err == nil {
//			m.Dst = opened
//		}
//	}
//
// and returns how many messages failed. It works and panics as [SealMany] does.
//
// Each tag is checked, in constant time, before its message is decrypted. A
// forged or truncated message yields no plaintext and does not disturb the
// others. Its Dst is as it was, so look at Err before you use that.
//
//hotpath:noalloc
func OpenMany(msgs []Message) (failed int) {
	if len(msgs) == 1 {
		return msgs[0].openAlone()
	}
	if n := len(msgs); n > 0 && n <= fewMessages {
		if failed, taken := openFew(msgs); taken {
			return failed
		}
		if opensAsItIs(msgs) {
			order := [fewMessages]uint8(inOrder[:])
			return runGroup(msgs, order[:n], decrypting, &prefetcher{})
		}
	}
	kinds := checkKeys(msgs)
	for i := range msgs {
		if m := &msgs[i]; m.mayOverlap() {
			m.checkOpenAlias()
		}
	}
	return inGroups(msgs, kinds, decrypting)
}

func (m *Message) openAlone() (failed int) {
	m.Key.checkKey()
	if m.Err = m.Key.verify(m.Nonce, m.Src, m.AdditionalData); m.Err != nil {
		return 1
	}
	msgs, order := unsafe.Slice(m, 1), []uint8{0}
	if m.mayOverlap() {
		m.checkOpenAlias()
	}
	if len(openWhole(msgs, order)) == 0 {
		return 0
	}
	return decryptMessages(msgs, order)
}

// opensAsItIs reports whether the messages pass every check and make one group, which needs no sorting.
func opensAsItIs(msgs []Message) bool {
	for i := range msgs {
		m := &msgs[i]
		if key := m.Key; key == nil || key.tagSize == 0 || key.tagSize != msgs[0].Key.tagSize || key.stdMAC != nil ||
			!key.fits(m.Nonce, m.Src) || m.mayOverlap() {
			return false
		}
	}
	return true
}

// mayOverlap reports whether a plaintext as long as Src would overlap it other than exactly.
func (m *Message) mayOverlap() bool {
	out := m.Dst[len(m.Dst):cap(m.Dst)]
	return len(out) > 0 && len(m.Src) > 0 && overlapInexactly(out[:min(len(out), len(m.Src))], m.Src)
}

// checkOpenAlias panics if Open would, which a forger must not be able to bring about.
func (m *Message) checkOpenAlias() {
	if m.Key.verify(m.Nonce, m.Src, m.AdditionalData) != nil {
		return
	}
	var end plaintextEnd
	crypt := m.Src[:len(m.Src)-m.Key.tagSize]
	end.decrypt(m.Key, (*[BlockSize]byte)(m.Nonce), crypt)
	if size, padded := end.unpad(len(crypt)); padded && size > 0 && m.room(size) != nil {
		checkAlias(m.room(size), m.Src)
	}
}

// keyKinds holds one key of a batch if all have its suite and leave their tags
// to our kernels. Then the others, which may be out of cache, need no second look.
type keyKinds struct{ only *AEAD }

// keyLike returns a key of m's kind.
func (k keyKinds) keyLike(m *Message) *AEAD {
	if k.only != nil {
		return k.only
	}
	return m.Key
}

// checkKeys does little for each key, so that many cache misses overlap.
func checkKeys(msgs []Message) keyKinds {
	if len(msgs) == 0 {
		return keyKinds{}
	}
	first := msgs[0].Key
	first.checkKey()
	kinds, tagSize := keyKinds{first}, first.tagSize
	for i := range msgs {
		if key := msgs[i].Key; key == nil || key.tagSize != tagSize || key.stdMAC != nil {
			key.checkKey()
			kinds.only = nil
		}
	}
	return kinds
}

// room returns the n bytes after Dst, or nil if it lacks the capacity.
func (m *Message) room(n int) []byte {
	if cap(m.Dst)-len(m.Dst) < n {
		return nil
	}
	return m.Dst[len(m.Dst):][:n]
}

// extendDst lengthens Dst by n bytes, and returns those. Storing what append
// returns would move every caller's Dst to the heap.
func (m *Message) extendDst(n int) []byte {
	if cap(m.Dst)-len(m.Dst) < n {
		m.growDst(n)
	}
	m.Dst = m.Dst[:len(m.Dst)+n]
	return m.Dst[len(m.Dst)-n:]
}

//hotpath:mayalloc
//go:noinline
func (m *Message) growDst(n int) {
	grown := make([]byte, len(m.Dst), max(len(m.Dst)+n, 2*len(m.Dst)))
	copy(grown, m.Dst)
	m.Dst = grown
}
