package aescbc_test

import (
	"crypto/rand"
	"fmt"

	"github.com/hotpath/hotpath/aescbc"
)

// A server seals one message for each of its connections, and the messages are
// opened again after one has been damaged.
func ExampleSealMany() {
	keys := make([]aescbc.AEAD, 3)
	msgs := make([]aescbc.Message, len(keys))
	for i := range keys {
		key, nonce := make([]byte, 32), make([]byte, aescbc.BlockSize)
		rand.Read(key)
		rand.Read(nonce)
		if err := keys[i].Init(key); err != nil {
			panic(err)
		}
		msgs[i] = aescbc.Message{Key: &keys[i], Nonce: nonce, Src: fmt.Append(nil, "hello, connection ", i)}
	}
	aescbc.SealMany(msgs)

	msgs[1].Dst[0] ^= 1
	for i := range msgs {
		m := &msgs[i]
		m.Src, m.Dst = m.Dst, m.Dst[:0] // open in place
	}
	fmt.Println(aescbc.OpenMany(msgs), "failed")
	for _, m := range msgs {
		fmt.Printf("%q %v\n", m.Dst, m.Err)
	}
	// Output:
	// 1 failed
	// "hello, connection 0" <nil>
	// "" aescbc: message authentication failed
	// "hello, connection 2" <nil>
}

// Two records are encrypted under one key, each from an IV of its own.
func ExampleEncryptManyIV() {
	key := make([]byte, 16)
	rand.Read(key)
	var e aescbc.Encrypter
	if err := e.Init(key, make([]byte, aescbc.BlockSize)); err != nil { // this IV is not used
		panic(err)
	}
	ivs := make([][aescbc.BlockSize]byte, 2)
	var jobs []aescbc.Job
	for i, text := range []string{"first record", "second record"} {
		rand.Read(ivs[i][:])
		record := aescbc.Pad([]byte(text))
		jobs = append(jobs, aescbc.Job{E: &e, Dst: record, Src: record})
	}
	aescbc.EncryptManyIV(jobs, ivs)

	var d aescbc.Decrypter
	if err := d.Init(key, ivs[1][:]); err != nil {
		panic(err)
	}
	d.CryptBlocks(jobs[1].Dst, jobs[1].Dst)
	text, err := aescbc.Unpad(jobs[1].Dst)
	fmt.Println(string(text), err)
	// Output: second record <nil>
}
