package aesgen

import (
	"bytes"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// padLast stores the padded last block of the n bytes at src, in one piece: a
// load of a block that Go had put together would wait for all earlier work. It
// leaves the count of padding in padding, and overwrites x, y and three vectors.
func (v vectors) padLast(name string, src, n, padding, x, y reg.GPPhysical, scratch []reg.Register, to operand.Mem) {
	last, text, shift := scratch[0], scratch[1], scratch[2]
	v.MOVQ(n, y)
	v.ANDQ(imm(blockSize-1), y)
	v.MOVQ(imm(blockSize), padding)
	v.SUBQ(y, padding)
	v.IMUL3L(imm(0x01010101), padding.As32(), x.As32())
	v.MOVQ(x, last)
	v.PSHUFD(operand.U8(0), last, last)
	v.CMPQ(n, imm(blockSize))
	v.JB(label(name + "NextByte"))
	// A shuffle gives zero for an index whose top bit is set.
	v.move(indexed(src, n, -blockSize), text)
	v.LEAQ(x86.Table(v.Asm, "shiftsDown", slices.Concat(bytePositions, bytes.Repeat([]byte{0x80}, blockSize))), x)
	v.move(indexed(x, padding, 0), shift)
	v.xor(last, text)
	v.shuffle(shift, text)
	v.xor(text, last)
	v.JMP(label(name + "Padded"))
	v.Label(name + "Byte")
	v.PSLLDQ(operand.U8(1), last)
	v.PINSRB(operand.U8(0), indexed(src, y, 0), last)
	v.Label(name + "NextByte")
	v.DECQ(y)
	v.JGE(label(name + "Byte"))
	v.Label(name + "Padded")
	v.move(last, to)
}

func (v vectors) encryptPadded() {
	args := v.beginStream(emit.Func{
		Name:      "encryptPadded" + v.suffix,
		Signature: "func(s *stream, rounds int, iv *[16]byte, dst *byte, src *byte, n int)",
		Doc:       "encrypts n bytes and their padding. It leaves iv alone.",
	})
	padding, last := reg.R9, reg.R10
	v.LEAQ(v.AllocLocal(blockSize), last)
	v.padLast("last", reg.RSI, reg.RCX, padding, reg.R11, reg.R12, v.regs(0, 3), at(last, 0))
	v.ADDQ(padding, args.n)
	v.encryptChain(args, func() {
		v.CMPQ(args.n, imm(blockSize))
		v.CMOVQEQ(last, args.src)
	})
	v.RET()
}

// encryptEnds emits the encryption of messages' ends, a few at a time. Lanes that
// are left over repeat the last message, and store the same ciphertext again.
func (v vectors) encryptEnds(lanes int) {
	v.Begin(emit.Func{
		Name:      numbered("encryptEnds", lanes) + v.suffix,
		Signature: "func(msgs *Message, order []uint8, rounds int, span int)",
		Doc: "encrypts the padded last block of each message that order lists, and the span\n" +
			"bytes before it. Each Dst ends in the room for the ciphertext and the tag, and\n" +
			"holds any earlier ciphertext. The keys have those rounds.",
	})
	order, end, rounds, offset := reg.R12, reg.R13, reg.R14, reg.R15
	msg, src, n, padding, x, y := reg.RBX, reg.RSI, reg.RCX, reg.RDI, reg.RAX, reg.RDX
	keys := []reg.Register{reg.R8, reg.R9, reg.R10, reg.R11}
	states, scratch := v.regs(0, lanes), v.regs(lanes, 3)
	// Both buffers' addresses are those of the last block.
	var lasts, srcs, dsts [4]operand.Mem
	for lane := range lanes {
		lasts[lane], srcs[lane], dsts[lane] = v.AllocLocal(blockSize), v.AllocLocal(8), v.AllocLocal(8)
	}
	v.Load(v.Param("order").Base(), order)
	v.ADDQ(order, v.Load(v.Param("order").Len(), end))
	v.Load(v.Param("rounds"), rounds)

	v.Label("messages")
	v.NEGQ(v.Load(v.Param("span"), offset))
	for lane, state := range states {
		v.CMPQ(order, end)
		v.JAE(label(numbered("found", lane)))
		v.MOVBQZX(at(order, 0), msg)
		v.IMUL3Q(imm(messageSize), msg, msg)
		v.ADDQ(v.Load(v.Param("msgs"), x), msg)
		v.INCQ(order)
		v.Label(numbered("found", lane))
		v.MOVQ(at(msg, messageKey), keys[lane])
		v.MOVQ(at(msg, messageSrc), src)
		v.MOVQ(at(msg, messageSrc+sliceLen), n)
		v.padLast(numbered("lane", lane), src, n, padding, x, y, scratch, lasts[lane])
		v.ANDQ(imm(-blockSize), n)
		v.ADDQ(n, src)
		v.MOVQ(src, srcs[lane])
		// The tag has four bytes for each round after the sixth.
		v.IMUL3Q(imm(-4), rounds, x)
		v.ADDQ(at(msg, messageDst+sliceLen), x)
		v.ADDQ(imm(4*6-blockSize), x)
		v.ADDQ(at(msg, messageDst), x)
		v.MOVQ(x, dsts[lane])
		v.LEAQ(indexed(x, offset, -blockSize), x)
		v.ADDQ(offset, n)
		v.CMOVQEQ(at(msg, messageNonce), x)
		v.move(at(x, 0), state)
	}

	v.Label("block")
	withKeys := func(op func(key, state operand.Op), from func(s reg.Register) operand.Mem) {
		for lane, state := range states {
			v.move(from(keys[lane]), scratch[0])
			op(scratch[0], state)
		}
	}
	round := func(r int) {
		withKeys(v.encryptRound, func(s reg.Register) operand.Mem { return at(s, roundKey(r)) })
	}
	v.TESTQ(offset, offset)
	for lane, state := range states {
		v.LEAQ(lasts[lane], x)
		v.CMOVQNE(srcs[lane], x)
		v.move(indexed(x, offset, 0), scratch[1])
		v.xorUnaligned(at(keys[lane], roundKey(0)), scratch[1], scratch[0])
		v.xor(scratch[1], state)
	}
	for r := 1; r <= sharedRounds; r++ {
		round(r)
	}
	v.longKeyRounds(rounds, "block", round)
	v.IMUL3Q(imm(blockSize), rounds, y)
	withKeys(v.encryptLast, func(s reg.Register) operand.Mem { return indexed(s, y, streamKeys) })
	for lane, state := range states {
		v.MOVQ(dsts[lane], x)
		v.move(state, indexed(x, offset, 0))
	}
	v.ADDQ(imm(blockSize), offset)
	v.JLE(label("block"))
	v.CMPQ(order, end)
	v.JB(label("messages"))
	v.RET()
}
