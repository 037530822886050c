package main

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
)

// handCBC is the usual way to speed CBC up without assembly: XOR two words,
// and call the block cipher for each block.
type handCBC struct {
	block cipher.Block
	chain blockWords
}

type (
	handEncrypter struct{ handCBC }
	handDecrypter struct{ handCBC }
	blockWords    struct{ low, high uint64 }
)

func newHandEncrypter(b cipher.Block, iv []byte) cipher.BlockMode {
	return &handEncrypter{handCBC{b, loadBlock(iv)}}
}

func newHandDecrypter(b cipher.Block, iv []byte) cipher.BlockMode {
	return &handDecrypter{handCBC{b, loadBlock(iv)}}
}

func loadBlock(b []byte) blockWords {
	return blockWords{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])}
}

func storeXOR(dst []byte, a, b blockWords) {
	binary.LittleEndian.PutUint64(dst, a.low^b.low)
	binary.LittleEndian.PutUint64(dst[8:], a.high^b.high)
}

func (*handCBC) BlockSize() int { return aes.BlockSize }

func (h *handEncrypter) CryptBlocks(dst, src []byte) {
	chain := h.chain
	for i := 0; i < len(src); i += aes.BlockSize {
		out := dst[i : i+aes.BlockSize]
		storeXOR(out, loadBlock(src[i:]), chain)
		h.block.Encrypt(out, out)
		chain = loadBlock(out)
	}
	h.chain = chain
}

func (h *handDecrypter) CryptBlocks(dst, src []byte) {
	chain := h.chain
	for i := 0; i < len(src); i += aes.BlockSize {
		out, in := dst[i:i+aes.BlockSize], src[i:i+aes.BlockSize]
		next := loadBlock(in)
		h.block.Decrypt(out, in)
		storeXOR(out, loadBlock(out), chain)
		chain = next
	}
	h.chain = chain
}
