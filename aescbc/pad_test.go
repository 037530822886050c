package aescbc

import (
	"bytes"
	"errors"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func plainPad(b []byte) []byte { return plainPadSize(b, BlockSize) }

func plainPadSize(b []byte, size int) []byte {
	n := size - len(b)%size
	return append(bytes.Clone(b), bytes.Repeat([]byte{byte(n)}, n)...)
}

// checkUnpad compares Unpad with its definition: the inverse of padding, where there is one.
func checkUnpad(t *testing.T, b []byte) {
	checkInverse(t, b, BlockSize, Unpad)
	checkUnpadSize(t, b, BlockSize)
}

func checkUnpadSize(t *testing.T, b []byte, size int) {
	checkInverse(t, b, size, func(b []byte) ([]byte, error) { return UnpadSize(b, size) })
}

func checkInverse(t *testing.T, b []byte, size int, unpad func([]byte) ([]byte, error)) {
	got, err := unpad(b)
	if len(b) > 0 {
		if n := len(b) - int(b[len(b)-1]); n >= 0 && bytes.Equal(plainPadSize(b[:n], size), b) {
			if err != nil || !bytes.Equal(got, b[:n]) {
				t.Fatalf("unpadding %x to %d gave %x, %v", b, size, got, err)
			}
			return
		}
	}
	if got != nil || !errors.Is(err, ErrPadding) {
		t.Fatalf("unpadding %x to %d gave %x, %v; want nil, ErrPadding", b, size, got, err)
	}
}

func TestPad(t *testing.T) {
	text := kerneltest.NewRand(13).Bytes(50)
	for n := range text {
		want := plainPad(text[:n])
		room := append(bytes.Clone(text[:n]), make([]byte, 2*BlockSize)...)
		if got := Pad(room[:n]); !bytes.Equal(got, want) || &got[0] != &room[0] || !bytes.Equal(room[len(want):][:BlockSize], zeroIV) {
			t.Errorf("Pad of %d bytes in place: %x, want %x", n, room, want)
		}
		if got := Pad(text[:n:n]); !bytes.Equal(got, want) {
			t.Errorf("Pad of %d bytes: %x, want %x", n, got, want)
		}
	}
}

func TestUnpad(t *testing.T) {
	for n := range 2 * BlockSize {
		checkUnpad(t, bytes.Repeat([]byte{1}, n))
	}
	for last := range 256 {
		b := bytes.Repeat([]byte{byte(last)}, 2*BlockSize)
		checkUnpad(t, b)
		checkUnpad(t, bytes.Repeat(b, 8))
		for bit := 0; last <= BlockSize+1 && bit < 8*len(b); bit++ {
			b[bit/8] ^= 1 << (bit % 8)
			checkUnpad(t, b)
			b[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func TestOtherPaddingSizes(t *testing.T) {
	text := kerneltest.NewRand(14).Bytes(600)
	for _, size := range []int{1, 2, 8, 16, 24, 32, 128, 255} {
		for n := range 2*size + 2 {
			if got, want := PadSize(text[:n:n], size), plainPadSize(text[:n], size); !bytes.Equal(got, want) {
				t.Fatalf("PadSize of %d bytes to %d: %x, want %x", n, size, got, want)
			}
			checkUnpadSize(t, plainPadSize(text[:n], size), size)
			checkUnpadSize(t, bytes.Repeat([]byte{1}, n), size)
		}
		for last := range 256 {
			b := bytes.Repeat([]byte{byte(last)}, 2*size)
			checkUnpadSize(t, b, size)
			for i := size - 1; last <= size+1 && i < len(b); i++ {
				b[i] ^= 1 << (i % 8)
				checkUnpadSize(t, b, size)
				b[i] ^= 1 << (i % 8)
			}
		}
	}
	for _, size := range []int{-16, 0, 256} {
		kerneltest.Panics(t, "PadSize", func() { PadSize(text, size) })
		kerneltest.Panics(t, "UnpadSize", func() { _, _ = UnpadSize(text, size) })
	}
	kerneltest.NoAllocs(t, "PadSize and UnpadSize", func() {
		var room [64]byte
		must(UnpadSize(PadSize(room[:33], 32), 32))
	})
}
