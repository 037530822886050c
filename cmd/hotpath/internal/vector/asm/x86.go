package asm

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// x86 has the arguments in DI, the turn in SI, the frame in DX, and pointers and offsets
// in R8 to R14. AX, BX, CX and R15, which dynamic linking may change, hold nothing for long.
type x86 struct{ *function }

func (m x86) pointerRegisters() int { return 7 }

func pointerRegister(i int) string { return fmt.Sprint("R", 8+i) }

func (m x86) register(r, bytes int) string {
	return map[int]string{16: "X", 32: "Y", 64: "Z"}[bytes] + strconv.Itoa(r)
}

func (m x86) moveName() string {
	if m.bytes == 64 {
		return "VMOVDQU64"
	}
	return "VMOVDQU"
}

func (m x86) enter(frame int) {
	fmt.Fprintf(&m.out, "TEXT ·%s(SB), 0, $%d-32\n\tNO_LOCAL_POINTERS\n", m.name, frame+alignment)
	m.restart()
	m.emit("MOVQ from+8(FP), SI")
}

func (m x86) restart() {
	m.emit("MOVQ a+0(FP), DI")
	m.emit("LEAQ %d(SP), DX", alignment-1)
	m.emit("ANDQ $-%d, DX", alignment)
	if m.yields {
		m.emit("MOVQ $%d, %d(DX)", Budget, budgetAt)
	}
}

func (m x86) leave() {
	m.emit("VZEROUPPER")
	m.emit("MOVQ SI, ret+24(FP)")
	m.emit("RET")
}

func (m x86) operand(at location) string {
	switch at.kind {
	case inRegister:
		return m.register(at.at, m.bytes)
	case inFrame:
		return fmt.Sprintf("%d(DX)", at.at)
	case inTable:
		return fmt.Sprintf("%s<>+%d(SB)", m.table(), at.at)
	}
	return m.address(at.load.Address, 0)
}

func (m x86) move(to, from location) {
	m.emit("%s %s, %s", m.moveName(), m.operand(from), m.operand(to))
}

func (m x86) foldable(n *lane.Node) bool {
	return slices.Contains(m.pointers, n.Stream) && (len(n.Stream.Inner) == 0 || m.offsetRegister(n.Stream) >= 0)
}

func (m x86) point(s *ssa.Stream) { m.pointTo(s, pointerRegister(slices.Index(m.pointers, s))) }

func (m x86) pointTo(s *ssa.Stream, r string) {
	if s == nil {
		m.emit("MOVQ SI, %s", r)
		m.emit("SUBQ from+8(FP), %s", r)
		m.emit("LEAQ (DI)(%s*8), %[1]s", r)
		return
	}
	m.emit("IMUL3Q $%d, SI, %s", m.stride(s), r)
	m.emit("ADDQ %d(DI), %s", m.args.pointer(s), r)
}

func (m x86) offset(register int, terms []ssa.Term) { m.offsetTo(pointerRegister(register), terms) }

func (m x86) offsetTo(r string, terms []ssa.Term) {
	m.emit("IMUL3Q $%d, %d(DX), %s", terms[0].Times, m.counterAt(terms[0].Loop), r)
	for _, t := range terms[1:] {
		m.emit("IMUL3Q $%d, %d(DX), R15", t.Times, m.counterAt(t.Loop))
		m.emit("ADDQ R15, %s", r)
	}
}

// base returns the registers that the address of a lane adds up, which may be AX and BX.
// If index is not empty, it is a register with eight times a number to add to the lane.
func (m x86) base(at lane.Address, lane int, index string) string {
	s, base := at.Stream, "AX"
	if i := slices.Index(m.pointers, s); s.Indirect {
		m.emit("MOVQ %d(%s)%s, AX", m.args.pointer(s)+8*(at.Lane+lane), pointerRegister(0), index)
	} else if i >= 0 {
		base = pointerRegister(i)
	} else {
		m.pointTo(s, "AX")
	}
	if r := m.offsetRegister(s); r >= 0 {
		return fmt.Sprintf("(%s)(%s*1)", base, pointerRegister(r))
	} else if len(s.Inner) > 0 {
		m.offsetTo("BX", s.Inner)
		return fmt.Sprintf("(%s)(BX*1)", base)
	}
	return "(" + base + ")"
}

func (m x86) address(at lane.Address, lane int) string {
	return fmt.Sprint(m.displacement(at, lane)) + m.base(at, lane, "")
}

func (m x86) skipUnless(lanes int, label string) {
	m.emit("LEAQ %d(SI), AX", lanes)
	m.emit("CMPQ AX, to+16(FP)")
	m.emit("JGT %s", label)
}

func (m x86) repeat(lanes int, label string) {
	for i, s := range m.pointers {
		if m.stride(s) != 0 {
			m.emit("ADDQ $%d, %s", int64(lanes)*m.stride(s), pointerRegister(i))
		}
	}
	m.emit("ADDQ $%d, SI", lanes)
	m.emit("LEAQ %d(SI), AX", lanes)
	m.emit("CMPQ AX, to+16(FP)")
	m.emit("JLE %s", label)
}

func (m x86) resetCounter(loop *ssa.Loop) { m.emit("MOVQ $0, %d(DX)", m.counterAt(loop)) }

func (m x86) count(loop *ssa.Loop, label string) {
	m.emit("MOVQ %d(DX), AX", m.counterAt(loop))
	m.emit("INCQ AX")
	m.emit("MOVQ AX, %d(DX)", m.counterAt(loop))
	if slices.Contains(m.args.Inputs, loop.Count) {
		m.emit("CMPQ AX, %d(DI)", m.args.input(loop.Count))
	} else {
		m.emit("CMPQ AX, $%d", loop.Count.N)
	}
	m.emit("JLT %s", label)
}

func (m x86) spend(work int, label string) {
	m.emit("SUBQ $%d, %d(DX)", work, budgetAt)
	m.emit("JLT %s", label)
}

func (m x86) yield() {
	m.emit("MOVQ SI, %d(DX)", turnAt)
	m.emit("VZEROUPPER")
	m.emit("CALL yield<>(SB)")
	m.restart()
	m.emit("MOVQ %d(DX), SI", turnAt)
}

// The scalar moves, by size in bytes.
var (
	scalarStores = map[int64]string{1: "MOVB", 2: "MOVW", 4: "MOVL", 8: "MOVQ"}
	scalarLoads  = map[bool]map[int64]string{false: {1: "MOVBQZX", 2: "MOVWQZX", 4: "MOVL", 8: "MOVQ"}, true: {1: "MOVBQSX", 2: "MOVWQSX", 4: "MOVLQSX", 8: "MOVQ"}}
)

func (m x86) apply(r rule, n *lane.Node, o operands) {
	result := func(bytes int) string { return m.register(o.result, bytes) }
	switch n.Op {
	case lane.Count:
		if n.Loop.Depth == 1 {
			m.emit("LEAQ %d(SI), AX", n.Lane)
		} else {
			m.emit("MOVQ %d(DX), AX", m.counterAt(n.Loop))
		}
		if n.Imm > 0 {
			m.emit("SHRQ $%d, AX", n.Imm)
		}
		m.emit("VMOVQ AX, %s", result(16))
		m.emit("VPBROADCAST%s %s, %s", letters[n.Bits/8], result(16), result(m.bytes))
	case lane.Rows:
		m.loadRows(n, o)
	case lane.StoreRows:
		m.storeRows(n, o)
	case lane.StoreLanes:
		m.storeLanes(n, o)
	case lane.Result:
		m.move(location{kind: inFrame, at: scratchAt}, o.args[0])
		m.emit("%s %d(DX), AX", scalarLoads[n.Signed][int64(n.Bits/8)], scratchAt)
		m.emit("MOVQ AX, %d(DI)", m.args.output(n.Imm))
	case lane.Down:
		if n.Imm < ssa.BlockBytes {
			m.emit("VPSRLDQ $%d, %s, %s", n.Imm, m.register(o.args[0].at, 16), result(16))
		} else if n.Imm == ssa.BlockBytes {
			m.emit("%s $1, %s, %s", m.blockName("VEXTRACT"), m.operand(o.args[0]), result(16))
		} else {
			m.emit("VEXTRACTI64X4 $1, %s, %s", m.operand(o.args[0]), result(32))
		}
	default:
		if n.Op == lane.Table && r == "" {
			r = map[int]rule{16: "MOVE %m, %d", 32: "VBROADCASTI128 %m, %d"}[m.bytes]
		}
		m.fill(r, n, o)
	}
}

// fill writes the instructions of a rule.
func (m x86) fill(r rule, n *lane.Node, o operands) {
	var memory string
	switch n.Op {
	case lane.Input:
		memory = fmt.Sprintf("%d(DI)", m.args.input(n.Value))
	case lane.Table:
		memory = fmt.Sprintf("%d(DI)", m.args.table(n.Value)+int(n.Imm)*ssa.BlockBytes)
	case lane.Parts, lane.SetParts:
		memory = fmt.Sprintf("%d(DI)", m.args.output(n.Value.N)+int(n.Imm)*m.bytes)
	default:
		if n.Stream != nil {
			memory = m.address(n.Address, 0)
		}
	}
	if m.line == nil {
		m.instructions += 1 + strings.Count(string(r), ";")
		return
	}
	pairs := []string{
		"=", "", "MOVE", m.moveName(), "%d", m.register(o.result, m.bytes), "%xd", m.register(o.result, 16), "%yd", m.register(o.result, 32),
		"%i", fmt.Sprint(n.Imm), "%m", memory, "%s", letters[int(n.Size)], "%n", fmt.Sprint(n.Bits), "%l", m.stop,
	}
	for i, arg := range o.args {
		pairs = append(pairs, "%"+"abc"[i:i+1], m.operand(arg), "%"+"ABC"[i:i+1], m.operand(arg))
	}
	for text := range strings.SplitSeq(strings.NewReplacer(pairs...).Replace(string(r)), "; ") {
		m.emit("%s", text)
	}
}

func (m x86) blockName(verb string) string {
	if m.bytes == 64 {
		return verb + "I32X4"
	}
	return verb + "I128"
}

func (m x86) blockLanes() int { return m.program.Lanes() * ssa.BlockBytes / m.bytes }

func (m x86) loadRows(n *lane.Node, o operands) {
	name, result := map[int64]string{1: "VPBROADCASTB", 2: "VPBROADCASTW", 4: "VMOVD", 8: "VMOVQ", 16: m.moveName()}[n.Size], m.register(o.result, m.bytes)
	m.emit("%s %s, %s", name, m.address(n.Address, 0), m.register(o.result, 16))
	for block := 1; block < m.bytes/ssa.BlockBytes; block++ {
		from := m.address(n.Address, block*m.blockLanes())
		if n.Size < ssa.BlockBytes {
			m.emit("%s %s, %s", name, from, m.register(o.temp, 16))
			from = m.register(o.temp, 16)
		}
		m.emit("%s $%d, %s, %s, %[4]s", m.blockName("VINSERT"), block, from, result)
	}
}

func (m x86) storeRows(n *lane.Node, o operands) {
	name := map[int64]string{1: "VPEXTRB $0,", 2: "VPEXTRW $0,", 4: "VMOVD", 8: "VMOVQ", 16: m.moveName()}[n.Size]
	m.emit("%s %s, %s", name, m.register(o.args[0].at, 16), m.address(n.Address, 0))
	for block := 1; block < m.bytes/ssa.BlockBytes; block++ {
		if to := m.address(n.Address, block*m.blockLanes()); n.Size == ssa.BlockBytes {
			m.emit("%s $%d, %s, %s", m.blockName("VEXTRACT"), block, m.operand(o.args[0]), to)
		} else {
			m.emit("%s $%d, %s, %s", m.blockName("VEXTRACT"), block, m.operand(o.args[0]), m.register(o.temp, 16))
			m.emit("%s %s, %s", name, m.register(o.temp, 16), to)
		}
	}
}

func (m x86) storeLanes(n *lane.Node, o operands) {
	width, load, store := n.Bits/8, scalarLoads[false][n.Size], scalarStores[n.Size]
	m.move(location{kind: inFrame, at: scratchAt}, o.args[0])
	if len(o.args) == 1 {
		for i := range m.program.Lanes() {
			m.emit("%s %d(DX), CX", load, scratchAt+i*width)
			m.emit("%s CX, %s", store, m.address(n.Address, i))
		}
		return
	}
	// CX has a bit for each lane that is still to be stored.
	if m.bytes == 64 {
		m.emit("VPMOV%s2M %s, K1", letters[width], m.operand(o.args[1]))
		m.emit("KMOVQ K1, CX")
	} else if m.emit("VPMOVMSKB %s, CX", m.operand(o.args[1])); width > 1 {
		m.emit("ANDL $%#x, CX", uint32(1<<32-1)/(1<<width-1))
	}
	next, done := m.newLabel("lane"), m.newLabel("stored")
	number := func(r string) {
		if m.emit("BSFQ CX, %s", r); m.bytes < 64 && width > 1 {
			m.emit("SHRL $%d, %s", bits.TrailingZeros(uint(width)), r)
		}
	}
	m.emit("TESTQ CX, CX")
	m.emit("JEQ %s", done)
	if !n.Stream.Indirect {
		m.emit("LEAQ %s, AX", m.address(n.Address, 0))
	}
	m.label(next)
	to := fmt.Sprintf("(AX)(BX*%d)", n.Stream.Stride)
	if n.Stream.Indirect {
		number("BX")
		m.emit("LEAQ %d%s, AX", m.displacement(n.Address, 0), m.base(n.Address, 0, "(BX*8)"))
		to = "(AX)"
	}
	number("BX")
	m.emit("%s %d(DX)(BX*%d), R15", load, scratchAt, width)
	if stride := n.Stream.Stride; !n.Stream.Indirect && !slices.Contains([]int64{1, 2, 4, 8}, stride) {
		m.emit("IMUL3Q $%d, BX, BX", stride)
		to = "(AX)(BX*1)"
	}
	m.emit("%s R15, %s", store, to)
	m.emit("LEAQ -1(CX), BX")
	m.emit("ANDQ BX, CX")
	m.emit("JNE %s", next)
	m.label(done)
}

// Features is the function NAME() (leaf1C, leaf7B, leaf7C, xcr0 uint32), with its name to be filled in.
const Features = `TEXT ·%s(SB), NOSPLIT, $0-16
	MOVL $0, leaf7B+4(FP)
	MOVL $0, leaf7C+8(FP)
	MOVL $0, xcr0+12(FP)
	MOVL $1, AX
	CPUID
	MOVL CX, leaf1C+0(FP)
	BTL $27, CX // the system saves the extended state
	JCC done
	XORL CX, CX
	XGETBV
	MOVL AX, xcr0+12(FP)
	XORL AX, AX
	CPUID
	CMPL AX, $7
	JCS done
	MOVL $7, AX
	XORL CX, CX
	CPUID
	MOVL BX, leaf7B+4(FP)
	MOVL CX, leaf7C+8(FP)

done:
	RET
`
