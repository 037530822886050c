package md5

import (
	"bytes"
	"crypto"
	stdmd5 "crypto/md5"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/hashtest"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

var testVariants = []hashtest.Variant{
	{New: New, Standard: stdmd5.New, Sum: func(msg []byte) []byte { return new(Sum(msg))[:] }},
}

func TestRFC1321(t *testing.T) {
	values := map[string]string{
		"":                           "d41d8cd98f00b204e9800998ecf8427e",
		"a":                          "0cc175b9c0f1b6a831c399e269772661",
		"abc":                        "900150983cd24fb0d6963f7d28e17f72",
		"message digest":             "f96b697d7cb7938d525a2f31aaf161d0",
		"abcdefghijklmnopqrstuvwxyz": "c3fcd3d76192e4007dfb496cca67e13b",
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789": "d174ab98d277d9f5a5611c2c9f419d9f",
		strings.Repeat("1234567890", 8):                                  "57edf4a22be3c955ac49da2e2107b67a",
	}
	hashtest.Each(t, func(t *testing.T) {
		for msg, want := range values {
			if got := Sum([]byte(msg)); hex.EncodeToString(got[:]) != want {
				t.Errorf("Sum(%q) = %x, want %s", msg, got, want)
			}
		}
	})
}

// This state was stored after seven repeats of "1234567890". It must always load.
func TestGoldenState(t *testing.T) {
	h := hashtest.Resume(t, New(), kerneltest.Unhex("6d643501c88d8beca4a0dc8be9edef99b0d18d1d353637383930000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000046"))
	h.Write([]byte("1234567890"))
	if got, want := h.Sum(nil), kerneltest.Unhex("57edf4a22be3c955ac49da2e2107b67a"); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestRegistrationYieldsToCryptoMD5(t *testing.T) {
	if got, want := fmt.Sprintf("%T", crypto.MD5.New()), fmt.Sprintf("%T", stdmd5.New()); got != want {
		t.Errorf("crypto.MD5 makes a %s, want a %s", got, want)
	}
}
