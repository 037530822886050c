package blake2gen

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

func (v variant) x86Files() []emit.File {
	a := x86.New()
	scalar := v.x86Scalar(a)
	vector := func(bytes int, avx512 bool) x86.Vector {
		return x86.Vector{Asm: a, Bytes: bytes, Word: v.wordSize, AVX512: avx512}
	}
	v.hash.AMD64 = []dispatch.Kernel{
		scalar.On("Zen5"), v.x86Rows(a, true), v.x86Rows(a, false), scalar,
		v.x86Lanes(vector(32, true), 1), v.x86Lanes(vector(64, true), 1), v.x86Lanes(vector(64, true), 2),
		v.x86Lanes(vector(32, false), 1),
	}
	v.x86Short(vector(32, true), "sumFewShortAVX512")
	v.x86Short(vector(64, true), "sumShortAVX512")
	return a.Files(v.hash.Dir + "/kernel")
}

// x86Constant returns word i of the IV, or for i = 8 the block size.
func (v variant) x86Constant(a *x86.Asm, i int) operand.Mem {
	words := append(v.iv(), uint64(v.blockSize()))
	return x86.Vector{Asm: a, Word: v.wordSize}.Words("constants", words).Offset(v.wordSize * i)
}

// x86Count adds a block to the counter of a state in memory.
func (v variant) x86Count(a *x86.Asm, state operand.Mem) {
	add, carry := a.ADDQ, a.ADCQ
	if v.wordSize == 4 {
		add, carry = a.ADDL, a.ADCL
	}
	add(operand.U32(v.blockSize()), state.Offset(counterWord*v.wordSize))
	carry(operand.U8(0), state.Offset((counterWord+1)*v.wordSize))
}
