package aesgen

import (
	"fmt"

	"github.com/hotpath/hotpath/dev/gen/a64"
)

// An armLanes kernel works as a laneKernel does, with one lane to a register.
// It has nothing to transpose, so it reads round keys where they are.
type armLanes struct {
	arm
	lanes int
}

// The frame, above the link register.
const (
	armLastLive = 8 // the address of the shortest unfinished job's table entry
	armTable    = 16
)

// Within a stretch, R0 to R17 and R19 to R24 hold three pointers for each lane.
const armOffset, armEnd a64.R = 25, 26

func armPointer(lane, field int) a64.R {
	r := a64.R(3*lane + field/8)
	if r >= 18 {
		r++
	}
	return r
}

// keysAhead is how many rounds before its use a key is loaded, for cores that run in order.
const keysAhead = 3

func frameAt(offset int) string      { return fmt.Sprintf("%d(RSP)", offset) }
func frameAddress(offset int) string { return "$" + frameAt(offset) }

func (k armLanes) sink() int { return armTable + k.lanes*laneSize }

func (a arm) encryptLanes(lanes int) {
	k := armLanes{a, lanes}
	const rounds a64.R = 0
	a.Begin(lanesFunc(lanes, "ARMv8"), k.sink()+maxSpan, 64)
	a.Op("MOVD", "from+48(FP)", armOffset)
	k.fillTable()
	a.Op("MOVD", "rounds+40(FP)", rounds)
	a.eachKeySize(rounds, func(rounds int, label func(string) string) {
		k.loadPointers()
		for lane := range lanes {
			a.load(armPointer(lane, laneStream).At(streamIV), a64.V(lane))
		}
		a.Op("MOVD", "ivs+32(FP)", armEnd)
		a.Op("CBZ", armEnd, label("Started"))
		for lane := range lanes {
			a.load(armEnd.At(lane*blockSize), a64.V(lane))
		}
		a.Label(label("Started"))
		resident := k.loadResidentKeys(rounds)
		k.loadEnd()
		a.Label(label("Block"))
		k.encryptBlock(rounds, resident)
		a.Op("ADD", a64.Imm(blockSize), armOffset)
		a.Op("CMP", armEnd, armOffset)
		a.Op("BLO", label("Block"))
		k.retire(label)
		k.loadPointers()
		k.loadEnd()
		a.Op("B", label("Block"))
	})
	a.Label("done")
	a.Op("RET")
}

func (k armLanes) fillTable() {
	const jobs, order, count, to, size, job, entry, sink, x, y a64.R = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	k.Op("MOVD", "jobs+0(FP)", jobs)
	k.Op("MOVD", "order_base+8(FP)", order)
	k.Op("MOVD", "order_len+16(FP)", count)
	k.Op("MOVD", "to+56(FP)", to)
	k.Op("MOVD", a64.Imm(jobSize), size)
	k.Op("MOVD", frameAddress(armTable), entry)
	k.Label("liveLane")
	k.Op("MOVBU.P", order.At(1), job)
	k.Op("MADD", size, jobs, job, job)
	k.Op("LDP", job.At(jobEncrypter), a64.Pair(x, y))
	k.Op("STP", a64.Pair(x, y), entry.At(laneStream))
	k.Op("LDP", job.At(jobSrc), a64.Pair(x, y))
	k.Op("CMP", to, y)
	k.Op("CSEL", "LT", y, to, y)
	k.Op("STP", a64.Pair(x, y), entry.At(laneSrc))
	k.Op("MOVD", entry, frameAt(armLastLive))
	k.Op("ADD", a64.Imm(laneSize), entry)
	k.Op("SUBS", a64.Imm(1), count)
	k.Op("BNE", "liveLane")

	k.Comment("Idle lanes take their keys from the sink too, which follows the table.")
	k.Op("MOVD", frameAddress(k.sink()), sink)
	k.Op("SUB", armOffset, sink, x)
	k.Op("B", "idleTest")
	k.Label("idleLane")
	k.Op("STP", a64.Pair(x, x), entry.At(laneDst))
	k.Op("MOVD", sink, entry.At(laneStream))
	k.Op("ADD", a64.Imm(laneSize), entry)
	k.Label("idleTest")
	k.Op("CMP", sink, entry)
	k.Op("BLO", "idleLane")
}

func (k armLanes) loadPointers() {
	for lane := range k.lanes {
		entry := armTable + lane*laneSize
		k.Op("LDP", frameAt(entry+laneDst), a64.Pair(armPointer(lane, laneDst), armPointer(lane, laneSrc)))
		k.Op("MOVD", frameAt(entry+laneStream), armPointer(lane, laneStream))
	}
}

func (k armLanes) loadEnd() {
	k.Op("MOVD", frameAt(armLastLive), armEnd)
	k.Op("MOVD", armEnd.At(laneEnd), armEnd)
}

// The vector registers hold a state for each lane, a plaintext for each lane,
// and then resident keys. Once used, the plaintext registers take the other keys in turn.
func (k armLanes) scratchCount() int { return max(k.lanes, keysAhead+1) }

// loadResidentKeys fills the spare registers, and returns them by round and lane.
func (k armLanes) loadResidentKeys(rounds int) map[[2]int]a64.V {
	resident := map[[2]int]a64.V{}
	next := a64.V(k.lanes + k.scratchCount())
	for r := 0; r <= rounds && int(next)+k.lanes <= 32; r++ {
		for lane := range k.lanes {
			k.load(armPointer(lane, laneStream).At(roundKey(r)), next)
			resident[[2]int{r, lane}] = next
			next++
		}
	}
	return resident
}

// moveAtOffset loads or stores v at base+armOffset, a form that Go's assembler lacks.
func (k armLanes) moveAtOffset(op string, v a64.V, base a64.R) {
	word := map[string]uint32{"ldr": 0x3ce06800, "str": 0x3ca06800}[op]
	word |= uint32(armOffset)<<16 | uint32(base)<<5 | uint32(v)
	k.Op("WORD", fmt.Sprintf("$%#08x // %s q%d, [x%d, x%d]", word, op, v, base, armOffset))
}

func (k armLanes) encryptBlock(rounds int, resident map[[2]int]a64.V) {
	scratch := func(i int) a64.V { return a64.V(k.lanes + i%k.scratchCount()) }
	for lane := range k.lanes {
		k.moveAtOffset("ldr", scratch(lane), armPointer(lane, laneSrc))
	}
	for lane := range k.lanes {
		k.xor(resident[[2]int{0, lane}], scratch(lane), scratch(lane))
	}
	// Step i is round i/lanes of lane i%lanes.
	steps := (rounds + 1) * k.lanes
	key := func(i int) (v a64.V, ready bool) {
		if v, ok := resident[[2]int{i / k.lanes, i % k.lanes}]; ok && i >= k.lanes {
			return v, true
		}
		return scratch(i), i < k.lanes
	}
	for i := range steps {
		if v, ready := key(i + keysAhead); !ready && i+keysAhead < steps {
			k.load(armPointer((i+keysAhead)%k.lanes, laneStream).At(roundKey((i+keysAhead)/k.lanes)), v)
		}
		v, _ := key(i)
		if r, state := i/k.lanes, a64.V(i%k.lanes); r < rounds {
			k.encryptRound(v, state, r < rounds-1)
		} else {
			k.xor(v, state, state)
		}
	}
	for lane := range k.lanes {
		k.moveAtOffset("str", a64.V(lane), armPointer(lane, laneDst))
	}
}

// retire ends the lanes that have reached their end, and leaves if that is all of them.
func (k armLanes) retire(label func(string) string) {
	const entry, table, sink, pointer a64.R = 0, 1, 2, 3
	iv := a64.V(k.lanes)
	k.Op("MOVD", frameAt(armLastLive), entry)
	k.Op("MOVD", frameAddress(armTable), table)
	k.Op("MOVD", frameAddress(k.sink()), sink)
	k.Op("SUB", armOffset, sink)
	k.Label(label("Retire"))
	k.Op("MOVD", "ivs+32(FP)", pointer)
	k.Op("CBNZ", pointer, label("Retired"))
	k.Op("MOVD", entry.At(laneDst), pointer)
	k.Op("ADD", armOffset, pointer)
	k.load(pointer.At(-blockSize), iv)
	k.Op("MOVD", entry.At(laneStream), pointer)
	k.store(iv, pointer.At(streamIV))
	k.Label(label("Retired"))
	k.Op("STP", a64.Pair(sink, sink), entry.At(laneDst))
	k.Op("CMP", table, entry)
	k.Op("BEQ", "done")
	k.Op("SUB", a64.Imm(laneSize), entry)
	k.Op("MOVD", entry.At(laneEnd), pointer)
	k.Op("CMP", armOffset, pointer)
	k.Op("BEQ", label("Retire"))
	k.Op("MOVD", entry, frameAt(armLastLive))
}
