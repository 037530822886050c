package x86

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

// A Vector emits operations on registers that hold one word for each lane.
// Operands are in Go's order: sources first, and only the first may be memory.
type Vector struct {
	*Asm
	Bytes  int  // in a register: 16, 32 or 64
	Word   int  // bytes in a word: 4 or 8
	AVX512 bool // may use its instructions and 32 registers
}

// Lanes returns the number of words in a register.
func (v Vector) Lanes() int { return v.Bytes / v.Word }

// ISA names the instruction set, for the names of kernels.
func (v Vector) ISA() string {
	if v.AVX512 {
		return "AVX512"
	}
	return "AVX2"
}

// Registers returns all vector registers, at full width.
func (v Vector) Registers() []reg.VecPhysical {
	count := 16
	if v.AVX512 {
		count = 32
	}
	spec := map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[v.Bytes]
	regs := make([]reg.VecPhysical, count)
	for i := range regs {
		regs[i] = reg.Vector.Lookup(reg.Index(i), spec).(reg.VecPhysical)
	}
	return regs
}

// AlignedFrame reserves room for count registers, on a cache line's boundary,
// and returns the address of each. It takes base for the rest of the function.
func (v Vector) AlignedFrame(base reg.Register, count int) func(slot int) operand.Mem {
	v.LEAQ(v.AllocLocal(count*v.Bytes+64).Offset(63), base)
	v.ANDQ(operand.I8(-64), base)
	return func(slot int) operand.Mem { return operand.Mem{Base: base, Disp: slot * v.Bytes} }
}

// Words returns the address of a table of words of v's size, which it defines on first use.
func (v Vector) Words(name string, words []uint64) operand.Mem {
	if v.Word == 8 {
		return Table(v.Asm, name, words)
	}
	narrow := make([]uint32, len(words))
	for i, w := range words {
		narrow[i] = uint32(w)
	}
	return Table(v.Asm, name, narrow)
}

type instruction = func(...operand.Op)

func (v Vector) byWord(dword, qword instruction) instruction {
	if v.Word == 4 {
		return dword
	}
	return qword
}

// Move copies a register, or loads or stores one.
func (v Vector) Move(src, dst operand.Op) {
	if v.AVX512 {
		v.VMOVDQU64(src, dst)
	} else {
		v.VMOVDQU(src, dst)
	}
}

// Broadcast loads one word into every lane.
func (v Vector) Broadcast(src, dst operand.Op) { v.byWord(v.VPBROADCASTD, v.VPBROADCASTQ)(src, dst) }

// Add sets dst to x + y.
func (v Vector) Add(x, y, dst operand.Op) { v.byWord(v.VPADDD, v.VPADDQ)(x, y, dst) }

// AddWord sets dst to x plus one word in every lane. Without AVX-512 it overwrites temp.
func (v Vector) AddWord(word operand.Mem, x, dst, temp operand.Op) {
	if v.AVX512 {
		add := v.VPADDD_BCST
		if v.Word == 8 {
			add = v.VPADDQ_BCST
		}
		add(word, x, dst)
		return
	}
	v.Broadcast(word, temp)
	v.Add(temp, x, dst)
}

// Xor sets dst to x ^ y.
func (v Vector) Xor(x, y, dst operand.Op) {
	if v.AVX512 {
		v.VPXORQ(x, y, dst)
	} else {
		v.VPXOR(x, y, dst)
	}
}

// Xor3 sets dst to dst ^ x ^ y.
func (v Vector) Xor3(x, y, dst operand.Op) {
	if v.AVX512 {
		const xorOfThree = 0x96
		v.VPTERNLOGQ(operand.U8(xorOfThree), x, y, dst)
	} else {
		v.VPXOR(y, dst, dst)
		v.VPXOR(x, dst, dst)
	}
}

// AndNot sets dst to x &^ y.
func (v Vector) AndNot(x, y, dst operand.Op) {
	if v.AVX512 {
		v.VPANDNQ(x, y, dst)
	} else {
		v.VPANDN(x, y, dst)
	}
}

// ShiftRight sets dst to x >> n.
func (v Vector) ShiftRight(n int, x, dst operand.Op) {
	v.byWord(v.VPSRLD, v.VPSRLQ)(operand.U8(n), x, dst)
}

// ShiftLeft sets dst to x << n.
func (v Vector) ShiftLeft(n int, x, dst operand.Op) {
	v.byWord(v.VPSLLD, v.VPSLLQ)(operand.U8(n), x, dst)
}

// SwapBytes sets dst to x with the bytes of each word reversed.
func (v Vector) SwapBytes(x, dst operand.Op) {
	order := make([]uint8, 64)
	for i := range order {
		order[i] = uint8(i%16 ^ (v.Word - 1))
	}
	v.VPSHUFB(Table(v.Asm, "swapBytes", order), x, dst)
}

// RotateRightTo sets dst to x >>> n. It needs AVX-512.
func (v Vector) RotateRightTo(n int, x, dst operand.Op) {
	v.byWord(v.VPRORD, v.VPRORQ)(operand.U8(n), x, dst)
}

// ByteOrder returns the operand with which VPSHUFB rotates words right by n bits.
func (v Vector) ByteOrder(n int) operand.Mem {
	name, order := emit.ByteRotation(v.Word, n)
	return Table(v.Asm, name, append(order, order...))
}

// RotateRight rotates x in place. Without AVX-512 it may overwrite temp.
func (v Vector) RotateRight(n int, x, temp operand.Op) {
	bits := 8 * v.Word
	switch {
	case v.AVX512:
		v.RotateRightTo(n, x, x)
	case n == 32:
		v.VPSHUFD(operand.U8(0b10_11_00_01), x, x)
	case n%8 == 0:
		v.VPSHUFB(v.ByteOrder(n), x, x)
	default:
		if n == bits-1 {
			v.Add(x, x, temp) // more ports add than shift
		} else {
			v.ShiftLeft(bits-n, x, temp)
		}
		v.ShiftRight(n, x, x)
		v.VPOR(temp, x, x)
	}
}
