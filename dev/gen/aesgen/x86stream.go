package aesgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

// streamArgs holds the arguments of a single-stream kernel.
type streamArgs struct {
	s, rounds, iv, dst, src, n reg.Register
	topKey                     operand.Mem // round key number rounds
}

func (v vectors) beginStream(f emit.Func) streamArgs {
	v.Begin(f)
	args := streamArgs{
		s:      v.Load(v.Param("s"), reg.RAX),
		rounds: v.Load(v.Param("rounds"), reg.RBX),
		iv:     v.Load(v.Param("iv"), reg.RDX),
		dst:    v.Load(v.Param("dst"), reg.RDI),
		src:    v.Load(v.Param("src"), reg.RSI),
		n:      v.Load(v.Param("n"), reg.RCX),
	}
	v.IMUL3Q(imm(blockSize), args.rounds, reg.R8)
	args.topKey = indexed(args.s, reg.R8, streamKeys)
	return args
}

func (v vectors) advance(args streamArgs, n int) {
	v.ADDQ(imm(n), args.src)
	v.ADDQ(imm(n), args.dst)
	v.SUBQ(imm(n), args.n)
}

func (v vectors) encryptStream() {
	args := v.beginStream(streamFunc("encrypt"+v.suffix, "encrypts"))
	v.move(v.encryptChain(args, func() {}), at(args.iv, 0))
	v.RET()
}

// encryptChain emits encryption with nothing but rounds on the chain from
// block to block: the next plaintext and round key 0 are added to the last
// round's key beforehand, and taken out of the ciphertext afterwards.
// It returns the register with the last block.
func (v vectors) encryptChain(args streamArgs, beforeLoad func()) reg.Register {
	state, next, scratch, lastKey := v.reg(0), v.reg(1), v.reg(2), v.reg(3)
	keys := v.regs(4, 12)
	for r, key := range keys {
		v.move(at(args.s, roundKey(r)), key)
	}
	v.move(args.topKey, lastKey)
	beforeLoad()
	v.move(at(args.src, 0), next)
	v.xor(keys[0], next)
	v.move(at(args.iv, 0), state)
	v.xor(next, state)
	v.JMP(label("rounds"))

	v.Align(32)
	v.Label("chain")
	beforeLoad()
	v.move(at(args.src, 0), next)
	v.xor(keys[0], next)
	v.move(lastKey, scratch)
	v.xor(next, scratch)
	v.encryptLast(scratch, state)
	v.xor(state, next)
	v.move(next, at(args.dst, -blockSize))

	v.Label("rounds")
	round := func(r int) {
		if r < len(keys) {
			v.encryptRound(keys[r], state)
			return
		}
		v.move(at(args.s, roundKey(r)), scratch)
		v.encryptRound(scratch, state)
	}
	for r := 1; r <= sharedRounds; r++ {
		round(r)
	}
	v.longKeyRounds(args.rounds, "block", round)
	v.advance(args, blockSize)
	v.JNE(label("chain"))

	v.encryptLast(lastKey, state)
	v.move(state, at(args.dst, -blockSize))
	return state
}

// Registers of the decryption kernels, after the eight that hold blocks.
const (
	decryptCarry = 8 + iota // the ciphertext block before src, in every part
	decryptKey
	decryptScratch
)

func (v vectors) decryptStream() {
	args := v.beginStream(streamFunc("decrypt"+v.suffix, "decrypts"))
	v.broadcast(at(args.iv, 0), v.reg(decryptCarry))
	v.decryptSteps(args, blockSize)
	v.oneBlock().move(v.oneBlock().reg(decryptCarry), at(args.iv, 0))
	v.ret()
}

// decryptSteps emits decryption in steps of eight registers, then of fewer, down to least bytes.
// The steps do not depend on each other, so the processor overlaps them.
func (v vectors) decryptSteps(args streamArgs, least int) {
	type step struct {
		v     vectors
		count int
	}
	steps := []step{{v, 8}, {v, 4}, {v, 2}, {v, 1}}
	for narrow := v; narrow.blocks > 1; {
		narrow.blocks /= 2
		steps = append(steps, step{narrow, 1})
	}
	for i, s := range steps {
		size := s.count * s.v.size()
		if size < least {
			break
		}
		name := numbered("bytes", size)
		v.CMPQ(args.n, imm(size))
		v.JB(label(name + "Done"))
		if i == 0 {
			v.Align(32)
		}
		v.Label(name)
		s.v.decryptStep(args, name, s.count)
		v.advance(args, size)
		v.JE(label("done"))
		if i == 0 {
			v.CMPQ(args.n, imm(size))
			v.JAE(label(name))
		}
		v.Label(name + "Done")
	}
	v.Label("done")
}

// decryptStep decrypts count registers of blocks. It reads all their
// ciphertext before it stores anything, so dst may be src.
func (v vectors) decryptStep(args streamArgs, name string, count int) {
	states := v.regs(0, count)
	carry, key, scratch := v.reg(decryptCarry), v.reg(decryptKey), v.reg(decryptScratch)
	apply := func(op func(key, state operand.Op), from operand.Mem) {
		v.broadcast(from, key)
		for _, state := range states {
			op(key, state)
		}
	}
	round := func(r int) { apply(v.decryptRound, at(args.s, roundKey(r))) }

	for i, state := range states {
		v.move(at(args.src, i*v.size()), state)
	}
	switch v.blocks { // make carry the predecessors of the first register's blocks
	case 2:
		v.VINSERTI128(operand.U8(1), at(args.src, 0), carry, carry)
	case 4:
		v.VALIGNQ(operand.U8(6), carry, states[0], carry)
	}
	apply(v.xor, args.topKey)
	v.decryptRounds(args.rounds, name, round)
	apply(v.decryptLast, at(args.s, roundKey(0)))

	v.xor(carry, states[0])
	for i := 1; i < count; i++ {
		v.xorUnaligned(at(args.src, i*v.size()-blockSize), states[i], scratch)
	}
	v.broadcast(at(args.src, count*v.size()-blockSize), carry)
	for i, state := range states {
		v.move(state, at(args.dst, i*v.size()))
	}
}

// decryptRounds emits the rounds between the first key and the last, and enters them by the key's size.
func (v vectors) decryptRounds(rounds reg.Register, name string, round func(r int)) {
	v.CMPQ(rounds, imm(12))
	v.JB(label(name + "Round9"))
	v.JE(label(name + "Round11"))
	for r := 13; r > 0; r-- {
		if r == 11 || r == 9 {
			v.Label(numbered(name+"Round", r))
		}
		round(r)
	}
}
