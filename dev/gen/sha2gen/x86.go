package sha2gen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

func (v variant) x86Files() []emit.File {
	a := x86.New()
	vector := func(bytes int, avx512 bool) x86.Vector {
		return x86.Vector{Asm: a, Bytes: bytes, Word: v.wordSize, AVX512: avx512}
	}
	singles := []dispatch.Kernel{v.x86Scalar(vector(32, true)), v.x86Scalar(vector(32, false))}
	half, full, narrow := v.x86Lanes(vector(32, true)), v.x86Lanes(vector(64, true)), v.x86Lanes(vector(32, false))
	if v.wordSize == 8 {
		v.hash.AMD64 = append(singles, half, full, narrow)
		return a.Files(v.hash.Dir + "/kernel")
	}
	// Two streams of SHA-NI run at four fifths of the rate of 16 full lanes on
	// Zen 4. Intel's SHA-NI is half as fast, so its lanes take over sooner.
	one, two := v.x86SHANI(vector(16, false), 1), v.x86SHANI(vector(16, false), 2)
	v.hash.AMD64 = append(append([]dispatch.Kernel{one}, singles...),
		two.InPairs(4), half.On("Skylake"), full.On("Skylake"), two.InPairs(12), half, full, two.InPairs(16), narrow)
	return append(a.Files(v.hash.Dir+"/kernel"), v.x86MACFiles()...)
}

func (v variant) x86Constants(vec x86.Vector) operand.Mem {
	return vec.Words("constants", v.constants())
}

// x86Sigma sets temps[0] to s of x, and overwrites temps[1] and temps[2].
func x86Sigma(vec x86.Vector, s sigma, x reg.VecPhysical, temps []reg.VecPhysical) {
	if vec.AVX512 {
		for i, n := range s.counts {
			if i == 2 && s.lastShifts {
				vec.ShiftRight(n, x, temps[i])
			} else {
				vec.RotateRightTo(n, x, temps[i])
			}
		}
		vec.Xor3(temps[2], temps[1], temps[0])
		return
	}
	// Two sums halve the chain: one of the right shifts, one of the left.
	right, left, t := temps[0], temps[1], temps[2]
	vec.ShiftRight(s.counts[0], x, right)
	vec.ShiftLeft(8*vec.Word-s.counts[0], x, left)
	for i, n := range s.counts[1:] {
		vec.ShiftRight(n, x, t)
		vec.Xor(t, right, right)
		if i == 0 || !s.lastShifts {
			vec.ShiftLeft(8*vec.Word-n, x, t)
			vec.Xor(t, left, left)
		}
	}
	vec.Xor(left, right, right)
}

// An x86Lanes kernel has one group: a round has enough independent work to keep
// the vector units busy.
type x86Lanes struct {
	x86.Frame
	regs, temps []reg.VecPhysical
	constants   operand.Mem // of the current 16 rounds
}

func (k *x86Lanes) add(x, dst int)        { k.Add(k.regs[x], k.regs[dst], k.regs[dst]) }
func (k *x86Lanes) addTemp(dst int)       { k.Add(k.temps[0], k.regs[dst], k.regs[dst]) }
func (k *x86Lanes) addMessage(i, dst int) { k.Add(k.message(i), k.regs[dst], k.regs[dst]) }

// message returns a word of the ring. With 32 registers, the last 16 hold it.
func (k *x86Lanes) message(i int) operand.Op {
	if k.AVX512 {
		return k.regs[16+i]
	}
	return k.Message(0, i)
}

func (k *x86Lanes) loadMessage(i, dst int) {
	if k.AVX512 {
		k.regs[dst] = k.regs[16+i]
	} else {
		k.Move(k.message(i), k.regs[dst])
	}
}

func (k *x86Lanes) storeMessage(x, i int) {
	if !k.AVX512 {
		k.Move(k.regs[x], k.message(i))
	}
}

func (k *x86Lanes) addInput(i, dst int) {
	k.AddWord(k.constants.Offset(i*k.Word), k.regs[dst], k.regs[dst], k.temps[0])
	k.addMessage(i, dst)
}

func (k *x86Lanes) addSigma(s sigma, x, dst int) {
	x86Sigma(k.Vector, s, k.regs[x], k.temps)
	k.addTemp(dst)
}

// The truth table of VPTERNLOG is the function of these three bit patterns.
const first, second, third uint8 = 0xf0, 0xcc, 0xaa

func (k *x86Lanes) addTernary(table uint8, x, y, z, dst int) {
	k.Move(k.regs[x], k.temps[0])
	k.VPTERNLOGD(operand.U8(table), k.regs[z], k.regs[y], k.temps[0])
	k.addTemp(dst)
}

func (k *x86Lanes) addChoice(e, f, g, dst int) {
	if k.AVX512 {
		k.addTernary(first&second|^first&third, e, f, g, dst)
		return
	}
	t := k.temps[0]
	k.Xor(k.regs[f], k.regs[g], t)
	k.VPAND(k.regs[e], t, t)
	k.Xor(k.regs[g], t, t)
	k.addTemp(dst)
}

// carried holds b^c for an even round or an odd one. It is the a^b of the round before.
func (k *x86Lanes) carried(b int) reg.VecPhysical { return k.temps[3+b%2] }

func (k *x86Lanes) addMajority(a, b, c, dst int) {
	if k.AVX512 {
		k.addTernary(first&second|first&third|second&third, a, b, c, dst)
		return
	}
	t := k.temps[0]
	k.Xor(k.regs[a], k.regs[b], k.carried(a))
	k.VPAND(k.carried(a), k.carried(b), t)
	k.Xor(k.regs[b], t, t)
	k.addTemp(dst)
}

func newX86Lanes(vec x86.Vector) *x86Lanes {
	regs := vec.Registers()
	return &x86Lanes{regs: vec.Registers(), temps: regs[10:], constants: operand.Mem{Base: reg.R9}, Frame: x86.Frame{
		Feed:       x86.Feed{Vector: vec, Groups: 1, Scratch: regs[8:], BigEndian: true},
		StateWords: 8, ChangedWords: 8, Resident: [][]reg.VecPhysical{regs[:8]},
	}}
}

// x86Rounds emits all rounds. It calls before ahead of every 16, and between after
// each of the last 16. It loops, because so many in a row would overflow the cache
// of decoded instructions.
func (v variant) x86Rounds(k *x86Lanes, before, between func()) {
	passes := reg.R10L
	k.LEAQ(v.x86Constants(k.Vector), k.constants.Base)
	k.MOVL(operand.U32(v.rounds/16-1), passes)
	k.Label("rounds")
	before()
	for i := range 16 {
		v.scheduledRound(k, i)
	}
	k.ADDQ(operand.U32(v.blockSize()), k.constants.Base)
	k.DECL(passes)
	k.JNZ(operand.LabelRef("rounds"))
	before()
	for i := range 16 {
		v.round(k, i)
		between()
	}
	k.regs = k.Registers()
}

func (v variant) x86Lanes(vec x86.Vector) dispatch.Kernel {
	k := newX86Lanes(vec)
	return k.Emit(v.hash, 16, func() {
		if vec.AVX512 {
			for i := range 16 {
				vec.Move(k.Message(0, i), k.message(i))
			}
		} else {
			vec.Xor(k.regs[1], k.regs[2], k.carried(1))
		}
		v.x86Rounds(k, func() {}, k.Deal)
		k.AddStates()
	})
}
