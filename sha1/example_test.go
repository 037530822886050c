package sha1_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/hotpath/hotpath/sha1"
)

func ExampleSum() {
	fmt.Printf("%x\n", sha1.Sum([]byte("abc")))
	// Output: a9993e364706816aba3e25717850c26c9cd0d89d
}

// Git names a file by the SHA-1 of a header and its contents.
func ExampleFinishMany() {
	files := [][]byte{[]byte("hello\n"), nil}
	headers := make([]*sha1.Digest, len(files))
	for i, file := range files {
		headers[i] = new(sha1.Digest)
		fmt.Fprintf(headers[i], "blob %d\x00", len(file))
	}
	names := sha1.FinishMany(nil, headers, files)
	fmt.Printf("%x\n%x\n", names[:sha1.Size], names[sha1.Size:])
	// Output:
	// ce013625030ba8dba906f756967f9e9ca394464a
	// e69de29bb2d1d6434b8b29ae775ad8c2e48c5391
}

// The "pieces" of a torrent are the SHA-1s of its parts, one after another.
func ExampleDigest_SumParts() {
	file := strings.NewReader(strings.Repeat("x", 2<<14) + "abc")
	pieces, err := new(sha1.Digest).SumParts(nil, file, file.Size(), 1<<14)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d pieces, the last %x\n", len(pieces)/sha1.Size, pieces[2*sha1.Size:])
	// Output: 3 pieces, the last a9993e364706816aba3e25717850c26c9cd0d89d
}
