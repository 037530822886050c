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

// NEON is the target on arm64.
var NEON = neonTarget()

// Go's assembler lacks most of these, so an instruction is its name, its encoding with no
// registers, and those. A # after the encoding has the size of integer put in, and an @ that
// of float. %< and %> are the immediate as the count of a shift left or right, and %-
// as that of the shift right which completes a rotation.
var neonRules = []row{
	{lane.Input, all, ""}, {lane.Count, all, ""}, {lane.Table, whole, ""}, {lane.Parts, whole, ""}, {lane.SetParts, whole, ""},
	{lane.Load, all, ""}, {lane.Splat, all, ""}, {lane.Rows, all, ""}, {lane.Store, all, ""}, {lane.StoreRows, all, ""},
	{lane.StoreLanes, all, ""}, {lane.Result, all, ""}, {lane.Stop, whole, "umaxp 6ea0a400 %t %a %a"}, {lane.Down, whole, ""},

	{lane.Add, all, "add 4e208400# %d %a %b"},
	{lane.Sub, all, "sub 6e208400# %d %a %b"},
	{lane.Mul, narrow, "mul 4e209c00# %d %a %b"},
	{lane.MulHigh, narrow, "umull 2e20c000# %t %a %b; umull2 6e20c000# %d %a %b; uzp2 4e005800# %d %t %d"},
	{lane.MulEven, []int{64}, "xtn 0ea12800 %t %a; xtn 0ea12800 %d %b; umull 2ea0c000 %d %t %d"},
	{lane.And, whole, "and 4e201c00 %d %a %b"},
	{lane.Or, whole, "orr 4ea01c00 %d %a %b"},
	{lane.Xor, whole, "eor 6e201c00 %d %a %b"},
	{lane.AndNot, whole, "bic 4e601c00 %d %a %b"},
	{lane.Select, whole, "=bsl 6e601c00 %d %b %c"},
	{lane.Eq, all, "cmeq 6e208c00# %d %a %b"},
	{lane.Gt, all, "cmgt 4e203400# %d %a %b"},
	{lane.GtU, all, "cmhi 6e203400# %d %a %b"},
	{lane.Min, narrow, "smin 4e206c00# %d %a %b"},
	{lane.Max, narrow, "smax 4e206400# %d %a %b"},
	{lane.MinU, narrow, "umin 6e206c00# %d %a %b"},
	{lane.MaxU, narrow, "umax 6e206400# %d %a %b"},
	{lane.Shl, all, "shl 4f005400 %d %a %<"},
	{lane.Shr, all, "ushr 6f000400 %d %a %>"},
	{lane.Sar, all, "sshr 4f000400 %d %a %>"},
	{lane.Rol, all, "shl 4f005400 %d %a %<; sri 6f004400 %d %a %-"},
	{lane.ShlBy, all, "ushl 6e204400# %d %a %b"},
	{lane.ShrBy, all, "neg 6e20b800# %d %b; ushl 6e204400# %d %a %d"},
	{lane.SarBy, all, "neg 6e20b800# %d %b; sshl 4e204400# %d %a %d"},
	{lane.Pop, []int{8}, "cnt 4e205800 %d %a"},
	{lane.SumPairs, narrow, "uaddlp 6e202800# %d %a"},
	{lane.Shuffle, whole, "tbl 4e000000 %d %a %b"},
	{lane.ZipLow, all, "zip1 4e003800# %d %a %b"},
	{lane.ZipHigh, all, "zip2 4e007800# %d %a %b"},

	{lane.FAdd, wide, "fadd 4e20d400@ %d %a %b"},
	{lane.FSub, wide, "fsub 4ea0d400@ %d %a %b"},
	{lane.FMul, wide, "fmul 6e20dc00@ %d %a %b"},
	{lane.FDiv, wide, "fdiv 6e20fc00@ %d %a %b"},
	{lane.FMin, wide, "fmin 4ea0f400@ %d %a %b"},
	{lane.FMax, wide, "fmax 4e20f400@ %d %a %b"},
	{lane.FSqrt, wide, "fsqrt 6ea1f800@ %d %a"},
	{lane.FMA, wide, "=fmla 4e20cc00@ %d %b %c"},
	{lane.FEq, wide, "fcmeq 4e20e400@ %d %a %b"},
	{lane.FLt, wide, "fcmgt 6ea0e400@ %d %b %a"},
	{lane.FLe, wide, "fcmge 6e20e400@ %d %b %a"},
	{lane.FRound, wide, ""},
	{lane.FResize, []int{64}, "xtn 0ea12800 %d %a; fcvtl 0e617800 %d %d"},
	{lane.FResize, []int{32}, "fcvtn 0e616800 %d %a; uxtl 2f20a400 %d %d"},
	{lane.FFrom32, []int{32}, "scvtf 4e21d800 %d %a"},
	{lane.FTo32, []int{32}, "fcvtzs 4ea1b800 %d %a"},
}

var neonRoundings = map[int64]rule{
	ssa.ToEven: "frintn 4e218800@ %d %a", ssa.Floor: "frintm 4e219800@ %d %a", ssa.Ceil: "frintp 4ea18800@ %d %a", ssa.Trunc: "frintz 4ea19800@ %d %a",
}

func neonTarget() *Target {
	t := &Target{"neon", "arm64", 16, 32, 6, map[ruleKey]rule{}, func(f *function) machine { return neon{f} }}
	for _, r := range neonRules {
		for _, bits := range r.bits {
			t.rules[ruleKey{r.op, bits}] = rule(r.text)
		}
	}
	return t
}

// neon has the arguments in R0, the turn in R1 and its limit in R2, the frame in R3, the
// constants in R4, and pointers and offsets in R10 to R17. R5 to R9 hold nothing for long.
type neon struct{ *function }

func (m neon) pointerRegisters() int { return 8 }

func (m neon) pointer(i int) string { return fmt.Sprint("R", 10+i) }

func (m neon) enter(frame int) {
	fmt.Fprintf(&m.out, "TEXT ·%s(SB), 0, $%d-32\n\tNO_LOCAL_POINTERS\n", m.name, frame+alignment)
	m.restart()
	m.emit("MOVD from+8(FP), R1")
}

func (m neon) restart() {
	m.emit("MOVD a+0(FP), R0")
	m.emit("MOVD to+16(FP), R2")
	m.emit("ADD $16, RSP, R3") // past the link register
	if len(m.constants) > 0 {
		m.emit("MOVD $%s<>(SB), R4", m.table())
	}
	if m.yields {
		m.emit("MOVD $%d, R5", Budget)
		m.emit("MOVD R5, %d(R3)", budgetAt)
	}
}

func (m neon) leave() {
	m.emit("MOVD R1, ret+24(FP)")
	m.emit("RET")
}

func (m neon) operand(at location) string {
	switch at.kind {
	case inRegister:
		return fmt.Sprint("F", at.at)
	case inFrame:
		return fmt.Sprintf("%d(R3)", at.at)
	}
	return fmt.Sprintf("%d(R4)", at.at)
}

func (m neon) move(to, from location) {
	if to.kind == inRegister && from.kind == inRegister {
		m.emit("VMOV V%d.B16, V%d.B16", from.at, to.at)
	} else {
		m.emit("FMOVQ %s, %s", m.operand(from), m.operand(to))
	}
}

func (m neon) foldable(*lane.Node) bool { return false }

func (m neon) point(s *ssa.Stream) { m.pointTo(s, m.pointer(slices.Index(m.pointers, s))) }

func (m neon) pointTo(s *ssa.Stream, r string) {
	if s == nil {
		m.emit("MOVD from+8(FP), %s", r)
		m.emit("SUB %s, R1, %[1]s", r)
		m.emit("ADD %s<<3, R0, %[1]s", r)
		return
	}
	m.emit("MOVD %d(R0), %s", m.args.pointer(s), r)
	m.emit("MOVD $%d, R6", m.stride(s))
	m.emit("MADD R6, %s, R1, %[1]s", r)
}

func (m neon) offset(register int, terms []ssa.Term) { m.addTerms(m.pointer(register), "ZR", terms) }

func (m neon) addTerms(to, from string, terms []ssa.Term) {
	for _, t := range terms {
		m.emit("MOVD %d(R3), R6", m.counterAt(t.Loop))
		m.emit("MOVD $%d, R7", t.Times)
		m.emit("MADD R6, %s, R7, %s", from, to)
		from = to
	}
}

// base returns the register, which may be R5, from which a lane's address is displaced.
func (m neon) base(at lane.Address, lane int) string {
	s, base := at.Stream, "R5"
	if i := slices.Index(m.pointers, s); s.Indirect {
		m.emit("MOVD %d(%s), R5", m.args.pointer(s)+8*(at.Lane+lane), m.pointer(0))
	} else if i >= 0 {
		base = m.pointer(i)
	} else {
		m.pointTo(s, "R5")
	}
	if r := m.offsetRegister(s); r >= 0 {
		m.emit("ADD %s, %s, R5", m.pointer(r), base)
	} else if m.addTerms("R5", base, s.Inner); len(s.Inner) == 0 {
		return base
	}
	return "R5"
}

// address returns an operand whose displacement every instruction of that size can encode.
func (m neon) address(at lane.Address, lane int, size int64) string {
	base, d := m.base(at, lane), m.displacement(at, lane)
	if (d < -256 || d > 255) && (d < 0 || d%size != 0 || d/size > 4095) {
		m.emit("ADD $%d, %s, R5", d, base)
		return "(R5)"
	}
	return fmt.Sprintf("%d(%s)", d, base)
}

func (m neon) skipUnless(lanes int, label string) { m.ifLeft(lanes, "BGT", label) }

func (m neon) ifLeft(lanes int, branch, label string) {
	m.emit("ADD $%d, R1, R5", lanes)
	m.emit("CMP R2, R5")
	m.emit("%s %s", branch, label)
}

func (m neon) repeat(lanes int, label string) {
	for i, s := range m.pointers {
		if m.stride(s) != 0 {
			m.emit("ADD $%d, %s", int64(lanes)*m.stride(s), m.pointer(i))
		}
	}
	m.emit("ADD $%d, R1", lanes)
	m.ifLeft(lanes, "BLE", label)
}

func (m neon) resetCounter(loop *ssa.Loop) { m.emit("MOVD ZR, %d(R3)", m.counterAt(loop)) }

func (m neon) count(loop *ssa.Loop, label string) {
	m.emit("MOVD %d(R3), R5", m.counterAt(loop))
	m.emit("ADD $1, R5")
	m.emit("MOVD R5, %d(R3)", m.counterAt(loop))
	if slices.Contains(m.args.Inputs, loop.Count) {
		m.emit("MOVD %d(R0), R6", m.args.input(loop.Count))
	} else {
		m.emit("MOVD $%d, R6", loop.Count.N)
	}
	m.emit("CMP R6, R5")
	m.emit("BLT %s", label)
}

func (m neon) spend(work int, label string) {
	m.emit("MOVD %d(R3), R5", budgetAt)
	m.emit("SUBS $%d, R5", work)
	m.emit("MOVD R5, %d(R3)", budgetAt)
	m.emit("BLT %s", label)
}

func (m neon) yield() {
	m.emit("MOVD R1, %d(R3)", turnAt)
	m.emit("CALL yield<>(SB)")
	m.restart()
	m.emit("MOVD %d(R3), R1", turnAt)
}

// The moves and the arrangements of lanes, by size in bytes.
var (
	neonLoads    = map[bool]map[int64]string{false: {1: "MOVBU", 2: "MOVHU", 4: "MOVWU", 8: "MOVD"}, true: {1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVD"}}
	floatMoves   = map[int64]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}
	arrangements = map[int64]string{1: "B16", 2: "H8", 4: "S4", 8: "D2"}
)

func (m neon) apply(r rule, n *lane.Node, o operands) {
	width := int64(n.Bits / 8)
	splat := func(size int64) { m.emit("VDUP R8, V%d.%s", o.result, arrangements[size]) }
	switch n.Op {
	case lane.Input:
		m.emit("MOVD %d(R0), R8", m.args.input(n.Value))
		splat(width)
	case lane.Count:
		if n.Loop.Depth == 1 {
			m.emit("ADD $%d, R1, R8", n.Lane)
		} else {
			m.emit("MOVD %d(R3), R8", m.counterAt(n.Loop))
		}
		if n.Imm > 0 {
			m.emit("LSR $%d, R8", n.Imm)
		}
		splat(width)
	case lane.Table, lane.Parts, lane.SetParts:
		if n.Op == lane.Table {
			m.emit("ADD $%d, R0, R5", m.args.table(n.Value)+int(n.Imm)*m.bytes)
		} else {
			m.emit("ADD $%d, R0, R5", m.args.output(n.Value.N)+int(n.Imm)*m.bytes)
		}
		if n.Op == lane.SetParts {
			m.emit("FMOVQ F%d, (R5)", o.args[0].at)
		} else {
			m.emit("FMOVQ (R5), F%d", o.result)
		}
	case lane.Load:
		m.emit("FMOVQ %s, F%d", m.address(n.Address, 0, ssa.BlockBytes), o.result)
	case lane.Store:
		m.emit("FMOVQ F%d, %s", o.args[0].at, m.address(n.Address, 0, ssa.BlockBytes))
	case lane.Rows, lane.Splat:
		if from := m.address(n.Address, 0, n.Size); n.Op == lane.Rows && n.Size >= 4 {
			m.emit("%s %s, F%d", floatMoves[n.Size], from, o.result)
		} else {
			m.emit("%s %s, R8", neonLoads[false][n.Size], from)
			splat(n.Size)
		}
	case lane.StoreRows:
		if n.Size >= 4 {
			m.emit("%s F%d, %s", floatMoves[n.Size], o.args[0].at, m.address(n.Address, 0, n.Size))
		} else {
			m.emit("VMOV V%d.S[0], R8", o.args[0].at)
			m.emit("%s R8, %s", neonLoads[true][n.Size], m.address(n.Address, 0, n.Size))
		}
	case lane.StoreLanes:
		m.storeLanes(n, o)
	case lane.Result:
		m.move(location{kind: inFrame, at: scratchAt}, o.args[0])
		m.emit("%s %d(R3), R8", neonLoads[n.Signed][width], scratchAt)
		m.emit("MOVD R8, %d(R0)", m.args.output(n.Imm))
	case lane.Down:
		m.emit("VEXT $%d, V%d.B16, V%[2]d.B16, V%d.B16", n.Imm, o.args[0].at, o.result)
	case lane.Stop:
		m.encode(r, n, o)
		m.emit("VMOV V%d.D[0], R8", o.temp)
		m.emit("CBNZ R8, %s", m.stop)
	case lane.FRound:
		m.encode(neonRoundings[n.Imm], n, o)
	default:
		m.encode(r, n, o)
	}
}

// storeLanes sends to the frame what a lane must not store, which needs no branch.
func (m neon) storeLanes(n *lane.Node, o operands) {
	element := arrangements[int64(n.Bits/8)][:1]
	for i := range m.program.Lanes() {
		to := "(R5)"
		if len(o.args) == 1 {
			to = m.address(n.Address, i, n.Size)
		} else {
			m.emit("ADD $%d, %s, R5", m.displacement(n.Address, i), m.base(n.Address, i))
			m.emit("VMOV V%d.%s[%d], R8", o.args[1].at, element, i)
			m.emit("CMP ZR, R8")
			m.emit("CSEL NE, R5, R3, R5")
		}
		m.emit("VMOV V%d.%s[%d], R8", o.args[0].at, element, i)
		m.emit("%s R8, %s", neonLoads[true][n.Size], to)
	}
}

func (m neon) encode(r rule, n *lane.Node, o operands) {
	registers := map[string]int{"%d": o.result, "%t": o.temp}
	for i, arg := range o.args {
		registers["%"+"abc"[i:i+1]] = arg.at
	}
	width := int64(n.Bits)
	for text := range strings.SplitSeq(strings.TrimPrefix(string(r), "="), "; ") {
		fields := strings.Fields(text)
		word, _ := strconv.ParseInt(fields[1][:8], 16, 64)
		word |= map[string]int64{"#": int64(bits.TrailingZeros64(uint64(width)) - 3), "@": width / 64}[fields[1][8:]] << 22
		var shown []string
		for i, field := range fields[2:] {
			if register, ok := registers[field]; ok {
				word, shown = word|int64(register)<<[]int{0, 5, 16}[i], append(shown, fmt.Sprint("v", register))
				continue
			}
			count := map[string]int64{"%<": n.Imm, "%>": n.Imm, "%-": width - n.Imm}[field]
			if shown = append(shown, fmt.Sprint("#", count)); field == "%<" {
				word |= (width + count) << 16
			} else {
				word |= (2*width - count) << 16
			}
		}
		if width > 0 {
			fields[0] += fmt.Sprint(".", width)
		}
		m.emit("WORD $%#08x // %s %s", word, fields[0], strings.Join(shown, ", "))
	}
}
