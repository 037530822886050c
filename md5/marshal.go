package md5

import (
	"encoding/binary"
	"errors"
	"strconv"
)

// The format is crypto/md5's: the magic, the state, the buffered bytes padded
// with zeros to a block, and the length. Numbers are big-endian.
const (
	magicSize      = 4
	marshalledSize = magicSize + Size + BlockSize + 8
)

// MarshalBinary returns d's state, which includes the message's last partial
// block. The error is always nil.
func (d *Digest) MarshalBinary() ([]byte, error) {
	return d.AppendBinary(make([]byte, 0, marshalledSize))
}

// AppendBinary appends to b what [Digest.MarshalBinary] returns.
func (d *Digest) AppendBinary(b []byte) ([]byte, error) {
	d.checkIntact()
	b = append(b, d.variant.magic()...)
	for _, w := range d.state() {
		b = appendMarshalledWord(b, w)
	}
	var block [BlockSize]byte
	copy(block[:], d.pending())
	b = append(b, block[:]...)
	return binary.BigEndian.AppendUint64(b, d.length), nil
}

// UnmarshalBinary restores a state of the same hash as d's, marshalled by this
// package or by crypto/md5. On error d is unchanged. The format has no
// checksum, so only a wrong identifier or size can be detected.
func (d *Digest) UnmarshalBinary(b []byte) error {
	if len(b) < magicSize || string(b[:magicSize]) != d.variant.magic() {
		return errors.New("md5: invalid hash state identifier")
	}
	if len(b) != marshalledSize {
		return errors.New("md5: invalid hash state size " + strconv.Itoa(len(b)) + ", want " + strconv.Itoa(marshalledSize))
	}
	b = b[magicSize:]
	d.started, d.inLane, d.faulted = true, false, false
	d.buf, d.length = [BlockSize]byte(b[Size:]), binary.BigEndian.Uint64(b[Size+BlockSize:])
	for i := range d.h {
		d.h[i] = getMarshalledWord(b[i*Size/len(d.h):])
	}
	return nil
}
