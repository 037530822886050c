package blake2b_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"sync"

	"github.com/hotpath/hotpath/blake2b"
)

// Each goroutine has its own hash, and those that overlap share vector lanes.
func ExampleNewShared() {
	files := [][]byte{bytes.Repeat([]byte("a"), 1<<20), bytes.Repeat([]byte("b"), 1<<20), bytes.Repeat([]byte("a"), 1<<20)}
	sums := make([][]byte, len(files))
	var readers sync.WaitGroup
	for i, file := range files {
		readers.Go(func() {
			h, err := blake2b.NewShared(blake2b.Params{Size: 32})
			if err != nil {
				log.Fatal(err)
			}
			if _, err := io.Copy(h, bytes.NewReader(file)); err != nil {
				log.Fatal(err)
			}
			sums[i] = h.Sum(nil)
		})
	}
	readers.Wait()
	fmt.Println(bytes.Equal(sums[0], sums[1]), bytes.Equal(sums[0], sums[2]))
	// Output: false true
}
