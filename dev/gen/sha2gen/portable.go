package sha2gen

import (
	"fmt"
	"path"
	"slices"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

type portable struct {
	*emit.Go
	variant
}

func variable(register int) string { return string("abcdefghsx"[register]) }

func (m portable) addTo(dst int, format string, args ...any) {
	m.Line("%s += %s", variable(dst), fmt.Sprintf(format, args...))
}

func (m portable) addInput(i, dst int)    { m.addTo(dst, "k[%d] + w[%[1]d]", i) }
func (m portable) add(x, dst int)         { m.addTo(dst, "%s", variable(x)) }
func (m portable) loadMessage(i, dst int) { m.Line("%s = w[%d]", variable(dst), i) }
func (m portable) addMessage(i, dst int)  { m.addTo(dst, "w[%d]", i) }
func (m portable) storeMessage(x, i int)  { m.Line("w[%d] = %s\n", i, variable(x)) }

func (m portable) addSigma(s sigma, x, dst int) {
	rotated := func(i int) string {
		return fmt.Sprintf("bits.RotateLeft%d(%s, -%d)", m.bits(), variable(x), s.counts[i])
	}
	last := rotated(2)
	if s.lastShifts {
		last = fmt.Sprintf("%s>>%d", variable(x), s.counts[2])
	}
	m.addTo(dst, "%s ^ %s ^ %s", rotated(0), rotated(1), last)
}

func (m portable) addChoice(e, f, g, dst int) {
	m.addTo(dst, "%[3]s ^ %[1]s&(%[2]s^%[3]s)", variable(e), variable(f), variable(g))
}

func (m portable) addMajority(a, b, c, dst int) {
	m.addTo(dst, "%[2]s ^ (%[1]s^%[2]s)&(%[2]s^%[3]s)", variable(a), variable(b), variable(c))
}

func (v variant) portableFile() emit.File {
	m := portable{new(emit.Go), v}
	m.Line("package %s\n\nimport (\n\"encoding/binary\"\n\"math/bits\"\n)\n", path.Base(v.hash.Dir))
	m.Line("var roundConstants = [%d][16]uint%d{", v.rounds/16, v.bits())
	for sixteen := range slices.Chunk(v.constants(), 16) {
		m.Line("{")
		for four := range slices.Chunk(sixteen, 4) {
			m.Line("%#0[1]*[2]x, %#0[1]*[3]x, %#0[1]*[4]x, %#0[1]*[5]x,", 2*v.wordSize, four[0], four[1], four[2], four[3])
		}
		m.Line("},")
	}
	m.Line("}\n")
	m.Line("// compressGo is the portable kernel. It ignores a partial block.\n//\n//hotpath:nobounds\n//hotpath:noalloc")
	m.Line("func compressGo(state *State, p []byte) {\nvar w [16]uint%d", v.bits())
	m.Line("for ; len(p) >= BlockSize; p = p[BlockSize:] {\nblock := (*[BlockSize]byte)(p)")
	for i := range 16 {
		m.Line("w[%d] = binary.BigEndian.Uint%d(block[%d:])", i, v.bits(), i*v.wordSize)
	}
	m.Line("a, b, c, d, e, f, g, h := state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]")
	m.Line("for i := range len(roundConstants) - 1 {\nk := &roundConstants[i]\nvar s, x uint%d\n", v.bits())
	for i := range 16 {
		v.scheduledRound(m, i)
	}
	m.Line("}\nk := &roundConstants[len(roundConstants)-1]")
	for i := range 16 {
		v.round(m, i)
		m.Line("w[%d] = 0 // no load moves above a store, so none is spilled\n", i)
	}
	for i := range 8 {
		m.Line("state[%d] += %s", i, variable(i))
	}
	m.Line("}\n}")
	return m.File(v.hash.Dir + "/kernel.go")
}
