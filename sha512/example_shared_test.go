package sha512_test

import (
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/hotpath/hotpath/sha512"
)

// This is all that a request's goroutine does. Its hash shares vector lanes
// with those of the other requests.
func ExampleNewShared() {
	body := strings.NewReader("abc")
	h := sha512.NewShared()
	if _, err := io.Copy(h, body); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.16x\n", h.Sum(nil))
	// Output: ddaf35a193617abacc417349ae204131
}
