package blake2b

import (
	"errors"
	"fmt"
)

// A state is marshalled in one of two formats, with big-endian words.
//
// The plain format is x/crypto's: magic, the chaining value, the counter, the
// digest size, the buffered bytes padded with zeros to a block, and their count.
//
// The extended format is for salt, personalisation and trees, which Reset and
// Sum could not recover from that: extendedMagic, a version byte, a byte that is
// 1 for a last node and otherwise 0, the first chaining value, and then the
// plain format.
const (
	plainSize       = len(magic) + 10*wordSize + 1 + BlockSize + 1
	extendedMagic   = "hp" + magic
	extendedVersion = 1
	extendedHeader  = len(extendedMagic) + 2 + Size
)

var errKeyedState = errors.New("blake2b: a keyed state cannot be marshalled, since it is as secret as the key")

// MarshalBinary returns d's state, which includes up to a block of the message.
// It fails if d is keyed. Without salt, personalisation or a tree the format is
// that of golang.org/x/crypto/blake2b; with them, one that only this package reads.
func (d *Digest) MarshalBinary() ([]byte, error) {
	return d.AppendBinary(make([]byte, 0, extendedHeader+plainSize))
}

// AppendBinary appends to b what [Digest.MarshalBinary] returns.
func (d *Digest) AppendBinary(b []byte) ([]byte, error) {
	d.checkIntact()
	if d.keyLen > 0 {
		return nil, errKeyedState
	}
	if d.size != 0 && (d.lastNode || d.first != sequentialState(d.Size(), 0)) {
		var lastNode byte
		if d.lastNode {
			lastNode = 1
		}
		b = append(append(b, extendedMagic...), extendedVersion, lastNode)
		b = appendWords(b, d.first[:])
	}
	s := d.state()
	b = appendWords(appendWords(append(b, magic...), s.h[:]), s.t[:])
	var block [BlockSize]byte
	copy(block[:], d.buf[:d.buffered])
	b = append(append(b, byte(d.Size())), block[:]...)
	return append(b, byte(d.buffered)), nil
}

// UnmarshalBinary replaces d's message and parameters by those of a state from
// this package or golang.org/x/crypto/blake2b. On error d is unchanged. The
// formats have no checksum: only impossible values can be detected.
//
// No state has a key, so the sum of that message is no MAC. If d is keyed, Reset
// returns to d's key and other parameters, at the state's digest size.
func (d *Digest) UnmarshalBinary(b []byte) error {
	var in Digest
	extended, want := hasPrefix(b, extendedMagic), plainSize
	if extended {
		if version := b[len(extendedMagic):]; len(version) > 0 && version[0] != extendedVersion {
			return fmt.Errorf("blake2b: hash state has version %d, and this release reads only %d", version[0], extendedVersion)
		}
		want += extendedHeader
	} else if !hasPrefix(b, magic) {
		return errors.New("blake2b: invalid hash state identifier")
	}
	if len(b) != want {
		return fmt.Errorf("blake2b: invalid hash state size %d, want %d", len(b), want)
	}
	if extended {
		lastNode := b[len(extendedMagic)+1]
		in.lastNode = lastNode == 1
		b = takeWords(in.first[:], b[len(extendedMagic)+2:])
		if lastNode > 1 || !hasPrefix(b, magic) {
			return errors.New("blake2b: hash state has a damaged header")
		}
	}
	b = takeWords(in.s.t[:], takeWords(in.s.h[:], b[len(magic):]))
	in.size, in.buf, in.buffered = b[0], [BlockSize]byte(b[1:]), int(b[1+BlockSize])
	if !extended {
		in.first = sequentialState(int(in.size), 0)
	}
	switch {
	case in.size == 0 || in.size > Size:
		return rangeError("hash state's digest size", in.size, 1, Size)
	case in.buffered > BlockSize:
		return rangeError("hash state's buffer offset", in.buffered, 0, BlockSize)
	case in.s.t[0]%BlockSize != 0:
		return errors.New("blake2b: hash state's counter is not a whole number of blocks")
	case uint16((in.first[0]^iv0)&0xffff) != uint16(in.size):
		return errors.New("blake2b: hash state's parameters have a key or another digest size")
	}
	if d.keyLen > 0 {
		in.resetTo(*d)
	}
	*d = in
	return nil
}

// resetTo makes Reset return to the function of keyed, at d's size.
func (d *Digest) resetTo(keyed Digest) {
	keyed.Reset()
	keyed.first[0] ^= word(keyed.size ^ d.size)
	key := keyed.key
	keyed.start(keyed.first, int(d.size), key[:keyed.keyLen], keyed.lastNode)
	d.first, d.afterKey, d.key, d.keyLen = keyed.first, keyed.afterKey, keyed.key, keyed.keyLen
	d.resumed, d.ownLastNode = true, keyed.lastNode
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

func appendWords(b []byte, words []word) []byte {
	for _, w := range words {
		b = appendMarshalledWord(b, w)
	}
	return b
}

func takeWords(words []word, b []byte) (rest []byte) {
	for i := range words {
		words[i] = getMarshalledWord(b[i*wordSize:])
	}
	return b[len(words)*wordSize:]
}
