package sha2gen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// A shaStream is one stream's registers in a SHA-NI kernel. The instructions
// want the state as words a, b, e, f and c, d, g, h, the first one highest.
type shaStream struct {
	abef, cdgh reg.VecPhysical
	message    []reg.VecPhysical
	block      operand.Mem
}

// shaStreams leaves X0, from which SHA256RNDS2 takes its input, and X1 for scratch.
func shaStreams(x x86.Vector, count int) []shaStream {
	streams := make([]shaStream, count)
	for i := range streams {
		r := x.Registers()[2+6*i:]
		streams[i] = shaStream{r[0], r[1], r[2:6], operand.Mem{Base: []reg.Register{reg.RSI, reg.RDX}[i]}}
	}
	return streams
}

const swapNeighbours = operand.U8(0b10_11_00_01)

// loadState takes eight words in order. It overwrites X1.
func (s shaStream) loadState(x x86.Vector, h operand.Mem) {
	t := x.Registers()[1]
	x.VPSHUFD(swapNeighbours, h, t)
	x.VPSHUFD(swapNeighbours, h.Offset(16), s.cdgh)
	x.VPUNPCKLQDQ(t, s.cdgh, s.abef)
	x.VPUNPCKHQDQ(t, s.cdgh, s.cdgh)
}

// stateWords puts the state's words back in order.
func (s shaStream) stateWords(x x86.Vector, abcd, efgh reg.VecPhysical) {
	x.VPUNPCKHQDQ(s.cdgh, s.abef, abcd)
	x.VPUNPCKLQDQ(s.cdgh, s.abef, efgh)
	x.VPSHUFD(swapNeighbours, abcd, abcd)
	x.VPSHUFD(swapNeighbours, efgh, efgh)
}

// x86SHANI interleaves one or two streams, each of which waits on every
// SHA256RNDS2 before it can start the next.
func (v variant) x86SHANI(x x86.Vector, count int) dispatch.Kernel {
	regs := x.Registers()
	input, t := regs[0], regs[1]
	streams := shaStreams(x, count)
	h, left, constants := operand.Mem{Base: reg.RDI}, reg.RCX, operand.Mem{Base: reg.RAX}

	decl, kernel := v.hash.Single("compressSHANI", "SHANI")
	if count > 1 {
		decl, kernel = v.hash.Lanes(count, "SHANI")
	}
	x.Begin(decl)
	// The SHA instructions have only a legacy encoding, which is slow if other
	// code has left the registers' upper halves dirty.
	x.VZEROUPPER()
	saved := x.AlignedFrame(reg.RBX, 2*count)
	x.Load(x.Param("h"), h.Base)
	if count == 1 {
		x.Load(x.Param("p").Base(), streams[0].block.Base)
		x.Load(x.Param("p").Len(), left)
		x.SHRQ(operand.U8(6), left)
	} else {
		x.Load(x.Param("src"), reg.RAX)
		x.Load(x.Param("blocks"), left)
		for i, s := range streams {
			x.MOVQ(operand.Mem{Base: reg.RAX, Disp: 8 * i}, s.block.Base)
		}
	}
	x.LEAQ(v.x86Constants(x), constants.Base)
	for i, s := range streams {
		s.loadState(x, h.Offset(32*i))
	}

	x.Align(32)
	x.Label("block")
	for i, s := range streams {
		x.VMOVDQA(s.abef, saved(2*i))
		x.VMOVDQA(s.cdgh, saved(2*i+1))
		for j, r := range s.message {
			x.VMOVDQU(s.block.Offset(16*j), r)
			x.SwapBytes(r, r)
		}
		x.ADDQ(operand.U8(v.blockSize()), s.block.Base)
	}
	v.shaRounds(x, streams, constants)
	for i, s := range streams {
		x.VPADDD(saved(2*i), s.abef, s.abef)
		x.VPADDD(saved(2*i+1), s.cdgh, s.cdgh)
	}
	x.DECQ(left)
	x.JNZ(operand.LabelRef("block"))

	for i, s := range streams {
		s.stateWords(x, t, input)
		x.VMOVDQU(t, h.Offset(32*i))
		x.VMOVDQU(input, h.Offset(32*i+16))
	}
	x.RET()
	return kernel
}

// shaRounds emits the rounds of one block of each stream, and after every four
// a piece of other work, if any is left. It overwrites X0 and X1.
func (v variant) shaRounds(x x86.Vector, streams []shaStream, constants operand.Mem, meanwhile ...func()) {
	input, t := x.Registers()[0], x.Registers()[1]
	for four := range v.rounds / 4 {
		for _, s := range streams {
			ahead := func(n int) reg.VecPhysical { return s.message[(four+n)%4] }
			x.VPADDD(constants.Offset(16*four), ahead(0), input)
			x.SHA256RNDS2(input, s.abef, s.cdgh)
			x.VPUNPCKHQDQ(input, input, input)
			x.SHA256RNDS2(input, s.cdgh, s.abef)
			if 4*four+16 < v.rounds {
				x.SHA256MSG1(ahead(1), ahead(0))
				x.VPALIGNR(operand.U8(4), ahead(2), ahead(3), t)
				x.VPADDD(t, ahead(0), ahead(0))
				x.SHA256MSG2(ahead(3), ahead(0))
			}
		}
		if four < len(meanwhile) {
			meanwhile[four]()
		}
	}
}
