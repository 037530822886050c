package sha256

import (
	standard "crypto/sha256"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/hotpath/hotpath/internal/hashtest"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

var testVariants = []hashtest.Variant{
	{New: New, Standard: standard.New, Sum: func(msg []byte) []byte { return new(Sum256(msg))[:] }},
	{New: New224, Standard: standard.New224, Sum: func(msg []byte) []byte { return new(Sum224(msg))[:] }},
}

// NIST's examples for FIPS 180-4, of one block and of two, by variant.
func TestFIPS180(t *testing.T) {
	examples := map[string][]string{
		"abc": {
			"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
			"23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7",
		},
		"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq": {
			"248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
			"75388b16512776cc5dba5da1fd890150b0c6455cb4f58b1952522525",
		},
	}
	hashtest.Each(t, func(t *testing.T) {
		for msg, sums := range examples {
			for i, v := range testVariants {
				const count = 20
				want := kerneltest.Unhex(sums[i])
				ds, msgs := slices.Repeat([]*Digest{v.New().(*Digest)}, count), slices.Repeat([][]byte{[]byte(msg)}, count)
				if got := FinishMany(v.Sum([]byte(msg)), ds, msgs); !slices.Equal(got, slices.Repeat(want, 1+count)) {
					t.Errorf("variant %d of %q: %x, want %x each time", i, msg, got, want)
				}
			}
		}
	})
}

// This state was stored after "ab". It must always load.
func TestGoldenState(t *testing.T) {
	h := hashtest.Resume(t, New(), kerneltest.Unhex("736861036a09e667bb67ae853c6ef372a54ff53a510e527f9b05688c1f83d9ab5be0cd19616200000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000002"))
	h.Write([]byte("c"))
	if got, want := hex.EncodeToString(h.Sum(nil)), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// rfc4231Tags are the untruncated results of that document's seven cases.
var rfc4231Tags = []string{
	"b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7",
	"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
	"773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe",
	"82558a389a443c0ea4cc819899f2083a85f0faa3e578f8077a2e3ff46729665b",
	"a3b6167473100ee06e0c796c2955552bfa6f7c0a6a8aef8b93f860aab0cd20c5",
	"60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54",
	"9b09ffa71b942fcb27635fbcd5b0e944bfdc63644f0713938a7f51535c3a35e2",
}
