package main

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/hotpath/hotpath/aescbc"
)

// A connection starts with 16 random bytes from each side. From those and a
// shared secret, both derive a key for each direction. Then come frames:
//
//	length of the rest (2) | IV (16) | padded ciphertext | tag (16)
//
// Ciphertext and tag are A128CBC-HS256 of RFC 7518. The additional data is the
// frame's number, so frames cannot be replayed, reordered or left out.
const (
	saltSize   = 16
	keySize    = 32 // the MAC key, then the AES key
	lengthSize = 2
	tagSize    = 16
	maxMessage = 16 << 10
)

// A format is the layout of a frame. GCM needs no padding, and no IV, since the frame's number can be its nonce.
type format struct{ IVSize int }

var cbcFormat, gcmFormat = format{aescbc.BlockSize}, format{}

func (f format) frameSize(messageSize int) int {
	if f == cbcFormat {
		messageSize += aescbc.BlockSize - messageSize%aescbc.BlockSize
	}
	return lengthSize + f.IVSize + messageSize + tagSize
}

// A number is a frame's place in its direction, in as many bytes as GCM's nonce has.
type number [12]byte

// message describes frame number n, and keeps that in room. Dst is empty, where the ciphertext starts.
func (f format) message(frame []byte, n uint64, room *number) aescbc.Message {
	binary.BigEndian.PutUint64(room[4:], n)
	body := frame[lengthSize+f.IVSize:]
	if f == gcmFormat {
		return aescbc.Message{Dst: body[:0], Src: body, Nonce: room[:]}
	}
	return aescbc.Message{Dst: body[:0], Src: body, Nonce: frame[lengthSize:][:f.IVSize], AdditionalData: room[4:]}
}

// startFrame writes all that precedes the ciphertext.
func startFrame(frame, iv []byte) {
	binary.BigEndian.PutUint16(frame, uint16(len(frame)-lengthSize))
	copy(frame[lengthSize:], iv)
}

// readFrame reads the next frame into buf's memory, if that is large enough.
func (f format) readFrame(r io.Reader, buf []byte) ([]byte, error) {
	buf = slices.Grow(buf[:0], lengthSize)[:lengthSize]
	if _, err := io.ReadFull(r, buf); err != nil {
		return nil, err
	}
	size := lengthSize + int(binary.BigEndian.Uint16(buf))
	if size < f.frameSize(0) || size > f.frameSize(maxMessage) {
		return nil, fmt.Errorf("frame of %d bytes, want %d to %d", size, f.frameSize(0), f.frameSize(maxMessage))
	}
	buf = slices.Grow(buf, size-lengthSize)[:size]
	_, err := io.ReadFull(r, buf[lengthSize:])
	return buf, err
}

type sessionKeys struct{ toClient, toServer []byte }

func deriveKeys(secret, salts []byte) (sessionKeys, error) {
	keys, err := hkdf.Key(sha256.New, secret, salts, "hotpath gateway", 2*keySize)
	if err != nil {
		return sessionKeys{}, err
	}
	return sessionKeys{keys[:keySize], keys[keySize:]}, nil
}

type side int

const (
	clientSide side = iota
	serverSide
)

func handshake(conn io.ReadWriter, secret []byte, us side) (sessionKeys, error) {
	salts := make([]byte, 2*saltSize)
	ours, theirs := salts[us*saltSize:][:saltSize], salts[(1-us)*saltSize:][:saltSize]
	rand.Read(ours)
	if _, err := conn.Write(ours); err != nil {
		return sessionKeys{}, fmt.Errorf("handshake: %w", err)
	}
	if _, err := io.ReadFull(conn, theirs); err != nil {
		return sessionKeys{}, fmt.Errorf("handshake: %w", err)
	}
	return deriveKeys(secret, salts)
}
