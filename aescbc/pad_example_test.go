package aescbc_test

import (
	"fmt"

	"github.com/hotpath/hotpath/aescbc"
)

// A protocol that pads to 32 bytes can end in more padding than Unpad allows.
func ExamplePadSize() {
	padded := aescbc.PadSize([]byte("hello"), 32)
	text, err := aescbc.UnpadSize(padded, 32)
	fmt.Println(len(padded), padded[31], string(text), err)
	// Output: 32 27 hello <nil>
}
