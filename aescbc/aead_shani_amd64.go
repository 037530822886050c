//go:build !purego

package aescbc

import (
	"unsafe"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/race"
)

// This file has the short ways through A128CBC-HS256 that SHA-NI allows. Each
// reports whether it took the messages, and if not has changed nothing.

// Jobs are filled in by index: stored through a pointer, the buffers would escape.

const rounds128, tagSize128 = 10, 16

// suitsSHANI reports whether kernels hold all of m's key, and can take fewMessages like m in one call.
//
//hotpath:inline
func (m *Message) suitsSHANI() bool {
	return m.Key != nil && m.Key.tagSize == tagSize128 && m.Key.dec.rounds != 0 &&
		len(m.Nonce) == BlockSize && len(m.Src)+len(m.AdditionalData) <= maxCall/fewMessages
}

// sealFew is SealMany for up to fewMessages with as many blocks each, and nothing out of the ordinary.
func sealFew(msgs []Message) bool {
	if race.Enabled || !cpu.SHANI {
		return false
	}
	var jobs [fewMessages]macJob
	padded := paddedSize(len(msgs[0].Src))
	for i := range msgs {
		m := &msgs[i]
		if !m.suitsSHANI() || paddedSize(len(m.Src)) != padded || padded > maxSpan || cap(m.Dst)-len(m.Dst) < padded+tagSize128 {
			return false
		}
		out := m.Dst[len(m.Dst):][:padded+tagSize128]
		if overlapInexactly(out, m.Src) || overlap(out, m.Nonce) || overlap(out, m.AdditionalData) {
			return false
		}
		jobs[i].key, jobs[i].nonce = m.Key, (*[BlockSize]byte)(m.Nonce)
		jobs[i].crypt, jobs[i].sizes.crypt = &out[0], padded
		jobs[i].additionalData, jobs[i].sizes.additionalData = unsafe.SliceData(m.AdditionalData), len(m.AdditionalData)
	}
	for i := range msgs {
		m := &msgs[i]
		m.Dst = m.Dst[:len(m.Dst)+padded+tagSize128]
	}
	encryptEnds(msgs, inOrder[:len(msgs)], rounds128, padded-BlockSize)
	hmacSHANI(&jobs[0], len(msgs), nil, nil, 0, nil, 0)
	for i := range msgs {
		jobs[i].settleTail(encrypting)
	}
	return true
}

// openFew is OpenMany for up to fewMessages that fit, and whose buffers lie rightly.
func openFew(msgs []Message) (failed int, taken bool) {
	if race.Enabled || !cpu.SHANI {
		return 0, false
	}
	var jobs [fewMessages]macJob
	for i := range msgs {
		m := &msgs[i]
		if !m.suitsSHANI() || !m.Key.fits(m.Nonce, m.Src) || m.mayOverlap() {
			return 0, false
		}
		jobs[i].key, jobs[i].nonce = m.Key, (*[BlockSize]byte)(m.Nonce)
		jobs[i].crypt, jobs[i].sizes.crypt = unsafe.SliceData(m.Src), len(m.Src)-tagSize128
		jobs[i].additionalData, jobs[i].sizes.additionalData = unsafe.SliceData(m.AdditionalData), len(m.AdditionalData)
	}
	hmacSHANI(&jobs[0], len(msgs), nil, nil, 0, nil, 0)
	var order [fewMessages]uint8
	for i := range msgs {
		j := &jobs[i]
		if j.settleTail(decrypting); j.genuine() {
			order[i-failed], msgs[i].Err = uint8(i), nil
		} else {
			msgs[i].Err = errForged
			failed++
		}
	}
	if rest := openWhole(msgs, order[:len(msgs)-failed]); len(rest) > 0 {
		failed += decryptMessages(msgs, rest)
	}
	return failed, true
}

const (
	// fusedStep is how many messages are hashed while as many more are encrypted.
	fusedStep = 4
	// leastFused is the length from which that gains.
	leastFused = 256
)

// sealFused seals a sorted group whose Dst have been lengthened. While it hashes
// some messages, it encrypts the fronts of the next. Only Zen 1 is known to gain.
func sealFused(msgs []Message, order []uint8, rounds uint8, coming *prefetcher) bool {
	if race.Enabled || !cpu.SHANI || cpu.Core != cpu.Zen1 || rounds != rounds128 || len(order) < 2*fusedStep {
		return false
	}
	// What a front leaves of a message runs in few lanes, so it must be little.
	longest, shortest := len(msgs[order[0]].Src), len(msgs[order[len(order)-1]].Src)
	if shortest < leastFused || longest-shortest > shortest/8 {
		return false
	}
	for _, i := range order {
		if m := &msgs[i]; len(m.Src)+len(m.AdditionalData) > maxCall/fusedStep {
			return false
		}
	}
	var jobs [fusedStep]macJob
	var fronts [fusedStep]front
	for done := 0; len(order) > 0; {
		now := order[:min(len(order), fusedStep)]
		order = order[len(now):]
		encryptFrom(msgs, now, rounds, done)
		done = maxCall
		for lane, i := range now {
			m := &msgs[i]
			jobs[lane].key, jobs[lane].nonce = m.Key, (*[BlockSize]byte)(m.Nonce)
			jobs[lane].crypt, jobs[lane].sizes.crypt = unsafe.SliceData(m.crypt()), paddedSize(len(m.Src))
			jobs[lane].additionalData, jobs[lane].sizes.additionalData = unsafe.SliceData(m.AdditionalData), len(m.AdditionalData)
			done = min(done, len(m.Src))
		}
		if len(order) < fusedStep {
			done = 0
		} else {
			for lane, i := range order[:fusedStep] {
				m := &msgs[i]
				fronts[lane].key, fronts[lane].nonce = m.Key, (*[BlockSize]byte)(m.Nonce)
				fronts[lane].src, fronts[lane].dst = unsafe.SliceData(m.Src), unsafe.SliceData(m.crypt())
				done = min(done, len(m.Src)) &^ (block256 - 1)
			}
		}
		hmacSHANI(&jobs[0], len(now), &coming.msgs[0], coming.take(len(now)&^1), int(coming.keyOffset), &fronts[0], done)
		for lane := range now {
			jobs[lane].settleTail(encrypting)
		}
	}
	return true
}
