package aesgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A directKernel has one lane to a register. Its keys need no
// transposing, so it reads them where they lie, and has no copy to make or wipe.
type directKernel struct {
	laneTable
	held map[operand.Mem]reg.Register // fields of the table that a stretch keeps in registers
}

// middleRound is the round key that a lane's pointer is moved to. From there a
// one-byte displacement reaches all the others.
const middleRound = 8

func (v vectors) encryptDirect(lanes int) {
	k := directKernel{laneTable: laneTable{vectors: v, states: v.regs(0, lanes), scratch: v.regs(lanes, 2)}}
	k.begin()
	k.assignResidentKeys()
	k.fillTable()
	k.loadPointers(0, lanes, laneStream)
	for lane, state := range k.states {
		k.move(at(lanePointers[lane], streamIV), state)
		for round := 1; round <= sharedRounds; round++ {
			if r, ok := k.resident[[2]int{round, lane}]; ok {
				k.move(at(lanePointers[lane], roundKey(round)), r)
			}
		}
	}
	k.takeIVs()
	k.beginStretch()
	k.holdPointers()
	k.encryptBlocks()
	k.retire()
	k.ret()
}

// holdPointers points the first lanePointers into the lanes' keys, and gives
// the registers that are left to their buffers.
func (k *directKernel) holdPointers() {
	k.loadPointers(0, k.lanes(), laneStream)
	for _, r := range lanePointers[:k.lanes()] {
		k.ADDQ(imm(roundKey(middleRound)), r)
	}
	k.held = map[operand.Mem]reg.Register{}
	free := lanePointers[k.lanes():]
	for i, r := range free[:min(len(free), 2*k.lanes())] {
		field := k.field(i%k.lanes(), []int{laneSrc, laneDst}[i/k.lanes()])
		k.MOVQ(field, r)
		k.held[field] = r
	}
}

// block returns the current block of a lane's source or destination.
func (k *directKernel) block(lane, field int) operand.Mem {
	buffer, ok := k.held[k.field(lane, field)]
	if !ok {
		buffer = reg.R10
		k.MOVQ(k.field(lane, field), buffer)
	}
	return indexed(buffer, offsetReg, 0)
}

// loadKey returns a lane's key for a round. It may be unaligned, so only a VEX
// instruction can take it from memory.
func (k *directKernel) loadKey(round, lane int) operand.Op {
	if r, ok := k.resident[[2]int{round, lane}]; ok {
		return r
	}
	key := at(lanePointers[lane], (round-middleRound)*blockSize)
	if k.vex {
		return key
	}
	k.move(key, k.scratch[0])
	return k.scratch[0]
}

// withKey applies op to every state, with its lane's key for a round.
func (k *directKernel) withKey(op func(key, state operand.Op), round int) {
	for lane, state := range k.states {
		op(k.loadKey(round, lane), state)
	}
}

// encryptBlocks advances to shortestEnd a block at a time. Loads limit the speed,
// so in place one load of a pointer serves a lane's store and its next block.
func (k *directKernel) encryptBlocks() {
	add := func(lane int, block operand.Mem) {
		text := k.scratch[1]
		k.move(block, text)
		k.xor(k.loadKey(0, lane), text)
		k.xor(text, k.states[lane])
	}
	k.Comment("Encrypt one block of every lane.")
	k.Label("block")
	for lane := range k.states {
		add(lane, k.block(lane, laneSrc))
	}
	k.Label("rounds")
	k.rounds()
	k.ADDQ(imm(blockSize), offsetReg)
	k.TESTQ(apartReg, apartReg)
	k.JNE(label("store"))
	k.CMPQ(offsetReg, shortestEnd)
	k.JAE(label("store"))
	for lane, state := range k.states {
		next := k.block(lane, laneSrc)
		k.move(state, next.Offset(-blockSize))
		add(lane, next)
	}
	k.JMP(label("rounds"))
	k.Label("store")
	for lane, state := range k.states {
		k.move(state, k.block(lane, laneDst).Offset(-blockSize))
	}
	k.CMPQ(offsetReg, shortestEnd)
	k.JB(label("block"))
}

// rounds has an ending for each key size, since no register is left to find the last keys.
func (k *directKernel) rounds() {
	for round := 1; round <= sharedRounds; round++ {
		k.withKey(k.encryptRound, round)
	}
	k.CMPQ(roundsReg, imm(12))
	k.JB(label("last10"))
	k.withKey(k.encryptRound, 10)
	k.withKey(k.encryptRound, 11)
	k.JE(label("last12"))
	k.withKey(k.encryptRound, 12)
	k.withKey(k.encryptRound, 13)
	k.withKey(k.encryptLast, 14)
	k.JMP(label("encrypted"))
	k.Label("last12")
	k.withKey(k.encryptLast, 12)
	k.JMP(label("encrypted"))
	k.Label("last10")
	k.withKey(k.encryptLast, 10)
	k.Label("encrypted")
}
