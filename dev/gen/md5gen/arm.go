package md5gen

import (
	"slices"

	"github.com/hotpath/hotpath/dev/gen/a64"
	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
)

func armFiles(h *dispatch.Hash) []emit.File {
	a := new(a64.Asm)
	words := make([]uint64, len(steps))
	for i, s := range steps {
		words[i] = uint64(s.sine)
	}
	sines := a.Table("sines", 4, words)
	h.ARM64 = append(h.ARM64, armScalar(h, a, sines))
	for groups := 1; groups <= 4; groups++ {
		h.ARM64 = append(h.ARM64, armLanes(h, a64.Vector{Asm: a, Word: 4}, groups, sines))
	}
	return a.Files("md5/kernel")
}

func armScalar(hash *dispatch.Hash, x *a64.Asm, sineTable string) dispatch.Kernel {
	decl, kernel := hash.Single("compressScalar", "Scalar")
	x.Begin(decl, 0, 32)
	const h, p, end, sines, t, u, word, sine a64.R = 0, 1, 2, 3, 4, 5, 6, 7
	state, saved := [4]a64.R{8, 9, 10, 11}, [4]a64.R{12, 13, 14, 15}
	load := func(s step) {
		x.Op("MOVWU", p.At(4*s.word), word)
		x.Op("MOVWU", sines.At(4*s.index), sine)
	}
	x.Op("MOVD", "h+0(FP)", h)
	x.Op("MOVD", "p_base+8(FP)", p)
	x.Op("MOVD", "p_len+16(FP)", end)
	x.Op("ADD", p, end)
	x.Op("MOVD", sineTable, sines)
	x.Op("LDPW", h.At(0), a64.Pair(state[0], state[1]))
	x.Op("LDPW", h.At(8), a64.Pair(state[2], state[3]))
	x.Label("block")
	load(steps[0])
	for i, r := range state {
		x.Op("MOVD", r, saved[i])
	}
	x.Op("ADDW", sine, word)
	// In-order cores need the next step's loads and sums written between the
	// instructions of this step's chain.
	for _, s := range steps {
		a, b, c, d := state[s.a], state[s.b], state[s.c], state[s.d]
		last := s.index == len(steps)-1
		x.Op("ADDW", word, a)
		switch s.round {
		case roundF:
			x.Op("EORW", c, d, t)
			x.Op("ANDW", b, t)
			x.Op("EORW", d, t)
		case roundG:
			x.Op("BICW", d, c, u)
			x.Op("ANDW", b, d, t)
			x.Op("ADDW", u, a)
		case roundH:
			x.Op("EORW", c, d, t)
			x.Op("EORW", b, t)
		case roundI:
			x.Op("ORNW", d, b, t)
			x.Op("EORW", c, t)
		}
		if !last {
			load(steps[s.index+1])
		}
		x.Op("ADDW", t, a)
		x.Op("RORW", a64.Imm(32-s.shift), a)
		if !last {
			x.Op("ADDW", sine, word)
		}
		x.Op("ADDW", b, a)
	}
	for i, r := range state {
		x.Op("ADDW", saved[i], r)
	}
	x.Op("ADD", a64.Imm(blockSize), p)
	x.Op("CMP", end, p)
	x.Op("BLO", "block")
	x.Op("STPW", a64.Pair(state[0], state[1]), h.At(0))
	x.Op("STPW", a64.Pair(state[2], state[3]), h.At(8))
	x.Op("RET")
	return kernel
}

func armLanes(h *dispatch.Hash, v a64.Vector, groups int, sineTable string) dispatch.Kernel {
	const sines a64.R = 23
	const sine, ones a64.V = 24, 25
	state := slices.Collect(slices.Chunk(a64.Range(0, 4*groups), 4))
	f := a64.Frame{
		Vector: v, Groups: groups, StateWords: 4, ChangedWords: 4, Resident: state,
		Scratch: a64.Range(16, 8), Prefetch: 3 * blockSize,
	}
	temps, words := f.Scratch[:4], f.Scratch[4:]
	return f.Emit(h, func() { v.Vec("VMOVI", "B16", a64.Imm(0xff), ones) }, func() {
		v.Op("MOVD", sineTable, sines)
		for _, s := range steps {
			v.BroadcastNext(sines, sine)
			for _, op := range armLaneStep(v, s, sine, ones, f.Message) {
				for g := range groups {
					op(armGroup{g, state[g][s.a], state[g][s.b], state[g][s.c], state[g][s.d], temps[g], words[g]})
				}
			}
		}
		f.AddStates()
	})
}

// armGroup is one group's registers during a step; t and word are temporaries.
type armGroup struct {
	index               int
	a, b, c, d, t, word a64.V
}

// armLaneStep returns a step's instructions, for the caller to interleave across groups.
func armLaneStep(v a64.Vector, s step, sine, ones a64.V, message func(group, word int) string) []func(armGroup) {
	type ops = []func(armGroup)
	mix := [...]ops{
		roundF: {
			func(g armGroup) { v.Vec("VMOV", "B16", g.d, g.t) },
			func(g armGroup) { v.Vec("VBIT", "B16", g.b, g.c, g.t) },
		},
		roundG: {
			func(g armGroup) { v.Vec("VMOV", "B16", g.c, g.t) },
			func(g armGroup) { v.Vec("VBIT", "B16", g.d, g.b, g.t) },
		},
		roundH: {
			func(g armGroup) { v.Xor(g.c, g.d, g.t) },
			func(g armGroup) { v.Xor(g.b, g.t, g.t) },
		},
		roundI: { // Go's assembler has no vector ORN
			func(g armGroup) { v.Xor(ones, g.d, g.t) },
			func(g armGroup) { v.Vec("VORR", "B16", g.b, g.t, g.t) },
			func(g armGroup) { v.Xor(g.c, g.t, g.t) },
		},
	}[s.round]
	return slices.Concat(ops{
		func(g armGroup) { v.Load(message(g.index, s.word), g.word) },
		mix[0],
		func(g armGroup) { v.Add(sine, g.a, g.a) },
		func(g armGroup) { v.Add(g.word, g.a, g.a) },
	}, mix[1:], ops{
		func(g armGroup) { v.Add(g.a, g.t, g.t) },
		func(g armGroup) { v.Vec("VSHL", "S4", a64.Imm(s.shift), g.t, g.a) },
		func(g armGroup) { v.Vec("VSRI", "S4", a64.Imm(32-s.shift), g.t, g.a) },
		func(g armGroup) { v.Add(g.b, g.a, g.a) },
	})
}
