package blake2gen

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// An x86Short kernel computes whole digests of messages that fit in a block and
// continue one state. Masked loads pad them, and the digests go straight to their
// places. Staging those and the states in Go takes longer than the rounds.
type x86Short struct {
	x86Lanes
	row func(int) operand.Mem // a register's worth of the frame
}

// A masked load covers at most one piece of a block.
const pieceSize = 64

var (
	shortState, shortMessages = operand.Mem{Base: reg.RAX}, reg.RSI
	// shortLast is the index of the last message, which idle lanes repeat.
	shortLast, shortLane = reg.RBX, reg.RDX
)

func (k *x86Short) message(word int) reg.VecPhysical { return k.regs[16+word] }

func (k *x86Short) addMessage(pairs []pair) {
	for _, p := range pairs {
		k.vec.Add(k.message(p.y), k.regs[p.x], k.regs[p.x])
	}
}

func (v variant) x86Short(vec x86.Vector, name string) {
	vec.Begin(emit.Func{
		Name:      name,
		Signature: "func(s *state, msgs *[]byte, count int, longest int, digests *byte, size int)",
		Doc: fmt.Sprintf("writes the digests of 1 to %d messages, each the last block after s, whose\n", vec.Lanes()) +
			"flags are set. The digests' size is a multiple of 16.",
	})
	k := &x86Short{x86Lanes: x86Lanes{vec: vec, variant: v, groups: 1, regs: vec.Registers(), allocation: newAllocation(16, nil)}}
	k.row = vec.AlignedFrame(reg.RDI, vec.Lanes()*v.blockSize()/vec.Bytes)
	vec.Load(vec.Param("s"), shortState.Base)
	vec.Load(vec.Param("msgs"), shortMessages)
	vec.DECQ(vec.Load(vec.Param("count"), shortLast))
	k.loadMessages()
	k.start()
	v.emitRounds(k, k.interleave())
	k.storeDigests()
	vec.VZEROUPPER()
	vec.RET()
}

// selectLane sets shortLane to the index of a lane's message.
func (k *x86Short) selectLane(lane int) {
	k.vec.MOVQ(operand.U32(lane), shortLane)
	k.vec.CMPQ(shortLane, shortLast)
	k.vec.CMOVQHI(shortLast, shortLane)
}

// header returns the address of the slice header of a lane's message.
func (k *x86Short) header(lane int) operand.Mem {
	k.selectLane(lane)
	k.vec.LEAQ(operand.Mem{Base: shortLane, Index: shortLane, Scale: 2}, shortLane)
	return operand.Mem{Base: shortMessages, Index: shortLane, Scale: 8}
}

// loadMessages fills the message registers, and leaves the lengths in word 15's.
func (k *x86Short) loadMessages() {
	vec, lengths, t := k.vec, k.regs[15], k.regs[0]
	data, length, ones, zero := reg.R8, reg.R9, reg.R10, reg.R11
	vec.MOVQ(operand.I32(-1), ones)
	vec.XORQ(zero, zero)
	for offset := 0; offset < k.blockSize(); offset += pieceSize {
		first := offset / k.wordSize
		if offset > 0 {
			for word := first; word < 16; word++ {
				vec.Xor(k.message(word).AsX(), k.message(word).AsX(), k.message(word).AsX())
			}
			vec.CMPQ(vec.Load(vec.Param("longest"), length), operand.U8(offset))
			vec.JLE(operand.LabelRef("loaded"))
		}
		row := func(lane int) operand.Mem { return k.row(0).Offset(lane*k.blockSize() + offset) }
		for lane := range vec.Lanes() {
			header := k.header(lane)
			vec.MOVQ(header, data)
			vec.MOVQ(header.Offset(8), length)
			if offset == 0 {
				vec.Broadcast(header.Offset(8), t)
				vec.VALIGND(operand.U8(k.wordSize/4), lengths, t, lengths)
			} else {
				vec.SUBQ(operand.U8(offset), length)
				vec.CMOVQLT(zero, length)
			}
			vec.BZHIQ(length, ones, length)
			for at := 0; at < pieceSize; at += vec.Bytes {
				if at > 0 {
					vec.SHRQ(operand.U8(vec.Bytes), length)
				}
				vec.KMOVQ(length, reg.K1)
				vec.VMOVDQU8_Z(operand.Mem{Base: data, Disp: offset + at}, reg.K1, t)
				vec.Move(t, row(lane).Offset(at))
			}
		}
		vec.Gather(row, pieceSize, k.regs[:15], func(word int, r reg.VecPhysical) { vec.Move(r, k.message(first+word)) })
	}
	if k.blockSize() > pieceSize {
		vec.Label("loaded")
	}
}

func (k *x86Short) stateWord(i int) operand.Mem { return shortState.Offset(i * k.wordSize) }

// start sets the working vector.
func (k *x86Short) start() {
	vec, r := k.vec, k.regs
	lengths, low, t := r[15], r[12], r[0]
	vec.Broadcast(k.stateWord(counterWord), t)
	vec.Add(lengths, t, low)
	k.carry(t, low, t)
	vec.AddWord(k.stateWord(counterWord+1), t, r[13], nil)
	vec.Broadcast(k.stateWord(counterWord+2), r[14])
	vec.Broadcast(k.stateWord(counterWord+3), r[15])
	for x := 12; x < 16; x++ {
		vec.Broadcast(k.x86Constant(vec.Asm, x-8), t)
		vec.Xor(t, r[x], r[x])
	}
	for x := range 4 {
		vec.Broadcast(k.x86Constant(vec.Asm, x), r[8+x])
	}
	for x := range 8 {
		vec.Broadcast(k.stateWord(x), r[x])
	}
}

func (k *x86Short) storeDigests() {
	const chunk = 16
	vec, digests, size, scratch := k.vec, reg.R8, reg.R9, k.regs[16:]
	vec.Load(vec.Param("digests"), digests)
	vec.Load(vec.Param("size"), size)
	for offset := 0; offset < 8*k.wordSize; offset += chunk {
		if offset > 0 {
			vec.CMPQ(size, operand.U8(offset))
			vec.JE(operand.LabelRef("done"))
		}
		vec.Scatter(func(lane int) operand.Mem {
			k.selectLane(lane)
			vec.IMULQ(size, shortLane)
			return operand.Mem{Base: digests, Index: shortLane, Scale: 1, Disp: offset}
		}, chunk, scratch, func(i int) operand.Op {
			x, h := offset/k.wordSize+i, scratch[8]
			vec.Broadcast(k.stateWord(x), h)
			vec.Xor3(k.regs[x], k.regs[x+8], h)
			return h
		})
	}
	vec.Label("done")
}
