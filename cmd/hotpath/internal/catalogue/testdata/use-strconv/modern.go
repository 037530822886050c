//go:build go1.21
// +build go1.21

package p

import (
	"bytes"
	"fmt"
)

func Available(k string, n int, sum []byte) string {
	b := new(bytes.Buffer)
	fmt.Fprintf(b, "%q=%03d", k, n)
	return b.String() + fmt.Sprintf("%x", sum)
}
