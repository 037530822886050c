package blake2gen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// An x86Rows kernel compresses one stream with each row of the working vector
// in a register, so that one instruction serves four mixes. Its speed is that
// of the chain through them.
type x86Rows struct {
	vec x86.Vector
	variant
	a, b, c, d, message, temp reg.VecPhysical
	// chunks hold the block, 16 bytes in each, repeated to fill the register.
	chunks []reg.VecPhysical
	// byteOrders holds, by their count of bits, the rotations that AVX2 does as shuffles.
	byteOrders map[int]reg.VecPhysical
}

const chunkSize = 16

var (
	rowsState, rowsBlock, rowsEnd = operand.Mem{Base: reg.RAX}, operand.Mem{Base: reg.RSI}, reg.RCX
	// secondPlaces masks the places in a row that pick's second shuffle fills.
	secondPlaces = reg.K1
)

func (v variant) x86Rows(a *x86.Asm, avx512 bool) dispatch.Kernel {
	vec := x86.Vector{Asm: a, Bytes: 4 * v.wordSize, Word: v.wordSize, AVX512: avx512}
	decl, kernel := v.hash.Single("compressRows"+vec.ISA(), vec.ISA())
	vec.Begin(decl)
	r := vec.Registers()
	k := &x86Rows{vec: vec, variant: v, a: r[0], b: r[1], c: r[2], d: r[3], message: r[4], temp: r[5]}
	k.chunks = r[8:][:v.blockSize()/chunkSize]
	k.loadShuffleOperands(r[6:8])
	savedA, savedB := rowsState, rowsState.Offset(vec.Bytes)

	vec.Load(vec.Param("h"), rowsState.Base)
	vec.Load(vec.Param("p").Base(), rowsBlock.Base)
	vec.Load(vec.Param("p").Len(), rowsEnd)
	vec.ADDQ(rowsBlock.Base, rowsEnd)
	vec.Move(savedA, k.a)
	vec.Move(savedB, k.b)

	vec.Label("block")
	k.startBlock()
	for round := range v.rounds {
		k.mix(sigma[round%10][:8], 0)
		k.mix(sigma[round%10][8:], 1)
	}
	vec.Xor3(savedA, k.c, k.a)
	vec.Xor3(savedB, k.d, k.b)
	vec.Move(k.a, savedA)
	vec.Move(k.b, savedB)
	vec.ADDQ(operand.U32(v.blockSize()), rowsBlock.Base)
	vec.CMPQ(rowsBlock.Base, rowsEnd)
	vec.JB(operand.LabelRef("block"))
	if vec.Bytes > chunkSize {
		vec.VZEROUPPER()
	}
	vec.RET()
	return kernel
}

func (k *x86Rows) loadShuffleOperands(spare []reg.VecPhysical) {
	if k.vec.AVX512 {
		second := k.places()[1]
		k.vec.MOVL(operand.U32(1<<second[0]|1<<second[1]), reg.EDX)
		k.vec.KMOVB(reg.EDX, secondPlaces)
		return
	}
	k.byteOrders = map[int]reg.VecPhysical{}
	for _, bits := range k.rotations {
		if bits%8 == 0 && bits != 32 {
			k.byteOrders[bits], spare = spare[0], spare[1:]
			k.vec.Move(k.vec.ByteOrder(bits), k.byteOrders[bits])
		}
	}
}

// startBlock loads the block, advances the counter and sets the lower rows.
func (k *x86Rows) startBlock() {
	vec := k.vec
	for i, chunk := range k.chunks {
		if vec.Bytes == chunkSize {
			vec.VMOVDQU(rowsBlock.Offset(i*chunkSize), chunk)
		} else {
			vec.VBROADCASTI128(rowsBlock.Offset(i*chunkSize), chunk)
		}
	}
	k.x86Count(vec.Asm, rowsState)
	// A wider load would have to wait for the counter's stores to reach the cache.
	vec.Broadcast(rowsState.Offset(counterWord*k.wordSize), k.d)
	for place := 1; place < 4; place++ {
		vec.Broadcast(rowsState.Offset((counterWord+place)*k.wordSize), k.temp)
		k.blend(k.temp, k.d, place)
	}
	vec.Move(k.x86Constant(vec.Asm, 0), k.c)
	vec.Xor(k.x86Constant(vec.Asm, 4), k.d, k.d)
}

// blend copies the words at some places from src to dst.
func (k *x86Rows) blend(src, dst reg.VecPhysical, places ...int) {
	var mask operand.U8
	dwords := k.wordSize / 4
	for _, place := range places {
		mask |= (1<<dwords - 1) << (place * dwords)
	}
	k.vec.VPBLENDD(mask, src, dst, dst)
}

// places splits a row into two pairs, such that a shuffle of two chunks fills
// one of each pair from either chunk.
func (k *x86Rows) places() [2][2]int {
	if k.wordSize == 4 {
		return [2][2]int{{0, 2}, {1, 3}}
	}
	return [2][2]int{{0, 1}, {2, 3}}
}

// pick sets k.message to any four words of the block.
func (k *x86Rows) pick(words [4]int) {
	shuffle, perChunk, selectorBits := k.vec.VSHUFPS, 4, 2
	if k.wordSize == 8 {
		shuffle, perChunk, selectorBits = k.vec.VSHUFPD, 2, 1
	}
	var selectors operand.U8
	for place, w := range words {
		selectors |= operand.U8(w%perChunk) << (place * selectorBits)
	}
	chunk := func(place int) reg.VecPhysical { return k.chunks[words[place]/perChunk] }
	first, second := k.places()[0], k.places()[1]
	shuffle(selectors, chunk(first[1]), chunk(first[0]), k.message)
	if k.vec.AVX512 {
		shuffle(selectors, chunk(second[1]), chunk(second[0]), secondPlaces, k.message)
	} else {
		shuffle(selectors, chunk(second[1]), chunk(second[0]), k.temp)
		k.blend(k.temp, k.message, second[:]...)
	}
}

// mix emits four mixes, on columns (slant 0) or diagonals (slant 1), and turns
// the rows for the next four. Row b is finished last and needed first, so it
// stays where it is, and the turning of the others is off the chain.
func (k *x86Rows) mix(words []int, slant int) {
	vec, turn := k.vec, 1-2*slant
	for half := range 2 {
		var row [4]int
		for place := range row {
			row[place] = words[2*((place-slant)&3)+half]
		}
		k.pick(row)
		vec.Add(k.message, k.a, k.a)
		vec.Add(k.b, k.a, k.a)
		vec.Xor(k.a, k.d, k.d)
		k.rotate(k.d, k.rotations[2*half])
		vec.Add(k.d, k.c, k.c)
		vec.Xor(k.c, k.b, k.b)
		k.rotate(k.b, k.rotations[2*half+1])
	}
	k.turn(k.a, -turn)
	k.turn(k.d, 2)
	k.turn(k.c, turn)
}

func (k *x86Rows) rotate(row reg.VecPhysical, bits int) {
	if order, ok := k.byteOrders[bits]; ok {
		k.vec.VPSHUFB(order, row, row)
	} else {
		k.vec.RotateRight(bits, row, k.temp)
	}
}

// turn moves each word of a row n places down, round the end.
func (k *x86Rows) turn(row reg.VecPhysical, n int) {
	var order operand.U8
	for place := range 4 {
		order |= operand.U8((place+n)&3) << (2 * place)
	}
	if k.wordSize == 4 {
		k.vec.VPSHUFD(order, row, row)
	} else {
		k.vec.VPERMQ(order, row, row)
	}
}
