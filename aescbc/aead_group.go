package aescbc

import (
	"unsafe"

	"github.com/hotpath/hotpath/internal/lanes"
)

// groupSize is how many messages pass through AES and then SHA-2 together, or
// the other way round. It is the width of the widest kernel of either.
const groupSize = 32

// A group is messages of one suite, longest first.
type group struct {
	msgs  []Message
	order []uint8
	// coming lists the later messages of the window, of which the first
	// prefetched have been asked for.
	coming     []uint8
	prefetched int
	dir        direction
}

// prefetchSome asks for n more of the coming messages. A few at a time, between
// kernel calls, they arrive while those run.
func (g *group) prefetchSome(n int) {
	if n = min(n, len(g.coming)-g.prefetched); n > 0 {
		keyOffset := unsafe.Offsetof(AEAD{}.enc)
		if g.dir == decrypting {
			keyOffset = unsafe.Offsetof(AEAD{}.tagSize)
		}
		prefetchMessages(&g.msgs[0], g.coming[g.prefetched:][:n], int(keyOffset))
		g.prefetched += n
	}
}

// inGroups seals or opens checked messages, a window at a time.
func inGroups(msgs []Message, dir direction) {
	if len(msgs) <= fewMessages {
		var ranks [fewMessages]rank
		var order [fewMessages]uint8
		var streams [fewMessages]Encrypter
		rankMessages(ranks[:], msgs, dir)
		insertionSort(order[:len(msgs)], ranks[:len(msgs)])
		runGroups(msgs, order[:len(msgs)], ranks[:], streams[:], dir)
		return
	}
	inWindows(msgs, dir)
}

// fewMessages is the most for which only a little scratch space is cleared.
const fewMessages = 4

func inWindows(msgs []Message, dir direction) {
	var ranks [window]rank
	var order, spare [window]uint8
	var streams [groupSize]Encrypter
	for len(msgs) > 0 {
		n := min(len(msgs), window)
		varying := rankMessages(ranks[:], msgs[:n], dir)
		order = inOrder
		runGroups(msgs[:n], radixSort(order[:n], spare[:n], &ranks, varying), ranks[:], streams[:], dir)
		msgs = msgs[n:]
	}
}

// The kinds of message that rank after the three suites.
const (
	standardKind = 5 + iota // crypto/hmac computes its tag
	refusedKind             // it is too short to open, or its nonce is wrong
)

// rankMessages ranks every message, and returns the bits in which the ranks differ.
func rankMessages(ranks []rank, msgs []Message, dir direction) (varying rank) {
	for i := range msgs {
		m := &msgs[i]
		kind := uint8(m.Key.tagSize / 8)
		if m.Key.stdMAC != nil {
			kind = standardKind
		}
		if dir == decrypting {
			if m.Err = m.Key.checkSizes(m.Nonce, m.Src); m.Err != nil {
				kind = refusedKind
			}
		}
		ranks[i] = rankOf(kind, len(m.Src)/BlockSize)
		varying |= ranks[i] ^ ranks[0]
	}
	return varying
}

func runGroups(msgs []Message, order []uint8, ranks []rank, streams []Encrypter, dir direction) {
	g := group{msgs: msgs, coming: order, dir: dir}
	for len(g.coming) > 0 {
		n := runLength(g.coming[:min(len(g.coming), groupSize)], ranks)
		g.prefetchSome(n - g.prefetched)
		g.order, g.coming, g.prefetched = g.coming[:n], g.coming[n:], max(g.prefetched-n, 0)
		switch {
		case ranks[g.order[0]]>>roundsShift == refusedKind:
		case dir == encrypting:
			g.seal(streams[:n])
		default:
			g.open()
		}
	}
	if dir == encrypting {
		erase(streams[:min(len(streams), len(order))])
	}
}

func (g *group) seal(streams []Encrypter) {
	var jobs [groupSize]Job
	var crypts [groupSize][]byte
	n := 0
	for lane, i := range g.order {
		m := &g.msgs[i]
		padded := paddedSize(len(m.Src))
		crypt := m.extendDst(padded + m.Key.tagSize)[:padded]
		copyPadded(crypt, m.Src)
		if crypts[lane] = crypt; streams[n].s.fork(&m.Key.enc, (*[BlockSize]byte)(m.Nonce), crypt, crypt) {
			jobs[n] = Job{&streams[n], crypt, crypt}
			n++
		}
	}
	if n > 0 {
		batch{jobs: jobs[:n]}.encrypt(inOrder[:n])
	}
	var tags [groupSize][maxTagSize]byte
	g.computeTags(tags[:], crypts[:])
	for lane, i := range g.order {
		m := &g.msgs[i]
		putTag(m.Dst[len(m.Dst)-m.Key.tagSize:], &tags[lane])
	}
}

func (g *group) open() {
	var crypts [groupSize][]byte
	for lane, i := range g.order {
		m := &g.msgs[i]
		crypts[lane] = m.Src[:len(m.Src)-m.Key.tagSize]
	}
	var tags [groupSize][maxTagSize]byte
	g.computeTags(tags[:], crypts[:])
	var end plaintextEnd
	for lane, i := range g.order {
		m, crypt := &g.msgs[i], crypts[lane]
		if !tagsEqual(m.Src[len(crypt):], &tags[lane]) {
			m.Err = errForged
			continue
		}
		iv := [BlockSize]byte(m.Nonce)
		if size, padded := end.decrypt(m.Key, &iv, crypt); padded {
			end.complete(m.Key, &iv, m.extendDst(size), m.Src)
		} else {
			m.Err = ErrPadding
		}
	}
}

func (g *group) computeTags(tags [][maxTagSize]byte, crypts [][]byte) {
	switch key := g.msgs[g.order[0]].Key; {
	case key.stdMAC == nil && key.usesSHA256() && len(g.order) >= lanes.SHA256.Shape().Least:
		g.computeTags256(tags, crypts)
	case key.stdMAC == nil && !key.usesSHA256() && len(g.order) >= lanes.SHA512.Shape().Least:
		g.computeTags512(tags, crypts)
	default:
		for lane, i := range g.order {
			m := &g.msgs[i]
			g.prefetchSome(1)
			m.Key.computeTag(&tags[lane], m.AdditionalData, (*[BlockSize]byte)(m.Nonce), crypts[lane])
		}
	}
}
