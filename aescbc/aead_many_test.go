package aescbc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

// eachPairOfBackends runs f on every backend of AES and every one of SHA-2, and in FIPS 140 mode.
func eachPairOfBackends(t *testing.T, f func(*testing.T)) {
	eachBackend(t, f)
	t.Run("hash", func(t *testing.T) { kerneltest.Each(t, cpu.HashTunings(), f) })
	t.Run("fips", func(t *testing.T) {
		defer func(was bool) { cpu.FIPS = was }(cpu.FIPS)
		cpu.FIPS = true
		f(t)
	})
}

func newKey(key []byte) *AEAD { return must(NewAEAD(key)).(*AEAD) }

// A sample is one message, with what the standard library makes of it.
type sample struct {
	key                      *AEAD
	raw                      []byte
	nonce, plain, ad, sealed []byte
}

func newSamples(r kerneltest.Rand, count int, keySize func() int, sizes func() (plain, ad int)) []sample {
	samples := make([]sample, count)
	for i := range samples {
		s := &samples[i]
		if i > 0 && r.IntN(3) == 0 {
			*s = samples[r.IntN(i)]
		} else {
			s.raw = r.Bytes(2 * keySize())
			s.key = newKey(s.raw)
		}
		plain, ad := sizes()
		s.nonce, s.plain, s.ad = r.Bytes(BlockSize), r.Bytes(plain), r.Bytes(ad)
		s.sealed = referenceSeal(s.raw, s.nonce, plainPad(s.plain), s.ad)
	}
	return samples
}

// placed returns a message for src, whose output goes in place, after a prefix with
// exactly the room, or to a Dst that must grow.
func (s *sample) placed(r kerneltest.Rand, src []byte, outSize int) Message {
	m := Message{Key: s.key, Nonce: s.nonce, Src: src, AdditionalData: s.ad, Err: errors.New("stale")}
	switch r.IntN(4) {
	case 0:
		m.Src = append(make([]byte, 0, max(len(src), outSize)), src...)
		m.Dst = m.Src[:0]
	case 1:
		m.Dst = append(make([]byte, 0, 4+outSize), "head"...)
	case 2:
		m.Dst = []byte("head")
	}
	return m
}

func checkSamples(t *testing.T, r kerneltest.Rand, samples []sample) {
	t.Helper()
	msgs, want := make([]Message, len(samples)), make([][]byte, len(samples))
	compare := func(call string) {
		t.Helper()
		for i, s := range samples {
			if !bytes.Equal(msgs[i].Dst, want[i]) {
				t.Fatalf("%s: message %d of %d is wrong: key of %d, %d bytes, %d additional", call, i, len(msgs), len(s.raw), len(s.plain), len(s.ad))
			}
		}
	}
	for i, s := range samples {
		msgs[i] = s.placed(r, s.plain, len(s.sealed))
		want[i] = slices.Concat(msgs[i].Dst, s.sealed)
	}
	SealMany(msgs)
	compare("SealMany")

	forged, spares := map[int]bool{}, make([][]byte, len(samples))
	for i, s := range samples {
		src := s.sealed
		switch r.IntN(12) {
		case 0:
			src, forged[i] = bytes.Clone(src), true
			src[r.IntN(len(src))] ^= 1 << r.IntN(8)
		case 1:
			src, forged[i] = src[:r.IntN(len(src))], true
		}
		msgs[i] = s.placed(r, src, len(s.plain))
		if want[i] = slices.Concat(msgs[i].Dst, s.plain); forged[i] {
			want[i], spares[i] = bytes.Clone(msgs[i].Dst), bytes.Clone(msgs[i].Dst[:cap(msgs[i].Dst)])
		}
	}
	if failed := OpenMany(msgs); failed != len(forged) {
		t.Fatalf("%d of %d failed, want %d", failed, len(msgs), len(forged))
	}
	compare("OpenMany")
	for i, m := range msgs {
		if (m.Err != nil) != forged[i] || forged[i] && !bytes.Equal(m.Dst[:cap(m.Dst)], spares[i]) {
			t.Fatalf("message %d: error %v, or a forgery wrote to Dst", i, m.Err)
		}
	}
}

func TestRandomMessages(t *testing.T) {
	eachPairOfBackends(t, func(t *testing.T) {
		r := kerneltest.NewRand(30)
		for n := range effort(40, 12) {
			count, size := []int{n, r.IntN(6), r.IntN(70), n % 17 / 16 * 600}[n%4], keySizes[r.IntN(3)]
			keySize, bits := always(size), 10
			if r.IntN(2) == 0 {
				keySize = func() int { return keySizes[r.IntN(3)] }
			}
			if n%10 == 2 {
				bits = 15
			}
			checkSamples(t, r, newSamples(r, count, keySize, func() (int, int) { return r.Length(bits, BlockSize), r.IntN(2) * r.Length(10, 64) }))
		}
		checkSamples(t, r, newSamples(r, 2*window+3, always(16), func() (int, int) { return r.IntN(40), 0 }))
	})
}

// The MAC's input is staged in several ways, whose edges lie within five of SHA-512's blocks.
func TestEveryMessageLength(t *testing.T) {
	r := kerneltest.NewRand(31)
	for _, size := range keySizes {
		for plain := 0; plain < 660; plain += effort(31, 101) {
			ad := -1
			samples := newSamples(r, 150, always(size), func() (int, int) { ad++; return plain, ad + ad/140*400 })
			checkSamples(t, r, samples)
			for _, s := range samples {
				if got, err := s.key.Open(nil, s.nonce, s.sealed, s.ad); err != nil || !bytes.Equal(got, s.plain) ||
					!bytes.Equal(s.key.Seal(nil, s.nonce, s.plain, s.ad), s.sealed) {
					t.Fatalf("alone: key of %d, %d bytes, %d additional: wrong, or %v", len(s.raw), plain, len(s.ad), err)
				}
			}
		}
	}
	eachPairOfBackends(t, func(t *testing.T) {
		for plain := 0; plain < 300; plain += effort(7, 37) {
			checkSamples(t, r, newSamples(r, 2+plain%33, always(keySizes[plain%3]), func() (int, int) { return plain, plain % 5 * 11 }))
		}
	})
}

func TestForgeriesAtEveryPosition(t *testing.T) {
	r := kerneltest.NewRand(32)
	for _, size := range keySizes {
		s := newSamples(r, 1, always(size), func() (int, int) { return 140, 9 })[0]
		genuine := Message{Key: s.key, Nonce: s.nonce, Src: s.sealed, AdditionalData: s.ad}
		var msgs []Message
		var want []error
		add := func(err error, change func(*Message)) {
			msgs, want = append(msgs, genuine, genuine), append(want, nil, err)
			change(&msgs[len(msgs)-1])
		}
		for _, field := range []func(*Message) *[]byte{
			func(m *Message) *[]byte { return &m.Nonce },
			func(m *Message) *[]byte { return &m.Src },
			func(m *Message) *[]byte { return &m.AdditionalData },
		} {
			for i := range *field(&genuine) {
				add(errForged, func(m *Message) {
					*field(m) = bytes.Clone(*field(m))
					(*field(m))[i] ^= 1 << (i % 8)
				})
			}
		}
		add(errSealedSize, func(m *Message) { m.Src = nil })
		add(ivSizeError(12), func(m *Message) { m.Nonce = m.Nonce[:12] })
		add(ErrPadding, func(m *Message) { m.Src = referenceSeal(s.raw, s.nonce, make([]byte, 144), s.ad) })
		if failed := OpenMany(msgs); failed != len(msgs)/2 {
			t.Errorf("%d failed, want %d", failed, len(msgs)/2)
		}
		for i, m := range msgs {
			if !errors.Is(m.Err, want[i]) || m.Err == nil && !bytes.Equal(m.Dst, s.plain) || m.Err != nil && m.Dst != nil {
				t.Fatalf("key of %d, message %d: %x, %v; want the error %v", size, i, m.Dst, m.Err, want[i])
			}
		}
	}
}

// A sender with the key can seal any last block. Each count of padding is tried
// with a wrong byte at each place.
func TestEveryPaddingInABatch(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		r := kerneltest.NewRand(36)
		for _, size := range keySizes {
			raw := r.Bytes(2 * size)
			key := newKey(raw)
			var msgs []Message
			var want [][]byte // nil for bad padding
			for _, count := range []int{0, 1, 2, 7, 8, 9, 15, 16, 17, 32, 64, 65, 128, 255} {
				for wrong := 2; wrong <= BlockSize+1; wrong++ {
					text := bytes.Repeat([]byte{byte(count)}, BlockSize*(2+r.IntN(9)))
					text[len(text)-wrong] ^= 1 << r.IntN(8)
					msgs = append(msgs, Message{Key: key, Dst: make([]byte, 0, len(text)), Nonce: zeroIV, Src: referenceSeal(raw, zeroIV, text, nil)})
					if want = append(want, nil); count >= 1 && count < wrong {
						want[len(want)-1] = text[:len(text)-count]
					}
				}
			}
			OpenMany(msgs)
			for i, m := range msgs {
				if errors.Is(m.Err, ErrPadding) != (want[i] == nil) || !bytes.Equal(m.Dst, want[i]) || slices.Max(m.Dst[len(m.Dst):cap(m.Dst)]) != 0 {
					t.Fatalf("key of %d, message %d: %x, %v; want %x and nothing written after it", size, i, m.Dst, m.Err, want[i])
				}
			}
		}
	})
}

// Kernels take a long message in several calls, or leave it to other code.
func TestMessagesAroundTheLongestSpan(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		r := kerneltest.NewRand(37)
		checkSamples(t, r, newSamples(r, 64, always(16), func() (int, int) { return 4096<<r.IntN(2) - 40 + r.IntN(80), r.IntN(20) }))
		for n := range effort(10, 2) {
			checkSamples(t, r, newSamples(r, 1+n%5, always(16), func() (int, int) { return maxCall>>r.IntN(3) - 40 + r.IntN(80), r.IntN(20) }))
			checkSamples(t, r, newSamples(r, 3, always(16), func() (int, int) { return 4080 + 16*(n%3), r.IntN(20) }))
		}
	})
}

func TestKeysOfTheKernelsAndTheFallbackInOneBatch(t *testing.T) {
	r := kerneltest.NewRand(38)
	draw := func() []sample { return newSamples(r, 20, always(16), func() (int, int) { return r.IntN(300), 8 }) }
	restore := cpu.AESBackends()[0].Select()
	samples := draw()
	restore()
	checkSamples(t, r, append(samples, draw()...))
}

func TestBadMessagesPanicBeforeWriting(t *testing.T) {
	key, wiped, buf := newKey(make([]byte, 32)), newKey(make([]byte, 32)), make([]byte, 256)
	if wiped.Wipe(); *wiped != (AEAD{}) {
		t.Error("Wipe left something")
	}
	sealed := key.Seal(buf[:0], zeroIV, make([]byte, 40), nil)
	for name, bad := range map[string]Message{
		"nil key":   {Nonce: zeroIV},
		"wiped key": {Key: wiped, Nonce: zeroIV},
		"overlap":   {Key: key, Dst: buf[20:20], Nonce: zeroIV, Src: sealed},
		"nonce":     {Key: key, Nonce: zeroIV[1:]},
	} {
		for _, good := range []int{1, 2 * window} {
			msgs := append(slices.Repeat([]Message{{Key: key, Nonce: zeroIV, Src: bytes.Clone(sealed)}}, good), bad)
			room := make([]byte, len(buf))
			msgs[0].Dst = room[:0]
			kerneltest.Panics(t, "SealMany, "+name, func() { SealMany(msgs) })
			if name != "nonce" {
				kerneltest.Panics(t, "OpenMany, "+name, func() { OpenMany(msgs) })
			}
			if len(msgs[0].Dst) > 0 || slices.Max(room) != 0 {
				t.Errorf("%s: a refused batch of %d wrote something", name, len(msgs))
			}
		}
	}
	// A forger chooses the length, and must not be able to cause that panic.
	sealed[0]++
	if OpenMany([]Message{{Key: key, Dst: buf[20:20], Nonce: zeroIV, Src: sealed}}) != 1 {
		t.Error("a forgery was accepted")
	}
}

// cipher.AEAD forbids this overlap, but Seal has always read these before it writes.
func TestSealOverItsOwnNonceAndAdditionalData(t *testing.T) {
	raw, plain := make([]byte, 32), kerneltest.NewRand(34).Bytes(100)
	want := referenceSeal(raw, plain[:BlockSize], plainPad(plain), plain[20:30])
	msgs := make([]Message, 4)
	for i := range msgs {
		buf := append(make([]byte, 0, 200), plain...)
		msgs[i] = Message{newKey(raw), buf[:0], buf[:BlockSize], buf, buf[20:30], nil}
	}
	m := &msgs[0]
	m.Dst = m.Key.Seal(m.Dst, m.Nonce, m.Src, m.AdditionalData)
	SealMany(msgs[1:])
	for i, m := range msgs {
		if !bytes.Equal(m.Dst, want) {
			t.Errorf("message %d is wrong", i)
		}
	}
}

func TestMessagesStayOnTheStack(t *testing.T) {
	if size := unsafe.Sizeof(AEAD{}); size > 768 {
		t.Errorf("an AEAD has %d bytes, want at most 768", size)
	}
	eachKernel(t, func(t *testing.T) {
		for _, size := range keySizes {
			kerneltest.NoAllocs(t, "AEAD", func() { roundTripOnTheStack(t, size) })
		}
	})
}

func roundTripOnTheStack(t *testing.T, keySize int) {
	var key AEAD
	var raw, nonce [64]byte
	var bufs [6][400]byte
	var msgs [len(bufs)]Message
	if key.Init(raw[:2*keySize]) != nil {
		t.Error("key refused")
	}
	for i := range msgs {
		msgs[i] = Message{&key, bufs[i][:0], nonce[:BlockSize], bufs[i][:60*i], raw[:i], nil}
	}
	SealMany(msgs[:])
	for i := range msgs {
		msgs[i].Src, msgs[i].Dst = msgs[i].Dst, msgs[i].Dst[:0]
	}
	failed := OpenMany(msgs[:])
	_, err := key.Open(bufs[0][:0], nonce[:BlockSize], key.Seal(bufs[0][:0], nonce[:BlockSize], raw[:], nil), nil)
	if failed > 0 || err != nil || len(msgs[5].Dst) != 300 || slices.Max(msgs[5].Dst) != 0 {
		t.Error("wrong result")
	}
}

func TestMessagesOnMovingStacks(t *testing.T) {
	eachBackend(t, func(t *testing.T) { kerneltest.Stress(t, func() { roundTripOnTheStack(t, 16) }) })
}

func TestSealManyLeavesNoKeysOnTheStack(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		key := newKey(kerneltest.NewRand(35).Bytes(64))
		for _, count := range []int{3, 40} {
			msgs := slices.Repeat([]Message{{Key: key, Nonce: zeroIV, Src: make([]byte, 200)}}, count)
			dead := deadStackAfter(func() { SealMany(msgs) })
			for round, roundKey := range key.enc.s.keys {
				if bytes.Contains(dead, roundKey[:]) {
					t.Fatalf("%d messages: round key %d is on the stack", count, round)
				}
			}
		}
	})
}

// kernelCalls returns every way to reach a kernel with a long input.
func kernelCalls() map[string]func(dst, src []byte) {
	key := make([]byte, 32)
	jobs := func(dst, src []byte) (jobs []Job) {
		for i := range 9 {
			if i > 0 {
				dst = make([]byte, min(len(src), 256<<10))
			}
			jobs = append(jobs, Job{newEncrypter(key, zeroIV), dst, src[:len(dst)]})
		}
		return jobs
	}
	return map[string]func(dst, src []byte){
		"Encrypter":     newMode(key, zeroIV, encrypting).CryptBlocks,
		"Decrypter":     newMode(key, zeroIV, decrypting).CryptBlocks,
		"EncryptMany":   func(dst, src []byte) { EncryptMany(jobs(dst, src)) },
		"EncryptManyIV": func(dst, src []byte) { EncryptManyIV(jobs(dst, src), make([][BlockSize]byte, 9)) },
		"Open":          func(_, src []byte) { _, _ = newKey(key).Open(nil, zeroIV, src, nil) },
		"OpenMany": func(_, src []byte) {
			OpenMany(slices.Repeat([]Message{{Key: newKey(key), Nonce: zeroIV, Src: src}}, 9))
		},
	}
}

func TestAssemblyCallsAreBounded(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, call := range kernelCalls() {
			kerneltest.Bounded(t, name, !strings.HasPrefix(name, "Open") || cpu.AVX2, func(input []byte) {
				call(kerneltest.Guarded(t, len(input)), input)
			})
		}
		// Lanes that are all long, so that no short one bounds the call.
		kerneltest.Bounded(t, "EncryptMany of equals", true, func(input []byte) {
			var jobs []Job
			for range 4 {
				jobs = append(jobs, Job{newEncrypter(zeroIV, zeroIV), kerneltest.Guarded(t, len(input)), input})
			}
			EncryptMany(jobs)
		})
	})
}

func TestRacesAreNoticed(t *testing.T) {
	kerneltest.Races(t, func(check func(string, *byte, func())) {
		for name, call := range kernelCalls() {
			for _, side := range []string{"src", "dst"} {
				if side == "src" || !strings.HasPrefix(name, "Open") {
					buffers := map[string][]byte{"src": make([]byte, 2048), "dst": make([]byte, 2048)}
					check(fmt.Sprint(name, " ", side), &buffers[side][1000], func() { call(buffers["dst"], buffers["src"]) })
				}
			}
		}
	})
}
