package main

import (
	"bytes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"io"
	"slices"

	"github.com/hotpath/hotpath/dev/internal/stdcbc"
)

// A channel is one direction of a connection, for the load test's clients. It
// uses the standard library whatever the server does, so each checks the other.
type channel struct {
	format
	key    cipher.AEAD
	frames uint64
	number number
	buf    []byte
}

func newChannel(f format, key []byte) (*channel, error) {
	newKey := stdcbc.New
	if f == gcmFormat {
		newKey = newGCM
	}
	aead, err := newKey(key)
	return &channel{format: f, key: aead}, err
}

// appendFrame seals the next message.
func (c *channel) appendFrame(dst, message []byte) []byte {
	size := c.frameSize(len(message))
	dst = slices.Grow(dst, size)[:len(dst)+size]
	frame := dst[len(dst)-size:]
	startFrame(frame, nil)
	rand.Read(frame[lengthSize:][:c.IVSize])
	m := c.message(frame, c.frames, &c.number)
	c.key.Seal(m.Dst, m.Nonce, message, m.AdditionalData)
	c.frames++
	return dst
}

// read returns the next message, which is valid until the next call.
func (c *channel) read(r io.Reader) (_ []byte, err error) {
	if c.buf, err = c.readFrame(r, c.buf); err != nil {
		return nil, err
	}
	m := c.message(c.buf, c.frames, &c.number)
	c.frames++
	return c.key.Open(m.Dst, m.Nonce, m.Src, m.AdditionalData)
}

// expect reads the next message, and returns an error unless it is want.
func (c *channel) expect(r io.Reader, want []byte) error {
	message, err := c.read(r)
	if err == nil && !bytes.Equal(message, want) {
		return errors.New("the frame is genuine but holds the wrong message")
	}
	return err
}

// nextMessage makes b the load test's message for the channel's next frame.
func (c *channel) nextMessage(b []byte) []byte {
	for i := range min(len(b), 4) {
		b[i] = byte(c.frames >> (8 * i))
	}
	return b
}
