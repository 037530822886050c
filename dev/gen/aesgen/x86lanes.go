package aesgen

import "github.com/mmcloughlin/avo/operand"

// A laneKernel has several lanes to a register, so it works from a transposed
// copy of their keys.
type laneKernel struct {
	laneTable

	// Offsets in the frame.
	keys   int // for each round key, one vector for each group
	stages int // two buffers, each a cache line of every lane, transposed
}

const (
	lastRound   = -1 // stands for round 10, 12 or 14
	shortSlots  = 12 // the IV and the round keys of AES-128
	allSlots    = 16
	stagedLeast = 2 * cacheLine // shorter stretches do not repay filling the pipeline
)

func (v vectors) encryptLanes(groups int) {
	k := laneKernel{laneTable: laneTable{vectors: v, states: v.regs(0, groups), scratch: v.regs(groups, v.transposeRegisters())}}
	k.stages = k.keys + (allSlots-1)*k.rowSize()
	k.table = k.stages + 2*k.stageSize()
	k.begin()
	k.assignResidentKeys()
	k.fillTable()
	k.gatherKeys()
	k.takeIVs()
	k.beginStretch()
	k.encryptLines()
	k.encryptBlocks()
	k.retire()
	k.wipeKeys()
	v.ret()
}

func (k *laneKernel) rowSize() int   { return k.lanes() * blockSize }
func (k *laneKernel) stageSize() int { return k.lanes() * cacheLine }

func (k *laneKernel) key(round, group int) operand.Op {
	if r, ok := k.resident[[2]int{round, group}]; ok {
		return r
	}
	if round == lastRound {
		return at(lastKeyReg, group*k.size())
	}
	return at(frameReg, k.keys+round*k.rowSize()+group*k.size())
}

// gatherKeys transposes the lanes' IVs into the states, and their round keys
// into registers and the frame.
func (k *laneKernel) gatherKeys() {
	gather := func(group, firstSlot, endSlot int) {
		k.loadGroup(group, laneStream)
		for slot := firstSlot; slot < endSlot; slot += k.blocks {
			var rows []operand.Mem
			for _, s := range lanePointers[:k.blocks] {
				rows = append(rows, at(s, streamIV+slot*blockSize))
			}
			columns, _ := k.transpose(rows, k.scratch)
			for i, column := range columns {
				if slot+i == 0 {
					k.move(column, k.states[group])
				} else {
					k.move(column, k.key(slot+i-1, group))
				}
			}
		}
	}
	k.Comment("Gather the IVs and round keys.")
	for g := range k.states {
		gather(g, 0, shortSlots)
	}
	k.CMPQ(roundsReg, imm(10))
	k.JE(label("gathered"))
	for g := range k.states {
		gather(g, shortSlots, allSlots)
	}
	k.Label("gathered")
	k.IMUL3Q(imm(k.rowSize()), roundsReg, lastKeyReg)
	k.LEAQ(indexed(frameReg, lastKeyReg, k.keys), lastKeyReg)
}

// rounds encrypts the states, to which round key 0 has been added. It calls
// between after each shared round, for work that should overlap with them.
func (k *laneKernel) rounds(name string, between func(round int)) {
	round := func(r int) {
		for g, state := range k.states {
			k.encryptRound(k.key(r, g), state)
		}
	}
	for r := 1; r <= sharedRounds; r++ {
		round(r)
		between(r)
	}
	k.longKeyRounds(roundsReg, name, round)
	for g, state := range k.states {
		k.encryptLast(k.key(lastRound, g), state)
	}
}

// encryptBlocks advances to shortestEnd a block at a time.
func (k *laneKernel) encryptBlocks() {
	one := k.oneBlock()
	block := func(g, part, field int) operand.Mem {
		lane := g*k.blocks + part
		if lane%len(lanePointers) == 0 {
			k.loadPointers(lane, min(k.lanes(), len(lanePointers)), field)
		}
		return indexed(lanePointers[lane%len(lanePointers)], offsetReg, 0)
	}
	k.Comment("Encrypt one block of every lane.")
	k.Label("block")
	for g, state := range k.states {
		text := k.scratch[0]
		one.move(block(g, 0, laneSrc), k.lowest(text))
		for part := 1; part < k.blocks; part++ {
			if k.blocks == 2 {
				k.VINSERTI128(operand.U8(part), block(g, part, laneSrc), text, text)
			} else {
				k.VINSERTI32X4(operand.U8(part), block(g, part, laneSrc), text, text)
			}
		}
		k.xor(k.key(0, g), text)
		k.xor(text, state)
	}
	k.rounds("block", func(int) {})
	for g, state := range k.states {
		one.move(k.lowest(state), block(g, 0, laneDst))
		for part := 1; part < k.blocks; part++ {
			if k.blocks == 2 {
				k.VEXTRACTI128(operand.U8(part), state, block(g, part, laneDst))
			} else {
				k.VEXTRACTI32X4(operand.U8(part), state, block(g, part, laneDst))
			}
		}
	}
	k.ADDQ(imm(blockSize), offsetReg)
	k.CMPQ(offsetReg, shortestEnd)
	k.JB(label("block"))
}

func (k *laneKernel) wipeKeys() {
	zero := k.scratch[0]
	wipe := func(round int) {
		for g := range k.states {
			if key, inFrame := k.key(round, g).(operand.Mem); inFrame {
				k.move(zero, key)
			}
		}
	}
	k.Comment("Leave no keys on the stack.")
	k.xor(zero, zero)
	for r := range allSlots - 1 {
		if r == shortSlots-1 {
			k.CMPQ(roundsReg, imm(10))
			k.JE(label("wiped"))
		}
		wipe(r)
	}
	k.Label("wiped")
}
