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

// inGroups seals or opens checked messages, a window at a time, and returns how many failed to open.
func inGroups(msgs []Message, kinds keyKinds, dir direction) (failed int) {
	if len(msgs) > fewMessages {
		return inWindows(msgs, kinds, dir)
	}
	var ranks [fewMessages]rank
	order := [fewMessages]uint8(inOrder[:])
	if rankMessages(ranks[:], msgs, kinds, dir) == 0 && dir == encrypting {
		return runGroup(msgs, order[:len(msgs)], dir, &prefetcher{})
	}
	insertionSort(order[:len(msgs)], ranks[:len(msgs)])
	return runGroups(msgs, order[:len(msgs)], ranks[:], dir)
}

// fewMessages is the most for which only a little scratch space is cleared.
const fewMessages = 4

func inWindows(msgs []Message, kinds keyKinds, dir direction) (failed int) {
	var ranks [window]rank
	var order, spare [window]uint8
	for len(msgs) > 0 {
		n := min(len(msgs), window)
		varying := rankMessages(ranks[:], msgs[:n], kinds, dir)
		order = inOrder
		failed += runGroups(msgs[:n], radixSort(order[:n], spare[:n], &ranks, varying), ranks[:], dir)
		msgs = msgs[n:]
	}
	return failed
}

// The kinds of message that rank after the three suites.
const (
	standardKind = 5 + iota // crypto/hmac computes its tag
	refusedKind             // it is too short to open, or its nonce is wrong
)

// rankMessages ranks every message, and returns the bits in which the ranks differ.
func rankMessages(ranks []rank, msgs []Message, kinds keyKinds, dir direction) (varying rank) {
	for i := range msgs {
		m := &msgs[i]
		key := kinds.keyLike(m)
		kind := uint8(key.tagSize / 8)
		if key.stdMAC != nil {
			kind = standardKind
		}
		if dir == decrypting && !key.fits(m.Nonce, m.Src) {
			kind, m.Err = refusedKind, misfit(m.Nonce)
		}
		ranks[i] = rankOf(kind, len(m.Src)/BlockSize)
		varying |= ranks[i] ^ ranks[0]
	}
	return varying
}

// runGroups takes the sorted messages in groups of one suite, and returns how many failed to open.
func runGroups(msgs []Message, order []uint8, ranks []rank, dir direction) (failed int) {
	coming := prefetcher{msgs, order, unsafe.Offsetof(AEAD{}.enc)}
	if dir == decrypting {
		coming.keyOffset = unsafe.Offsetof(AEAD{}.tagSize)
	}
	for len(order) > 0 {
		n := runLength(order[:min(len(order), groupSize)], ranks)
		coming.askFor(n - (len(order) - len(coming.order)))
		if ranks[order[0]]>>roundsShift == refusedKind {
			failed += n
		} else {
			failed += runGroup(msgs, order[:n], dir, &coming)
		}
		order = order[n:]
	}
	return failed
}

// runGroup takes messages of one suite, which for sealing are sorted. It overwrites order.
func runGroup(msgs []Message, order []uint8, dir direction, coming *prefetcher) (failed int) {
	if dir == encrypting {
		rounds := makeRoom(msgs, order)
		if len(order) > fewMessages && sealFused(msgs, order, rounds, coming) {
			return 0
		}
		encryptFrom(msgs, order, rounds, 0)
	}
	var genuine []uint8
	if len(order) <= fewMessages {
		genuine = authenticate[[fewMessages]macJob](msgs, order, dir, coming)
	} else {
		genuine = authenticate[[groupSize]macJob](msgs, order, dir, coming)
	}
	if dir == encrypting {
		return 0
	}
	failed = len(order) - len(genuine)
	if rest := openWhole(msgs, genuine); len(rest) > 0 {
		failed += decryptMessages(msgs, rest)
	}
	return failed
}

// wholeBlocks returns the plaintext that needs no padding.
func (m *Message) wholeBlocks() []byte { return m.Src[:len(m.Src)&^(BlockSize-1)] }

// crypt returns the room for the ciphertext, once Dst has been lengthened.
func (m *Message) crypt() []byte {
	end := len(m.Dst) - m.Key.tagSize
	return m.Dst[end-paddedSize(len(m.Src)) : end]
}

// makeRoom lengthens each Dst. It returns the keys' rounds, or 0 if the standard library holds any.
func makeRoom(msgs []Message, order []uint8) (rounds uint8) {
	rounds = ^uint8(0)
	for _, i := range order {
		m := &msgs[i]
		m.extendDst(paddedSize(len(m.Src)) + m.Key.tagSize)
		rounds &= m.Key.enc.s.rounds
	}
	return rounds
}

// ivAfter returns the chaining value after so many bytes have been encrypted.
func (m *Message) ivAfter(done int) *[BlockSize]byte {
	if done == 0 {
		return (*[BlockSize]byte)(m.Nonce)
	}
	return (*[BlockSize]byte)(m.crypt()[done-BlockSize:])
}

// encryptFrom does encryptPadded's work for sorted messages, of which so many bytes are done.
func encryptFrom(msgs []Message, order []uint8, rounds uint8, done int) {
	few := len(order) <= fewMessages
	longest, shortest := len(msgs[order[0]].wholeBlocks())-done, len(msgs[order[len(order)-1]].wholeBlocks())-done
	switch {
	case (few || done > 0) && longest == shortest && encryptEnds(msgs, order, rounds, longest):
	case few && longest <= fewBytes || rounds == 0:
		for _, i := range order {
			m := &msgs[i]
			m.Key.enc.s.encryptPadded(m.ivAfter(done), m.crypt()[done:], m.Src[done:])
		}
	default:
		encryptInLanes(msgs, order, rounds, done)
	}
}

// encryptInLanes takes the whole blocks from where they lie, and then the padded ones.
func encryptInLanes(msgs []Message, order []uint8, rounds uint8, done int) {
	var jobs [groupSize]Job
	var ivs [groupSize][BlockSize]byte
	order = order[:min(len(order), groupSize)]
	// Assigned field by field, as a copy of a whole job would wait for the stores that made it.
	for lane, i := range order {
		m := &msgs[i]
		jobs[lane].E, jobs[lane].Dst, jobs[lane].Src = &m.Key.enc, m.crypt()[done:], m.wholeBlocks()[done:]
		ivs[lane] = *m.ivAfter(done)
	}
	b := batch{jobs: jobs[:], ivs: &ivs[0]}
	b.encrypt(inOrder[:len(order)], int(rounds))
	if encryptEnds(msgs, order, rounds, 0) {
		return
	}
	for lane, i := range order {
		j, whole := &jobs[lane], len(jobs[lane].Src)
		j.E.s.encryptPadded(b.chainingValue(uint8(lane), whole), j.Dst[whole:], msgs[i].Src[done+whole:])
	}
}

// authenticate writes the tags that end the messages' Dst, or checks those that
// end their Src. Then it returns the genuine messages, in order's memory.
// It declares the jobs itself: stored through a pointer, the buffers would escape.
func authenticate[Jobs [fewMessages]macJob | [groupSize]macJob](msgs []Message, order []uint8, dir direction, coming *prefetcher) []uint8 {
	var macs Jobs
	for lane, i := range order {
		m := &msgs[i]
		crypt, size := unsafe.SliceData(m.Src), len(m.Src)-m.Key.tagSize
		if dir == encrypting {
			crypt, size = unsafe.SliceData(m.crypt()), paddedSize(len(m.Src))
		}
		macs[lane].key, macs[lane].nonce = m.Key, (*[BlockSize]byte)(m.Nonce)
		macs[lane].additionalData, macs[lane].sizes.additionalData = unsafe.SliceData(m.AdditionalData), len(m.AdditionalData)
		macs[lane].crypt, macs[lane].sizes.crypt = crypt, size
	}
	runMACs(unsafe.Slice(&macs[0], len(macs))[:len(order)], dir, coming)
	if dir == encrypting {
		return nil
	}
	n := 0
	for lane, i := range order {
		if order[n] = i; macs[lane].genuine() {
			msgs[i].Err = nil
			n++
		} else {
			msgs[i].Err = errForged
		}
	}
	return order[:n]
}

// decryptMessages opens genuine messages. Each is finished after the next has been
// started, so that the check of its padding need not wait for its decryption.
func decryptMessages(msgs []Message, order []uint8) (failed int) {
	var ends [2]plaintextEnd
	for n := range len(order) + 1 {
		if n < len(order) {
			m := &msgs[order[n]]
			ends[n&1].decrypt(m.Key, (*[BlockSize]byte)(m.Nonce), m.Src[:len(m.Src)-m.Key.tagSize])
		}
		if last := n - 1; last >= 0 {
			m := &msgs[order[last]]
			if m.finishOpening(&ends[last&1]); m.Err != nil {
				failed++
			}
		}
	}
	return failed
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
