package aescbc

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"hash"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

// referenceSeal follows RFC 7518, section 5.2.2.1, from its third step, on the standard library.
func referenceSeal(key, iv, padded, ad []byte) []byte {
	half := len(key) / 2
	crypt := crypted(reference(key[half:], iv, encrypting), padded)
	mac := hmac.New(map[int]func() hash.Hash{16: sha256.New, 24: sha512.New384, 32: sha512.New}[half], key[:half])
	mac.Write(binary.BigEndian.AppendUint64(slices.Concat(ad, iv, crypt), 8*uint64(len(ad))))
	return append(crypt, mac.Sum(nil)[:half]...)
}

// The values are those of RFC 7518, appendix B. The tags cover the rest of the ciphertexts.
func TestAEADVectors(t *testing.T) {
	plain := []byte("A cipher system must not be required to be secret, and it must be able " +
		"to fall into the hands of the enemy without inconvenience")
	ad := []byte("The second principle of Auguste Kerckhoffs")
	iv := unhex("1af38c2dc2b96ffdd86694092341bc04")
	eachPairOfBackends(t, func(t *testing.T) {
		for _, v := range []struct{ firstBlock, tag string }{
			{"c80edfa32ddf39d5ef00c0b468834279", "652c3fa36b0a7c5b3219fab3a30bc1c4"},
			{"ea65da6b59e61edb419be62d19712ae5", "8490ac0e58949bfe51875d733f93ac2075168039ccc733d7"},
			{"4affaaadb78c31c5da4b1b590d10ffbd", "4dd3b4c088a7f45c216839645b2012bf2e6269a8c56a816dbc1b267761955bc5"},
		} {
			key := make([]byte, len(v.tag))
			for i := range key {
				key[i] = byte(i)
			}
			a := must(NewAEAD(key))
			clear(key) // it must have been copied
			sealed := a.Seal(nil, iv, plain, ad)
			if !bytes.HasPrefix(sealed, unhex(v.firstBlock)) || !bytes.HasSuffix(sealed, unhex(v.tag)) || len(sealed) != len(plain)+a.Overhead() {
				t.Errorf("key of %d: sealed to %x", len(key), sealed)
			}
			if got, err := a.Open(nil, iv, sealed, ad); err != nil || !bytes.Equal(got, plain) {
				t.Errorf("key of %d: opened to %q, %v", len(key), got, err)
			}
			msgs := slices.Repeat([]Message{{Key: a.(*AEAD), Nonce: iv, Src: plain, AdditionalData: ad}}, 20)
			if SealMany(msgs); slices.ContainsFunc(msgs, func(m Message) bool { return !bytes.Equal(m.Dst, sealed) }) {
				t.Errorf("key of %d: SealMany differs from Seal", len(key))
			}
		}
	})
}

// checkAEAD seals and opens, appending and in place.
func checkAEAD(t *testing.T, key, iv, plain, ad []byte) {
	a, want := must(NewAEAD(key)), referenceSeal(key, iv, plainPad(plain), ad)
	if got := a.Seal([]byte("head"), iv, plain, ad); string(got) != "head"+string(want) {
		t.Fatalf("%d bytes: wrong seal", len(plain))
	}
	if got, err := a.Open([]byte("head"), iv, want, ad); err != nil || string(got) != "head"+string(plain) {
		t.Fatalf("%d bytes: wrong plaintext, or %v", len(plain), err)
	}
	buf := append(make([]byte, 0, len(plain)+a.Overhead()), plain...)
	if buf = a.Seal(buf[:0], iv, buf, ad); !bytes.Equal(buf, want) {
		t.Fatalf("%d bytes: wrong seal in place", len(plain))
	}
	if got, err := a.Open(buf[:0], iv, buf, ad); err != nil || !bytes.Equal(got, plain) {
		t.Fatalf("%d bytes: wrong plaintext in place, or %v", len(plain), err)
	}
}

func TestAEADLengths(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		r := kerneltest.NewRand(14)
		for n := range effort(150, 34) {
			checkAEAD(t, r.Bytes(2*keySizes[n%3]), r.Bytes(BlockSize), r.Bytes(n), r.Bytes(n%7))
		}
	})
}

func TestOpenRefuses(t *testing.T) {
	r := kerneltest.NewRand(15)
	for _, size := range keySizes {
		key, iv, ad := r.Bytes(2*size), r.Bytes(BlockSize), r.Bytes(5)
		a := must(NewAEAD(key))
		refuse := func(what string, iv, sealed, ad []byte) error {
			dst := make([]byte, 64)
			got, err := a.Open(dst[:0], iv, sealed, ad)
			if got != nil || err == nil || !bytes.Equal(dst, make([]byte, 64)) {
				t.Fatalf("%s: got %x, %v, and dst holds %x", what, got, err, dst)
			}
			return err
		}
		sealed := a.Seal(nil, iv, r.Bytes(20), ad)
		for _, part := range [][]byte{iv, sealed, ad} {
			for i := range part {
				part[i] ^= 1 << (i % 8)
				if err := refuse("a changed bit", iv, sealed, ad); !errors.Is(err, errForged) {
					t.Fatalf("a changed bit: %v; the padding must not be looked at", err)
				}
				part[i] ^= 1 << (i % 8)
			}
		}
		for n := range sealed {
			_ = refuse("truncated", iv, sealed[:n], ad)
		}
		_ = refuse("short nonce", iv[:12], sealed, ad)
		_ = refuse("no ciphertext under a true tag", iv, referenceSeal(key, iv, nil, ad), ad)
		if err := refuse("bad padding under a true tag", iv, referenceSeal(key, iv, append(r.Bytes(31), 0), ad), ad); !errors.Is(err, ErrPadding) {
			t.Errorf("bad padding under a true tag: %v", err)
		}
	}
}

func TestAEADMisuse(t *testing.T) {
	for _, n := range []int{0, 16, 33, 128} {
		if a, err := NewAEAD(make([]byte, n)); a != nil || err == nil || !strings.Contains(err.Error(), "want 32, 48 or 64") {
			t.Errorf("key of %d: got %v, %v", n, a, err)
		}
	}
	a, buf := must(NewAEAD(make([]byte, 32))), make([]byte, 256)
	kerneltest.Panics(t, "short nonce", func() { a.Seal(nil, buf[:a.NonceSize()-1], nil, nil) })
	kerneltest.Panics(t, "tag over the plaintext", func() { a.Seal(buf[:0], zeroIV, buf[20:21], nil) })
	sealed := a.Seal(buf[:0], zeroIV, make([]byte, 40), nil)
	kerneltest.Panics(t, "plaintext over the tag", func() { _, _ = a.Open(buf[50:50], zeroIV, sealed, nil) })
}

func TestAEADIsSafeForConcurrentUse(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		key := make([]byte, 32)
		a := must(NewAEAD(key))
		var workers sync.WaitGroup
		for seed := range uint64(4) {
			workers.Go(func() {
				r := kerneltest.NewRand(seed)
				iv, plain := r.Bytes(BlockSize), r.Bytes(300)
				want := referenceSeal(key, iv, plainPad(plain), nil)
				for range effort(2000, 10) {
					sealed := a.Seal(nil, iv, plain, nil)
					if got, _ := a.Open(nil, iv, sealed, nil); !bytes.Equal(sealed, want) || !bytes.Equal(got, plain) {
						t.Error("wrong result")
						return
					}
				}
			})
		}
		workers.Wait()
	})
}
