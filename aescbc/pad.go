package aescbc

import (
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
)

// ErrPadding reports that decrypted data does not end in PKCS #7 padding.
// The usual causes are a wrong key and a damaged or truncated ciphertext.
var ErrPadding = errors.New("aescbc: invalid padding")

// Pad appends PKCS #7 padding to b and returns the result: 1 to [BlockSize]
// bytes that each hold their number, and that make it whole blocks.
// Like append, it allocates only if b has no room.
func Pad(b []byte) []byte {
	n := BlockSize - len(b)%BlockSize
	var padding [BlockSize]byte
	word := uint64(n) * everyByte
	binary.LittleEndian.PutUint64(padding[:8], word)
	binary.LittleEndian.PutUint64(padding[8:], word)
	return append(b, padding[:n]...)
}

// Unpad returns b without its PKCS #7 padding. If b is empty, is not whole
// blocks or is wrongly padded, it returns nil and [ErrPadding].
//
// Its time does not depend on what is wrong with the padding, or on its length.
// The result itself tells an attacker enough to decrypt, though: authenticate
// a ciphertext before you decrypt it.
//
//hotpath:noalloc
func Unpad(b []byte) ([]byte, error) {
	if len(b) == 0 || len(b)%BlockSize != 0 {
		return nil, ErrPadding
	}
	n, valid := paddingLength((*[BlockSize]byte)(b[len(b)-BlockSize:]))
	if valid == 0 { // no more than the result reveals
		return nil, ErrPadding
	}
	return b[:len(b)-n], nil
}

// PadSize is [Pad] for a protocol that pads to a multiple of another size, such
// as 32 bytes: it appends 1 to size bytes. It panics unless size is from 1 to 255.
func PadSize(b []byte, size int) []byte {
	checkPadSize(size)
	n := size - len(b)%size
	b = slices.Grow(b, n)
	for range n {
		b = append(b, byte(n))
	}
	return b
}

// UnpadSize undoes [PadSize], and panics for the same sizes. If b is empty, is
// not a multiple of size or is wrongly padded, it returns nil and [ErrPadding].
//
// Its time depends on size alone, but the warning on [Unpad] holds here too.
//
//hotpath:noalloc
func UnpadSize(b []byte, size int) ([]byte, error) {
	checkPadSize(size)
	if len(b) == 0 || len(b)%size != 0 {
		return nil, ErrPadding
	}
	count := b[len(b)-1]
	n := int(count)
	valid := subtle.ConstantTimeLessOrEq(1, n) & subtle.ConstantTimeLessOrEq(n, size)
	for i, c := range b[len(b)-size:] {
		isText := subtle.ConstantTimeLessOrEq(n, size-1-i)
		valid &= isText | subtle.ConstantTimeByteEq(c, count)
	}
	if valid == 0 { // no more than the result reveals
		return nil, ErrPadding
	}
	return b[:len(b)-n], nil
}

func checkPadSize(size int) {
	if size < 1 || size > math.MaxUint8 {
		panic("aescbc: padding size is not from 1 to 255")
	}
}

const everyByte = 0x0101010101010101

// paddingLength returns the length of the padding that ends block, and 1 if it
// is valid or else 0. It has no branches.
//
//hotpath:nobounds
func paddingLength(block *[BlockSize]byte) (n, valid int) {
	const (
		topBits = 0x80 * everyByte
		// Each byte's distance from the end of the block, counting from 1.
		lowDistances  = 0x090a0b0c0d0e0f10
		highDistances = 0x0102030405060708
	)
	count := uint64(block[BlockSize-1])
	want := count * everyByte
	// wrong returns the differences from want in the bytes that padding covers.
	wrong := func(word, distances uint64) uint64 {
		covered := ((want | topBits) - distances) & topBits >> 7
		return (word ^ want) & (covered * 0xff)
	}
	faults := (count - 1) / BlockSize // unless 1 <= count <= BlockSize
	faults |= wrong(binary.LittleEndian.Uint64(block[:8]), lowDistances)
	faults |= wrong(binary.LittleEndian.Uint64(block[8:]), highDistances)
	_, isZero := bits.Sub64(faults, 1, 0)
	return int(count), int(isZero)
}
