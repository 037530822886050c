package sha2gen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// An x86Scalar kernel runs one stream's rounds in general-purpose registers.
// Meanwhile vectors schedule two blocks at once, one in each half, and store the
// rounds' inputs in the frame. The second block then needs only its rounds.
type x86Scalar struct {
	vec x86.Vector
	variant
	state                               []reg.Register
	t0, t1                              reg.Register
	carries                             [2]reg.Register // as x86Lanes.carried
	message, temps                      []reg.VecPhysical
	mov, plus, xor, and, andNot, rotate func(...operand.Op)
}

// scalarInputs and scalarConstants advance with the rounds.
var scalarInputs, scalarConstants = operand.Mem{Base: reg.RSI}, operand.Mem{Base: reg.RDI}

func newX86Scalar(v variant, x x86.Vector) *x86Scalar {
	k := &x86Scalar{vec: x, variant: v, message: x.Registers()[:v.wordSize], temps: x.Registers()[8:]}
	regs := []reg.Register{reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14, reg.R15}
	two := func(op func(x, y operand.Op)) func(...operand.Op) { return func(o ...operand.Op) { op(o[0], o[1]) } }
	three := func(op func(x, y, z operand.Op)) func(...operand.Op) {
		return func(o ...operand.Op) { op(o[0], o[1], o[2]) }
	}
	k.mov, k.plus, k.xor, k.and, k.andNot, k.rotate = two(x.MOVQ), two(x.ADDQ), two(x.XORQ), two(x.ANDQ), three(x.ANDNQ), three(x.RORXQ)
	if v.wordSize == 4 {
		k.mov, k.plus, k.xor, k.and, k.andNot, k.rotate = two(x.MOVL), two(x.ADDL), two(x.XORL), two(x.ANDL), three(x.ANDNL), three(x.RORXL)
		for i, r := range regs {
			regs[i] = r.(reg.GP).As32()
		}
	}
	k.state, k.t0, k.t1, k.carries = regs[:8], regs[8], regs[9], [2]reg.Register(regs[10:])
	return k
}

// halfWords is the number of words in half a vector.
func (k *x86Scalar) halfWords() int { return 16 / k.wordSize }

// inputsSize is the room that the inputs of so many rounds take, for both blocks.
func (k *x86Scalar) inputsSize(rounds int) int { return 2 * rounds * k.wordSize }

func (k *x86Scalar) addInput(i, dst int) {
	k.plus(scalarInputs.Offset(i/k.halfWords()*32+i%k.halfWords()*k.wordSize), k.state[dst])
}

func (k *x86Scalar) add(x, dst int) { k.plus(k.state[x], k.state[dst]) }

func (k *x86Scalar) addSigma(s sigma, x, dst int) {
	k.rotate(operand.U8(s.counts[0]), k.state[x], k.t0)
	for _, n := range s.counts[1:] {
		k.rotate(operand.U8(n), k.state[x], k.t1)
		k.xor(k.t1, k.t0)
	}
	k.plus(k.t0, k.state[dst])
}

func (k *x86Scalar) addChoice(e, f, g, dst int) {
	k.andNot(k.state[g], k.state[e], k.t0)
	k.mov(k.state[f], k.t1)
	k.and(k.state[e], k.t1)
	k.plus(k.t0, k.state[dst])
	k.plus(k.t1, k.state[dst])
}

func (k *x86Scalar) addMajority(a, b, _, dst int) {
	next, carried := k.carries[a%2], k.carries[b%2]
	k.mov(k.state[a], next)
	k.xor(k.state[b], next)
	k.and(next, carried)
	k.xor(k.state[b], carried)
	k.plus(carried, k.state[dst])
}

// storeInputs stores a message register plus its constants, for rounds that
// start so many ahead of the current 16.
func (k *x86Scalar) storeInputs(register, ahead int) {
	t := k.temps[0]
	k.vec.VBROADCASTI128(scalarConstants.Offset(ahead*k.wordSize+16*register), t)
	k.vec.Add(k.message[register], t, t)
	k.vec.VMOVDQA(t, scalarInputs.Offset(k.inputsSize(ahead)+32*register))
}

// schedule replaces the words of a message register with those 16 later.
func (k *x86Scalar) schedule(register int) {
	vec, sum, x := k.vec, k.message[register], k.temps[3]
	holding := func(word int) reg.VecPhysical { return k.message[(register+word/k.halfWords())%len(k.message)] }
	from := func(word int) reg.VecPhysical {
		vec.VPALIGNR(operand.U8(k.wordSize), holding(word), holding(word+k.halfWords()), x)
		return x
	}
	addSigma := func(s sigma, x reg.VecPhysical) {
		x86Sigma(vec, s, x, k.temps)
		vec.Add(k.temps[0], sum, sum)
	}
	addSigma(k.sigma0, from(sigma0Word))
	vec.Add(from(plainWord), sum, sum)
	switch last := holding(sigma1Word); {
	case k.halfWords() == 2:
		addSigma(k.sigma1, last)
	case vec.AVX512: // the later two of four words need the earlier two
		vec.VPSRLDQ(operand.U8(8), last, x)
		addSigma(k.sigma1, x)
		vec.VPSLLDQ(operand.U8(8), sum, x)
		addSigma(k.sigma1, x)
	default:
		k.addSigma1OfTwo(last, 0b11_11_10_10, "toLowHalf", 0, sum)
		k.addSigma1OfTwo(sum, 0b01_01_00_00, "toHighHalf", 8, sum)
	}
}

// addSigma1OfTwo adds sigma1 of two words of x to the two words of sum at
// offset. A word that is doubled can be rotated by a wider shift.
func (k *x86Scalar) addSigma1OfTwo(x reg.VecPhysical, doubling uint8, table string, offset int, sum reg.VecPhysical) {
	vec, result, doubled, t := k.vec, k.temps[0], k.temps[1], k.temps[2]
	vec.VPSHUFD(operand.U8(doubling), x, doubled)
	vec.ShiftRight(k.sigma1.counts[2], doubled, result)
	for _, n := range k.sigma1.counts[:2] {
		vec.VPSRLQ(operand.U8(n), doubled, t)
		vec.Xor(t, result, result)
	}
	order := make([]uint8, 32)
	for i := range order {
		if order[i] = 0x80; i%16/8*8 == offset {
			order[i] = uint8(i%8/4*8 + i%4)
		}
	}
	vec.VPSHUFB(x86.Table(vec.Asm, table, order), result, result)
	vec.Add(result, sum, sum)
}

func (v variant) x86Scalar(x x86.Vector) dispatch.Kernel {
	decl, kernel := v.hash.Single("compressScalar"+x.ISA(), x.ISA())
	x.Begin(decl)
	k := newX86Scalar(v, x)
	local := func() operand.Mem { return x.AllocLocal(8) }
	p, end, inputs, limit := local(), local(), local(), local()
	t0, t1 := reg.R12, reg.R13
	word := func(i int) operand.Mem { return operand.Mem{Base: t0, Disp: i * v.wordSize} }
	// stopAfter sets the limit so many rounds after the inputs at hand.
	stopAfter := func(rounds int) {
		x.LEAQ(scalarInputs.Offset(k.inputsSize(rounds)), t0)
		x.MOVQ(t0, limit)
	}
	repeat := func(rounds int, label string) {
		x.ADDQ(operand.U32(k.inputsSize(rounds)), scalarInputs.Base)
		x.CMPQ(scalarInputs.Base, limit)
		x.JB(operand.LabelRef(label))
	}
	startBlock := func() {
		k.mov(k.state[1], k.carries[1])
		k.xor(k.state[2], k.carries[1])
	}

	x.AlignedFrame(t0, k.inputsSize(v.rounds)/32)
	x.MOVQ(t0, inputs)
	x.Load(x.Param("h"), t0)
	for i, r := range k.state {
		k.mov(word(i), r)
	}
	x.Load(x.Param("p").Base(), t0)
	x.Load(x.Param("p").Len(), t1)
	x.ADDQ(t0, t1)
	x.MOVQ(t0, p)
	x.MOVQ(t1, end)

	x.Label("pair")
	x.LEAQ(operand.Mem{Base: t0, Disp: v.blockSize()}, t1)
	x.CMPQ(t1, end)
	x.CMOVQEQ(t0, t1) // a last block is its own partner
	x.MOVQ(inputs, scalarInputs.Base)
	x.LEAQ(v.x86Constants(x), scalarConstants.Base)
	for i, r := range k.message {
		x.VMOVDQU(operand.Mem{Base: t0, Disp: 16 * i}, r.AsX())
		x.VINSERTI128(operand.U8(1), operand.Mem{Base: t1, Disp: 16 * i}, r, r)
		x.SwapBytes(r, r)
		k.storeInputs(i, 0)
	}
	startBlock()
	stopAfter(v.rounds - 16)
	x.Align(32)
	x.Label("scheduled")
	scheduling := x.Filler(16, func() {
		for i := range k.message {
			k.schedule(i)
			k.storeInputs(i, 16)
		}
	})
	for i := range 16 {
		scheduling.Deal()
		v.round(k, i)
	}
	x.ADDQ(operand.U32(v.blockSize()), scalarConstants.Base)
	repeat(16, "scheduled")
	stopAfter(16)

	x.Align(32)
	x.Label("rounds")
	for i := range 8 {
		v.round(k, i)
	}
	repeat(8, "rounds")
	x.Load(x.Param("h"), t0)
	for i, r := range k.state {
		k.plus(word(i), r)
		k.mov(r, word(i))
	}
	x.MOVQ(p, t0)
	x.ADDQ(operand.U32(v.blockSize()), t0)
	x.MOVQ(t0, p)
	x.CMPQ(t0, end)
	x.JEQ(operand.LabelRef("done"))
	x.TESTQ(operand.U32(16), scalarInputs.Base) // in the second half of a vector
	x.JNZ(operand.LabelRef("pair"))
	x.SUBQ(operand.U32(k.inputsSize(v.rounds)-16), scalarInputs.Base)
	startBlock()
	stopAfter(v.rounds)
	x.JMP(operand.LabelRef("rounds"))

	x.Label("done")
	x.VZEROUPPER()
	x.RET()
	return kernel
}
