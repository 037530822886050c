package aescbc

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"fmt"
	"sync/atomic"
)

// NewCipher replaces [aes.NewCipher] for CBC mode. Its result is fast there,
// whether given to this package's constructors or to crypto/cipher's.
//
// For any other mode, keep [aes.NewCipher]. [cipher.NewGCMWithRandomNonce] takes
// only crypto/aes's own block, so it refuses this one wherever the processor's
// AES instructions are in use, although it accepts it elsewhere. [cipher.NewCTR]
// and the other GCM constructors work, on the standard library's code, but the
// first of them on each block has to expand the key a second time.
func NewCipher(key []byte) (cipher.Block, error) {
	if !useKernels() {
		return aes.NewCipher(key)
	}
	b := new(block)
	if err := b.enc.init(key, make([]byte, BlockSize), encrypting); err != nil {
		return nil, err
	}
	b.dec = b.enc
	invertKey(&b.dec, int(b.dec.rounds))
	return b, nil
}

// NewCBCEncrypter replaces [cipher.NewCBCEncrypter], and like it panics unless
// iv is one block long. A b that is not from [NewCipher] goes to crypto/cipher.
//
//hotpath:inline
func NewCBCEncrypter(b cipher.Block, iv []byte) cipher.BlockMode {
	m := new(mode)
	m.init(b, iv, encrypting)
	return m
}

// NewCBCDecrypter replaces [cipher.NewCBCDecrypter], and like it panics unless
// iv is one block long. A b that is not from [NewCipher] goes to crypto/cipher.
//
//hotpath:inline
func NewCBCDecrypter(b cipher.Block, iv []byte) cipher.BlockMode {
	m := new(mode)
	m.init(b, iv, decrypting)
	return m
}

// A block is a key for the kernels, in both directions. It is safe for concurrent use.
type block struct {
	twin     atomic.Pointer[cipher.Block] // crypto/aes's block for the key, once another mode has asked
	enc, dec stream                       // never change
}

func (b *block) BlockSize() int { return BlockSize }

// One block in CBC mode with a zero IV is the bare cipher.

func (b *block) Encrypt(dst, src []byte) {
	var iv [BlockSize]byte
	dst, src = firstBlocks(dst, src)
	checkAlias(dst, src)
	b.enc.tellRaceDetector(&iv, dst, src)
	encryptBlocks(&b.enc, &iv, &dst[0], &src[0], BlockSize)
}

func (b *block) Decrypt(dst, src []byte) {
	var iv [BlockSize]byte
	dst, src = firstBlocks(dst, src)
	checkAlias(dst, src)
	b.dec.tellRaceDetector(&iv, dst, src)
	decryptBlocks(&b.dec, &iv, &dst[0], &src[0], BlockSize)
}

func firstBlocks(dst, src []byte) (_, _ []byte) {
	if len(src) < BlockSize {
		panic("aescbc: input not full block")
	}
	if len(dst) < BlockSize {
		panic("aescbc: output not full block")
	}
	return dst[:BlockSize], src[:BlockSize]
}

func (b *block) Format(f fmt.State, _ rune) { fmt.Fprint(f, "aescbc.block") }

// crypto/cipher looks for the next four methods. Without them it would use its
// generic modes, which are slow and, for GCM, not constant-time.

func (b *block) NewCBCEncrypter(iv []byte) cipher.BlockMode { return NewCBCEncrypter(b, iv) }
func (b *block) NewCBCDecrypter(iv []byte) cipher.BlockMode { return NewCBCDecrypter(b, iv) }
func (b *block) NewCTR(iv []byte) cipher.Stream             { return cipher.NewCTR(b.std(), iv) }

func (b *block) NewGCM(nonceSize, tagSize int) (cipher.AEAD, error) {
	if tagSize != BlockSize { // crypto/cipher varies only one of the two
		return cipher.NewGCMWithTagSize(b.std(), tagSize)
	}
	return cipher.NewGCMWithNonceSize(b.std(), nonceSize)
}

// std returns the standard library's cipher for the key, with which the round keys begin.
func (b *block) std() cipher.Block {
	if twin := b.twin.Load(); twin != nil {
		return *twin
	}
	var key [2 * BlockSize]byte
	copy(key[:], b.enc.keys[0][:])
	copy(key[BlockSize:], b.enc.keys[1][:])
	std, err := aes.NewCipher(key[:4*(b.enc.rounds-6)])
	if err != nil {
		panic(err) // NewCipher checked the size
	}
	b.twin.Store(&std)
	return std
}

// A mode is what the drop-in constructors return. It is one type for all
// blocks, so that the compiler can devirtualise its methods and keep it, and
// the caller's buffers, on the stack.
type mode struct {
	key     *stream          // in a block; nil if foreign is not
	foreign cipher.BlockMode // crypto/cipher's
	iv      [BlockSize]byte
	dir     direction
}

func (m *mode) init(b cipher.Block, iv []byte, dir direction) {
	ours, ok := b.(*block)
	if !ok {
		m.foreign = newStdMode(b, bytes.Clone(iv), dir)
		return
	}
	m.key, m.dir = &ours.enc, dir
	if dir == decrypting {
		m.key = &ours.dec
	}
	m.SetIV(iv)
}

func (m *mode) BlockSize() int {
	if m.foreign != nil {
		return m.foreign.BlockSize()
	}
	return BlockSize
}

func (m *mode) SetIV(iv []byte) {
	if m.foreign != nil {
		m.foreign.(resettableMode).SetIV(bytes.Clone(iv))
		return
	}
	m.iv = asIV(iv)
}

func (m *mode) CryptBlocks(dst, src []byte) {
	switch {
	case m.foreign != nil:
		checkBuffers(dst, src, uint(m.foreign.BlockSize()))
		cryptOnHeap(m.foreign, dst, src)
	case m.dir == encrypting:
		m.key.encrypt(&m.iv, dst, src)
	default:
		m.key.decrypt(&m.iv, dst, src)
	}
}
