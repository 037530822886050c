package main

import (
	"crypto/aes"
	"crypto/cipher"
	"log"
	"unsafe"

	"github.com/hotpath/hotpath/aescbc"
	"github.com/hotpath/hotpath/dev/bench/native"
	"github.com/hotpath/hotpath/dev/bench/results"
	"github.com/hotpath/hotpath/dev/internal/stdcbc"
)

// An aeadSuite describes the suite of RFC 7518 with keys of that many bytes.
type aeadSuite int

const hs256, hs512 aeadSuite = 32, 64

func (a aeadSuite) String() string {
	return map[aeadSuite]string{hs256: "A128CBC-HS256", hs512: "A256CBC-HS512"}[a]
}

const framePrefix = native.HeaderSize + aes.BlockSize

// header returns the additional data of a frame, which lies before its IV.
func header(s *native.Stream) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(&s.IV[0]), -native.HeaderSize)), native.HeaderSize)
}

// framesFor returns memory for count frames. Those of a cold batch come in no order of address.
func framesFor(count, size int) [][]byte { return call{}.on(count, size).messages() }

// sealWork copies each message into a frame, with a key of its own, to be sealed in place.
func (a aeadSuite) sealWork(msgs [][]byte) work {
	w := work{streams: make([]native.Stream, len(msgs)), msgs: msgs}
	keys := messages(len(msgs), int(a))
	for i, frame := range framesFor(len(msgs), framePrefix+roundUp(len(msgs[0])+1, aes.BlockSize)+int(a)/2) {
		body := frame[framePrefix:]
		w.streams[i] = native.Stream{Dst: body, Src: body[:copy(body, msgs[i])], Key: keys[i], IV: frame[native.HeaderSize:framePrefix]}
	}
	return w
}

// openWork seals the frames. Each opens into memory of its own, so that it can be opened again.
func (a aeadSuite) openWork(msgs [][]byte) work {
	w := a.sealWork(msgs)
	sealing(stdAEAD)(w)(1)
	for i, plain := range framesFor(len(msgs), len(w.streams[0].Dst)) {
		s := &w.streams[i]
		s.Src, s.Dst = s.Dst, plain[:len(msgs[i])]
	}
	return w
}

type newAEADFunc = func(native.Stream) cipher.AEAD

func ourAEAD(s native.Stream) cipher.AEAD { return value(aescbc.NewAEAD(s.Key)) }
func stdAEAD(s native.Stream) cipher.AEAD { return value(stdcbc.New(s.Key)) }

func stdGCM(s native.Stream) cipher.AEAD {
	return value(cipher.NewGCM(value(aes.NewCipher(s.Key[len(s.Key)/2:]))))
}

func sealing(newAEAD newAEADFunc) contender {
	return eachState(newAEAD, func(a cipher.AEAD, s *native.Stream) { a.Seal(s.Dst[:0], s.IV[:a.NonceSize()], s.Src, header(s)) })
}

func opening(newAEAD newAEADFunc) contender {
	return eachState(newAEAD, func(a cipher.AEAD, s *native.Stream) {
		if _, err := a.Open(s.Dst[:0], s.IV[:a.NonceSize()], s.Src, header(s)); err != nil {
			log.Fatal(err)
		}
	})
}

// openingGCM has frames of its own, which hold the same messages.
func (a aeadSuite) openingGCM(w work) func(int) {
	own := a.sealWork(w.msgs)
	for i := range own.streams {
		s := &own.streams[i]
		gcm := stdGCM(*s)
		s.Src, s.Dst = gcm.Seal(s.Dst[:0], s.IV[:gcm.NonceSize()], s.Src, header(s)), w.streams[i].Dst
	}
	return opening(stdGCM)(own)
}

// call has native peers only for A128CBC-HS256.
func (a aeadSuite) call(name string, id native.Algorithm, newWork func([][]byte) work, ours, std contender, gcm peer) call {
	if a != hs256 {
		id = ""
	}
	gcm.name, gcm.kind = "Go's GCM", results.ForScale
	return call{name: a.String() + " " + name, native: id, blockSize: aes.BlockSize, newWork: newWork, ours: ours,
		peers: []peer{{name: "crypto/cipher and crypto/hmac", prepare: std}, gcm}}
}

func (a aeadSuite) sealCall() call {
	return a.call("Seal", native.Seal, a.sealWork, sealing(ourAEAD), sealing(stdAEAD), peer{prepare: sealing(stdGCM), differs: true})
}

func (a aeadSuite) openCall() call {
	return a.call("Open", native.Open, a.openWork, opening(ourAEAD), opening(stdAEAD), peer{prepare: a.openingGCM})
}

// many turns a call on one message into that on a batch.
func (c call) many(ours contender) call {
	c.name, c.batch, c.ours = c.name+"Many", true, ours
	return c
}

func messagesFor(w work) []aescbc.Message {
	return statesFor(w, func(s native.Stream) aescbc.Message {
		key := new(aescbc.AEAD)
		must(key.Init(s.Key))
		return aescbc.Message{Key: key, Dst: s.Dst[:0], Nonce: s.IV, Src: s.Src, AdditionalData: header(&s)}
	})
}

// rewind empties each Dst again. It is timed with the call, as filling in the messages would be.
func rewind(msgs []aescbc.Message) {
	for i := range msgs {
		msgs[i].Dst = msgs[i].Dst[:0]
	}
}

func sealMany(w work) func(int) {
	msgs := messagesFor(w)
	return repeat(func() {
		rewind(msgs)
		aescbc.SealMany(msgs)
	})
}

func openMany(w work) func(int) {
	msgs := messagesFor(w)
	return repeat(func() {
		rewind(msgs)
		if failed := aescbc.OpenMany(msgs); failed > 0 {
			log.Fatalf("OpenMany refused %d messages", failed)
		}
	})
}
