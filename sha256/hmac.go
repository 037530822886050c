package sha256

import (
	"bytes"
	"crypto/hmac"
	standard "crypto/sha256"
	"crypto/subtle"
	"fmt"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
)

// An HMAC is a prepared key for HMAC-SHA-256 (RFC 2104). The zero value needs
// [HMAC.Init]. After that it is only read, so it is safe for concurrent use.
// Compare tags with [crypto/hmac.Equal].
//
// In FIPS 140 mode crypto/hmac does the work, so Init allocates, and so does
// every tag: about 1 KiB, and a copy of up to 4 KiB of the message.
type HMAC struct {
	inner, outer Digest  // each holds the key's block; inner.length is 0 before Init
	fipsKey      *[]byte // in FIPS 140 mode, the key itself
}

// Init prepares a key of any length. Under GODEBUG=fips140=only it panics, as
// crypto/hmac does, if the key is shorter than 112 bits.
//
//hotpath:noescape
func (k *HMAC) Init(key []byte) {
	if cpu.FIPS {
		own := bytes.Clone(key)
		hmac.New(standard.New, own) // for its refusal
		*k = HMAC{inner: Digest{length: BlockSize}, fipsKey: &own}
		return
	}
	var block [BlockSize]byte
	if len(key) > BlockSize {
		variant(0).sum(block[:Size], key)
	} else {
		copy(block[:], key)
	}
	*k = HMAC{}
	subtle.XORBytes(block[:], block[:], innerPad)
	_, _ = k.inner.Write(block[:])
	subtle.XORBytes(block[:], block[:], innerToOuterPad)
	_, _ = k.outer.Write(block[:])
}

var (
	innerPad        = bytes.Repeat([]byte{0x36}, BlockSize)
	innerToOuterPad = bytes.Repeat([]byte{0x36 ^ 0x5c}, BlockSize)
)

// Sum returns the tag of msg. It panics if k has no key.
//
//hotpath:noalloc
//hotpath:noescape
func (k *HMAC) Sum(msg []byte) (tag [Size]byte) {
	k.checkKey()
	if k.fipsKey != nil {
		return k.standardSum(msg)
	}
	if atOnce(len(msg)) {
		k.inner.h.sumAtOnce(&tag, &k.outer.h, msg, BlockSize+uint64(len(msg)))
		return tag
	}
	k.inner.sumWith(tag[:], msg)
	k.outer.sumWith(tag[:], tag[:])
	return tag
}

func (k *HMAC) checkKey() {
	if k == nil || k.inner.length == 0 {
		panic("sha256: HMAC has no key: it is nil, or Init was not called")
	}
}

// standardSum copies what it hands over, because an interface's arguments escape.
//
//hotpath:mayalloc
func (k *HMAC) standardSum(msg []byte) [Size]byte {
	mac := hmac.New(standard.New, bytes.Clone(*k.fipsKey))
	buf := make([]byte, min(len(msg), 4096))
	for len(msg) > 0 {
		n := copy(buf, msg)
		mac.Write(buf[:n])
		msg = msg[n:]
	}
	return [Size]byte(mac.Sum(nil))
}

// Format prints the name of the type, so that logs hold no keys.
func (HMAC) Format(f fmt.State, _ rune) { fmt.Fprint(f, "sha256.HMAC") }

// HMACMany sets tags[i] to keys[i].Sum(msgs[i]) for every i, in vector lanes as
// [SumMany] does. A key may appear more than once. Messages may share memory
// with each other, and tags[i] with msgs[i] alone.
//
// It panics, before it writes anything, if the three slices differ in length or
// a key is nil or was not initialised.
//
//hotpath:noalloc
//hotpath:noescape
func HMACMany(tags [][Size]byte, keys []*HMAC, msgs [][]byte) {
	if len(tags) != len(msgs) || len(keys) != len(msgs) {
		panic("sha256: HMACMany needs as many tags and keys as messages")
	}
	if len(msgs) == 1 && atOnce(len(msgs[0])) {
		k, msg := keys[0], msgs[0]
		k.checkKey()
		k.inner.h.sumAtOnce(&tags[0], &k.outer.h, msg, BlockSize+uint64(len(msg)))
		return
	}
	for _, k := range keys {
		k.checkKey()
	}
	done := tagManyAtOnce(tags, keys, msgs)
	tags, keys, msgs = tags[done:], keys[done:], msgs[done:]
	if !lanes.SHA256.Shape().Pays(msgs) {
		for i, k := range keys {
			tags[i] = k.Sum(msgs[i])
		}
		return
	}
	tagInLanes(tags, keys, msgs)
}

func tagInLanes(tags [][Size]byte, keys []*HMAC, msgs [][]byte) {
	const window = 64
	var ds [window]*Digest
	var innerTags [window][]byte
	for len(keys) > 0 {
		n := min(len(keys), window)
		for i, k := range keys[:n] {
			ds[i] = &k.inner
		}
		finish(flatten(tags[:n]), ds[:n], msgs[:n])
		for i, k := range keys[:n] {
			ds[i], innerTags[i] = &k.outer, tags[i][:]
		}
		finish(flatten(tags[:n]), ds[:n], innerTags[:n])
		tags, keys, msgs = tags[n:], keys[n:], msgs[n:]
	}
}
