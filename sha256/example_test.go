package sha256_test

import (
	"crypto/hmac"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/sha256"
)

func ExampleSum256() {
	fmt.Printf("%.8x\n", sha256.Sum256([]byte("abc")))
	// Output: ba7816bf8f01cfea
}

func ExampleSumMany() {
	msgs := [][]byte{[]byte("one"), []byte("two"), []byte("three")}
	sums := make([][sha256.Size]byte, len(msgs))
	sha256.SumMany(sums, msgs)
	fmt.Printf("%.8x\n", sums)
	// Output: [7692c3ad3540bb80 3fc4ccfe745870e2 8b5b9db0c13db242]
}

// A common prefix is hashed once.
func ExampleFinishMany() {
	var prefix sha256.Digest
	prefix.Write([]byte("chunk "))
	sums := sha256.FinishMany(nil, []*sha256.Digest{&prefix, &prefix}, [][]byte{[]byte("1"), []byte("2")})
	fmt.Printf("%.8x %.8x\n", sums[:sha256.Size], sums[sha256.Size:])
	// Output: 1993a3c633cf3e4f 475a6d7381a8a3c8
}

// Each request is checked under its sender's key.
func ExampleHMACMany() {
	var first, second sha256.HMAC
	first.Init([]byte("the first client's key"))
	second.Init([]byte("the second client's key"))
	requests := [][]byte{[]byte("GET /a"), []byte("GET /b")}
	claimed := [][sha256.Size]byte{first.Sum(requests[0]), first.Sum(requests[1])}

	tags := make([][sha256.Size]byte, len(requests))
	sha256.HMACMany(tags, []*sha256.HMAC{&first, &second}, requests)
	for i := range tags {
		fmt.Println(hmac.Equal(tags[i][:], claimed[i][:]))
	}
	// Output:
	// true
	// false
}

// The Merkle root of RFC 6962, which hashes a 0 before each leaf and a 1 before
// each pair of nodes. One call hashes the leaves, and one each level above them.
func ExampleDigest_SumParts() {
	const leafSize, pairSize = 8, 2 * sha256.Size
	file := strings.NewReader("The quick brown fox jumps over the lazy dog")
	var leaf, node sha256.Digest
	leaf.Write([]byte{0})
	node.Write([]byte{1})

	level, err := leaf.SumParts(nil, file, file.Size(), leafSize)
	if err != nil {
		log.Fatal(err)
	}
	for len(level) > sha256.Size {
		paired := len(level) / pairSize * pairSize
		pairs := slices.Collect(slices.Chunk(level[:paired], pairSize))
		above := sha256.FinishMany(nil, slices.Repeat([]*sha256.Digest{&node}, len(pairs)), pairs)
		level = append(above, level[paired:]...) // an odd node moves up as it is
	}
	fmt.Printf("%x\n", level)
	// Output: 88a78329299ad0665e792b00907f7959df4be36073aac833d86857627baf4f48
}
