// Package sha1gen emits the kernels that use the processors' SHA-1 instructions,
// for input too short to be worth handing to the standard library. The other
// kernels come from package sha1's plain Go, by hotpath expand.
package sha1gen

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/a64"
	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// Both sets of instructions do four rounds at once, and a stage is five such steps.
const steps, stepsInStage = 20, 5

var kernel = emit.Func{
	Name:      "compressByInstructions",
	Signature: "func(h *state, p []byte)",
	Doc:       "compresses p, which is one or more whole blocks.",
}

// Files returns the kernel for amd64 and for arm64.
func Files() []emit.File { return slices.Concat(x86Files(), armFiles()) }

// In x86Files every register has its first word highest.
func x86Files() []emit.File {
	x := x86.Vector{Asm: x86.New(), Bytes: 16, Word: 4}
	r := x.Registers()
	abcd, e, nextE, savedABCD, savedE, message := r[0], r[1], r[2], r[3], r[4], r[5:9]
	h, block, left := operand.Mem{Base: reg.RDI}, operand.Mem{Base: reg.RSI}, reg.RCX
	const reverseWords = operand.U8(0b00_01_10_11)
	reverseBytes := x86.Table(x.Asm, "reverseBytes", []uint8{15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0})

	x.Begin(kernel)
	x.VZEROUPPER() // the SHA instructions have only a legacy encoding
	x.Load(x.Param("h"), h.Base)
	x.Load(x.Param("p").Base(), block.Base)
	x.Load(x.Param("p").Len(), left)
	x.VPSHUFD(reverseWords, h, abcd)
	x.VMOVD(h.Offset(16), e)
	x.VPSLLDQ(operand.U8(12), e, e)

	x.Label("block")
	x.VMOVDQA(abcd, savedABCD)
	x.VMOVDQA(e, savedE)
	for i, m := range message {
		x.VMOVDQU(block.Offset(16*i), m)
		x.VPSHUFB(reverseBytes, m, m)
	}
	for step := range steps {
		ahead := func(n int) reg.VecPhysical { return message[(step+n)%4] }
		if step == 0 {
			x.VPADDD(ahead(0), e, e)
		} else {
			x.SHA1NEXTE(ahead(0), e)
		}
		x.VMOVDQA(abcd, nextE)
		x.SHA1RNDS4(operand.U8(step/stepsInStage), e, abcd)
		e, nextE = nextE, e
		if step+4 < steps {
			x.SHA1MSG1(ahead(1), ahead(0))
			x.VPXOR(ahead(2), ahead(0), ahead(0))
			x.SHA1MSG2(ahead(3), ahead(0))
		}
	}
	x.SHA1NEXTE(savedE, e)
	x.VPADDD(savedABCD, abcd, abcd)
	x.ADDQ(operand.U8(64), block.Base)
	x.SUBQ(operand.U8(64), left)
	x.JNZ(operand.LabelRef("block"))

	x.VPSHUFD(reverseWords, abcd, abcd)
	x.VMOVDQU(abcd, h)
	x.VPEXTRD(operand.U8(3), e, h.Offset(16))
	x.RET()
	return x.Files("sha1/kernel")
}

func armFiles() []emit.File {
	x := a64.Vector{Asm: new(a64.Asm), Word: 4}
	const h, block, left, table a64.R = 0, 1, 2, 3
	abcd, e, nextE, savedABCD, savedE, input := a64.V(0), a64.V(1), a64.V(2), a64.V(3), a64.V(4), a64.V(5)
	message, constants := a64.Range(16, 4), a64.Range(20, 4)
	constantTable := x.Table("constants", 4, []uint64{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6})

	x.Begin(kernel, 0, 32)
	x.Op("MOVD", "h+0(FP)", h)
	x.Op("MOVD", "p_base+8(FP)", block)
	x.Op("MOVD", "p_len+16(FP)", left)
	x.Op("MOVD", constantTable, table)
	x.Op("VLD4R", table.At(0), a64.List("S4", constants...))
	x.Op("FMOVQ", h.At(0), abcd.F())
	x.Op("FMOVS", h.At(16), e.F())

	x.Label("block")
	x.Op("VLD1.P", block.At(64), a64.List("B16", message...))
	for _, m := range message {
		x.SwapBytes(m)
	}
	x.Vec("VMOV", "B16", abcd, savedABCD)
	x.Vec("VMOV", "B16", e, savedE)
	for step := range steps {
		ahead := func(n int) a64.V { return message[(step+n)%4] }
		stage := step / stepsInStage
		x.Add(constants[stage], ahead(0), input)
		x.Op("SHA1H", abcd, nextE)
		x.Op([]string{"SHA1C", "SHA1P", "SHA1M", "SHA1P"}[stage], input.As("S4"), e, abcd)
		e, nextE = nextE, e
		if step+4 < steps {
			x.Vec("SHA1SU0", "S4", ahead(2), ahead(1), ahead(0))
			x.Vec("SHA1SU1", "S4", ahead(3), ahead(0))
		}
	}
	x.Add(savedABCD, abcd, abcd)
	x.Add(savedE, e, e)
	x.Op("SUB", a64.Imm(64), left)
	x.Op("CBNZ", left, "block")

	x.Op("FMOVQ", abcd.F(), h.At(0))
	x.Op("FMOVS", e.F(), h.At(16))
	x.Op("RET")
	return x.Files("sha1/kernel")
}
