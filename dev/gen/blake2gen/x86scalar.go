package blake2gen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// scalarRegisters are all but the stack and frame pointers. That leaves none
// for addresses, so each block is first copied to the frame.
var scalarRegisters = []reg.GPPhysical{
	reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8,
	reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14, reg.R15,
}

type x86Scalar struct {
	*x86.Asm
	variant
	*allocation
	message, spilled operand.Mem
}

// op emits the form of an instruction that has the variant's word size.
func (k *x86Scalar) op(dword, qword func(x, y operand.Op), x, y operand.Op) {
	if k.wordSize == 4 {
		dword(x, y)
	} else {
		qword(x, y)
	}
}

func (k *x86Scalar) move(src, dst operand.Op) { k.op(k.MOVL, k.MOVQ, src, dst) }

func (k *x86Scalar) register(i int) reg.Register {
	if k.wordSize == 4 {
		return scalarRegisters[i].As32()
	}
	return scalarRegisters[i]
}

func (k *x86Scalar) word(x int) reg.Register                 { return k.register(k.fetch(x)) }
func (k *x86Scalar) at(array operand.Mem, i int) operand.Mem { return array.Offset(i * k.wordSize) }

func (k *x86Scalar) xor(x, y int) { k.op(k.XORL, k.XORQ, k.word(y), k.word(x)) }

func (k *x86Scalar) addMessage(pairs []pair) {
	for _, p := range pairs {
		k.op(k.ADDL, k.ADDQ, k.at(k.message, p.y), k.word(p.x))
	}
}

func (k *x86Scalar) add(pairs []pair) {
	for _, p := range pairs {
		k.op(k.ADDL, k.ADDQ, k.word(p.y), k.word(p.x))
	}
}

func (k *x86Scalar) xorRotate(pairs []pair, bits int) {
	for _, p := range pairs {
		k.xor(p.x, p.y)
		k.op(k.RORL, k.RORQ, operand.U8(bits), k.word(p.x))
	}
}

func (v variant) x86Scalar(a *x86.Asm) dispatch.Kernel {
	decl, kernel := v.hash.Single("compressScalar", "Scalar")
	a.Begin(decl)
	k := &x86Scalar{Asm: a, variant: v, message: a.AllocLocal(v.blockSize()), spilled: a.AllocLocal(4 * v.wordSize)}
	k.allocation = newAllocation(len(scalarRegisters), func(register, out, in int) {
		k.move(k.register(register), k.at(k.spilled, out-8))
		k.move(k.at(k.spilled, in-8), k.register(register))
	})
	next, end := a.AllocLocal(8), a.AllocLocal(8)
	// Between blocks the lower rows are dead, and lend their registers.
	s, p := scalarRegisters[8], scalarRegisters[9]
	state := operand.Mem{Base: s}

	a.Load(a.Param("p").Base(), p)
	a.Load(a.Param("p").Len(), s)
	a.ADDQ(p, s)
	a.MOVQ(s, end)
	a.Load(a.Param("h"), s)
	for x := range 8 {
		k.move(k.at(state, x), k.word(x))
	}
	a.Label("block")
	// Vector loads would have to wait for the narrow stores that pad a short message.
	for offset := 0; offset < v.blockSize(); offset += 8 {
		a.MOVQ(operand.Mem{Base: p, Disp: offset}, reg.R15)
		a.MOVQ(reg.R15, k.message.Offset(offset))
	}
	a.ADDQ(operand.U32(v.blockSize()), p)
	a.MOVQ(p, next)
	v.x86Count(a, state)
	for _, x := range lowerRows {
		register, present := k.find(x)
		r := k.register(register)
		if iv := v.iv()[x-8]; v.wordSize == 4 {
			a.MOVL(operand.U32(iv), r)
		} else {
			a.MOVQ(operand.U64(iv), r)
		}
		if x >= 12 {
			k.op(a.XORL, a.XORQ, k.at(state, counterWord+x-12), r)
		} else if !present {
			k.move(r, k.at(k.spilled, x-8))
		}
	}

	v.emitRounds(k, k.interleave())

	for x := range 8 {
		if _, present := k.find(x + 8); present {
			k.xor(x, x+8)
		} else {
			k.op(a.XORL, a.XORQ, k.at(k.spilled, x), k.word(x))
		}
	}
	a.Load(a.Param("h"), s)
	for x := range 8 {
		k.op(a.XORL, a.XORQ, k.at(state, x), k.word(x))
		k.move(k.word(x), k.at(state, x))
	}
	a.MOVQ(next, p)
	a.CMPQ(p, end)
	a.JB(operand.LabelRef("block"))
	a.RET()
	return kernel
}
