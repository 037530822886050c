package aesgen

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/x86"
)

// expandKey emits the key schedule of FIPS 197, section 5.2, four words at a
// time. With one word in all four columns ShiftRows changes nothing, so
// AESENCLAST is SubWord and the addition of the round constant; it is several
// times faster than AESKEYGENASSIST on many processors.
//
// With inverse, it does invertKey's work too, and stores most keys only once.
func (v vectors) expandKey(inverse bool) {
	constants := x86.Table(v.Asm, "roundConstants", roundConstants())
	rotatedWord1 := x86.Table(v.Asm, "rotatedWord1", spreadWord(1, 1))
	rotatedWord3 := x86.Table(v.Asm, "rotatedWord3", spreadWord(3, 1))

	f := expandKeyFunc
	if inverse {
		f.Name, f.Doc = "expandInverseKey", "does the work of expandKey and then invertKey."
	}
	if v.vex {
		f.Name += v.suffix
	}
	v.Begin(f)
	s, key, length := reg.RAX, reg.RBX, reg.RCX
	low, high, word, scratch, rotate := reg.X0, reg.X1, reg.X2, reg.X3, reg.X4
	v.Load(v.Param("s"), s)
	v.Load(v.Param("key").Base(), key)
	v.Load(v.Param("key").Len(), length)

	// compute is binary, but leaves its second operand alone.
	compute := func(legacy func(a, b operand.Op), vex func(...operand.Op), a, b, dst operand.Op) {
		if v.vex {
			vex(a, b, dst)
		} else {
			v.move(b, dst)
			legacy(a, dst)
		}
	}
	// advance makes each word of x the sum of itself, those before it and word.
	advance := func(x reg.Register) {
		for _, shift := range []operand.U8{4, 8} {
			compute(v.PSLLDQ, func(ops ...operand.Op) { v.VPSLLDQ(ops[0], ops[1], ops[2]) }, shift, x, scratch)
			v.xor(scratch, x)
		}
		v.xor(word, x)
	}
	advanceLow := func(newest reg.Register, step int) {
		compute(v.PSHUFB, v.VPSHUFB, rotate, newest, word)
		var constant operand.Op = constants.Offset(step * blockSize)
		if !v.vex {
			v.move(constant, scratch)
			constant = scratch
		}
		v.encryptLast(constant, word)
		advance(low)
	}
	spreadLow := func() {
		if v.vex {
			v.VPSHUFD(operand.U8(0xff), low, word)
		} else {
			v.PSHUFD(operand.U8(0xff), low, word)
		}
	}
	store := func(x reg.Register, r, rounds int) {
		if inverse && r < rounds {
			v.VAESIMC(x, scratch)
			x = scratch
		}
		v.move(x, at(s, roundKey(r)))
	}
	moveHalf := v.MOVQ
	if v.vex {
		moveHalf = v.VMOVQ
	}

	v.move(at(key, 0), low)
	v.move(low, at(s, roundKey(0)))
	v.move(rotatedWord3, rotate)
	v.CMPQ(length, imm(24))
	v.JE(label("aes192"))
	v.JA(label("aes256"))
	if v.vex {
		v.expand128(low, func(key reg.Register, r int) { store(key, r, 10) })
	} else {
		for step := range 10 {
			advanceLow(low, step)
			store(low, step+1, 10)
		}
	}
	v.RET()

	v.Label("aes192")
	v.move(rotatedWord1, rotate)
	moveHalf(at(key, 16), high)
	for step := range 8 {
		if step > 0 {
			spreadLow()
			advance(high)
		}
		moveHalf(high, at(s, streamKeys+24*step+16))
		advanceLow(high, step)
		v.move(low, at(s, streamKeys+24*(step+1)))
	}
	for r := 1; inverse && r < 12; r++ { // these keys straddle the steps
		v.move(at(s, roundKey(r)), low)
		store(low, r, 12)
	}
	v.RET()

	v.Label("aes256")
	v.move(at(key, 16), high)
	for step := range 7 {
		if step > 0 {
			spreadLow()
			v.xor(scratch, scratch)
			v.encryptLast(scratch, word)
			advance(high)
		}
		store(high, 2*step+1, 14)
		advanceLow(high, step)
		store(low, 2*step+2, 14)
	}
	v.RET()
}

// expand128 emits AES-128's schedule with nothing but AESENCLAST on the chain.
// It overwrites X5 to X14, and calls store with each later round key.
//
// The last words b of the round keys obey b[r+1] = SubWord(RotWord(b[r])) +
// constant + b[r-3]. Kept rotated back r times, they need no RotWord, and four
// rotations are none. The other words are sums of these: with d[r] = b[r] + b[r-1]
// in the even words, round key r is d[r] + the low half of d[r-2].
func (v vectors) expand128(first reg.Register, store func(key reg.Register, r int)) {
	chain, sums, t, previous, current := v.regs(5, 4), v.regs(9, 3), v.reg(12), v.reg(13), v.reg(14)
	spread := func(src reg.Register, word, rotation int, dst reg.Register) {
		v.VPSHUFB(x86.Table(v.Asm, fmt.Sprintf("word%dRotated%d", word, rotation), spreadWord(word, rotation)), src, dst)
	}
	addShifted := func(words int, src, dst reg.Register) {
		v.VPSRLDQ(operand.U8(4*words), src, current)
		v.VPXOR(current, src, dst)
	}
	// The schedule runs backwards too, which gives b and d for the rounds before 0.
	addShifted(2, first, t)
	v.move(current, sums[0])
	addShifted(1, t, chain[1])
	spread(chain[1], 0, 3, chain[1])
	spread(first, 3, 0, chain[0])
	spread(t, 1, 2, chain[2])
	addShifted(1, first, t)
	spread(t, 2, 1, chain[3])
	v.VPSRLDQ(operand.U8(4), t, sums[2])
	v.VPSRLQ(operand.U8(32), chain[0], previous)

	constants := roundConstants()
	for i := range constants {
		constants[i] <<= 8 * ((i/4 + 1) % 4)
	}
	rotatedConstants := x86.Table(v.Asm, "rotatedConstants", constants)
	advance := func(r int) {
		v.xor(rotatedConstants.Offset((r-1)*blockSize), chain[r%4])
		v.VAESENCLAST(chain[r%4], chain[(r-1)%4], chain[r%4])
	}
	advance(1)
	for r := 1; r <= 10; r++ {
		if r < 10 {
			advance(r + 1)
		}
		b := chain[r%4]
		if r%4 != 0 {
			spread(b, 0, r%4, current)
			b = current
		}
		v.VPXOR(previous, b, sums[r%3])
		if r < 10 {
			v.VPSRLQ(operand.U8(32), b, previous)
		}
		v.VMOVQ(sums[(r+1)%3], t)
		v.xor(sums[r%3], t)
		store(t, r)
	}
}

// invertKey emits the change of keys for the equivalent inverse cipher of
// FIPS 197, section 5.3.5.
func (v vectors) invertKey() {
	v.Begin(invertKeyFunc)
	s, rounds, key := reg.RAX, reg.RBX, reg.X0
	v.Load(v.Param("s"), s)
	v.Load(v.Param("rounds"), rounds)
	invert := func(r int) {
		v.move(at(s, roundKey(r)), key)
		v.AESIMC(key, key)
		v.move(key, at(s, roundKey(r)))
	}
	for r := 1; r <= sharedRounds; r++ {
		invert(r)
	}
	v.longKeyRounds(rounds, "invert", invert)
	v.RET()
}
