package aescbc

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"errors"
	"reflect"
	"sync"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func newDropIn(b cipher.Block, iv []byte, dir direction) cipher.BlockMode {
	if dir == encrypting {
		return NewCBCEncrypter(b, iv)
	}
	return NewCBCDecrypter(b, iv)
}

// An oddBlock is a foreign cipher of any block size.
type oddBlock int

func (b oddBlock) BlockSize() int          { return int(b) }
func (b oddBlock) Decrypt(dst, src []byte) { b.Encrypt(dst, src) }

func (b oddBlock) Encrypt(dst, src []byte) {
	for i := range int(b) {
		dst[i] = ^src[i]
	}
}

func TestDropInModes(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		r := kerneltest.NewRand(17)
		tripleDES := must(des.NewTripleDESCipher(r.Bytes(24)))
		pairs := [][2]cipher.Block{{tripleDES, tripleDES}, {oddBlock(1000), oddBlock(1000)}, {oddBlock(5000), oddBlock(5000)}}
		for _, size := range keySizes {
			key := r.Bytes(size)
			std := must(aes.NewCipher(key))
			pairs = append(pairs, [2]cipher.Block{must(NewCipher(key)), std}, [2]cipher.Block{std, std})
		}
		for _, pair := range pairs {
			size := pair[0].BlockSize()
			iv, text := r.Bytes(size), r.Bytes(5*size)
			for _, dir := range directions {
				want := crypted(newStdMode(pair[1], iv, dir), text)
				for _, m := range []cipher.BlockMode{newDropIn(pair[0], iv, dir), newStdMode(pair[0], iv, dir)} {
					split := append(crypted(m, text[:size]), crypted(m, text[size:])...)
					m.(resettableMode).SetIV(iv)
					if !bytes.Equal(split, want) || !bytes.Equal(crypted(m, text), want) || m.BlockSize() != size {
						t.Errorf("%T %v with %T: wrong output", m, dir, pair[0])
					}
					kerneltest.Panics(t, "partial block", func() { crypted(m, text[1:]) })
					kerneltest.Panics(t, "overlap", func() { m.CryptBlocks(text[1:], text[:size]) })
				}
				kerneltest.Panics(t, "short IV", func() { newDropIn(pair[0], iv[1:], dir) })
			}
		}
	})
}

func TestDropInBlock(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		if b, err := NewCipher(make([]byte, 7)); b != nil || !errors.Is(err, aes.KeySizeError(7)) {
			t.Errorf("key of 7: got %v, %v", b, err)
		}
		r := kerneltest.NewRand(18)
		for _, size := range keySizes {
			key, text := r.Bytes(size), r.Bytes(40)
			var outputs [2][][]byte
			var types [2][]reflect.Type
			for i, b := range []cipher.Block{must(NewCipher(key)), must(aes.NewCipher(key))} {
				enc, dec, ctr := make([]byte, 40), make([]byte, 40), make([]byte, 40)
				b.Encrypt(enc, text)
				b.Decrypt(dec, text)
				stream := cipher.NewCTR(b, zeroIV)
				stream.XORKeyStream(ctr, text)
				outputs[i], types[i] = [][]byte{enc, dec, ctr}, []reflect.Type{reflect.TypeOf(stream)}
				for _, gcm := range []cipher.AEAD{
					must(cipher.NewGCM(b)), must(cipher.NewGCMWithTagSize(b, 12)), must(cipher.NewGCMWithNonceSize(b, 16)),
				} {
					outputs[i] = append(outputs[i], gcm.Seal(nil, text[:gcm.NonceSize()], text, nil))
					types[i] = append(types[i], reflect.TypeOf(gcm))
				}
				kerneltest.Panics(t, "short src", func() { b.Encrypt(enc, text[:15]) })
				kerneltest.Panics(t, "short dst", func() { b.Decrypt(dec[:15], text) })
				kerneltest.Panics(t, "overlap", func() { b.Encrypt(enc[1:], enc) })
				kerneltest.Panics(t, "overlap", func() { b.Decrypt(dec, dec[1:]) })
			}
			if !reflect.DeepEqual(outputs[0], outputs[1]) {
				t.Errorf("key of %d: outputs differ from crypto/aes's", size)
			}
			if !reflect.DeepEqual(types[0], types[1]) {
				t.Errorf("CTR and GCM are %v, want the fast %v", types[0], types[1])
			}
		}
	})
}

func TestDropInModesDoNotAllocate(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage counters can prevent inlining")
	}
	eachKernel(t, func(t *testing.T) {
		b := must(NewCipher(zeroIV))
		kerneltest.NoAllocs(t, "NewCBCEncrypter and NewCBCDecrypter", func() {
			var iv, text [BlockSize]byte
			NewCBCEncrypter(b, iv[:]).CryptBlocks(text[:], text[:])
			NewCBCDecrypter(b, iv[:]).CryptBlocks(text[:], text[:])
		})
	})
}

// Only a block's first use in another mode may cost more than crypto/aes's does.
func TestOtherModesExpandTheKeyOnce(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		allocations := func(b cipher.Block) float64 {
			return testing.AllocsPerRun(5, func() { keptStream, keptAEAD = cipher.NewCTR(b, zeroIV), must(cipher.NewGCM(b)) })
		}
		if got, want := allocations(must(NewCipher(zeroIV))), allocations(must(aes.NewCipher(zeroIV))); got > want {
			t.Errorf("%v allocations, but %v with crypto/aes", got, want)
		}
	})
}

var (
	keptStream cipher.Stream
	keptAEAD   cipher.AEAD
)

func TestOtherModesShareABlock(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		keyStream := func(b cipher.Block) []byte {
			out := make([]byte, 40)
			cipher.NewCTR(b, zeroIV).XORKeyStream(out, out)
			return out
		}
		b, want := must(NewCipher(zeroIV)), keyStream(must(aes.NewCipher(zeroIV)))
		var users sync.WaitGroup
		for range 4 {
			users.Go(func() {
				if got := keyStream(b); !bytes.Equal(got, want) {
					t.Errorf("key stream %x, want %x", got, want)
				}
			})
		}
		users.Wait()
	})
}

// NewCipher's documentation states this limit.
func TestRandomNonceGCMRefusesOnlyTheKernelsBlock(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		if _, err := cipher.NewGCMWithRandomNonce(must(NewCipher(zeroIV))); (err != nil) != useKernels() {
			t.Errorf("with kernels %v: got error %v", useKernels(), err)
		}
	})
}
