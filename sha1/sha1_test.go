package sha1

import (
	"bytes"
	"crypto/fips140"
	standard "crypto/sha1"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/hashtest"
	"github.com/hotpath/hotpath/internal/kerneltest"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/race"
)

var testVariants = []hashtest.Variant{
	{New: New, Standard: standard.New, Sum: func(msg []byte) []byte { return new(Sum(msg))[:] }},
}

func TestRFC3174(t *testing.T) { hashtest.Each(t, checkRFC3174) }

func checkRFC3174(t *testing.T) {
	for msg, want := range map[string]string{
		"abc": "a9993e364706816aba3e25717850c26c9cd0d89d",
		"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq": "84983e441c3bd26ebaae4aa1f95129e5e54670f1",
		strings.Repeat("a", 1_000_000):                             "34aa973cd4c4daa4f61eeb2bdbad27316534016f",
		strings.Repeat("01234567", 80):                             "dea356a2cddd90c7a7ecedc5ebb563934f460452",
	} {
		var d Digest
		d.Write([]byte(msg))
		if got := Sum([]byte(msg)); hex.EncodeToString(got[:]) != want || !bytes.Equal(d.Sum(nil), got[:]) {
			t.Errorf("%.20q: Sum %x, Digest %x, want %s", msg, got, d.Sum(nil), want)
		}
	}
}

func TestWorksUnderFIPSOnly(t *testing.T) {
	if fips140.Enforced() {
		checkRFC3174(t)
	} else {
		kerneltest.RerunFIPSOnly(t)
	}
}

// This state was stored after nine repeats of "01234567". It must always load.
func TestGoldenState(t *testing.T) {
	h := hashtest.Resume(t, New(), kerneltest.Unhex("7368610190213c73ce88cc7e1d28f33fad067eb242804bbd303132333435363700000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000048"))
	h.Write(bytes.Repeat([]byte("01234567"), 71))
	if got, want := h.Sum(nil), kerneltest.Unhex("dea356a2cddd90c7a7ecedc5ebb563934f460452"); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestConstantTimeSum(t *testing.T) {
	msg := kerneltest.NewRand(1).Bytes(3 * BlockSize)
	var d Digest
	for n := range msg {
		if got, want := d.ConstantTimeSum([]byte("kept")), standard.Sum(msg[:n]); string(got) != "kept"+string(want[:]) {
			t.Fatalf("%d bytes: got %x, want %x", n, got, want)
		}
		d.Write(msg[n : n+1])
	}
}

// The plain loop gives the same sums, so only a fault shows which of them ran.
func TestLanesAreInAssembly(t *testing.T) {
	hashtest.Each(t, func(t *testing.T) {
		width := lanes.SHA1.Width()
		if width == 1 || race.Enabled {
			t.Skip("no lane kernel")
		}
		want := map[int]string{4: "_neon(", 8: "_avx2(", 16: "_avx512("}[width]
		msgs := slices.Repeat([][]byte{kerneltest.Damaged(t, 1<<17, 1<<16)}, width)
		if traceback := kerneltest.Fault(t, func() { SumMany(make([][Size]byte, width), msgs) }); !strings.Contains(traceback, want) {
			t.Errorf("the fault was not in the kernel:\n%s", traceback)
		}
	})
}

func TestExpansionsAgreeWithTheirSources(t *testing.T) {
	const count, blocks = maxLanes + 3, 3
	src := slices.Collect(slices.Chunk(kerneltest.NewRand(2).Bytes(count*blocks*BlockSize), blocks*BlockSize))
	var want, got [count]state
	compressEachPlain(want[:], src, blocks)
	compressEach(got[:], src, blocks)
	var plain, expanded state
	compressPlain(&plain, src[0])
	compressGo(&expanded, src[0])
	if got != want || plain != want[0] || expanded != plain {
		t.Errorf("lanes give %x and the portable kernel %x, want %x", got, expanded, want)
	}
}
