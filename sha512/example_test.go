package sha512_test

import (
	"crypto/hmac"
	"fmt"

	"github.com/hotpath/hotpath/sha512"
)

func ExampleSum512() {
	fmt.Printf("%.8x\n", sha512.Sum512([]byte("abc")))
	// Output: ddaf35a193617aba
}

func ExampleSumMany() {
	msgs := [][]byte{[]byte("one"), []byte("two"), []byte("three")}
	sums := make([][sha512.Size]byte, len(msgs))
	sha512.SumMany(sums, msgs)
	fmt.Printf("%.8x\n", sums)
	// Output: [05f70341078acf6a 928d50d1e24dab7c 62758e4a57b76feb]
}

// A common prefix is hashed once.
func ExampleFinishMany() {
	var prefix sha512.Digest
	prefix.Write([]byte("chunk "))
	sums := sha512.FinishMany(nil, []*sha512.Digest{&prefix, &prefix}, [][]byte{[]byte("1"), []byte("2")})
	fmt.Printf("%.8x %.8x\n", sums[:sha512.Size], sums[sha512.Size:])
	// Output: 02d952fc29fad1bc e8e4e2a5c5740fb3
}

// Each request is checked under its sender's key.
func ExampleHMACMany() {
	var first, second sha512.HMAC
	first.Init([]byte("the first client's key"))
	second.Init([]byte("the second client's key"))
	requests := [][]byte{[]byte("GET /a"), []byte("GET /b")}
	claimed := [][sha512.Size]byte{first.Sum(requests[0]), first.Sum(requests[1])}

	tags := make([][sha512.Size]byte, len(requests))
	sha512.HMACMany(tags, []*sha512.HMAC{&first, &second}, requests)
	for i := range tags {
		fmt.Println(hmac.Equal(tags[i][:], claimed[i][:]))
	}
	// Output:
	// true
	// false
}
