// Package stdcbc is RFC 7518's AES-CBC with HMAC-SHA-2 as a careful user would
// build it from crypto/cipher and crypto/hmac: it keeps every state between
// messages, and allocates nothing. Benchmarks compare package aescbc with it.
package stdcbc

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"slices"
)

var errForged = errors.New("stdcbc: message authentication failed")

// A mode is crypto/cipher's CBC, whose SetIV is there but not documented.
type mode interface {
	cipher.BlockMode
	SetIV(iv []byte)
}

type aead struct {
	encrypter, decrypter mode
	mac                  hash.Hash
	tagSize              int
	scratch              [sha512.Size]byte // whatever a hash.Hash sees must be on the heap
}

// New returns the suite for a key of 32, 48 or 64 bytes. It is not safe for concurrent use.
func New(key []byte) (cipher.AEAD, error) {
	newHash := map[int]func() hash.Hash{32: sha256.New, 48: sha512.New384, 64: sha512.New}[len(key)]
	if newHash == nil {
		return nil, fmt.Errorf("stdcbc: key has %d bytes, want 32, 48 or 64", len(key))
	}
	half := len(key) / 2
	block, err := aes.NewCipher(key[half:])
	if err != nil {
		return nil, err
	}
	iv := make([]byte, aes.BlockSize)
	a := &aead{
		encrypter: cipher.NewCBCEncrypter(block, iv).(mode), decrypter: cipher.NewCBCDecrypter(block, iv).(mode),
		mac: hmac.New(newHash, key[:half]), tagSize: half,
	}
	a.mac.Reset() // the first one saves the padded key's states
	return a, nil
}

func (a *aead) NonceSize() int { return aes.BlockSize }
func (a *aead) Overhead() int  { return aes.BlockSize + a.tagSize }

// tag's result lasts until the next call.
func (a *aead) tag(nonce, ciphertext, additionalData []byte) []byte {
	a.mac.Reset()
	a.mac.Write(additionalData)
	a.mac.Write(nonce)
	a.mac.Write(ciphertext)
	a.mac.Write(binary.BigEndian.AppendUint64(a.scratch[:0], 8*uint64(len(additionalData))))
	return a.mac.Sum(a.scratch[:0])[:a.tagSize]
}

func (a *aead) Seal(dst, nonce, plaintext, additionalData []byte) []byte {
	start, padding := len(dst), aes.BlockSize-len(plaintext)%aes.BlockSize
	dst = append(dst, plaintext...)
	for range padding {
		dst = append(dst, byte(padding))
	}
	body := dst[start:]
	a.encrypter.SetIV(nonce)
	a.encrypter.CryptBlocks(body, body)
	return append(dst, a.tag(nonce, body, additionalData)...)
}

// Open needs room in dst for the padding too, or it allocates.
func (a *aead) Open(dst, nonce, sealed, additionalData []byte) ([]byte, error) {
	size := len(sealed) - a.tagSize
	if size < aes.BlockSize || size%aes.BlockSize != 0 || !hmac.Equal(a.tag(nonce, sealed[:size], additionalData), sealed[size:]) {
		return nil, errForged
	}
	dst = slices.Grow(dst, size)[:len(dst)+size]
	a.decrypter.SetIV(nonce)
	a.decrypter.CryptBlocks(dst[len(dst)-size:], sealed[:size])
	padding := dst[len(dst)-1]
	if padding == 0 || padding > aes.BlockSize {
		return nil, errForged
	}
	end := len(dst) - int(padding)
	if slices.ContainsFunc(dst[end:], func(b byte) bool { return b != padding }) {
		return nil, errForged
	}
	return dst[:end], nil
}
