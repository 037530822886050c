package x86

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
)

// A Frame is all of a hash's lane kernel but the work on one block: it gathers
// the states, feeds the blocks, loops, and scatters the states.
type Frame struct {
	Feed
	// StateWords of each state are gathered into the frame, and the first
	// ChangedWords scattered from there. Both make whole 16-byte chunks.
	StateWords, ChangedWords int
	// Resident lists, for each group, the registers that hold the first words of
	// its state between blocks. A block leaves those words in the frame as well.
	Resident [][]reg.VecPhysical
	// Spills is the number of further slots that each group needs.
	Spills int

	slot func(int) operand.Mem
}

// State returns the address of a word of a group's state. Its spills follow the state.
func (f *Frame) State(group, word int) operand.Mem {
	return f.slot(group*(f.StateWords+f.Spills) + word)
}

// Emit writes a kernel around block, which must call Deal shares times.
func (f *Frame) Emit(h *dispatch.Hash, shares int, block func()) dispatch.Kernel {
	decl, kernel := h.Lanes(f.Groups*f.Lanes(), f.ISA())
	f.Begin(decl)
	f.blockSize, f.stride = h.BlockSize, operand.U32(h.BlockSize)
	if h.Strided {
		stride, err := f.Param("stride").Resolve()
		if err != nil {
			panic(err)
		}
		f.stride = stride.Addr
	}
	stateSlots := f.Groups * (f.StateWords + f.Spills)
	f.slot = f.AlignedFrame(reg.RDI, stateSlots+f.slots())
	rows := func(group int) Row {
		return func(lane int) operand.Mem {
			return operand.Mem{Base: reg.RAX, Disp: (group*f.Lanes() + lane) * f.StateWords * f.Word}
		}
	}

	f.Load(f.Param("h"), reg.RAX)
	for g, resident := range f.Resident {
		f.Gather(rows(g), f.StateWords*f.Word, f.Scratch, func(word int, r reg.VecPhysical) {
			f.Move(r, f.State(g, word))
			if word < len(resident) && !slices.Contains(f.Scratch, resident[word]) {
				f.Move(r, resident[word])
			}
		})
	}
	f.beginLoop(f.slot(stateSlots), shares)
	for g, resident := range f.Resident {
		for word, r := range resident {
			if slices.Contains(f.Scratch, r) { // lent to the feed
				f.Move(f.State(g, word), r)
			}
		}
	}
	block()
	f.endLoop()

	f.Load(f.Param("h"), reg.RAX)
	for g := range f.Groups {
		f.Scatter(rows(g), f.ChangedWords*f.Word, f.Scratch, func(word int) operand.Op { return f.State(g, word) })
	}
	f.VZEROUPPER()
	f.RET()
	return kernel
}

// AddStates ends a block of a hash that adds the old state to the new.
func (f *Frame) AddStates() {
	for g, resident := range f.Resident {
		for word, r := range resident {
			f.Add(f.State(g, word), r, r)
			f.Move(r, f.State(g, word))
		}
	}
}
