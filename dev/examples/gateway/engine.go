package main

import (
	"crypto/aes"
	"crypto/cipher"

	"github.com/hotpath/hotpath/aescbc"
	"github.com/hotpath/hotpath/dev/internal/stdcbc"
)

// An engine is all that differs between the servers that are compared.
type engine struct {
	name string
	format
	newKey func(key []byte) (cipher.AEAD, error)
	// seal and open do what aescbc.SealMany and OpenMany do, with keys[i] for msgs[i].
	seal, open func(msgs []aescbc.Message, keys []cipher.AEAD)
}

var engines = []engine{
	{"aescbc", cbcFormat, aescbc.NewAEAD, sealTogether, openTogether},
	{"crypto/cipher and crypto/hmac", cbcFormat, stdcbc.New, sealEach, openEach},
	{"Go's GCM", gcmFormat, newGCM, sealEach, openEach},
}

func sealTogether(msgs []aescbc.Message, keys []cipher.AEAD) {
	setKeys(msgs, keys)
	aescbc.SealMany(msgs)
}

func openTogether(msgs []aescbc.Message, keys []cipher.AEAD) {
	setKeys(msgs, keys)
	aescbc.OpenMany(msgs)
}

func setKeys(msgs []aescbc.Message, keys []cipher.AEAD) {
	for i, key := range keys {
		msgs[i].Key = key.(*aescbc.AEAD)
	}
}

func sealEach(msgs []aescbc.Message, keys []cipher.AEAD) {
	for i, key := range keys {
		m := &msgs[i]
		m.Dst = key.Seal(m.Dst, m.Nonce, m.Src, m.AdditionalData)
	}
}

func openEach(msgs []aescbc.Message, keys []cipher.AEAD) {
	for i, key := range keys {
		m := &msgs[i]
		m.Dst, m.Err = key.Open(m.Dst, m.Nonce, m.Src, m.AdditionalData)
	}
}

func newGCM(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key[keySize/2:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}
