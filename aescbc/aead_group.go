package aescbc

import "unsafe"

// groupSize is how many messages pass through AES and then SHA-2 together, or
// the other way round. It is the width of the widest kernel of either.
const groupSize = 32

// A prefetcher asks for the messages of a window ahead of their turn. A few at a
// time, between kernel calls, they arrive while those run.
type prefetcher struct {
	msgs      []Message
	order     []uint8 // of those not yet asked for
	keyOffset uintptr
}

func (p *prefetcher) askFor(n int) {
	if n > 0 && len(p.order) > 0 {
		prefetchMessages(&p.msgs[0], p.take(n), int(p.keyOffset))
	}
}

// take returns up to n messages, which the caller must ask for.
func (p *prefetcher) take(n int) []uint8 {
	taken := p.order[:min(n, len(p.order))]
	p.order = p.order[len(taken):]
	return taken
}

// inGroups seals or opens checked messages, a window at a time.
func inGroups(msgs []Message, dir direction) {
	if len(msgs) <= fewMessages {
		var ranks [fewMessages]rank
		var order [fewMessages]uint8
		rankMessages(ranks[:], msgs, dir)
		insertionSort(order[:len(msgs)], ranks[:len(msgs)])
		runGroups(msgs, order[:len(msgs)], ranks[:], dir)
		return
	}
	inWindows(msgs, dir)
}

// fewMessages is the most for which only a little scratch space is cleared.
const fewMessages = 4

func inWindows(msgs []Message, dir direction) {
	var ranks [window]rank
	var order, spare [window]uint8
	for len(msgs) > 0 {
		n := min(len(msgs), window)
		varying := rankMessages(ranks[:], msgs[:n], dir)
		order = inOrder
		runGroups(msgs[:n], radixSort(order[:n], spare[:n], &ranks, varying), ranks[:], dir)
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

// runGroups takes the sorted messages in groups of one suite.
func runGroups(msgs []Message, order []uint8, ranks []rank, dir direction) {
	coming := prefetcher{msgs, order, unsafe.Offsetof(AEAD{}.enc)}
	if dir == decrypting {
		coming.keyOffset = unsafe.Offsetof(AEAD{}.tagSize)
	}
	for len(order) > 0 {
		n := runLength(order[:min(len(order), groupSize)], ranks)
		coming.askFor(n - (len(order) - len(coming.order)))
		switch {
		case ranks[order[0]]>>roundsShift == refusedKind:
		case dir == encrypting:
			sealGroup(msgs, order[:n], &coming)
		default:
			openGroup(msgs, order[:n], &coming)
		}
		order = order[n:]
	}
}

func sealGroup(msgs []Message, order []uint8, coming *prefetcher) {
	var macs [groupSize]macJob
	var jobs [groupSize]Job
	var ivs [groupSize][BlockSize]byte
	order = order[:min(len(order), groupSize)]
	rounds := msgs[order[0]].Key.enc.s.rounds // 0 if the standard library holds any key
	// Assigned field by field, as a copy of a whole job would wait for the stores that made it.
	for lane, i := range order {
		m := &msgs[i]
		crypt := m.startSealing()
		macs[lane].key, macs[lane].nonce = m.Key, (*[BlockSize]byte)(m.Nonce)
		macs[lane].additionalData, macs[lane].sizes.additionalData = unsafe.SliceData(m.AdditionalData), len(m.AdditionalData)
		macs[lane].crypt, macs[lane].sizes.crypt = unsafe.SliceData(crypt), len(crypt)
		jobs[lane].E, jobs[lane].Dst, jobs[lane].Src = &m.Key.enc, crypt, crypt
		ivs[lane] = *macs[lane].nonce
		rounds &= m.Key.enc.s.rounds
	}
	batch{jobs: jobs[:], ivs: &ivs[0]}.encrypt(inOrder[:len(order)], int(rounds))
	runMACs(macs[:len(order)], encrypting, coming)
}

// startSealing lengthens Dst, and returns the padded plaintext in it.
func (m *Message) startSealing() []byte {
	size := paddedSize(len(m.Src))
	padded := m.extendDst(size + m.Key.tagSize)[:size]
	copyPadded(padded, m.Src)
	return padded
}

func openGroup(msgs []Message, order []uint8, coming *prefetcher) {
	var macs [groupSize]macJob
	order = order[:min(len(order), groupSize)]
	for lane, i := range order {
		m := &msgs[i]
		macs[lane].key, macs[lane].nonce = m.Key, (*[BlockSize]byte)(m.Nonce)
		macs[lane].additionalData, macs[lane].sizes.additionalData = unsafe.SliceData(m.AdditionalData), len(m.AdditionalData)
		macs[lane].crypt, macs[lane].sizes.crypt = unsafe.SliceData(m.Src), len(m.Src)-m.Key.tagSize
	}
	runMACs(macs[:len(order)], decrypting, coming)
	var genuine [groupSize]uint8
	n := 0
	for lane, i := range order {
		if genuine[n] = i; macs[lane].genuine() {
			n++
		} else {
			msgs[i].Err = errForged
		}
	}
	decryptMessages(msgs, openWhole(msgs, genuine[:n]))
}

// decryptMessages opens genuine messages. Each is finished after the next has been
// started, so that the check of its padding need not wait for its decryption.
func decryptMessages(msgs []Message, order []uint8) {
	var ends [2]plaintextEnd
	for n := range len(order) + 1 {
		if n < len(order) {
			m := &msgs[order[n]]
			ends[n&1].decrypt(m.Key, (*[BlockSize]byte)(m.Nonce), m.Src[:len(m.Src)-m.Key.tagSize])
		}
		if last := n - 1; last >= 0 {
			msgs[order[last]].finishOpening(&ends[last&1])
		}
	}
}

func (m *Message) finishOpening(end *plaintextEnd) {
	size, padded := end.unpad(len(m.Src) - m.Key.tagSize)
	if !padded {
		m.Err = ErrPadding
		return
	}
	iv := [BlockSize]byte(m.Nonce)
	end.complete(m.Key, &iv, m.extendDst(size), m.Src)
}
