package aesgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

func openFunc(suffix string) emit.Func {
	return emit.Func{
		Name:      "open" + suffix,
		Signature: "func(msgs *Message, order []uint8, keyOffset int, rounds int) (left uint32)",
		Doc: "appends its plaintext to the Dst of each genuine message that order lists, 1 to 32\n" +
			"of them. It leaves alone one that is longer than maxSpan, is wrongly padded, lacks\n" +
			"the room or has no key of those rounds at keyOffset, and sets its bit in left.",
	}
}

// openMessages emits the decryption of whole genuine messages. It goes through
// each backwards, a register at a time, so that it knows the padding before it
// stores anything. No step waits for another, so the processor overlaps messages.
func (v vectors) openMessages() {
	v.Begin(openFunc(v.suffix))
	order, count, bit, left, rounds := reg.R8, reg.R9, reg.R10, reg.R11, reg.R12
	msg, s, src, dst, offset := reg.RBX, reg.R13, reg.RSI, reg.RDI, reg.R15
	padding, x, y := reg.RCX, reg.RAX, reg.RDX
	state, previous, key, iv, positions := v.reg(0), v.reg(1), v.reg(2), v.reg(3), v.reg(4)
	firstPositions, step, oneBlock := v.reg(5), v.reg(6), v.reg(7)
	inside, chained := reg.K1, reg.K2

	v.Load(v.Param("order").Base(), order)
	v.Load(v.Param("order").Len(), count)
	v.Load(v.Param("rounds"), rounds)
	v.MOVQ(imm(1), bit)
	v.XORQ(left, left)
	v.move(x86.Table(v.Asm, "wordPositions", []uint64{0, 8, 16, 24, 32, 40, 48, 56}), firstPositions)
	v.MOVQ(imm(v.size()), x)
	v.VPBROADCASTQ(x, step)
	v.MOVQ(imm(blockSize), x)
	v.VPBROADCASTQ(x, oneBlock)

	// decrypt sets state to the plaintext at offset, which may start before the message.
	decrypt := func(name string) {
		const notLess = operand.U8(5)
		v.VPMOVQ2M(positions, inside)
		v.KNOTB(inside, inside)
		v.VPCMPQ(notLess, oneBlock, positions, chained)
		v.VMOVDQU64_Z(indexed(src, offset, 0), inside, state)
		v.move(iv, previous)
		v.VMOVDQU64(indexed(src, offset, -blockSize), chained, previous)
		v.broadcast(indexed(s, y, streamKeys), key)
		v.xor(key, state)
		v.decryptRounds(rounds, name, func(r int) {
			v.broadcast(at(s, roundKey(r)), key)
			v.decryptRound(key, state)
		})
		v.broadcast(at(s, roundKey(0)), key)
		v.decryptLast(key, state)
		v.xor(previous, state)
	}

	v.nextMessage(order, rounds, msg, s, offset, v.size())
	v.MOVQ(at(msg, messageSrc), src)
	v.MOVQ(at(msg, messageNonce), x)
	v.broadcast(at(x, 0), iv)
	v.IMUL3Q(imm(blockSize), rounds, y)
	v.VPBROADCASTQ(offset, positions)
	v.VPADDQ(firstPositions, positions, positions)
	decrypt("end")

	v.Comment("The last byte counts the padding, and no byte that differs from it may lie so near the end.")
	const differs = operand.U8(4)
	last, spread := v.lowest(previous), v.lowest(key)
	v.VEXTRACTI32X4(operand.U8(3), state, last)
	v.VPEXTRB(operand.U8(blockSize-1), last, padding.As32())
	v.VPBROADCASTB(padding.As32(), spread)
	v.VPCMPB(differs, spread, last, chained)
	v.KMOVW(chained, x.As32())
	v.SHLXQ(padding, x, x)
	v.leaveIfWronglyPadded(x, padding, dst)
	v.lengthenDst(msg, offset, v.size(), padding, dst, x)

	v.Comment("Store the bytes between the start of the message and the padding.")
	v.MOVQ(imm(-1), x)
	v.SHRXQ(padding, x, x)
	v.XORQ(padding, padding)
	v.MOVQ(offset, y)
	v.NEGQ(y)
	v.CMOVQGT(y, padding)
	v.SHRXQ(padding, x, x)
	v.SHLXQ(padding, x, x)
	v.KMOVQ(x, inside)
	v.VMOVDQU8(state, inside, indexed(dst, offset, 0))
	v.TESTQ(offset, offset)
	v.JLE(label("next"))
	v.IMUL3Q(imm(blockSize), rounds, y)

	v.Label("earlier")
	v.SUBQ(imm(v.size()), offset)
	v.VPSUBQ(step, positions, positions)
	decrypt("earlier")
	v.VMOVDQU64(state, inside, indexed(dst, offset, 0))
	v.TESTQ(offset, offset)
	v.JG(label("earlier"))
	v.endMessages(order, count, bit, left)
}

// nextMessage finds a message and its key, and the offset of its last size bytes
// of ciphertext. It overwrites AX first.
func (v vectors) nextMessage(order reg.Register, rounds reg.GPPhysical, msg, s, offset reg.Register, size int) {
	v.Label("message")
	v.MOVBQZX(at(order, 0), msg)
	v.IMUL3Q(imm(messageSize), msg, msg)
	v.ADDQ(v.Load(v.Param("msgs"), reg.RAX), msg)
	v.Load(v.Param("keyOffset"), s)
	v.ADDQ(at(msg, messageKey), s)
	v.CMPB(at(s, streamRounds), rounds.As8())
	v.JNE(label("leave"))
	v.Comment("The tag has four bytes for each round after the sixth.")
	v.IMUL3Q(imm(-4), rounds, offset)
	v.ADDQ(at(msg, messageSrc+sliceLen), offset)
	v.ADDQ(imm(4*6-size), offset)
	v.CMPQ(offset, imm(maxSpan-size))
	v.JG(label("leave"))
}

// leaveIfWronglyPadded takes in x a bit for each byte of the last block that
// differs from the count of padding, shifted left by that count.
func (v vectors) leaveIfWronglyPadded(x, padding, scratch reg.Register) {
	v.SHRQ(operand.U8(blockSize), x)
	v.LEAQ(at(padding, -1), scratch)
	v.SHRQ(operand.U8(4), scratch)
	v.ORQ(scratch, x)
	v.JNE(label("leave"))
}

// lengthenDst makes room for offset+size bytes less the padding, and points dst at it.
func (v vectors) lengthenDst(msg, offset reg.Register, size int, padding, dst, x reg.Register) {
	v.MOVQ(at(msg, messageDst+sliceLen), dst)
	v.LEAQ(indexed(dst, offset, size), x)
	v.SUBQ(padding, x)
	v.CMPQ(x, at(msg, messageDst+sliceCap))
	v.JA(label("leave"))
	v.MOVQ(x, at(msg, messageDst+sliceLen))
	v.ADDQ(at(msg, messageDst), dst)
}

// endMessages closes the loop that nextMessage opens, and returns.
func (v vectors) endMessages(order, count, bit reg.Register, left reg.GPPhysical) {
	v.Label("next")
	v.ADDQ(bit, bit)
	v.INCQ(order)
	v.DECQ(count)
	v.JNE(label("message"))
	v.Store(left.As32(), v.Return("left"))
	v.ret()

	v.Label("leave")
	v.ORQ(bit, left)
	v.JMP(label("next"))
}
