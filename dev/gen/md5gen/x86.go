package md5gen

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

func x86Files(h *dispatch.Hash) []emit.File {
	a := x86.New()
	h.AMD64 = append(h.AMD64, x86OneLane(h, a).On("Skylake"), x86Scalar(h, a))
	// A group is the four registers of one vector of states. Its steps form one
	// chain, so it takes several groups to keep the vector units busy.
	h.AMD64 = append(h.AMD64, x86Lanes(h, x86.Vector{Asm: a, Bytes: 32, Word: 4, AVX512: true}, 1))
	for groups := 1; groups <= 4; groups++ {
		h.AMD64 = append(h.AMD64, x86Lanes(h, x86.Vector{Asm: a, Bytes: 64, Word: 4, AVX512: true}, groups))
	}
	for groups := 1; groups <= 3; groups++ {
		h.AMD64 = append(h.AMD64, x86Lanes(h, x86.Vector{Asm: a, Bytes: 32, Word: 4}, groups))
	}
	return a.Files("md5/kernel")
}

func x86Scalar(hash *dispatch.Hash, x *x86.Asm) dispatch.Kernel {
	decl, kernel := hash.Single("compressScalar", "Scalar")
	x.Begin(decl)
	h, p, end := reg.RDI, reg.RSI, reg.R8
	state := [4]reg.Register{reg.EAX, reg.EBX, reg.ECX, reg.EDX}
	saved := [4]reg.Register{reg.R9L, reg.R10L, reg.R11L, reg.R12L}
	t := reg.R13L
	x.Load(x.Param("h"), h)
	x.Load(x.Param("p").Base(), p)
	x.Load(x.Param("p").Len(), end)
	x.ADDQ(p, end)
	for i, r := range state {
		x.MOVL(operand.Mem{Base: h, Disp: 4 * i}, r)
	}
	x.Align(32)
	x.Label("block")
	for i, r := range state {
		x.MOVL(r, saved[i])
	}
	for _, s := range steps {
		a, b, c, d := state[s.a], state[s.b], state[s.c], state[s.d]
		reuse := s.round == roundH && s.index%16 > 0
		if reuse {
			x.XORL(a, t) // leaves c ^ d, from the last step's b ^ c ^ d
		} else {
			x.MOVL(d, t)
		}
		x.ADDL(operand.I32(int32(s.sine)), a)
		x.ADDL(operand.Mem{Base: p, Disp: 4 * s.word}, a)
		switch s.round {
		case roundF:
			x.XORL(c, t)
			x.ANDL(b, t)
			x.XORL(d, t)
		case roundG:
			x.NOTL(t)
			x.ANDL(c, t)
			x.ADDL(t, a)
			x.MOVL(d, t)
			x.ANDL(b, t)
		case roundH:
			if !reuse {
				x.XORL(c, t)
			}
			x.XORL(b, t)
		case roundI:
			x.NOTL(t)
			x.ORL(b, t)
			x.XORL(c, t)
		}
		x.ADDL(t, a)
		x.ROLL(operand.U8(s.shift), a)
		if s.index < len(steps)-1 {
			x.ADDL(b, a)
		} else {
			x.ADDL(b, saved[s.a]) // joins the addition below, off the critical path
		}
	}
	for i, r := range state {
		x.ADDL(saved[i], r)
	}
	x.ADDQ(operand.U8(blockSize), p)
	x.CMPQ(p, end)
	x.JB(operand.LabelRef("block"))
	for i, r := range state {
		x.MOVL(r, operand.Mem{Base: h, Disp: 4 * i})
	}
	x.RET()
	return kernel
}

// x86OneLane runs one stream in vector registers, where a single instruction
// computes any round's function: four cycles a step, against four and a half.
func x86OneLane(hash *dispatch.Hash, a *x86.Asm) dispatch.Kernel {
	v := x86.Vector{Asm: a, Bytes: 16, Word: 4, AVX512: true}
	decl, kernel := hash.Single("compressOneLane", v.ISA())
	v.Begin(decl)
	h, p, end, sines := operand.Mem{Base: reg.RDI}, operand.Mem{Base: reg.RSI}, reg.R8, operand.Mem{Base: reg.RAX}
	regs := v.Registers()
	state, saved, t := regs[:4], regs[4:8], regs[8]
	v.Load(v.Param("h"), h.Base)
	v.Load(v.Param("p").Base(), p.Base)
	v.Load(v.Param("p").Len(), end)
	v.ADDQ(p.Base, end)
	v.LEAQ(x86Sines(v), sines.Base)
	for i, r := range state {
		v.VMOVD(h.Offset(4*i), r)
	}
	v.Align(32)
	v.Label("block")
	for i, r := range state {
		v.VMOVDQA(r, saved[i])
	}
	for _, s := range steps {
		a := state[s.a]
		v.AddWord(sines.Offset(4*s.index), a, a, nil)
		v.AddWord(p.Offset(4*s.word), a, a, nil)
		x86Mix(v, s, state, t)
		v.RotateRight(32-s.shift, a, nil)
		if s.index < len(steps)-1 {
			v.Add(state[s.b], a, a)
		} else {
			v.Add(state[s.b], saved[s.a], saved[s.a]) // as in x86Scalar
		}
	}
	for i, r := range state {
		v.Add(saved[i], r, r)
	}
	v.ADDQ(operand.U8(blockSize), p.Base)
	v.CMPQ(p.Base, end)
	v.JB(operand.LabelRef("block"))
	for i, r := range state {
		v.VMOVD(r, h.Offset(4*i))
	}
	v.RET()
	return kernel
}

func x86Lanes(h *dispatch.Hash, v x86.Vector, groups int) dispatch.Kernel {
	regs := v.Registers()
	state := slices.Collect(slices.Chunk(regs[:4*groups], 4))
	temps, sine := regs[4*groups:], regs[5*groups]
	// With 32 registers, the next block is transposed during this one's steps.
	// With 16 it takes the steps' temporaries, and for three groups also the last
	// word of the last, which is saved anyway.
	scratch := regs[min(4*groups, len(regs)-5):]
	if v.AVX512 {
		scratch = regs[5*groups+1:]
	}
	f := x86.Frame{
		Feed:       x86.Feed{Vector: v, Groups: groups, Scratch: scratch, Pipelined: v.AVX512},
		StateWords: 4, ChangedWords: 4, Resident: state,
	}
	return f.Emit(h, len(steps), func() {
		for _, s := range steps {
			v.Broadcast(x86Sines(v).Offset(4*s.index), sine)
			for g := range groups {
				a := state[g][s.a]
				v.Add(f.Message(g, s.word), a, a)
				v.Add(sine, a, a)
			}
			for g := range groups {
				x86Mix(v, s, state[g], temps[g])
			}
			for g := range groups {
				v.RotateRight(32-s.shift, state[g][s.a], temps[g])
			}
			for g := range groups {
				v.Add(state[g][s.b], state[g][s.a], state[g][s.a])
			}
			f.Deal()
		}
		f.AddStates()
	})
}

// x86Sines returns the constants that go with x86Mix.
func x86Sines(v x86.Vector) operand.Mem {
	sines := make([]uint32, len(steps))
	for i, s := range steps {
		sines[i] = s.sine
		if s.round == roundI && !v.AVX512 {
			sines[i]--
		}
	}
	return x86.Table(v.Asm, "sines"+v.ISA(), sines)
}

// x86Mix adds the round's function to a.
func x86Mix(v x86.Vector, s step, state []reg.VecPhysical, t reg.VecPhysical) {
	a, b, c, d := state[s.a], state[s.b], state[s.c], state[s.d]
	switch {
	case v.AVX512:
		// The truth table is the function of these three bit patterns.
		const D, C, B uint8 = 0xf0, 0xcc, 0xaa
		table := [...]uint8{roundF: B&C | ^B&D, roundG: D&B | ^D&C, roundH: B ^ C ^ D, roundI: C ^ (B | ^D)}
		v.Move(d, t)
		v.VPTERNLOGD(operand.U8(table[s.round]), b, c, t)
	case s.round == roundF:
		v.Xor(c, d, t)
		v.VPAND(b, t, t)
		v.Xor(d, t, t)
	case s.round == roundG:
		v.AndNot(c, d, t)
		v.Add(t, a, a)
		v.VPAND(b, d, t)
	case s.round == roundH:
		v.Xor(c, d, t)
		v.Xor(b, t, t)
	case s.round == roundI:
		// c ^ (b | ^d) is -1 - (c ^ d&^b), which needs no NOT. The -1 is in the sine.
		v.AndNot(d, b, t)
		v.Xor(c, t, t)
		v.VPSUBD(t, a, a)
		return
	}
	v.Add(t, a, a)
}
