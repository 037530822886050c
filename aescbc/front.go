//go:build (amd64 || arm64) && !purego

package aescbc

// A front is the start of a message, which a kernel encrypts beside other work.
type front struct {
	key      *AEAD
	nonce    *[BlockSize]byte
	src, dst *byte
}
