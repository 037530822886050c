package sha256_test

import (
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/hotpath/hotpath/sha256"
)

// This is all that a request's goroutine does. Its hash shares vector lanes
// with those of the other requests.
func ExampleNewShared() {
	body := strings.NewReader("abc")
	h := sha256.NewShared()
	if _, err := io.Copy(h, body); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.16x\n", h.Sum(nil))
	// Output: ba7816bf8f01cfea414140de5dae2223
}
