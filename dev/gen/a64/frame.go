package a64

import "github.com/hotpath/hotpath/dev/gen/dispatch"

// A Frame is all of a hash's lane kernel but the work on one block: it gathers
// the states, feeds the blocks, loops, and scatters the states. It leaves the
// block R23 to R25 of the general-purpose registers.
type Frame struct {
	Vector
	Groups int
	// StateWords of each state are gathered into the frame, and the first
	// ChangedWords scattered from there. Both make whole 16-byte chunks.
	StateWords, ChangedWords int
	// Resident lists, for each group, the registers that hold the first words of
	// its state between blocks. A block leaves those words in the frame as well.
	Resident [][]V
	// Spills is the number of further slots that each group needs.
	Spills int
	// Scratch is eight registers for transposing between blocks.
	Scratch []V
	// BigEndian says how a block's bytes make words.
	BigEndian bool
	// Prefetch is how far beyond a lane's next block to prefetch, in bytes.
	Prefetch int
}

const blockWords = 16

func (f *Frame) groupSlots() int { return f.StateWords + f.Spills + blockWords }

// State returns the address of a word of a group's state. Its spills follow the state.
func (f *Frame) State(group, word int) string { return slot(group*f.groupSlots() + word) }

// Message returns the address of a word of the current block.
func (f *Frame) Message(group, word int) string { return f.State(group, f.StateWords+f.Spills+word) }

// slot returns the address of a register-sized slot in the frame.
func slot(i int) string { return offset(16+16*i, "RSP") }

// Emit writes a kernel that runs setUp once, and block for each block.
func (f *Frame) Emit(h *dispatch.Hash, setUp, block func()) dispatch.Kernel {
	const states, src, blocks, stride R = 19, 20, 21, 22 // R0 to R15 point to the lanes' blocks
	lanes := f.Groups * f.Lanes()
	decl, kernel := h.Lanes(lanes, "NEON")
	frameSize := 8 + 16*f.Groups*f.groupSlots()
	if h.Strided {
		f.Begin(decl, frameSize, 32)
		f.Op("MOVD", "stride+24(FP)", stride)
	} else {
		f.Begin(decl, frameSize, 24)
		f.Op("MOVD", Imm(h.BlockSize), stride)
	}
	f.Op("MOVD", "h+0(FP)", states)
	f.Op("MOVD", "src+8(FP)", src)
	f.Op("MOVD", "blocks+16(FP)", blocks)
	for lane := 0; lane < lanes; lane += 2 {
		f.Op("LDP", src.At(8*lane), Pair(R(lane), R(lane+1)))
	}
	setUp()
	stateRows := func(group int) Row {
		return func(lane, offset int) string { return states.At((group*f.Lanes()+lane)*f.StateWords*f.Word + offset) }
	}
	for g, resident := range f.Resident {
		f.Gather(stateRows(g), f.StateWords*f.Word, f.Scratch, func(word int, r V) {
			f.Store(r, f.State(g, word))
			if word < len(resident) {
				f.Vec("VMOV", "B16", r, resident[word])
			}
		})
	}

	f.Label("block")
	for g := range f.Groups {
		rows := func(lane, offset int) string { return R(g*f.Lanes() + lane).At(offset) }
		f.Gather(rows, h.BlockSize, f.Scratch, func(word int, r V) {
			if f.BigEndian {
				f.SwapBytes(r)
			}
			f.Store(r, f.Message(g, word))
		})
	}
	for lane := range R(lanes) {
		f.Op("ADD", stride, lane)
		for line := 0; line < h.BlockSize; line += 64 {
			f.Op("PRFM", lane.At(f.Prefetch+line), "PLDL1KEEP")
		}
	}
	block()
	f.Op("SUB", Imm(1), blocks)
	f.Op("CBNZ", blocks, "block")

	for g := range f.Groups {
		f.Scatter(stateRows(g), f.ChangedWords*f.Word, f.Scratch, func(word int) string { return f.State(g, word) })
	}
	f.Op("RET")
	return kernel
}

// AddStates ends a block of a hash that adds the old state to the new.
func (f *Frame) AddStates() {
	for word := range f.Resident[0] {
		for g := range f.Groups {
			f.Load(f.State(g, word), f.Scratch[g])
		}
		for g, resident := range f.Resident {
			f.Add(f.Scratch[g], resident[word], resident[word])
			f.Store(resident[word], f.State(g, word))
		}
	}
}
