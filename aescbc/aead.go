package aescbc

import (
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/race"
	"github.com/hotpath/hotpath/internal/sha512block"
)

var (
	errForged     = errors.New("aescbc: message authentication failed")
	errSealedSize = errors.New("aescbc: message authentication failed: it is not whole blocks and a tag")
)

// An AEAD is a key for AES-CBC with HMAC-SHA-2, as RFC 7518 section 5.2 defines
// it. A pointer to it is a [cipher.AEAD].
//
// The zero value needs [AEAD.Init]. After that it is only read, so it is safe
// for concurrent use, until [AEAD.Wipe] or another Init.
type AEAD struct {
	// Sealing reads up to mac, and opening from tagSize on.
	enc     Encrypter // each call has an IV of its own
	tagSize int       // 16, 24 or 32; 0 without a key
	stdMAC  *stdMAC
	mac     [2]sha512block.State // after the inner and the outer key block; see mac256
	dec     stream
}

// NewAEAD returns a pointer to a new [AEAD], after [AEAD.Init].
func NewAEAD(key []byte) (cipher.AEAD, error) {
	a := new(AEAD)
	if err := a.Init(key); err != nil {
		return nil, err
	}
	return a, nil
}

// Init sets the key. One of 32, 48 or 64 bytes selects A128CBC-HS256,
// A192CBC-HS384 or A256CBC-HS512. For any other length, Init returns an error
// and leaves a without a key. It allocates only where the standard library does
// the work: without AES instructions, and in FIPS 140 mode.
//
//hotpath:noescape key
func (a *AEAD) Init(key []byte) error {
	a.Wipe()
	half := len(key) / 2
	if len(key)%2 != 0 || !validKeySize(half) {
		return fmt.Errorf("aescbc: AEAD key has %d bytes, want 32, 48 or 64", len(key))
	}
	var unusedIV [BlockSize]byte
	if err := a.enc.s.init(key[half:], unusedIV[:], encrypting); err != nil {
		return err
	}
	if err := a.dec.init(key[half:], unusedIV[:], decrypting); err != nil {
		return err
	}
	switch a.tagSize = half; {
	case cpu.FIPS:
		a.stdMAC = &stdMAC{key: clone(key[:half])}
	case a.usesSHA256():
		a.initMAC256(key[:half])
	default:
		a.initMAC512(key[:half])
	}
	return nil
}

func (a *AEAD) usesSHA256() bool { return a.tagSize == 16 }

// Wipe erases the key, and leaves a as its zero value. It cannot reach copies of
// a. Where the standard library does the work, that library's copies of the key
// are only released to the garbage collector.
//
//go:noinline
func (a *AEAD) Wipe() { *a = AEAD{} }

// NonceSize returns [BlockSize].
func (a *AEAD) NonceSize() int { return BlockSize }

// Overhead returns the most by which Seal lengthens a plaintext: a block of
// padding, and a tag half as long as the key.
func (a *AEAD) Overhead() int { return BlockSize + a.tagSize }

// Format prints the name of the type, so that logs hold no keys.
func (AEAD) Format(f fmt.State, _ rune) { fmt.Fprint(f, "aescbc.AEAD") }

//hotpath:inline
func (a *AEAD) checkKey() {
	if a == nil || a.tagSize == 0 {
		panic("aescbc: no AEAD key: it is nil, Init was not called or failed, or Wipe was called")
	}
}

// Seal appends to dst the padded ciphertext and then the tag, but not the nonce,
// and returns the result. To seal in place, pass plaintext[:0] as dst. No
// plaintext is ever written to dst, not even for a moment.
//
// The nonce is the IV. It has [BlockSize] bytes and must be unpredictable, not
// merely unique: take it from crypto/rand, never from a counter. Seal panics if
// it has another length, if the output overlaps plaintext other than exactly,
// or if a has no key.
//
//hotpath:noescape nonce plaintext additionalData
func (a *AEAD) Seal(dst, nonce, plaintext, additionalData []byte) []byte {
	a.checkKey()
	dst, out := extend(dst, paddedSize(len(plaintext))+a.tagSize)
	a.sealInto(out, nonce, plaintext, additionalData)
	return dst
}

func (a *AEAD) sealInto(out, nonce, plaintext, additionalData []byte) {
	first, padded := asIV(nonce), len(out)-a.tagSize
	if len(plaintext) > 0 {
		checkAlias(out, plaintext)
	}
	if overlap(out, additionalData) {
		additionalData = clone(additionalData)
	}
	crypt := out[:padded]
	a.enc.s.encryptPadded(&first, crypt, plaintext)
	j := macJob{key: a, additionalData: unsafe.SliceData(additionalData), nonce: &first, crypt: &crypt[0]}
	j.sizes = partSizes{len(additionalData), padded}
	j.run(a, encrypting)
}

// encryptPadded fills crypt, which may start where plaintext does. Nothing but
// ciphertext is ever written there, since it may be a mapped file that outlives a crash.
func (s *stream) encryptPadded(iv *[BlockSize]byte, crypt, plaintext []byte) {
	if s.encryptPaddedWhole(iv, crypt, plaintext) {
		return
	}
	var last [BlockSize]byte
	chain, whole := *iv, len(crypt)-BlockSize
	padding := uint64(len(crypt)-len(plaintext)) * everyByte
	binary.LittleEndian.PutUint64(last[:], padding)
	binary.LittleEndian.PutUint64(last[8:], padding)
	copy(last[:], plaintext[whole:])
	s.encrypt(&chain, crypt, plaintext[:whole])
	s.encrypt(&chain, crypt[whole:], last[:])
}

//hotpath:mayalloc
//go:noinline
func clone(b []byte) []byte { return append([]byte(nil), b...) }

// Open checks sealed, appends its plaintext to dst, and returns the result. To
// open in place, pass sealed[:0] as dst.
//
// It checks the tag, in constant time, before it decrypts anything. With an
// error it returns nil and has not written to dst. It panics if the output
// overlaps sealed other than exactly, or if a has no key.
//
//hotpath:noescape nonce sealed additionalData
func (a *AEAD) Open(dst, nonce, sealed, additionalData []byte) ([]byte, error) {
	a.checkKey()
	if !a.fits(nonce, sealed) {
		return nil, misfit(nonce)
	}
	// A kernel takes the message if dst has the room. All is made ready before the
	// tag is computed, so that the processor can go on while the last rounds run.
	var msgs [1]Message
	msgs[0].Key, msgs[0].Dst, msgs[0].Nonce, msgs[0].Src = a, dst, nonce, sealed
	apart := !msgs[0].mayOverlap()
	var j macJob
	j.key, j.additionalData, j.nonce, j.crypt = a, unsafe.SliceData(additionalData), (*[BlockSize]byte)(nonce), &sealed[0]
	j.sizes = partSizes{len(additionalData), len(sealed) - a.tagSize}
	if a.stdMAC != nil || !a.usesSHA256() || !j.runWhole(decrypting) {
		j.run(a, decrypting)
	}
	if !j.genuine() {
		return nil, errForged
	}
	if apart && len(openWhole(msgs[:], []uint8{0})) == 0 {
		return dst[:len(msgs[0].Dst)], nil
	}
	var end plaintextEnd
	iv, crypt := [BlockSize]byte(nonce), sealed[:len(sealed)-a.tagSize]
	end.decrypt(a, &iv, crypt)
	size, padded := end.unpad(len(crypt))
	if !padded {
		return nil, ErrPadding
	}
	dst, out := extend(dst, size)
	end.complete(a, &iv, out, sealed)
	return dst, nil
}

// verify checks a message's sizes and tag.
func (a *AEAD) verify(nonce, sealed, additionalData []byte) error {
	if !a.fits(nonce, sealed) {
		return misfit(nonce)
	}
	var j macJob
	j.key, j.additionalData, j.nonce, j.crypt = a, unsafe.SliceData(additionalData), (*[BlockSize]byte)(nonce), &sealed[0]
	j.sizes = partSizes{len(additionalData), len(sealed) - a.tagSize}
	if j.run(a, decrypting); !j.genuine() {
		return errForged
	}
	return nil
}

// fits reports whether a sealed message looks right at first sight.
//
//hotpath:inline
func (a *AEAD) fits(nonce, sealed []byte) bool {
	padded := len(sealed) - a.tagSize
	return len(nonce) == BlockSize && padded >= BlockSize && padded%BlockSize == 0
}

// misfit says why a message does not fit.
func misfit(nonce []byte) error {
	if len(nonce) != BlockSize {
		return nonceSizeError(len(nonce))
	}
	return errSealedSize
}

//hotpath:mayalloc
//go:noinline
func nonceSizeError(n int) error { return ivSizeError(n) }

// A plaintextEnd holds the last blocks of a genuine message. They are decrypted
// first: they give the length, and if a sender with the key padded them wrongly,
// the destination stays as it was.
type plaintextEnd struct {
	offset int // in the message
	blocks [8 * BlockSize]byte
}

func (e *plaintextEnd) decrypt(a *AEAD, nonce *[BlockSize]byte, crypt []byte) {
	e.offset = (len(crypt) - 1) &^ (len(e.blocks) - 1)
	iv := *nonce
	if e.offset > 0 {
		iv = [BlockSize]byte(crypt[e.offset-BlockSize:])
	}
	if end := crypt[e.offset:]; a.dec.rounds == 0 || race.Enabled {
		a.dec.decrypt(&iv, e.blocks[:], end)
	} else {
		decryptBlocks(&a.dec, &iv, &e.blocks[0], &end[0], len(end))
	}
}

// unpad returns the size of the whole plaintext, if it is rightly padded.
func (e *plaintextEnd) unpad(cryptSize int) (size int, padded bool) {
	padding, valid := paddingLength((*[BlockSize]byte)(e.blocks[(cryptSize-BlockSize)&(len(e.blocks)-BlockSize):]))
	return cryptSize - padding, valid != 0
}

// complete fills out with the whole plaintext. It overwrites nonce.
func (e *plaintextEnd) complete(a *AEAD, nonce *[BlockSize]byte, out, sealed []byte) {
	if len(out) > 0 {
		checkAlias(out, sealed)
	}
	if e.offset > 0 {
		a.dec.decrypt(nonce, out, sealed[:e.offset])
	}
	copy(out[e.offset:], e.blocks[:])
}

// paddedSize returns the size of n bytes with their padding.
func paddedSize(n int) int { return n&^(BlockSize-1) + BlockSize }

// extend returns b with n more bytes, and those bytes.
func extend(b []byte, n int) (all, added []byte) {
	if cap(b)-len(b) < n {
		// Unclipped, the spare capacity would be copied too, and it may be the plaintext.
		b = slices.Grow(slices.Clip(b), n)
	}
	all = b[:len(b)+n]
	return all, all[len(b):]
}

// overlap reports whether a, which is not empty, shares memory with b.
func overlap(a, b []byte) bool {
	return len(b) > 0 && (unsafe.SliceData(a) == unsafe.SliceData(b) || overlapInexactly(a, b))
}
