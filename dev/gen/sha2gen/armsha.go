package sha2gen

import (
	"github.com/hotpath/hotpath/dev/gen/a64"
	"github.com/hotpath/hotpath/dev/gen/dispatch"
)

// The kernels here use Armv8's SHA instructions. R0 and R1 point to the streams' blocks.
const armState, armBlocksLeft a64.R = 2, 3

func (v variant) beginArmSingle(x a64.Vector, needs string) dispatch.Kernel {
	decl, kernel := v.hash.Single("compress"+needs, needs)
	x.Begin(decl, 0, 32)
	x.Op("MOVD", "h+0(FP)", armState)
	x.Op("MOVD", "p_base+8(FP)", a64.R(0))
	x.Op("MOVD", "p_len+16(FP)", armBlocksLeft)
	x.Op("LSR", a64.Imm(5+v.wordSize/4), armBlocksLeft)
	return kernel
}

// armLoadBlock loads the block at p as words, and advances p past it.
func armLoadBlock(x a64.Vector, p a64.R, message []a64.V) {
	for i := 0; i < len(message); i += 4 {
		x.Op("VLD1.P", p.At(64), a64.List("B16", message[i:i+4]...))
	}
	for _, r := range message {
		x.SwapBytes(r)
	}
}

// armSHA256 interleaves one or two streams.
func (v variant) armSHA256(x a64.Vector, constantTable string, count int) (kernel dispatch.Kernel) {
	if count == 1 {
		kernel = v.beginArmSingle(x, "SHA2")
	} else {
		decl, lanes := v.hash.Lanes(count, "SHA2")
		kernel = lanes
		x.Begin(decl, 0, 24)
		x.Op("MOVD", "h+0(FP)", armState)
		x.Op("MOVD", "src+8(FP)", a64.R(0))
		x.Op("MOVD", "blocks+16(FP)", armBlocksLeft)
		x.Op("LDP", a64.R(0).At(0), a64.Pair(a64.R(0), a64.R(1)))
	}
	// A stream's state is two registers: a to d, and e to h.
	state, saved := a64.Range(0, 2*count), a64.Range(4, 2*count)
	inputs, oldABCD, constants := a64.Range(8, count), a64.Range(10, count), a64.Range(12, 4)
	message := func(stream int) []a64.V { return a64.Range(a64.V(16+4*stream), 4) }
	x.Op("VLD1", armState.At(0), a64.List("S4", state...))

	x.Label("block")
	x.Op("MOVD", constantTable, armConstants)
	for s := range count {
		armLoadBlock(x, a64.R(s), message(s))
	}
	for i, r := range state {
		x.Vec("VMOV", "B16", r, saved[i])
	}
	for four := range v.rounds / 4 {
		if four%4 == 0 {
			x.Op("VLD1.P", armConstants.At(64), a64.List("S4", constants...))
		}
		ahead := func(stream, n int) string { return message(stream)[(four+n)%4].As("S4") }
		schedule := 4*four+16 < v.rounds
		for s := range count {
			x.Add(constants[four%4], message(s)[four%4], inputs[s])
			if schedule {
				x.Op("SHA256SU0", ahead(s, 1), ahead(s, 0))
			}
			x.Vec("VMOV", "B16", state[2*s], oldABCD[s])
		}
		for s := range count {
			abcd, efgh := state[2*s], state[2*s+1]
			x.Op("SHA256H", inputs[s].As("S4"), efgh, abcd)
			x.Op("SHA256H2", inputs[s].As("S4"), oldABCD[s], efgh)
			if schedule {
				x.Op("SHA256SU1", ahead(s, 3), ahead(s, 2), ahead(s, 0))
			}
		}
	}
	endArmKernel(x, state, state, saved)
	return kernel
}

// endArmKernel sets state to the sum of result and saved, loops, and stores it.
func endArmKernel(x a64.Vector, state, result, saved []a64.V) {
	for i, r := range state {
		x.Add(result[i], saved[i], r)
	}
	x.Op("SUB", a64.Imm(1), armBlocksLeft)
	x.Op("CBNZ", armBlocksLeft, "block")
	x.Op("VST1", a64.List(x.Words(), state...), armState.At(0))
	x.Op("RET")
}

func (v variant) armSHA512(x a64.Vector, constantTable string) dispatch.Kernel {
	kernel := v.beginArmSingle(x, "SHA512")
	const input, fg, de, t a64.V = 5, 6, 7, 8
	state, constants, message := a64.Range(12, 4), a64.Range(24, 4), a64.Range(16, 8)
	// straddle sets dst to the high word of low and the low word of high.
	straddle := func(low, high, dst a64.V) { x.Vec("VEXT", "B16", a64.Imm(8), high, low, dst) }
	x.Op("VLD1", armState.At(0), a64.List("D2", state...))

	x.Label("block")
	x.Op("MOVD", constantTable, armConstants)
	armLoadBlock(x, 0, message)
	var ab, cd, ef, gh, spare a64.V = 0, 1, 2, 3, 4
	for i, r := range state {
		x.Vec("VMOV", "B16", r, a64.V(i))
	}
	for two := range v.rounds / 2 {
		if two%4 == 0 {
			x.Op("VLD1.P", armConstants.At(64), a64.List("D2", constants...))
		}
		holding := func(word int) a64.V { return message[(two+word/2)%8] }
		x.Add(constants[two%4], holding(0), input)
		straddle(input, input, input)
		straddle(ef, gh, fg)
		straddle(cd, ef, de)
		x.Add(input, gh, gh)
		x.Op("SHA512H", de.As("D2"), fg, gh)
		if 2*two+16 < v.rounds {
			straddle(holding(plainWord), holding(plainWord+1), t)
			x.Vec("SHA512SU0", "D2", holding(sigma0Word+1), holding(0))
			x.Vec("SHA512SU1", "D2", t, holding(sigma1Word), holding(0))
		}
		x.Add(cd, gh, spare)
		x.Op("SHA512H2", ab.As("D2"), cd, gh)
		ab, cd, ef, gh, spare = gh, ab, spare, ef, cd
	}
	endArmKernel(x, state, []a64.V{ab, cd, ef, gh}, state)
	return kernel
}
