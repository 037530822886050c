package blake2gen

import (
	"fmt"

	"github.com/hotpath/hotpath/dev/gen/a64"
	"github.com/hotpath/hotpath/dev/gen/dispatch"
)

// In the scalar arm64 kernel, word x of the working vector is in Rx.
type armScalar struct {
	*a64.Asm
	variant
}

const armState, armBlock, armEnd, armIV, armTemps a64.R = 19, 20, 21, 22, 23

// op emits the form of an instruction that has the variant's word size.
func (k armScalar) op(opcode string, operands ...any) {
	if k.wordSize == 4 {
		opcode += "W"
	}
	k.Op(opcode, operands...)
}

// loadPair and storePair move words i and i+1 of an array.
func (k armScalar) loadPair(array a64.R, i int, dst a64.R) {
	k.op("LDP", array.At(i*k.wordSize), a64.Pair(dst, dst+1))
}

func (k armScalar) storePair(src, array a64.R, i int) {
	k.op("STP", a64.Pair(src, src+1), array.At(i*k.wordSize))
}

func (k armScalar) addMessage(pairs []pair) {
	load := map[int]string{4: "MOVWU", 8: "MOVD"}[k.wordSize]
	for i, p := range pairs {
		k.Op(load, armBlock.At(p.y*k.wordSize), armTemps+a64.R(i))
	}
	for i, p := range pairs {
		k.op("ADD", armTemps+a64.R(i), a64.R(p.x))
	}
}

func (k armScalar) add(pairs []pair) {
	for _, p := range pairs {
		k.op("ADD", a64.R(p.y), a64.R(p.x))
	}
}

// xorRotate rotates both operands, not the result: x is ready early, and the
// rotation of y is part of the XOR, which takes one step off the chain.
func (k armScalar) xorRotate(pairs []pair, bits int) {
	for _, p := range pairs {
		k.op("ROR", a64.Imm(bits), a64.R(p.x))
	}
	for _, p := range pairs {
		k.op("EOR", fmt.Sprintf("%v@>%d", a64.R(p.y), bits), a64.R(p.x))
	}
}

func (v variant) armScalar(a *a64.Asm) dispatch.Kernel {
	iv := a.Table("iv", v.wordSize, v.iv())
	decl, kernel := v.hash.Single("compressScalar", "Scalar")
	a.Begin(decl, 0, 32)
	k := armScalar{a, v}
	a.Op("MOVD", "h+0(FP)", armState)
	a.Op("MOVD", "p_base+8(FP)", armBlock)
	a.Op("MOVD", "p_len+16(FP)", armEnd)
	a.Op("ADD", armBlock, armEnd)
	a.Op("MOVD", iv, armIV)
	for x := 0; x < 8; x += 2 {
		k.loadPair(armState, x, a64.R(x))
	}
	a.Label("block")
	k.loadPair(armState, counterWord, armTemps)
	k.loadPair(armState, counterWord+2, armTemps+2)
	for x := 8; x < 16; x += 2 {
		k.loadPair(armIV, x-8, a64.R(x))
	}
	k.op("ADDS", a64.Imm(v.blockSize()), armTemps)
	k.op("ADC", "ZR", armTemps+1)
	k.storePair(armTemps, armState, counterWord)
	for i := range a64.R(4) {
		k.op("EOR", armTemps+i, 12+i)
	}

	v.emitRounds(k, 4)

	for x := range a64.R(8) {
		k.op("EOR", x+8, x)
	}
	for x := 0; x < 8; x += 2 {
		k.loadPair(armState, x, a64.R(x+8))
	}
	for x := range a64.R(8) {
		k.op("EOR", x+8, x)
	}
	for x := 0; x < 8; x += 2 {
		k.storePair(a64.R(x), armState, x)
	}
	a.Op("ADD", a64.Imm(v.blockSize()), armBlock)
	a.Op("CMP", armEnd, armBlock)
	a.Op("BLO", "block")
	a.Op("RET")
	return kernel
}
