package aesgen

import (
	"github.com/hotpath/hotpath/dev/gen/a64"
	"github.com/hotpath/hotpath/dev/gen/emit"
)

func arm64Files() []emit.File {
	a := arm{new(a64.Asm)}
	a.expandKey()
	a.invertKey()
	a.encryptStream()
	a.decryptStream()
	for _, lanes := range []int{2, 4, 8} {
		a.encryptLanes(lanes)
	}
	a.prefetchJobs()
	a.prefetchMessages()
	return a.Files("aescbc/kernels")
}

// arm emits code for the Armv8 cryptography extension. Its AESE adds the key
// first and leaves MixColumns to AESMC. Most cores fuse the two if they are
// adjacent and work on one register, so nothing is ever put between them.
type arm struct{ *a64.Asm }

func (a arm) load(from string, v a64.V) { a.Op("FMOVQ", from, v.F()) }
func (a arm) store(v a64.V, to string)  { a.Op("FMOVQ", v.F(), to) }
func (a arm) xor(x, y, dst a64.V)       { a.Vec("VEOR", "B16", x, y, dst) }

func (a arm) encryptRound(key, state a64.V, mix bool) {
	a.Vec("AESE", "B16", key, state)
	if mix {
		a.Vec("AESMC", "B16", state, state)
	}
}

func (a arm) decryptRound(key, state a64.V, mix bool) {
	a.Vec("AESD", "B16", key, state)
	if mix {
		a.Vec("AESIMC", "B16", state, state)
	}
}

// eachKeySize emits a body for each number of rounds, and a branch to the
// right one. A body must not fall through its end.
func (a arm) eachKeySize(rounds a64.R, body func(rounds int, label func(string) string)) {
	a.Op("CMP", a64.Imm(12), rounds)
	a.Op("BEQ", "aes192")
	a.Op("BHI", "aes256")
	for _, n := range []int{10, 12, 14} {
		name := numbered("aes", 32*(n-6))
		a.Label(name)
		body(n, func(part string) string { return name + part })
	}
}

func (a arm) wordTable(name string, words []uint32) string {
	wide := make([]uint64, len(words))
	for i, w := range words {
		wide[i] = uint64(w)
	}
	return a.Table(name, 4, wide)
}

// expandKey follows the amd64 kernel, with AESE and a zero key as SubWord.
func (a arm) expandKey() {
	const (
		s, key, rounds, constants, shuffle             a64.R = 0, 1, 2, 3, 4
		low, high, word, scratch, rotate, zero, addend a64.V = 0, 1, 2, 3, 4, 5, 6
	)
	constantTable := a.wordTable("roundConstants", roundConstants())
	rotatedWord1 := a.wordTable("rotatedWord1", spreadWord(1, 1))
	rotatedWord3 := a.wordTable("rotatedWord3", spreadWord(3, 1))

	a.Begin(expandKeyFunc, 0, 32)
	a.Op("MOVD", "s+0(FP)", s)
	a.Op("MOVD", "key_base+8(FP)", key)
	a.Op("MOVD", "key_len+16(FP)", rounds)
	a.Op("LSR", a64.Imm(2), rounds)
	a.Op("ADD", a64.Imm(6), rounds)
	a.Op("MOVD", constantTable, constants)
	a.xor(zero, zero, zero)
	a.load(key.At(0), low)
	a.store(low, s.At(roundKey(0)))

	advance := func(x a64.V) {
		for _, shift := range []int{4, 8} {
			a.Vec("VEXT", "B16", a64.Imm(blockSize-shift), x, zero, scratch)
			a.xor(scratch, x, x)
		}
		a.xor(word, x, x)
	}
	a.eachKeySize(rounds, func(n int, _ func(string) string) {
		keySize := 4 * (n - 6)
		newest, moveHigh, rotation := high, "FMOVQ", rotatedWord3
		switch keySize {
		case 16:
			newest = low
		case 24:
			moveHigh, rotation = "FMOVD", rotatedWord1
		}
		a.Op("MOVD", rotation, shuffle)
		a.load(shuffle.At(0), rotate)
		for step := 0; (step+1)*keySize <= n*blockSize; step++ {
			if newest == high {
				if step == 0 {
					a.Op(moveHigh, key.At(16), high.F())
				} else {
					a.Op("VDUP", low.As("S[3]"), word.As("S4"))
					if keySize == 32 {
						a.encryptRound(zero, word, false)
					}
					advance(high)
				}
				a.Op(moveHigh, high.F(), s.At(streamKeys+step*keySize+16))
			}
			a.load(constants.At(step*blockSize), addend)
			a.Vec("VTBL", "B16", rotate, a64.List("B16", newest), word)
			a.encryptRound(zero, word, false)
			a.xor(addend, word, word)
			advance(low)
			a.store(low, s.At(streamKeys+(step+1)*keySize))
		}
		a.Op("RET")
	})
}

func (a arm) invertKey() {
	const s, rounds a64.R = 0, 1
	a.Begin(invertKeyFunc, 0, 16)
	a.Op("MOVD", "s+0(FP)", s)
	a.Op("MOVD", "rounds+8(FP)", rounds)
	a.eachKeySize(rounds, func(n int, _ func(string) string) {
		for r := 1; r < n; r++ {
			a.load(s.At(roundKey(r)), a64.V(r))
		}
		for r := 1; r < n; r++ {
			a.Vec("AESIMC", "B16", a64.V(r), a64.V(r))
			a.store(a64.V(r), s.At(roundKey(r)))
		}
		a.Op("RET")
	})
}
