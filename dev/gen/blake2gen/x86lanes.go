package blake2gen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

type x86Lanes struct {
	vec x86.Vector
	variant
	*allocation
	groups int
	regs   []reg.VecPhysical
	frame  x86.Frame
}

func (k *x86Lanes) slot(group, i int) operand.Mem         { return k.frame.State(group, i) }
func (k *x86Lanes) register(group, i int) reg.VecPhysical { return k.regs[16*group+i] }
func (k *x86Lanes) word(group, x int) reg.VecPhysical     { return k.register(group, k.fetch(x)) }

func (k *x86Lanes) addMessage(pairs []pair) {
	k.frame.Deal()
	for g, p := range inGroups(pairs, k.groups) {
		k.vec.Add(k.frame.Message(g, p.y), k.word(g, p.x), k.word(g, p.x))
	}
}

func (k *x86Lanes) add(pairs []pair) {
	for g, p := range inGroups(pairs, k.groups) {
		k.vec.Add(k.word(g, p.y), k.word(g, p.x), k.word(g, p.x))
	}
}

func (k *x86Lanes) xorRotate(pairs []pair, bits int) {
	for g, p := range inGroups(pairs, k.groups) {
		k.vec.Xor(k.word(g, p.y), k.word(g, p.x), k.word(g, p.x))
	}
	for g, p := range inGroups(pairs, k.groups) {
		k.vec.RotateRight(bits, k.word(g, p.x), k.regs[15]) // only AVX2 uses the temporary
	}
}

func (v variant) x86Lanes(vec x86.Vector, groups int) dispatch.Kernel {
	k := &x86Lanes{vec: vec, variant: v, groups: groups, regs: vec.Registers()}
	registers := 16
	if !vec.AVX512 {
		registers = 14
	}
	k.allocation = newAllocation(registers, func(register, out, in int) {
		vec.Move(k.register(0, register), k.slot(0, spillSlot+out-8))
		vec.Move(k.slot(0, spillSlot+in-8), k.register(0, register))
	})
	// One group on AVX-512 leaves half of the registers free. Otherwise the lower
	// rows lend theirs between blocks, when only the chaining values are live.
	scratch, pipelined := k.regs[16*groups:], true
	if len(scratch) == 0 {
		pipelined = false
		for g := range groups {
			scratch = append(scratch, k.regs[16*g+8:16*g+16]...)
		}
	}
	k.frame = x86.Frame{
		Feed:       x86.Feed{Vector: vec, Groups: groups, Scratch: scratch, Pipelined: pipelined},
		StateWords: stateWords, ChangedWords: v.changedWords(), Spills: spills,
	}
	for g := range groups {
		k.frame.Resident = append(k.frame.Resident, k.regs[16*g:][:8])
	}
	return k.frame.Emit(v.hash, v.rounds*16/k.interleave(), func() {
		for g := range groups {
			k.startBlock(g)
		}
		v.emitRounds(k, k.interleave())
		for g := range groups {
			k.endBlock(g)
		}
	})
}

// startBlock advances a group's counters and sets its lower rows.
func (k *x86Lanes) startBlock(g int) {
	vec := k.vec
	low, high := k.slot(g, counterWord), k.slot(g, counterWord+1)
	sum, carry := k.register(g, 8), k.register(g, 9)
	vec.Broadcast(k.x86Constant(vec.Asm, 8), sum)
	vec.Add(low, sum, sum)
	k.carry(low, sum, carry)
	vec.Add(high, carry, carry)
	vec.Move(sum, low)
	vec.Move(carry, high)
	for _, x := range lowerRows {
		register, present := k.find(x)
		r := k.register(g, register)
		vec.Broadcast(k.x86Constant(vec.Asm, x-8), r)
		if x >= 12 {
			vec.Xor(k.slot(g, counterWord+x-12), r, r)
		} else if !present {
			vec.Move(r, k.slot(g, spillSlot+x-8))
		}
	}
}

// carry sets dst to the carry of adding up to a block to a counter's low word.
// So small an addition carries exactly when it clears the top bit.
func (k *x86Lanes) carry(before, after, dst operand.Op) {
	k.vec.AndNot(before, after, dst)
	k.vec.ShiftRight(k.bits()-1, dst, dst)
}

// endBlock folds a group's working vector into its chaining value.
func (k *x86Lanes) endBlock(g int) {
	for x := range 8 {
		var lower operand.Op = k.slot(g, spillSlot+x)
		if register, present := k.find(x + 8); present {
			lower = k.register(g, register)
		}
		h, r := k.slot(g, x), k.word(g, x)
		k.vec.Xor3(h, lower, r)
		k.vec.Move(r, h)
	}
}
