package algo

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

// abc holds the digests of "abc", from Python's hashlib and libb2.
var abc = map[string]string{
	"md5":      "900150983cd24fb0d6963f7d28e17f72",
	"sha1":     "a9993e364706816aba3e25717850c26c9cd0d89d",
	"sha224":   "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7",
	"sha256":   "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
	"sha384":   "cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7",
	"sha512":   "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
	"blake2b":  "ba80a53f981c4d0d6a2797b69f12f6e94c212f14685ac4b74b12bb6fdbffa2d17d87c5392aab792dc252d5de4533cc9518d38aa8dbf1925ab92386edd4009923",
	"blake2s":  "508c5e8c327c14e2e1a72ba34eeb452f37458b209ed63a294d999b4c86675982",
	"blake2bp": "b91a6b66ae87526c400b0a8b53774dc65284ad8f6575f8148ff93dff943a6ecd8362130f22d6dae633aa0f91df4ac89aaff31d0f1b923c898e82025dedbdad6e",
	"blake2sp": "70f75b58f1fecab821db43c88ad84edde5a52600616cd22517b7bb14d440a7d5",
}

// A new algorithm fails here until it has a whole row and a known answer.
func TestEveryRow(t *testing.T) {
	for _, a := range All() {
		row := table[a]
		if (row.fixed == nil) == (row.adjustable == nil) || row.size > MaxSize {
			t.Fatalf("row %d needs one constructor, and a size up to MaxSize", a)
		}
		for _, name := range append([]string{row.name, strings.ToLower(row.name)}, row.aliases...) {
			if Named(name) != a {
				t.Errorf("%s names %v, not %v", name, Named(name), a)
			}
		}
		if row.program != "" && OfProgram(row.program) != a {
			t.Errorf("%s does not compute %v", row.program, a)
		}
		h, err := a.Full().New(Keying{})
		if err != nil {
			t.Fatal(err)
		}
		h.Write([]byte("abc"))
		if got := hex.EncodeToString(h.Sum(nil)); got != abc[strings.ToLower(row.name)] || len(got) != 2*row.size {
			t.Errorf("%v of abc is %s", a, got)
		}
		_, keyErr := a.Full().New(Keying{Key: []byte("k")})
		_, sizeErr := Spec{a, 8}.New(Keying{})
		if (keyErr == nil) != a.Adjustable() || (sizeErr == nil) != a.Adjustable() {
			t.Errorf("%v with a key: %v; shortened: %v", a, keyErr, sizeErr)
		}
	}
	if _, err := (Spec{}).New(Keying{}); err == nil || Named("") != 0 || OfProgram("") != 0 {
		t.Error("the zero Algorithm passes for one")
	}
}

func TestBatchOfEveryAlgorithm(t *testing.T) {
	random, all := kerneltest.NewRand(1), All()
	var batch Batch
	for range 3 {
		var got, want [][]byte
		for range 200 {
			spec := all[random.IntN(len(all))].Full()
			if spec.Algorithm.Adjustable() {
				spec.Size = 1 + random.IntN(spec.Size)
			}
			h, _ := spec.New(Keying{})
			plain, _ := spec.New(Keying{})
			for range random.IntN(3) {
				data := random.Bytes(random.IntN(700))
				batch.Write(h, data)
				plain.Write(data)
			}
			got, want = append(got, make([]byte, spec.Size)), append(want, plain.Sum(nil))
			batch.Sum(h, got[len(got)-1])
		}
		batch.Flush()
		for i := range got {
			if !bytes.Equal(got[i], want[i]) {
				t.Fatalf("sum %d is %x, want %x", i, got[i], want[i])
			}
		}
	}
}
