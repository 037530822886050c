package main

import (
	"crypto/aes"
	"crypto/cipher"
	"fmt"

	"github.com/hotpath/hotpath/aescbc"
	"github.com/hotpath/hotpath/dev/bench/native"
	"github.com/hotpath/hotpath/dev/bench/results"
)

// An aesKeySize describes AES with keys of that many bytes. Its methods derive the calls that are measured.
type aesKeySize int

const aes128, aes256 aesKeySize = 16, 32

// call has native peers only for AES-128.
func (k aesKeySize) call(name string, id native.Algorithm, ours, theirs contender) call {
	if k != aes128 {
		id = ""
	}
	return call{name: fmt.Sprintf("AES-%d %s", 8*k, name), native: id, blockSize: aes.BlockSize, newWork: cipherWork(int(k)),
		ours: ours, peers: []peer{{name: "crypto/cipher", prepare: theirs}}}
}

func eachMode(newMode func(native.Stream) cipher.BlockMode) contender {
	return eachState(newMode, func(m cipher.BlockMode, s *native.Stream) { m.CryptBlocks(s.Dst, s.Src) })
}

type (
	newCipherFunc = func(key []byte) (cipher.Block, error)
	newModeFunc   = func(b cipher.Block, iv []byte) cipher.BlockMode
)

func modesOf(newCipher newCipherFunc, newMode newModeFunc) contender {
	return eachMode(func(s native.Stream) cipher.BlockMode { return newMode(value(newCipher(s.Key)), s.IV) })
}

var (
	stdEncryption = modesOf(aes.NewCipher, cipher.NewCBCEncrypter)
	stdDecryption = modesOf(aes.NewCipher, cipher.NewCBCDecrypter)
)

func handLoop(newMode newModeFunc) peer {
	return peer{name: "hand loop", kind: results.Rival, prepare: modesOf(aes.NewCipher, newMode)}
}

func (k aesKeySize) encryptCall() call {
	return k.call("CBC encrypt", native.CBCEncrypt, modesOf(aescbc.NewCipher, aescbc.NewCBCEncrypter), stdEncryption)
}

func (k aesKeySize) decryptCall() call {
	return k.call("CBC decrypt", native.CBCDecrypt, modesOf(aescbc.NewCipher, aescbc.NewCBCDecrypter), stdDecryption)
}

func newEncrypter(s native.Stream) *aescbc.Encrypter {
	e := new(aescbc.Encrypter)
	must(e.Init(s.Key, s.IV))
	return e
}

func jobsFor(w work) []aescbc.Job {
	return statesFor(w, func(s native.Stream) aescbc.Job { return aescbc.Job{E: newEncrypter(s), Dst: s.Dst, Src: s.Src} })
}

func (k aesKeySize) encryptManyCall() call {
	c := k.call("EncryptMany", native.CBCEncrypt, func(w work) func(int) {
		jobs := jobsFor(w)
		return repeat(func() { aescbc.EncryptMany(jobs) })
	}, stdEncryption)
	c.batch = true
	return c
}

// encryptTableCall keeps the streams in one slice, and the messages and their
// ciphertexts in two more, all in the order of the jobs.
func (k aesKeySize) encryptTableCall() call {
	c := k.call("EncryptMany in address order", "", func(w work) func(int) {
		streams, jobs := make([]aescbc.Encrypter, len(w.streams)), make([]aescbc.Job, len(w.streams))
		for i, s := range w.streams {
			must(streams[i].Init(s.Key, s.IV))
			jobs[i] = aescbc.Job{E: &streams[i], Dst: s.Dst, Src: s.Src}
		}
		return repeat(func() { aescbc.EncryptMany(jobs) })
	}, func(w work) func(int) {
		modes := make([]cipher.BlockMode, len(w.streams))
		for i, s := range w.streams {
			modes[i] = cipher.NewCBCEncrypter(value(aes.NewCipher(s.Key)), s.IV)
		}
		return repeat(func() {
			for i, m := range modes {
				m.CryptBlocks(w.streams[i].Dst, w.streams[i].Src)
			}
		})
	})
	c.batch = true
	c.newWork = func(msgs [][]byte) work {
		w := cipherWork(int(k))(messages(len(msgs), len(msgs[0])))
		for i, dst := range messages(len(msgs), len(msgs[0])) {
			w.streams[i].Dst = dst
		}
		return w
	}
	return c
}

// encryptManyIVCall starts every message from an IV of its own, as the peer does with SetIV.
func (k aesKeySize) encryptManyIVCall() call {
	type mode interface {
		cipher.BlockMode
		SetIV(iv []byte)
	}
	c := k.call("EncryptManyIV", native.CBCEncrypt, func(w work) func(int) {
		jobs := jobsFor(w)
		ivs := statesFor(w, func(s native.Stream) [aes.BlockSize]byte { return [aes.BlockSize]byte(s.IV) })
		return repeat(func() { aescbc.EncryptManyIV(jobs, ivs) })
	}, eachState(func(s native.Stream) mode {
		return cipher.NewCBCEncrypter(value(aes.NewCipher(s.Key)), s.IV).(mode)
	}, func(m mode, s *native.Stream) {
		m.SetIV(s.IV)
		m.CryptBlocks(s.Dst, s.Src)
	}))
	c.batch = true
	return c
}

// ourLoop is what a small batch must not lose to.
var ourLoop = peer{name: "our CryptBlocks in a loop", kind: results.ForScale,
	prepare: eachState(newEncrypter, func(e *aescbc.Encrypter, s *native.Stream) { e.CryptBlocks(s.Dst, s.Src) })}

// setUpCall prepares both directions, from one key or, as TLS, SSH and IPsec do, from two.
// As proof it then encrypts the message, which is empty when timed.
func (k aesKeySize) setUpCall(keys int) call {
	type pair struct {
		e aescbc.Encrypter
		d aescbc.Decrypter
	}
	name, id, last := "CBC set-up", native.CBCSetUp, (keys-1)*int(k)
	if keys == 2 {
		name, id = "CBC set-up with two keys", native.CBCSetUpTwoKeys
	}
	c := k.call(name, id,
		eachState(func(native.Stream) *pair { return new(pair) }, func(p *pair, s *native.Stream) {
			must(p.e.Init(s.Key[:k], s.IV))
			must(p.d.Init(s.Key[last:], s.IV))
			if len(s.Src) > 0 {
				p.e.CryptBlocks(s.Dst, s.Src)
			}
		}),
		eachState(func(native.Stream) *[2]cipher.BlockMode { return new([2]cipher.BlockMode) }, func(modes *[2]cipher.BlockMode, s *native.Stream) {
			block := value(aes.NewCipher(s.Key[:k]))
			if modes[0] = cipher.NewCBCEncrypter(block, s.IV); keys == 2 {
				block = value(aes.NewCipher(s.Key[last:]))
			}
			modes[1] = cipher.NewCBCDecrypter(block, s.IV)
			if len(s.Src) > 0 {
				modes[0].CryptBlocks(s.Dst, s.Src)
			}
		}))
	c.newWork = cipherWork(keys * int(k))
	return c
}

// blockCall gives NewCipher's block, and crypto/aes's, to op.
func (k aesKeySize) blockCall(name string, op func(cipher.Block, *native.Stream)) call {
	use := func(newCipher newCipherFunc) contender {
		return eachState(func(s native.Stream) cipher.Block { return value(newCipher(s.Key)) }, op)
	}
	c := k.call(name, "", use(aescbc.NewCipher), use(aes.NewCipher))
	c.peers[0].name = "crypto/aes"
	return c
}

func (k aesKeySize) oneBlockCalls() []call {
	return []call{
		k.blockCall("Block.Encrypt", func(b cipher.Block, s *native.Stream) { b.Encrypt(s.Dst, s.Src) }),
		k.blockCall("Block.Decrypt", func(b cipher.Block, s *native.Stream) { b.Decrypt(s.Dst, s.Src) }),
	}
}

func (k aesKeySize) ctrCall() call {
	return k.blockCall("NewCTR+XORKeyStream", func(b cipher.Block, s *native.Stream) {
		cipher.NewCTR(b, s.IV).XORKeyStream(s.Dst, s.Src)
	})
}

func (k aesKeySize) gcmCall() call {
	return k.blockCall("NewGCM+Seal", func(b cipher.Block, s *native.Stream) {
		gcm := value(cipher.NewGCM(b))
		copy(s.Dst, gcm.Seal(nil, s.IV[:gcm.NonceSize()], s.Src, nil))
	})
}

// newCipherCall starts from the key each time, as a program does that keeps no block.
func (k aesKeySize) newCipherCall(name string, op func(cipher.Block, *native.Stream)) call {
	use := func(newCipher newCipherFunc) contender {
		return eachState(func(native.Stream) newCipherFunc { return newCipher }, func(newCipher newCipherFunc, s *native.Stream) {
			op(value(newCipher(s.Key)), s)
		})
	}
	c := k.call("NewCipher+"+name, "", use(aescbc.NewCipher), use(aes.NewCipher))
	c.peers[0].name = "crypto/aes"
	return c
}

func (k aesKeySize) freshCBCCall() call {
	return k.newCipherCall("CBC encrypt", func(b cipher.Block, s *native.Stream) {
		cipher.NewCBCEncrypter(b, s.IV).CryptBlocks(s.Dst, s.Src)
	})
}

func (k aesKeySize) freshCTRCall() call {
	return k.newCipherCall("CTR", func(b cipher.Block, s *native.Stream) { cipher.NewCTR(b, s.IV).XORKeyStream(s.Dst, s.Src) })
}
