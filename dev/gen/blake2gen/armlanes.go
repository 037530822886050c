package blake2gen

import (
	"slices"

	"github.com/hotpath/hotpath/dev/gen/a64"
	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
)

func (v variant) armFiles() []emit.File {
	a := new(a64.Asm)
	// The constants are in the order that a lane kernel takes them.
	words := []uint64{uint64(v.blockSize())}
	for _, x := range lowerRows {
		words = append(words, v.iv()[x-8])
	}
	constants := a.Table("constants", v.wordSize, words)
	var orders []uint64
	for _, bits := range v.shuffledRotations() {
		_, order := emit.ByteRotation(v.wordSize, bits)
		for _, b := range order {
			orders = append(orders, uint64(b))
		}
	}
	shuffles := a.Table("shuffles", 1, orders)

	v.hash.ARM64 = append(v.hash.ARM64, v.armScalar(a))
	vec := a64.Vector{Asm: a, Word: v.wordSize}
	if vec.Lanes() > 2 { // two lanes lose to the scalar kernel on wide cores
		v.hash.ARM64 = append(v.hash.ARM64, v.armLanes(vec, 1, constants, shuffles))
	}
	v.hash.ARM64 = append(v.hash.ARM64, v.armLanes(vec, 2, constants, shuffles))
	return a.Files(v.hash.Dir + "/kernel")
}

// shuffledRotations returns the rotations that a table lookup does: those by
// whole bytes, except for half a word, which has an instruction.
func (v variant) shuffledRotations() []int {
	return slices.DeleteFunc(v.rotations[:], func(bits int) bool { return bits%8 != 0 || bits == v.bits()/2 })
}

const firstShuffle a64.V = 30

type armLanes struct {
	vec a64.Vector
	variant
	*allocation
	groups int
	temps  []a64.V
	frame  a64.Frame
}

func (k *armLanes) slot(group, i int) string    { return k.frame.State(group, i) }
func (k *armLanes) register(group, i int) a64.V { return a64.V(group*k.registers + i) }
func (k *armLanes) word(group, x int) a64.V     { return k.register(group, k.fetch(x)) }

// withTemps emits steps for every pair in every group. It takes as many of
// those at once as there are temporaries, so that in-order cores have
// independent instructions side by side.
func (k *armLanes) withTemps(pairs []pair, steps ...func(group int, p pair, temp a64.V)) {
	for some := range slices.Chunk(pairs, len(k.temps)/k.groups) {
		for _, step := range steps {
			temps := k.temps
			for g, p := range inGroups(some, k.groups) {
				step(g, p, temps[0])
				temps = temps[1:]
			}
		}
	}
}

func (k *armLanes) addMessage(pairs []pair) {
	k.withTemps(pairs,
		func(g int, p pair, t a64.V) { k.vec.Load(k.frame.Message(g, p.y), t) },
		func(g int, p pair, t a64.V) { k.vec.Add(t, k.word(g, p.x), k.word(g, p.x)) })
}

func (k *armLanes) add(pairs []pair) {
	for g, p := range inGroups(pairs, k.groups) {
		k.vec.Add(k.word(g, p.y), k.word(g, p.x), k.word(g, p.x))
	}
}

func (k *armLanes) xorRotate(pairs []pair, bits int) {
	vec := k.vec
	if bits%8 != 0 {
		k.withTemps(pairs,
			func(g int, p pair, t a64.V) { vec.Xor(k.word(g, p.y), k.word(g, p.x), t) },
			func(g int, p pair, t a64.V) {
				if bits == k.bits()-1 {
					vec.Add(t, t, k.word(g, p.x)) // more pipes add than shift
				} else {
					vec.Vec("VSHL", vec.Words(), a64.Imm(k.bits()-bits), t, k.word(g, p.x))
				}
			},
			func(g int, p pair, t a64.V) { vec.Vec("VSRI", vec.Words(), a64.Imm(bits), t, k.word(g, p.x)) })
		return
	}
	for g, p := range inGroups(pairs, k.groups) {
		vec.Xor(k.word(g, p.y), k.word(g, p.x), k.word(g, p.x))
	}
	for g, p := range inGroups(pairs, k.groups) {
		x := k.word(g, p.x)
		switch shuffle := slices.Index(k.shuffledRotations(), bits); {
		case shuffle >= 0:
			vec.Vec("VTBL", "B16", firstShuffle+a64.V(shuffle), a64.List("B16", x), x)
		case bits == 32:
			vec.Vec("VREV64", "S4", x, x)
		default:
			vec.Vec("VREV32", "H8", x, x)
		}
	}
}

func (v variant) armLanes(vec a64.Vector, groups int, constantTable, shuffleTable string) dispatch.Kernel {
	const constants a64.R = 23
	k := &armLanes{vec: vec, variant: v, groups: groups, temps: a64.Range(26, 4)}
	registers := 16
	if groups == 2 {
		registers, k.temps = 14, k.temps[2:]
	}
	k.allocation = newAllocation(registers, func(register, out, in int) {
		for g := range groups {
			vec.Store(k.register(g, register), k.slot(g, spillSlot+out-8))
			vec.Load(k.slot(g, spillSlot+in-8), k.register(g, register))
		}
	})
	k.frame = a64.Frame{
		Vector: vec, Groups: groups, StateWords: stateWords, ChangedWords: v.changedWords(), Spills: spills,
		Scratch: append(a64.Range(8, 6), k.temps...), // between blocks only the chaining values are live
	}
	for g := range groups {
		k.frame.Resident = append(k.frame.Resident, a64.Range(k.register(g, 0), 8))
	}
	return k.frame.Emit(v.hash, func() {
		vec.Op("MOVD", shuffleTable, constants)
		vec.Op("VLD1", constants.At(0), a64.List("B16", a64.Range(firstShuffle, len(v.shuffledRotations()))...))
	}, func() {
		for g := range groups {
			vec.Op("MOVD", constantTable, constants)
			k.startBlock(g, constants)
		}
		v.emitRounds(k, k.interleave())
		for g := range groups {
			k.endBlock(g)
		}
	})
}

// startBlock advances a group's counters and sets its lower rows.
func (k *armLanes) startBlock(g int, constants a64.R) {
	vec := k.vec
	low, high := k.slot(g, counterWord), k.slot(g, counterWord+1)
	sum, carry, t := k.register(g, 8), k.register(g, 9), k.temps[0]
	vec.BroadcastNext(constants, sum)
	vec.Load(low, t)
	vec.Add(t, sum, sum)
	vec.Store(sum, low)
	// So small an addition carries exactly when it clears the top bit.
	vec.Xor(t, sum, carry)
	vec.Vec("VAND", "B16", t, carry, carry)
	vec.Load(high, t)
	vec.Vec("VUSRA", vec.Words(), a64.Imm(k.bits()-1), carry, t)
	vec.Store(t, high)
	for _, x := range lowerRows {
		register, present := k.find(x)
		r := k.register(g, register)
		vec.BroadcastNext(constants, r)
		if x >= 12 {
			vec.Load(k.slot(g, counterWord+x-12), t)
			vec.Xor(t, r, r)
		} else if !present {
			vec.Store(r, k.slot(g, spillSlot+x-8))
		}
	}
}

// endBlock folds a group's working vector into its chaining value.
func (k *armLanes) endBlock(g int) {
	for x := range 8 {
		register, present := k.find(x + 8)
		h, r, lower, old := k.slot(g, x), k.word(g, x), k.register(g, register), k.temps[0]
		k.vec.Load(h, old)
		if !present {
			lower = k.temps[1]
			k.vec.Load(k.slot(g, spillSlot+x), lower)
		}
		k.vec.Xor(lower, r, r)
		k.vec.Xor(old, r, r)
		k.vec.Store(r, h)
	}
}
