package aesgen

import (
	"bytes"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/x86"
)

// A message's end has at most endBlocks, and one only if that is all.
const frontStep, endBlocks = 8 * blockSize, 9

// openMessagesUnmasked is openMessages for registers without masks. It decrypts
// a message's end first, in one step of just that many blocks, and stores it once
// it knows the padding. The rest is a stream of whole steps.
func (v vectors) openMessagesUnmasked() {
	v.Begin(openFunc(v.suffix))
	one := v.oneBlock()
	args := streamArgs{s: reg.RAX, rounds: reg.RBX, dst: reg.RDI, src: reg.RSI, n: reg.R14, topKey: indexed(reg.RAX, reg.R8, streamKeys)}
	order, count, bit, left, msg := reg.R9, reg.R10, reg.R11, reg.R12, reg.R13
	padding, x, y := reg.RCX, reg.RDX, reg.R15
	end := one.regs(0, endBlocks) // the last block first
	last, key, spread, scratch := end[0], one.reg(endBlocks), one.reg(endBlocks+1), one.reg(endBlocks+2)
	iv := v.reg(endBlocks + 3)
	constant := func(name string, data []byte, dst reg.Register) { one.move(x86.Table(v.Asm, name, data), dst) }

	v.Load(v.Param("order").Base(), order)
	v.Load(v.Param("order").Len(), count)
	v.Load(v.Param("rounds"), args.rounds)
	v.IMUL3Q(imm(blockSize), args.rounds, args.topKey.Index)
	v.MOVQ(imm(1), bit)
	v.XORQ(left, left)

	v.nextMessage(order, reg.RBX, msg, args.s, args.n, blockSize)
	v.MOVQ(at(msg, messageSrc), args.src)
	v.MOVQ(at(msg, messageNonce), x)
	v.broadcast(at(x, 0), iv)
	v.TESTQ(args.n, args.n)
	v.JE(label("end1"))
	front := y
	v.LEAQ(at(args.n, -blockSize), front)
	v.ANDQ(imm(-frontStep), front)
	v.LEAQ(indexed(args.src, front, -blockSize), padding)
	v.CMOVQNE(padding, x)
	v.MOVQ(args.n, padding)
	v.SUBQ(front, padding)
	var choose func(least, most int)
	choose = func(least, most int) {
		if least == most {
			v.decryptEnd(args, end[:least], at(x, 0), key)
			return
		}
		middle := (least + most) / 2
		v.CMPQ(padding, imm(middle*blockSize))
		v.JAE(label(numbered("above", middle)))
		choose(least, middle)
		v.Label(numbered("above", middle))
		choose(middle+1, most)
	}
	choose(2, endBlocks)
	choose(1, 1)
	v.Label("decrypted")

	v.Comment("The last byte counts the padding, and no byte that differs from it may lie so near the end.")
	constant("lastByte", bytes.Repeat([]byte{blockSize - 1}, blockSize), key)
	one.move(last, spread)
	one.shuffle(key, spread)
	one.move(spread, key)
	one.binary(v.PCMPEQB, unmasked(v.VPCMPEQB), last, key)
	one.topBits(key, x.As32())
	one.lowWord(spread, padding.As32())
	v.MOVBLZX(padding.As8(), padding.As32())
	v.XORQ(imm(1<<blockSize-1), x)
	v.SHLQ(reg.CL, x)
	v.leaveIfWronglyPadded(x, padding, args.dst)
	v.lengthenDst(msg, args.n, blockSize, padding, args.dst, x)

	v.TESTQ(args.n, args.n)
	v.JE(label("nextByte"))
	v.Comment("The last store overlaps the one before. A shuffle gives zero for an index whose top bit is set.")
	v.LEAQ(indexed(args.dst, args.n, 0), x)
	one.move(end[1], at(x, -blockSize))
	constant("bytePositions", bytePositions, scratch)
	one.binary(v.PSUBB, unmasked(v.VPSUBB), spread, scratch)
	one.shuffle(scratch, last)
	constant("topBits", bytes.Repeat([]byte{0x80}, blockSize), key)
	one.xor(key, scratch)
	one.shuffle(scratch, end[1])
	one.xor(end[1], last)
	v.NEGQ(padding)
	one.move(last, indexed(x, padding, 0))
	v.SUBQ(front, args.n)
	for i := 2; i < endBlocks; i++ {
		v.CMPQ(args.n, imm(i*blockSize))
		v.JB(label("stored"))
		one.move(end[i], at(x, -i*blockSize))
	}
	v.Label("stored")
	v.TESTQ(front, front)
	v.JE(label("next"))
	v.MOVQ(front, args.n)
	v.move(iv, v.reg(decryptCarry))
	v.decryptSteps(args, frontStep)
	v.endMessages(order, count, bit, left)

	v.Comment("A message of one block has nothing to overlap.")
	v.Label("oneByte")
	one.lowWord(last, x.As32())
	v.MOVB(x.As8(), at(args.dst, 0))
	one.binary(v.PSRLDQ, v.VPSRLDQ, operand.U8(1), last)
	v.INCQ(args.dst)
	v.INCQ(padding)
	v.Label("nextByte")
	v.CMPQ(padding, imm(blockSize))
	v.JB(label("oneByte"))
	v.JMP(label("next"))
}

// decryptEnd decrypts the blocks from args.n backwards, and jumps to "decrypted".
func (v vectors) decryptEnd(args streamArgs, states []reg.Register, before operand.Mem, key reg.Register) {
	one, name := v.oneBlock(), numbered("end", len(states))
	block := func(i int) operand.Mem { return indexed(args.src, args.n, -i*blockSize) }
	apply := func(op func(key, state operand.Op), from operand.Mem) {
		one.move(from, key)
		for _, state := range states {
			op(key, state)
		}
	}
	v.Label(name)
	for i, state := range states {
		one.move(block(i), state)
	}
	apply(one.xor, args.topKey)
	v.decryptRounds(args.rounds, name, func(r int) { apply(one.decryptRound, at(args.s, roundKey(r))) })
	apply(one.decryptLast, at(args.s, roundKey(0)))
	for i, state := range states[:len(states)-1] {
		one.xorUnaligned(block(i+1), state, key)
	}
	one.xorUnaligned(before, states[len(states)-1], key)
	v.JMP(label("decrypted"))
}

func (v vectors) topBits(src, dst reg.Register) {
	if v.vex {
		v.VPMOVMSKB(src, dst)
	} else {
		v.PMOVMSKB(src, dst)
	}
}

func (v vectors) lowWord(src, dst reg.Register) {
	if v.vex {
		v.VMOVD(src, dst)
	} else {
		v.PEXTRD(operand.U8(0), src, dst)
	}
}
