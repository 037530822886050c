package sha2gen

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// An x86Finish kernel goes from the end of one message, or of two of one length,
// to their sums or HMAC tags. It pads in registers: a block that Go has put
// together in memory cannot be loaded until its stores have retired.
type x86Finish struct {
	x86.Vector
	variant
	streams []shaStream
	slot    func(int) operand.Mem // for each stream, the saved state and a short message
}

var (
	// finishRest is the message bytes from the current block on. It is negative in a last block that has none.
	finishRest = reg.RCX
	// finishOuter is the first stream's outer state, until its block has begun.
	finishOuter = reg.R11
)

func (v variant) x86FinishFiles() []emit.File {
	a := x86.New()
	for i, f := range []emit.Func{{
		Name:      "finishSHANI",
		Signature: "func(sums *[Size]byte, h0, outer0 *state, p0 *byte, n int, length uint64)",
		Doc: "writes the sum of a message of that length, whose last n bytes are at p0 and follow h0.\n" +
			"Unless outer0 is nil, it hashes that sum again, as the bytes that follow outer0's one block.",
	}, {
		Name:      "finish2SHANI",
		Signature: "func(sums *[2][Size]byte, h0, outer0, h1, outer1 *state, p0, p1 *byte, n int, length uint64)",
		Doc:       "is finishSHANI for two messages. It has read both before it writes.",
	}} {
		a.Begin(f)
		k := x86Finish{Vector: x86.Vector{Asm: a, Bytes: 16, Word: 4}, variant: v}
		k.streams = shaStreams(k.Vector, i+1)
		k.emit()
	}
	return a.Files("sha256/finish")
}

func (k x86Finish) emit() {
	const lastRest = operand.U8(64 - 1 - 8) // the most that leaves room for 0x80 and the length
	constants, t := operand.Mem{Base: reg.RAX}, k.Registers()[1]
	k.VZEROUPPER() // as in x86SHANI
	k.slot = k.AlignedFrame(reg.RBX, 3*len(k.streams))
	k.Load(k.Param("n"), finishRest)
	k.Load(k.Param("outer0"), finishOuter)
	k.loadStates("h")
	for i, s := range k.streams {
		k.Load(k.Param(fmt.Sprint("p", i)), s.block.Base)
	}
	k.LEAQ(k.x86Constants(k.Vector), constants.Base)
	k.CMPQ(finishRest, operand.U8(16))
	k.JGE(operand.LabelRef("block"))
	k.copyShort()

	k.Label("block")
	k.CMPQ(finishRest, operand.U8(k.blockSize()))
	k.JL(operand.LabelRef("pad"))
	for _, s := range k.streams {
		for j, r := range s.message {
			k.VMOVDQU(s.block.Offset(16*j), r)
			k.SwapBytes(r, r)
		}
	}
	k.Label("rounds")
	for i, s := range k.streams {
		k.VMOVDQA(s.abef, k.slot(3*i))
		k.VMOVDQA(s.cdgh, k.slot(3*i+1))
		k.ADDQ(operand.U8(k.blockSize()), s.block.Base)
	}
	k.shaRounds(k.Vector, k.streams, constants)
	for i, s := range k.streams {
		k.VPADDD(k.slot(3*i), s.abef, s.abef)
		k.VPADDD(k.slot(3*i+1), s.cdgh, s.cdgh)
	}
	k.CMPQ(finishRest, lastRest)
	k.LEAQ(operand.Mem{Base: finishRest, Disp: -k.blockSize()}, finishRest)
	k.JG(operand.LabelRef("block"))

	for _, s := range k.streams {
		s.stateWords(k.Vector, s.message[0], s.message[1])
	}
	k.TESTQ(finishOuter, finishOuter)
	k.JNZ(operand.LabelRef("outer"))
	k.Load(k.Param("sums"), reg.RDI)
	for i, s := range k.streams {
		for j, r := range s.message[:2] {
			k.SwapBytes(r, r)
			k.VMOVDQU(r, operand.Mem{Base: reg.RDI, Disp: 32*i + 16*j})
		}
	}
	k.RET()

	k.Label("pad")
	k.loadPadded()
	k.CMPQ(finishRest, lastRest)
	k.JG(operand.LabelRef("rounds"))
	k.SHLQ(operand.U8(3), k.Load(k.Param("length"), reg.RDI))
	k.VMOVQ(reg.RDI, t)
	k.VPSHUFD(operand.U8(0b00_01_10_10), t, t) // zero, zero, high, low
	for _, s := range k.streams {
		k.VPOR(t, s.message[3], s.message[3])
	}
	k.JMP(operand.LabelRef("rounds"))

	k.Label("outer")
	k.loadStates("outer")
	padding := x86.Table(k.Asm, "outerPadding", []uint32{0x80 << 24, 0, 0, 0, 0, 0, 0, uint32(8 * (k.blockSize() + 32))})
	for _, s := range k.streams {
		k.VMOVDQU(padding, s.message[2])
		k.VMOVDQU(padding.Offset(16), s.message[3])
	}
	k.XORQ(finishOuter, finishOuter)
	k.JMP(operand.LabelRef("rounds"))
}

func (k x86Finish) loadStates(param string) {
	for i, s := range k.streams {
		k.Load(k.Param(fmt.Sprint(param, i)), reg.RDI)
		s.loadState(k.Vector, operand.Mem{Base: reg.RDI})
	}
}

// copyShort moves a message of under 16 bytes to the end of a slot, so that
// loadPadded can read 16 bytes there.
func (k x86Finish) copyShort() {
	for _, step := range []struct {
		size   int
		insert func(index, from, x, dst operand.Op)
	}{
		{8, k.VPINSRQ},
		{4, k.VPINSRD},
		{2, k.VPINSRW},
		{1, k.VPINSRB},
	} {
		skip := fmt.Sprint("copied", step.size)
		k.TESTQ(operand.U32(step.size), finishRest)
		k.JZ(operand.LabelRef(skip))
		for _, s := range k.streams {
			k.VPSRLDQ(operand.U8(step.size), s.message[0], s.message[0])
			step.insert(operand.U8(16/step.size-1), s.block, s.message[0], s.message[0])
			k.ADDQ(operand.U8(step.size), s.block.Base)
		}
		k.Label(skip)
	}
	for i, s := range k.streams {
		k.VMOVDQA(s.message[0], k.slot(3*i+2))
		k.LEAQ(k.slot(3*i+3), s.block.Base)
		k.SUBQ(finishRest, s.block.Base)
	}
}

// loadPadded fills the message with what is left, 0x80 and zeros. A load that
// would pass the end takes the last 16 bytes, and a shuffle moves them down.
func (k x86Finish) loadPadded() {
	// Row n moves bytes down by n, and has 0x80 after them. The last gives only zeros.
	const rows, rowSize = 18, 32
	var table [rows * rowSize]uint8
	for n := range rows {
		for i := range 16 {
			from := (i ^ 3) + n
			if table[n*rowSize+i] = uint8(from); from >= 16 {
				table[n*rowSize+i] = 0x80
			}
			if from == 16 {
				table[n*rowSize+16+i] = 0x80
			}
		}
	}
	shuffles, last, offset, row := reg.RDI, reg.R8, reg.R9, reg.R10
	k.LEAQ(x86.Table(k.Asm, "padShuffles", table[:]), shuffles)
	k.LEAQ(operand.Mem{Base: finishRest, Disp: -16}, last)
	k.MOVQ(operand.U32(rows-1), reg.R12)
	for j := range 4 {
		k.MOVQ(operand.U32(16*j), offset)
		k.MOVQ(offset, row)
		k.CMPQ(offset, last)
		k.CMOVQGT(last, offset)
		k.SUBQ(offset, row)
		k.CMPQ(row, reg.R12)
		k.CMOVQGT(reg.R12, row)
		k.SHLQ(operand.U8(5), row)
		shuffle := operand.Mem{Base: shuffles, Index: row, Scale: 1}
		for _, s := range k.streams {
			r := s.message[j]
			k.VMOVDQU(s.block.Idx(offset, 1), r)
			k.VPSHUFB(shuffle, r, r)
			k.VPOR(shuffle.Offset(16), r, r)
		}
	}
}
