package aescbc

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

var (
	keySizes   = []int{16, 24, 32}
	directions = []direction{encrypting, decrypting}
	zeroIV     = make([]byte, BlockSize)
)

func (d direction) String() string {
	if d == encrypting {
		return "encrypting"
	}
	return "decrypting"
}

func eachBackend(t *testing.T, f func(*testing.T)) {
	kerneltest.Each(t, cpu.AESBackends(), f)
	if cpu.AES && cpu.AVX2 {
		// AVX2 is among the hashes' switches, but also chooses AES-NI's eight-lane kernel.
		defer cpu.HashBackends()[1].Select()()
		t.Run("no-avx2", func(t *testing.T) { kerneltest.Each(t, cpu.AESBackends()[1:2], f) })
	}
}

// eachKernel leaves out the fallback, for tests of the assembly.
func eachKernel(t *testing.T, f func(*testing.T)) {
	if !useKernels() {
		t.Skip("no kernels")
	}
	kerneltest.Each(t, cpu.AESBackends()[1:], f)
}

// effort returns how much work a test does.
func effort(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// reference returns crypto/cipher's mode.
func reference(key, iv []byte, dir direction) cipher.BlockMode {
	return newStdMode(must(aes.NewCipher(key)), iv, dir)
}

func crypted(m cipher.BlockMode, src []byte) []byte {
	dst := make([]byte, len(src))
	m.CryptBlocks(dst, src)
	return dst
}

type concreteMode interface {
	resettableMode
	Init(key, iv []byte) error
	Wipe()
}

func zeroMode(dir direction) concreteMode {
	if dir == encrypting {
		return new(Encrypter)
	}
	return new(Decrypter)
}

func newMode(key, iv []byte, dir direction) concreteMode {
	m := zeroMode(dir)
	return must(m, m.Init(key, iv))
}

func newEncrypter(key, iv []byte) *Encrypter { return newMode(key, iv, encrypting).(*Encrypter) }

// Each length follows the last in one stream, so the chaining value is checked too.
func TestEveryLength(t *testing.T) {
	r := kerneltest.NewRand(1)
	text := r.Bytes(2*maxCall + 3*BlockSize)
	var lengths []int
	for n := 0; n <= 1100; n += BlockSize * effort(1, 5) {
		lengths = append(lengths, n)
	}
	lengths = append(lengths, maxCall+BlockSize)
	if !testing.Short() {
		lengths = append(lengths, maxCall, len(text))
	}
	for _, size := range keySizes {
		for _, dir := range directions {
			key, iv := r.Bytes(size), r.Bytes(BlockSize)
			std, wants := reference(key, iv, dir), [][]byte{}
			for _, n := range lengths {
				wants = append(wants, crypted(std, text[:n]))
			}
			eachBackend(t, func(t *testing.T) {
				apart, inPlace := newMode(key, iv, dir), newMode(key, iv, dir)
				for i, n := range lengths {
					offset := i % 17
					dst := make([]byte, offset+n+BlockSize)[offset:]
					apart.CryptBlocks(dst, text[:n])
					if !bytes.Equal(dst[:n], wants[i]) || !bytes.Equal(dst[n:], zeroIV) {
						t.Fatalf("%v %d bytes, key of %d: wrong output", dir, n, size)
					}
					copy(dst, text[:n])
					inPlace.CryptBlocks(dst, dst[:n])
					if !bytes.Equal(dst[:n], wants[i]) {
						t.Fatalf("%v %d bytes in place, key of %d: wrong output", dir, n, size)
					}
				}
			})
		}
	}
}

func TestSetIVAndInitStartAgain(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		r := kerneltest.NewRand(2)
		text := r.Bytes(64)
		for _, dir := range directions {
			m := zeroMode(dir)
			for _, size := range []int{32, 16, 24} {
				key, iv := r.Bytes(size), r.Bytes(BlockSize)
				must(0, m.Init(key, iv))
				for range 2 {
					if !bytes.Equal(crypted(m, text), crypted(reference(key, iv, dir), text)) {
						t.Errorf("%v, key of %d: wrong output", dir, size)
					}
					iv = r.Bytes(m.BlockSize())
					m.SetIV(iv)
				}
			}
		}
	})
}

func TestCopiesAreIndependent(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		text := kerneltest.NewRand(3).Bytes(64)
		original := newEncrypter(text[:16], zeroIV)
		crypted(original, text)
		duplicate := *original
		want := crypted(original, text)
		original.Wipe()
		if !bytes.Equal(crypted(&duplicate, text), want) {
			t.Error("the copy did not continue the stream")
		}
	})
}

func TestInitErrors(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		for _, dir := range directions {
			for _, n := range []int{0, 15, 17, 20, 33, 64} {
				m := newMode(zeroIV, zeroIV, dir)
				if err := m.Init(make([]byte, n), zeroIV); !errors.Is(err, aes.KeySizeError(n)) {
					t.Errorf("key of %d bytes: got %v", n, err)
				}
				kerneltest.Panics(t, "the old key after a failed Init", func() { crypted(m, zeroIV) })
				if err := m.Init(zeroIV, make([]byte, n)); err == nil || !strings.Contains(err.Error(), fmt.Sprint("IV has ", n)) {
					t.Errorf("IV of %d bytes: got %v", n, err)
				}
			}
		}
	})
}

func TestMisusePanics(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		for _, dir := range directions {
			m, buf := newMode(zeroIV, zeroIV, dir), make([]byte, 128)
			for name, misuse := range map[string]func(){
				"partial block":  func() { m.CryptBlocks(buf, buf[:17]) },
				"short dst":      func() { m.CryptBlocks(buf[:16], buf[64:96]) },
				"dst after src":  func() { m.CryptBlocks(buf[31:], buf[:32]) },
				"dst before src": func() { m.CryptBlocks(buf, buf[31:63]) },
				"short IV":       func() { m.SetIV(buf[:15]) },
				"long IV":        func() { m.SetIV(buf[:17]) },
				"zero value":     func() { zeroMode(dir).CryptBlocks(buf, buf) },
			} {
				kerneltest.Panics(t, name, misuse)
			}
			if !bytes.Equal(buf, make([]byte, len(buf))) {
				t.Error("a call that panicked wrote output")
			}
			m.CryptBlocks(buf, buf[32:64]) // neighbours do not overlap
			m.CryptBlocks(buf[32:], buf[:32])
		}
	})
}

func TestWipe(t *testing.T) {
	eachBackend(t, func(t *testing.T) {
		secret := kerneltest.NewRand(4).Bytes(32)
		e, d := newEncrypter(secret, secret[:16]), newMode(secret, secret[:16], decrypting).(*Decrypter)
		must(0, e.Init(zeroIV, zeroIV))
		if e.s.keys != newEncrypter(zeroIV, zeroIV).s.keys {
			t.Error("Init left part of a longer key")
		}
		e.Wipe()
		d.Wipe()
		if *e != (Encrypter{}) || *d != (Decrypter{}) {
			t.Error("Wipe left something")
		}
	})
}

func TestPrintingShowsNoKey(t *testing.T) {
	key := bytes.Repeat([]byte{77}, 32)
	e := newEncrypter(key, zeroIV)
	values := []any{
		e, *e, Job{E: e}, newMode(key, zeroIV, decrypting), newKey(key), *newKey(key), Message{Key: newKey(key)},
		must(NewReader(nil, key, zeroIV)), must(NewWriter(nil, key, zeroIV)),
	}
	if useKernels() {
		values = append(values, must(NewCipher(key)))
	}
	for _, v := range values {
		if out := fmt.Sprintf("%v %+v %#v %d", v, v, v, v); strings.Contains(out, "77") || strings.Contains(out, "0x4d") {
			t.Errorf("%T prints as %s", v, out)
		}
	}
}

func TestNoAllocations(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		kerneltest.NoAllocs(t, "Encrypter and Decrypter", func() {
			var key, text [32]byte
			var iv [BlockSize]byte
			var e Encrypter
			var d Decrypter
			if e.Init(key[:], iv[:]) != nil || d.Init(key[:], iv[:]) != nil {
				t.Fatal("Init failed")
			}
			e.SetIV(iv[:])
			d.SetIV(iv[:])
			padded := Pad(text[:20])
			e.CryptBlocks(padded, padded)
			d.CryptBlocks(padded, padded)
			if plain, err := Unpad(padded); err != nil || len(plain) != 20 {
				t.Fatal("no round trip")
			}
			e.Wipe()
			d.Wipe()
		})
		kerneltest.NoAllocs(t, "EncryptMany", func() {
			var a, b Encrypter
			var key [16]byte
			var src, x, y, z [64]byte
			if a.Init(key[:], key[:]) != nil || b.Init(key[:], key[:]) != nil {
				t.Fatal("Init failed")
			}
			EncryptMany([]Job{{&a, x[:], src[:]}, {&b, y[:], src[:32]}, {&a, z[:], z[:]}})
		})
	})
}
