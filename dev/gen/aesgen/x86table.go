package aesgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A laneTable is what all lane kernels share. They encrypt one job in each part
// of each state register. The lanes that share a register are a group.
//
// Jobs come longest first, so the lane to finish next is always the last live
// one. All lanes advance to its end; it then hands back its chaining value and
// is pointed at the sink.
type laneTable struct {
	vectors
	states, scratch []reg.Register
	resident        map[[2]int]reg.Register // by round and group: keys that stay in registers
	table, sink     int                     // offsets in the frame
}

// General registers of a lane kernel.
var (
	frameReg   = reg.R8 // the frame, aligned to a cache line
	roundsReg  = reg.R9
	lastKeyReg = reg.R10 // the last round's keys, in the frame
	lastLive   = reg.R11 // the table entry of the shortest unfinished job
	offsetReg  = reg.RCX // how far all live lanes have come
	apartReg   = reg.R14 // 0 if every job is in place; the caller restores g
	pointerReg = reg.RAX

	shortestEnd = at(lastLive, laneEnd)

	// lanePointers hold streams, sources or destinations. encryptLines uses only the first four.
	lanePointers = []reg.Register{reg.RAX, reg.RBX, reg.RDX, reg.R15, reg.RSI, reg.RDI, reg.R12, reg.R13}
)

// begin starts the function, with a frame that ends in the table and the sink.
func (k *laneTable) begin() {
	k.sink = k.table + k.lanes()*laneSize
	k.Begin(lanesFunc(k.lanes(), k.suffix))
	k.LEAQ(k.AllocLocal(k.sink+maxSpan+cacheLine).Offset(cacheLine-1), frameReg)
	k.ANDQ(imm(-cacheLine), frameReg)
	k.Load(k.Param("rounds"), roundsReg)
	k.Load(k.Param("from"), offsetReg)
}

func (k *laneTable) lanes() int { return len(k.states) * k.blocks }

func (k *laneTable) field(lane, field int) operand.Mem {
	return at(frameReg, k.table+lane*laneSize+field)
}

// loadPointers loads one field of count lanes into lanePointers.
func (k *laneTable) loadPointers(firstLane, count, field int) {
	for i, r := range lanePointers[:count] {
		k.MOVQ(k.field(firstLane+i, field), r)
	}
}

// loadSink sets r to what an idle lane adds the offset to.
func (k *laneTable) loadSink(r reg.Register) {
	k.LEAQ(at(frameReg, k.sink), r)
	k.SUBQ(offsetReg, r)
}

func (k *laneTable) fillTable() {
	jobs, order, count := reg.RSI, reg.RDI, reg.R12
	job, value, entry := reg.RAX, reg.RBX, reg.RDX
	k.Comment("Fill the table of lanes.")
	k.Load(k.Param("jobs"), jobs)
	k.Load(k.Param("order").Base(), order)
	k.Load(k.Param("order").Len(), count)
	k.LEAQ(k.field(0, 0), entry)
	k.XORQ(apartReg, apartReg)
	k.Label("liveLane")
	k.MOVBQZX(at(order, 0), job)
	k.IMUL3Q(imm(jobSize), job, job)
	for _, pair := range [][2]int{{jobEncrypter, laneStream}, {jobSrc, laneSrc}} {
		k.oneBlock().move(indexed(jobs, job, pair[0]), k.lowest(k.scratch[0]))
		k.oneBlock().move(k.lowest(k.scratch[0]), at(entry, pair[1]))
	}
	k.MOVQ(indexed(jobs, job, jobDst), value)
	k.XORQ(indexed(jobs, job, jobSrc), value)
	k.ORQ(value, apartReg)
	k.ADDQ(imm(laneSize), entry)
	k.INCQ(order)
	k.DECQ(count)
	k.JNE(label("liveLane"))
	k.LEAQ(at(entry, -laneSize), lastLive)

	// Idle lanes take their keys from the sink too. Where keys are read in
	// place they borrow the first lane's, so as not to wait on stores to the sink.
	tableEnd, idleStream := reg.RSI, reg.RSI
	k.LEAQ(at(frameReg, k.sink), tableEnd)
	if k.blocks == 1 {
		idleStream = reg.RDI
		k.MOVQ(k.field(0, laneStream), idleStream)
	}
	k.loadSink(value)
	k.JMP(label("idleTest"))
	k.Label("idleLane")
	k.MOVQ(value, at(entry, laneSrc))
	k.MOVQ(value, at(entry, laneDst))
	k.MOVQ(idleStream, at(entry, laneStream))
	k.ADDQ(imm(laneSize), entry)
	k.Label("idleTest")
	k.CMPQ(entry, tableEnd)
	k.JB(label("idleLane"))
}

// assignResidentKeys gives every spare register a key: with a load for every
// round, loads would limit the speed.
func (k *laneTable) assignResidentKeys() {
	k.resident = map[[2]int]reg.Register{}
	used := len(k.states) + len(k.scratch)
	for i, r := range k.regs(used, k.registerCount()-used) {
		k.resident[[2]int{1 + i/len(k.states), i % len(k.states)}] = r
	}
}

// takeIVs replaces the states, if the caller gave IVs.
func (k *laneTable) takeIVs() {
	k.testIVs(k.JE, "started")
	for g, state := range k.states {
		k.move(at(pointerReg, g*k.size()), state)
	}
	k.Label("started")
}

// testIVs loads the IVs' address into pointerReg, and jumps on its comparison with nil.
func (k *laneTable) testIVs(jump func(operand.Op), to string) {
	k.Load(k.Param("ivs"), pointerReg)
	k.TESTQ(pointerReg, pointerReg)
	jump(label(to))
}

// beginStretch keeps shortestEnd within this call's span.
func (k *laneTable) beginStretch() {
	k.Label("stretch")
	k.Load(k.Param("to"), pointerReg)
	k.CMPQ(shortestEnd, pointerReg)
	k.CMOVQLT(shortestEnd, pointerReg)
	k.MOVQ(pointerReg, shortestEnd)
}

// retire ends the lanes that have reached their end, and goes on to the next
// stretch if any are left.
func (k *laneTable) retire() {
	sink, table, to := reg.RBX, reg.RSI, reg.RDI
	k.Comment("The last ciphertext of a finished lane is its next IV.")
	k.Label("stretchDone")
	k.LEAQ(k.field(0, 0), table)
	k.Load(k.Param("to"), to)
	k.CMPQ(offsetReg, to)
	k.JE(label("spanDone"))
	k.loadSink(sink)
	k.Label("retire")
	k.testIVs(k.JNE, "retired")
	k.saveIV(lastLive)
	k.Label("retired")
	k.MOVQ(sink, at(lastLive, laneSrc))
	k.MOVQ(sink, at(lastLive, laneDst))
	k.SUBQ(imm(laneSize), lastLive)
	k.CMPQ(lastLive, table)
	k.JB(label("done"))
	k.CMPQ(shortestEnd, offsetReg)
	k.JE(label("retire"))
	k.JMP(label("stretch"))

	k.Label("spanDone")
	k.testIVs(k.JNE, "done")
	k.Label("retireAll")
	k.saveIV(table)
	k.ADDQ(imm(laneSize), table)
	k.CMPQ(table, lastLive)
	k.JBE(label("retireAll"))
	k.Label("done")
}

func (k *laneTable) saveIV(entry reg.Register) {
	dst, stream, iv := reg.RAX, reg.RDX, k.lowest(k.scratch[0])
	k.MOVQ(at(entry, laneDst), dst)
	k.MOVQ(at(entry, laneStream), stream)
	k.oneBlock().move(indexed(dst, offsetReg, -blockSize), iv)
	k.oneBlock().move(iv, at(stream, streamIV))
}
