package aesgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/x86"
)

// Fronts emits AES-128-CBC encryption of the starts of messages, two at a time,
// for another kernel to mix with its own work. That kernel has the parameters
// fronts, which Fronts advances, and frontSize.
type Fronts struct {
	v      vectors
	states []reg.VecPhysical
	offset reg.Register
}

// NewFronts takes two registers to keep, and one that counts bytes from 0 in steps of 64.
func NewFronts(a *x86.Asm, states []reg.VecPhysical, offset reg.Register) Fronts {
	return Fronts{vectors{a, "AVX", 1, true}, states, offset}
}

// JumpIfAny overwrites AX.
func (f Fronts) JumpIfAny(to string) {
	f.v.TESTQ(f.v.Load(f.v.Param("frontSize"), reg.RAX), reg.RAX)
	f.v.JNE(label(to))
}

// JumpIfMore overwrites AX.
func (f Fronts) JumpIfMore(to string) {
	f.v.CMPQ(f.offset, f.v.Load(f.v.Param("frontSize"), reg.RAX))
	f.v.JB(label(to))
}

// Start takes the next two fronts. It overwrites AX and BX.
func (f Fronts) Start() {
	f.v.ADDQ(imm(len(f.states)*frontFields), f.v.Load(f.v.Param("fronts"), reg.RAX))
	f.v.Store(reg.RAX, f.v.Param("fronts"))
	for lane, state := range f.states {
		f.v.MOVQ(f.field(lane, frontNonce), reg.RBX)
		f.v.move(at(reg.RBX, 0), state)
	}
}

func (f Fronts) field(lane, offset int) operand.Mem {
	return at(reg.RAX, (lane-len(f.states))*frontFields+offset)
}

// Step returns the encryption of 64 bytes of both fronts, in so many pieces. They
// keep AX, BX, CX, R8, R11 and R12 between them, but not scratch.
func (f Fronts) Step(scratch reg.Register, pieces int) []func() {
	const rounds, middle = sharedRounds + 1, 5 // a one-byte displacement reaches all keys from the middle one
	v := f.v
	keys, srcs, dsts := []reg.Register{reg.RBX, reg.RCX}, []reg.Register{reg.R8, reg.R11}, []reg.Register{reg.R12, reg.RAX}
	v.Load(v.Param("fronts"), reg.RAX)
	for lane := range f.states {
		v.MOVQ(f.field(lane, frontKey), keys[lane])
		v.ADDQ(imm(roundKey(middle)), keys[lane])
		v.MOVQ(f.field(lane, frontSrc), srcs[lane])
		v.MOVQ(f.field(lane, frontDst), dsts[lane])
	}
	round := func(block, r int) {
		for lane, state := range f.states {
			key := func(r int) operand.Mem { return at(keys[lane], (r-middle)*blockSize) }
			if r == 1 {
				v.move(indexed(srcs[lane], f.offset, block*blockSize), scratch)
				v.xor(key(0), scratch)
				v.xor(scratch, state)
			}
			if r < rounds {
				v.encryptRound(key(r), state)
				continue
			}
			v.encryptLast(key(r), state)
			v.move(state, indexed(dsts[lane], f.offset, block*blockSize))
		}
	}
	const all = cacheLine / blockSize * rounds
	step := make([]func(), pieces)
	for i := range step {
		step[i] = func() {
			for n := i * all / pieces; n < (i+1)*all/pieces; n++ {
				round(n/rounds, 1+n%rounds)
			}
		}
	}
	return step
}
