package expand

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha3"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"golang.org/x/crypto/chacha20"
)

// message fits in one block of each hash, and is as long as a ChaCha20 key.
var message = []byte("plain, expanded and by hand: 32.")

func expect(t *testing.T, form string, order binary.ByteOrder, words any, want []byte) {
	t.Helper()
	got, err := binary.Append(nil, order, words)
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s gives %x, %v; want %x", form, got, err, want)
	}
}

func decode(t *testing.T, from []byte, words any) {
	t.Helper()
	if _, err := binary.Decode(from, binary.LittleEndian, words); err != nil {
		t.Fatal(err)
	}
}

func TestChaCha(t *testing.T) {
	const counter, nonce = "\x00\x00\x00\x00", "twelve bytes"
	cipher, err := chacha20.NewUnauthenticatedCipher(message, []byte(nonce))
	if err != nil {
		t.Fatal(err)
	}
	want := make([]byte, 64)
	cipher.XORKeyStream(want, want)
	for form, block := range map[string]func(out, in *[16]uint32){"plain": chachaPlain, "expanded": chachaFast, "by hand": chachaByHand} {
		var out, in [16]uint32
		decode(t, []byte("expand 32-byte k"+string(message)+counter+nonce), &in)
		block(&out, &in)
		expect(t, form, binary.LittleEndian, out, want)
	}
}

func TestKeccak(t *testing.T) {
	const rate = 136
	var padded [200]byte
	padded[copy(padded[:], message)], padded[rate-1] = 0x06, 0x80
	want := sha3.Sum256(message)
	for form, permute := range map[string]func(*[25]uint64){"plain": keccakPlain, "expanded": keccakFast, "by hand": keccakByHand} {
		var lanes [25]uint64
		decode(t, padded[:], &lanes)
		permute(&lanes)
		expect(t, form, binary.LittleEndian, lanes[:4], want[:])
	}
}

func TestSHA256(t *testing.T) {
	var padded [64]byte
	padded[copy(padded[:], message)] = 0x80
	binary.BigEndian.PutUint64(padded[56:], 8*uint64(len(message)))
	want := sha256.Sum256(message)
	for form, compress := range map[string]func(*[8]uint32, *[64]byte){"plain": sha256Plain, "expanded": sha256Fast, "by hand": sha256ByHand} {
		state := [8]uint32{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}
		compress(&state, &padded)
		expect(t, form, binary.BigEndian, state, want[:])
	}
}

func TestProduct(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var a, b, want, expanded, byHand matrix
	for i := range 16 {
		a[i/4][i%4], b[i/4][i%4] = r.NormFloat64(), r.NormFloat64()
	}
	productPlain(&want, &a, &b)
	productFast(&expanded, &a, &b)
	productByHand(&byHand, &a, &b)
	if expanded != want {
		t.Errorf("expanded gives %v, want %v", expanded, want)
	}
	for i := range 16 { // it may be fused otherwise
		if got, want := byHand[i/4][i%4], want[i/4][i%4]; math.Abs(got-want) > 1e-12 {
			t.Errorf("by hand gives %v at %d, want %v", got, i, want)
		}
	}

	want, expanded = a, a
	productPlain(&want, &want, &b)
	productFast(&expanded, &expanded, &b)
	if expanded != want {
		t.Errorf("in place, expanded gives %v, want %v", expanded, want)
	}
}

func TestChaChaInLanes(t *testing.T) {
	var in, got, want [37][16]uint32
	for i := range in {
		in[i][12] = uint32(i)
	}
	chachaAllPlain(want[:], in[:])
	if chachaAllFast(got[:], in[:]); got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestKeccakInLanes(t *testing.T) {
	var got [21][25]uint64
	for i := range got {
		got[i][i] = 1
	}
	want := got
	keccakAllPlain(want[:])
	if keccakAllFast(got[:]); got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}
