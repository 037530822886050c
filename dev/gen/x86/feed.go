package x86

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A Feed is the loop of a hash's lane kernel. It brings each lane's blocks into
// the frame, transposed, for the rounds to use as memory operands. The kernel
// has parameters named src and blocks, and leaves the feed all general-purpose
// registers but DI.
type Feed struct {
	Vector
	Groups int
	// BigEndian says how a block's bytes make words.
	BigEndian bool
	// Scratch is for transposing. If Pipelined, each block is transposed during
	// the rounds of the one before, which must then leave Scratch alone.
	Scratch   []reg.VecPhysical
	Pipelined bool

	blockSize int
	stride    operand.Op // the distance between a lane's blocks
	filler    *Filler
}

var (
	feedSources, feedBlocks, feedOffset = reg.RSI, reg.RCX, reg.RDX
	feedCurrent, feedNext               = reg.RAX, reg.R15
	// feedPointers hold the sources of eight lanes at a time.
	feedPointers = []reg.Register{reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14, reg.RBX}
)

// prefetchBlocks is how far ahead to prefetch. Hardware prefetchers lose track
// of so many streams.
const prefetchBlocks = 4

func (f *Feed) bufferSlots() int { return f.Groups * f.blockSize / f.Word }

// slots returns how many register-sized slots of the frame the feed needs.
func (f *Feed) slots() int {
	if f.Pipelined {
		return 2 * f.bufferSlots()
	}
	return f.bufferSlots()
}

// Message returns the address of a word of the current block.
func (f *Feed) Message(group, word int) operand.Mem { return f.word(feedCurrent, group, word) }

func (f *Feed) word(buffer reg.Register, group, word int) operand.Mem {
	return operand.Mem{Base: buffer, Disp: (group*f.blockSize/f.Word + word) * f.Bytes}
}

// beginLoop opens the loop, given the feed's slots. Its body must call Deal shares times.
func (f *Feed) beginLoop(slots operand.Mem, shares int) {
	f.Load(f.Param("src"), feedSources)
	f.Load(f.Param("blocks"), feedBlocks)
	f.XORQ(feedOffset, feedOffset)
	f.LEAQ(slots, feedCurrent)
	if f.Pipelined {
		f.LEAQ(slots.Offset(f.bufferSlots()*f.Bytes), feedNext)
	} else {
		f.Label("block")
	}
	for g := range f.Groups {
		f.gather(g, feedCurrent)
	}
	if f.Pipelined {
		f.Label("block")
	}
	// During the last block the offset stays, so nothing beyond it is read.
	f.MOVQ(f.stride, reg.R8)
	f.ADDQ(feedOffset, reg.R8)
	f.CMPQ(feedBlocks, operand.U8(1))
	f.CMOVQNE(reg.R8, feedOffset)
	f.filler = f.Filler(shares, func() {
		for g := range f.Groups {
			if f.Pipelined {
				f.gather(g, feedNext)
			}
			f.prefetch(g)
		}
	})
}

// Deal emits a share of the work for later blocks.
func (f *Feed) Deal() { f.filler.Deal() }

// endLoop closes the loop.
func (f *Feed) endLoop() {
	if f.filler.dealt != f.filler.shares {
		panic("x86: the rounds did not deal all of the feed's work")
	}
	if f.Pipelined {
		f.XCHGQ(feedCurrent, feedNext)
	}
	f.DECQ(feedBlocks)
	f.JNZ(operand.LabelRef("block"))
}

func (f *Feed) loadSource(group, lane int, dst reg.Register) operand.Mem {
	f.MOVQ(operand.Mem{Base: feedSources, Disp: 8 * (group*f.Lanes() + lane)}, dst)
	return operand.Mem{Base: dst, Index: feedOffset, Scale: 1}
}

func (f *Feed) gather(group int, buffer reg.Register) {
	rows := map[int]operand.Mem{}
	row := func(lane int) operand.Mem {
		if _, loaded := rows[lane]; !loaded {
			n := len(feedPointers)
			delete(rows, lane^n) // the other lane that uses this register
			rows[lane] = f.loadSource(group, lane, feedPointers[lane%n])
		}
		return rows[lane]
	}
	f.Gather(row, f.blockSize, f.Scratch, func(word int, r reg.VecPhysical) {
		if f.BigEndian {
			f.SwapBytes(r, r)
		}
		f.Move(r, f.word(buffer, group, word))
	})
}

func (f *Feed) prefetch(group int) {
	for lane := range f.Lanes() {
		block := f.loadSource(group, lane, reg.R8)
		for line := 0; line < f.blockSize; line += 64 {
			f.PREFETCHT1(block.Offset(prefetchBlocks*f.blockSize + line))
		}
	}
}
