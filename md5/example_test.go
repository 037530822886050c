package md5_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/hotpath/hotpath/md5"
)

func ExampleSum() {
	fmt.Printf("%x\n", md5.Sum([]byte("abc")))
	// Output: 900150983cd24fb0d6963f7d28e17f72
}

func ExampleSumMany() {
	objects := [][]byte{[]byte("a"), []byte("abc"), []byte("message digest")}
	sums := make([][md5.Size]byte, len(objects))
	md5.SumMany(sums, objects)
	for _, sum := range sums {
		fmt.Printf("%x\n", sum)
	}
	// Output:
	// 0cc175b9c0f1b6a831c399e269772661
	// 900150983cd24fb0d6963f7d28e17f72
	// f96b697d7cb7938d525a2f31aaf161d0
}

// WriteMany suits a goroutine that holds the next piece of many streams at once,
// such as files that it reads in turn. A server's uploads seldom arrive together,
// so give each of those a hash from NewShared.
func ExampleWriteMany() {
	var first, second md5.Digest
	md5.WriteMany([]*md5.Digest{&first, &second}, [][]byte{[]byte("ab"), []byte("message ")})
	md5.WriteMany([]*md5.Digest{&second, &first}, [][]byte{[]byte("digest"), []byte("c")})
	fmt.Printf("%x\n%x\n", first.Sum(nil), second.Sum(nil))
	// Output:
	// 900150983cd24fb0d6963f7d28e17f72
	// f96b697d7cb7938d525a2f31aaf161d0
}

// The ETag of a multipart upload to S3 is the MD5 of its parts' MD5s, and their
// number. An *os.File serves as the reader too.
func ExampleDigest_SumParts() {
	object := bytes.NewReader(make([]byte, 5<<20+1))
	sums, err := new(md5.Digest).SumParts(nil, object, object.Size(), 5<<20)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x-%d\n", md5.Sum(sums), len(sums)/md5.Size)
	// Output: 92f3a08aa3b1d7eb318ab9c2fc4a6ec3-2
}
