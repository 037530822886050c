package sha512

import (
	standard "crypto/sha512"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/hotpath/hotpath/internal/hashtest"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

var testVariants = []hashtest.Variant{
	{New: New, Standard: standard.New, Sum: func(msg []byte) []byte { return new(Sum512(msg))[:] }},
	{New: New384, Standard: standard.New384, Sum: func(msg []byte) []byte { return new(Sum384(msg))[:] }},
	{New: New512_224, Standard: standard.New512_224, Sum: func(msg []byte) []byte { return new(Sum512_224(msg))[:] }},
	{New: New512_256, Standard: standard.New512_256, Sum: func(msg []byte) []byte { return new(Sum512_256(msg))[:] }},
}

// NIST's examples for FIPS 180-4, of one block and of two, by variant.
func TestFIPS180(t *testing.T) {
	examples := map[string][]string{
		"abc": {
			"ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
			"cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7",
			"4634270f707b6a54daae7530460842e20e37ed265ceee9a43e8924aa",
			"53048e2681941ef99b2e29b76b4c7dabe4c2d0c634fc6d46e0e2f13107e7af23",
		},
		"abcdefghbcdefghicdefghijdefghijkefghijklfghijklmghijklmnhijklmnoijklmnopjklmnopqklmnopqrlmnopqrsmnopqrstnopqrstu": {
			"8e959b75dae313da8cf4f72814fc143f8f7779c6eb9f7fa17299aeadb6889018501d289e4900f7e4331b99dec4b5433ac7d329eeb6dd26545e96e55b874be909",
			"09330c33f71147e83d192fc782cd1b4753111b173b3b05d22fa08086e3b0f712fcc7c71a557e2db966c3e9fa91746039",
			"23fec5bb94d60b23308192640b0c453335d664734fe40e7268674af9",
			"3928e184fb8690f840da3988121d31be65cb9d3ef83ee6146feac861e19b563a",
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
	h := hashtest.Resume(t, New(), kerneltest.Unhex("736861076a09e667f3bcc908bb67ae8584caa73b3c6ef372fe94f82ba54ff53a5f1d36f1510e527fade682d19b05688c2b3e6c1f1f83d9abfb41bd6b5be0cd19137e217961620000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000002"))
	h.Write([]byte("c"))
	if got, want := hex.EncodeToString(h.Sum(nil)), "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// rfc4231Tags are the untruncated results of that document's seven cases.
var rfc4231Tags = []string{
	"87aa7cdea5ef619d4ff0b4241a1d6cb02379f4e2ce4ec2787ad0b30545e17cdedaa833b7d6b8a702038b274eaea3f4e4be9d914eeb61f1702e696c203a126854",
	"164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea2505549758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737",
	"fa73b0089d56a284efb0f0756c890be9b1b5dbdd8ee81a3655f83e33b2279d39bf3e848279a722c806b485a47e67c807b946a337bee8942674278859e13292fb",
	"b0ba465637458c6990e5a8c5f61d4af7e576d97ff94b872de76f8050361ee3dba91ca5c11aa25eb4d679275cc5788063a5f19741120c4f2de2adebeb10a298dd",
	"415fad6271580a531d4179bc891d87a650188707922a4fbb36663a1eb16da008711c5b50ddd0fc235084eb9d3364a1454fb2ef67cd1d29fe6773068ea266e96b",
	"80b24263c7c1a3ebb71493c1dd7be8b49b46d1f41b4aeec1121b013783f8f3526b56d037e05f2598bd0fd2215d6a1e5295e64f73f63f0aec8b915a985d786598",
	"e37b6a775dc87dbaa4dfa9f96e5e3ffddebd71f8867289865df5a32d20cdc944b6022cac3c4982b10d5eeb55c3e4de15134676fb6de0446065c97440fa8c6a58",
}
