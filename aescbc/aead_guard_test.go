package aescbc

import (
	"bytes"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

// A messageFences holds each buffer of each message between two inaccessible pages.
type messageFences struct{ srcs, dsts, ads []fence }

func newMessageFences(t *testing.T, count int) messageFences {
	return messageFences{fences(t, count, 1024), fences(t, count, 1024), fences(t, count, 1024)}
}

func (f messageFences) roundTrip(t *testing.T, samples []sample, atEnd bool) {
	t.Helper()
	msgs := make([]Message, len(samples))
	for i, s := range samples {
		msgs[i] = Message{s.key, f.dsts[i].cut(len(s.sealed), atEnd)[:0], s.nonce, f.srcs[i].put(s.plain, atEnd), f.ads[i].put(s.ad, atEnd), nil}
	}
	SealMany(msgs)
	for i, s := range samples {
		msgs[i].Src, msgs[i].Dst = msgs[i].Dst, f.srcs[i].cut(len(s.plain), atEnd)[:0]
		clear(msgs[i].Dst[:len(s.plain)])
	}
	OpenMany(msgs)
	for i, s := range samples {
		if m := msgs[i]; m.Err != nil || !bytes.Equal(m.Src, s.sealed) || !bytes.Equal(m.Dst, s.plain) {
			t.Fatalf("message %d of %d, of %d bytes and %d additional, is wrong, or %v", i, len(msgs), len(s.plain), len(s.ad), m.Err)
		}
	}
}

func TestGuardPagesAroundMessages(t *testing.T) {
	const count = 20
	f := newMessageFences(t, count)
	eachPairOfBackends(t, func(t *testing.T) {
		r := kerneltest.NewRand(33)
		for n := range effort(40, 8) {
			f.roundTrip(t, newSamples(r, 1+n%count, always(keySizes[n%3]), func() (int, int) { return r.Length(9, 64), r.Length(9, 64) }), n%2 == 0)
		}
	})
}

// A few messages of as many blocks take kernels of their own, whose edges lie within 19 blocks.
func TestGuardPagesAroundFewMessages(t *testing.T) {
	f := newMessageFences(t, fewMessages+1)
	eachKernel(t, func(t *testing.T) {
		r := kerneltest.NewRand(39)
		for n := range 19 * 3 * effort(10, 1) {
			blocks, size := n%19, keySizes[n%3]
			samples := newSamples(r, 1+n%5, always(size), func() (int, int) { return blocks*BlockSize + r.IntN(BlockSize), r.IntN(34) })
			f.roundTrip(t, samples, n%2 == 0)
			checkSamples(t, r, samples)
		}
	})
}

// Messages of nearly one length are encrypted in part while others are hashed.
func TestGuardPagesAroundFusedMessages(t *testing.T) {
	defer func(was cpu.Kind) { cpu.Core = was }(cpu.Core)
	cpu.Core = cpu.Zen1
	f := newMessageFences(t, groupSize+9)
	eachKernel(t, func(t *testing.T) {
		r := kerneltest.NewRand(41)
		for n := range effort(140, 35) {
			least, spread := 256+r.IntN(40)*BlockSize, []int{1, BlockSize, 32}[n%3]
			samples := newSamples(r, 7+n%35, always(16), func() (int, int) { return least + r.IntN(spread), r.IntN(2) * r.Length(9, 64) })
			f.roundTrip(t, samples, n%2 == 0)
			checkSamples(t, r, samples)
		}
		for _, least := range []int{maxSpan - 100, 15000, maxCall/4 - 100} {
			checkSamples(t, r, newSamples(r, 13, always(16), func() (int, int) { return least + r.IntN(least/9), r.IntN(20) }))
		}
	})
}

// A mapped file keeps what was written before a crash. Here a Dst runs into an
// inaccessible page, which stops the call at that point.
func TestSealWritesNoPlaintext(t *testing.T) {
	const most = 33
	page := os.Getpagesize()
	dsts, damaged := fences(t, most, 2*page), kerneltest.Damaged(t, 3*page, page)
	eachBackend(t, func(t *testing.T) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		r := kerneltest.NewRand(40)
		for n := range effort(120, 24) {
			count, size := []int{0, 1, 2, 4, 9, most}[n%6], 8+r.Length(12, BlockSize)
			key, plain := newKey(r.Bytes(32)), bytes.Repeat([]byte{'p'}, size)
			msgs := make([]Message, max(count, 1))
			for i := range msgs {
				clear(dsts[i])
				msgs[i] = Message{Key: key, Dst: dsts[i][:0], Nonce: zeroIV, Src: plain}
			}
			i, before := r.IntN(len(msgs)), 1+r.IntN(min(size, page))
			dsts := slices.Clone(dsts)
			dsts[i], msgs[i].Dst = damaged[:page], damaged[page-before:][:0]
			clear(dsts[i])
			kerneltest.Panics(t, "sealing into a guard page", func() {
				if m := msgs[0]; count == 0 {
					key.Seal(m.Dst, m.Nonce, m.Src, nil)
				} else {
					SealMany(msgs)
				}
			})
			for _, dst := range dsts[:len(msgs)] {
				if bytes.Contains(dst, plain[:6]) {
					t.Fatalf("%d messages of %d bytes: a Dst holds plaintext", count, size)
				}
			}
		}
	})
}
