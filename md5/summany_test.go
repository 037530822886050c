package md5

import (
	"testing"
	"unsafe"

	"github.com/hotpath/hotpath/internal/hashtest"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

func appendSums(dst []byte, msgs [][]byte) []byte {
	dst, out := extend(dst, len(msgs)*Size)
	if len(msgs) > 0 {
		SumMany(unsafe.Slice((*[Size]byte)(out), len(msgs)), msgs)
	}
	return dst
}

func FuzzUnmarshal(f *testing.F) { suite.FuzzUnmarshal(f) }

func TestSumManyNeedsASumForEachMessage(t *testing.T) {
	kerneltest.Panics(t, "too few sums", func() { SumMany(make([][Size]byte, 3), make([][]byte, 4)) })
}

func TestStackArraysStayOnTheStack(t *testing.T) {
	hashtest.Each(t, checkNoAllocs)
}

func checkNoAllocs(t *testing.T) {
	kerneltest.NoAllocs(t, "one call", func() {
		var msg [200]byte
		checksum(msg[:])
	})
	kerneltest.NoAllocs(t, "New", func() {
		var msg [200]byte
		var sum [Size]byte
		h := New()
		h.Write(msg[:])
		h.Sum(sum[:0])
	})
	kerneltest.NoAllocs(t, "marshalling", func() {
		var d Digest
		var buf [marshalledSize]byte
		state, _ := d.AppendBinary(buf[:0])
		if d.UnmarshalBinary(state) != nil {
			t.Error("own state refused")
		}
	})
	kerneltest.NoAllocs(t, "SumMany", func() {
		var msg [300]byte
		var sums [4][Size]byte
		SumMany(sums[:], [][]byte{msg[:], msg[1:], msg[:3], msg[70:]})
		SumMany(sums[:], [][]byte{msg[:], msg[:], msg[:], msg[:]})
	})
}
