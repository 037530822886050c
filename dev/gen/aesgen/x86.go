package aesgen

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

func amd64Files() []emit.File {
	a := x86.New()
	aesni := vectors{a, "AESNI", 1, false}
	avx := vectors{a, "AVX", 1, true}
	vaes := vectors{a, "VAES", 2, true}
	vaes512 := vectors{a, "VAES512", 4, true}

	aesni.expandKey(false)
	avx.expandKey(false)
	avx.expandKey(true)
	aesni.invertKey()
	aesni.encryptStream()
	aesni.encryptPadded()
	aesni.encryptEnds(2)
	aesni.encryptEnds(4)
	for _, v := range []vectors{aesni, vaes, vaes512} {
		v.decryptStream()
	}
	// A round takes up to four cycles and two start in each, so eight
	// registers fill the pipeline. The narrower kernels serve smaller batches.
	for _, lanes := range []int{2, 4, 8} {
		aesni.encryptDirect(lanes)
	}
	avx.encryptDirect(8)
	for _, v := range []vectors{vaes, vaes512} {
		v.encryptLanes(4)
		v.encryptLanes(8)
	}
	aesni.openMessagesUnmasked()
	vaes.openMessagesUnmasked()
	vaes512.openMessages()
	aesni.prefetchJobs()
	aesni.prefetchMessages()
	return a.Files("aescbc/kernels")
}

// vectors emits instructions on registers of one width. Registers are assigned
// by hand, which keeps BP out of the kernels.
type vectors struct {
	*x86.Asm
	suffix string
	blocks int  // in one register
	vex    bool // false: legacy SSE, whose memory operands must be aligned
}

func (v vectors) size() int { return v.blocks * blockSize }

func (v vectors) registerCount() int {
	if v.blocks == 4 {
		return 32
	}
	return 16
}

// oneBlock returns the emitter of 128-bit instructions that may be mixed with v's.
func (v vectors) oneBlock() vectors {
	v.blocks = 1
	return v
}

func (v vectors) reg(i int) reg.Register {
	spec := map[int]reg.Spec{1: reg.S128, 2: reg.S256, 4: reg.S512}[v.blocks]
	return reg.Vector.Lookup(reg.Index(i), spec)
}

// lowest returns the part of r that holds its first block.
func (v vectors) lowest(r reg.Register) reg.Register { return v.oneBlock().reg(int(r.ID().Index())) }

func (v vectors) regs(first, count int) []reg.Register {
	rs := make([]reg.Register, count)
	for i := range rs {
		rs[i] = v.reg(first + i)
	}
	return rs
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, offset int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: 1, Disp: offset}
}

func imm(n int) operand.Op { return operand.I32(n) }

func label(name string) operand.Op { return operand.LabelRef(name) }

func (v vectors) move(src, dst operand.Op) {
	if v.vex {
		v.VMOVUPS(src, dst)
	} else {
		v.MOVUPS(src, dst)
	}
}

// broadcast loads one block into every part of dst.
func (v vectors) broadcast(src operand.Mem, dst reg.Register) {
	switch v.blocks {
	case 1:
		v.move(src, dst)
	case 2:
		v.VBROADCASTI128(src, dst)
	case 4:
		v.VBROADCASTI32X4(src, dst)
	}
}

func (v vectors) xor(src, dst operand.Op) {
	switch {
	case v.blocks == 4:
		v.VPXORQ(src, dst, dst)
	case v.vex:
		v.VPXOR(src, dst, dst)
	default:
		v.PXOR(src, dst)
	}
}

func (v vectors) xorUnaligned(src operand.Mem, dst, scratch reg.Register) {
	if v.vex {
		v.xor(src, dst)
		return
	}
	v.move(src, scratch)
	v.xor(scratch, dst)
}

func (v vectors) encryptRound(key, state operand.Op) { v.binary(v.AESENC, v.VAESENC, key, state) }
func (v vectors) decryptRound(key, state operand.Op) { v.binary(v.AESDEC, v.VAESDEC, key, state) }

func (v vectors) encryptLast(key, state operand.Op) {
	v.binary(v.AESENCLAST, v.VAESENCLAST, key, state)
}

func (v vectors) decryptLast(key, state operand.Op) {
	v.binary(v.AESDECLAST, v.VAESDECLAST, key, state)
}

func (v vectors) shuffle(indices, dst operand.Op) {
	v.binary(v.PSHUFB, unmasked(v.VPSHUFB), indices, dst)
}

func unmasked(op func(...operand.Op)) func(a, b, c operand.Op) {
	return func(a, b, c operand.Op) { op(a, b, c) }
}

// binary emits the form of an instruction that suits v.
func (v vectors) binary(legacy func(a, b operand.Op), vex func(a, b, c operand.Op), src, dst operand.Op) {
	if v.vex {
		vex(src, dst, dst)
	} else {
		legacy(src, dst)
	}
}

// longKeyRounds emits the rounds between the shared ones and the last, for
// the key sizes that have them.
func (v vectors) longKeyRounds(rounds reg.Register, name string, round func(r int)) {
	done := name + "Last"
	v.CMPQ(rounds, imm(12))
	v.JB(label(done))
	round(10)
	round(11)
	v.CMPQ(rounds, imm(12))
	v.JE(label(done))
	round(12)
	round(13)
	v.Label(done)
}

// transpose loads a square of blocks, one row from each address, and returns
// its columns, and the one of the v.transposeRegisters() of scratch left over.
func (v vectors) transpose(rows []operand.Mem, scratch []reg.Register) (columns []reg.Register, spare reg.Register) {
	t := scratch
	for i, row := range rows {
		v.move(row, t[i])
	}
	switch v.blocks {
	case 2:
		v.VPERM2I128(operand.U8(0x20), t[1], t[0], t[2])
		v.VPERM2I128(operand.U8(0x31), t[1], t[0], t[1])
		return []reg.Register{t[2], t[1]}, t[0]
	case 4:
		const low, high, even, odd = operand.U8(0x44), operand.U8(0xee), operand.U8(0x88), operand.U8(0xdd)
		v.VSHUFI64X2(low, t[1], t[0], t[4])
		v.VSHUFI64X2(high, t[1], t[0], t[1])
		v.VSHUFI64X2(low, t[3], t[2], t[0])
		v.VSHUFI64X2(high, t[3], t[2], t[3])
		v.VSHUFI64X2(even, t[0], t[4], t[2])
		v.VSHUFI64X2(odd, t[0], t[4], t[0])
		v.VSHUFI64X2(even, t[3], t[1], t[4])
		v.VSHUFI64X2(odd, t[3], t[1], t[1])
		return []reg.Register{t[2], t[0], t[4], t[1]}, t[3]
	}
	panic("nothing to transpose")
}

func (v vectors) transposeRegisters() int { return v.blocks + 1 }

func (v vectors) ret() {
	if v.vex {
		v.VZEROUPPER()
	}
	v.RET()
}

func numbered(name string, n int) string { return fmt.Sprint(name, n) }
