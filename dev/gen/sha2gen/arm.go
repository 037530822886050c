package sha2gen

import (
	"github.com/hotpath/hotpath/dev/gen/a64"
	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
)

func (v variant) armFiles() []emit.File {
	vec := a64.Vector{Asm: new(a64.Asm), Word: v.wordSize}
	constants := vec.Table("constants", v.wordSize, v.constants())
	if v.wordSize == 4 {
		v.hash.ARM64 = []dispatch.Kernel{
			v.armSHA256(vec, constants, 1), v.armSHA256(vec, constants, 2).InPairs(16), v.armLanes(vec, constants),
		}
	} else {
		v.hash.ARM64 = []dispatch.Kernel{v.armSHA512(vec, constants)}
	}
	return vec.Files(v.hash.Dir + "/kernel")
}

// armConstants points to the next round's constant.
const armConstants a64.R = 23

// An armLanes kernel is for cores without the SHA-2 instructions.
type armLanes struct {
	a64.Frame
	used int
}

// temp takes the temporaries in turn, so that an in-order core can start one
// operation before the last has ended.
func (k *armLanes) temp() a64.V {
	k.used++
	return a64.V(16 + k.used%16)
}

func (k *armLanes) addTo(x a64.V, dst int) { k.Add(x, a64.V(dst), a64.V(dst)) }
func (k *armLanes) add(x, dst int)         { k.addTo(a64.V(x), dst) }
func (k *armLanes) loadMessage(i, dst int) { k.Load(k.Message(0, i), a64.V(dst)) }
func (k *armLanes) storeMessage(x, i int)  { k.Store(a64.V(x), k.Message(0, i)) }

func (k *armLanes) addMessage(i, dst int) {
	t := k.temp()
	k.Load(k.Message(0, i), t)
	k.addTo(t, dst)
}

func (k *armLanes) addInput(i, dst int) {
	t := k.temp()
	k.BroadcastNext(armConstants, t)
	k.addMessage(i, dst)
	k.addTo(t, dst)
}

func (k *armLanes) addSigma(s sigma, x, dst int) {
	t := [3]a64.V{k.temp(), k.temp(), k.temp()}
	for i, n := range s.counts {
		k.Vec("VUSHR", k.Words(), a64.Imm(n), a64.V(x), t[i])
	}
	for i, n := range s.counts {
		if i < 2 || !s.lastShifts {
			k.Vec("VSLI", k.Words(), a64.Imm(8*k.Word-n), a64.V(x), t[i])
		}
	}
	k.Xor(t[1], t[0], t[0])
	k.Xor(t[2], t[0], t[0])
	k.addTo(t[0], dst)
}

// addSelection adds mask ? ones : zeros, and overwrites mask.
func (k *armLanes) addSelection(mask a64.V, ones, zeros, dst int) {
	k.Vec("VBSL", "B16", a64.V(zeros), a64.V(ones), mask)
	k.addTo(mask, dst)
}

func (k *armLanes) addChoice(e, f, g, dst int) {
	t := k.temp()
	k.Vec("VMOV", "B16", a64.V(e), t)
	k.addSelection(t, f, g, dst)
}

func (k *armLanes) addMajority(a, b, c, dst int) {
	t := k.temp()
	k.Xor(a64.V(a), a64.V(b), t)
	k.addSelection(t, c, b, dst)
}

func (v variant) armLanes(vec a64.Vector, constants string) dispatch.Kernel {
	k := &armLanes{Frame: a64.Frame{
		Vector: vec, Groups: 1, StateWords: 8, ChangedWords: 8, Resident: [][]a64.V{a64.Range(0, 8)},
		Scratch: a64.Range(16, 8), BigEndian: true,
	}}
	return k.Emit(v.hash, func() {}, func() {
		const passes a64.R = 24
		vec.Op("MOVD", constants, armConstants)
		vec.Op("MOVD", a64.Imm(v.rounds/16-1), passes)
		vec.Label("rounds")
		for i := range 16 {
			v.scheduledRound(k, i)
		}
		vec.Op("SUB", a64.Imm(1), passes)
		vec.Op("CBNZ", passes, "rounds")
		for i := range 16 {
			v.round(k, i)
		}
		k.AddStates()
	})
}
