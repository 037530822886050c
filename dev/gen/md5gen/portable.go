package md5gen

import (
	"fmt"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

func portableFiles() []emit.File {
	shipped := portableHeader("md5")
	portableFunc(shipped, "compressGo", "is the portable kernel. It ignores a partial block.", unrolled)

	forms := portableHeader("md5forms")
	forms.Line("var shifts = %#v\n", shifts)
	forms.Line("var words = [64]uint8{")
	for _, s := range steps {
		forms.Line("%d,", s.word)
	}
	forms.Line("}\n")
	portableFunc(forms, "Rolled", "compresses whole blocks with one loop over the 64 steps.", rolled)
	portableFunc(forms, "PartlyUnrolled", "compresses whole blocks with a loop of four steps for each round.", partlyUnrolled)
	portableFunc(forms, "Unrolled", "compresses whole blocks with no loop over the steps.", unrolled)
	return []emit.File{shipped.File("md5/kernel.go"), forms.File("dev/bench/md5forms/forms.go")}
}

func portableHeader(pkg string) *emit.Go {
	g := new(emit.Go)
	g.Line("package %s\n\nimport (\n\"encoding/binary\"\n\"math/bits\"\n)\n", pkg)
	g.Line("// sines is a variable because the compiler moves a constant to the end of a\n// sum, where it would lengthen the critical path.")
	g.Line("var sines = [64]uint32{")
	for i := 0; i < len(steps); i += 4 {
		g.Line("%#08x, %#08x, %#08x, %#08x,", steps[i].sine, steps[i+1].sine, steps[i+2].sine, steps[i+3].sine)
	}
	g.Line("}\n")
	return g
}

func portableFunc(g *emit.Go, name, doc string, body func(*emit.Go)) {
	g.Line("// %s %s", name, doc)
	state := "[4]uint32"
	if name == "compressGo" {
		state = "state"
		g.Line("//\n//hotpath:nobounds\n//hotpath:noalloc")
	}
	g.Line("func %s(h *%s, p []byte) {", name, state)
	g.Line("a, b, c, d := h[0], h[1], h[2], h[3]")
	g.Line("for ; len(p) >= %d; p = p[%[1]d:] {", blockSize)
	g.Line("m := (*[%d]byte)(p)", blockSize)
	g.Line("oldB := b")
	body(g)
	g.Line("a, b, c, d = a+h[0], b+oldB, c+h[2], d+h[3]")
	g.Line("h[0], h[1], h[2], h[3] = a, b, c, d")
	g.Line("}\n}\n")
}

// portableStep emits s, given expressions for what varies within a round.
func portableStep(g *emit.Go, s step, offset, index, shift any) {
	mix := [...]string{
		roundF: "(%[4]c ^ %[2]c&(%[3]c^%[4]c))",
		roundG: "%[3]c&^%[4]c + %[2]c&%[4]c", // two sums, so that b passes through one AND only
		roundH: "(%[3]c ^ %[4]c ^ %[2]c)",
		roundI: "(%[3]c ^ (%[2]c | ^%[4]c))",
	}[s.round]
	g.Line("%[1]c = %[2]c + bits.RotateLeft32(%[1]c + sines[%[5]v] + binary.LittleEndian.Uint32(m[%[6]v:]) + "+mix+", %[7]v)",
		'a'+s.a, 'a'+s.b, 'a'+s.c, 'a'+s.d, index, offset, shift)
}

func unrolled(g *emit.Go) {
	for _, s := range steps {
		switch {
		case s.index == 4:
			g.Line("// No load moves above these stores. Without them the compiler would")
			g.Line("// make all loads first, and spill what they gave.\nh[1] = b")
		case s.index > 0 && s.index%4 == 0:
			g.Line("h[1] = b")
		}
		portableStep(g, s, 4*s.word, s.index, s.shift)
	}
	g.Line("")
}

func partlyUnrolled(g *emit.Go) {
	for first := 0; first < len(steps); first += 16 {
		g.Line("for i := %d; i < %d; i += 4 {", first, first+16)
		for j, s := range steps[first : first+4] {
			portableStep(g, s, fmt.Sprintf("words[i+%d]%%16*4", j), fmt.Sprint("i+", j), s.shift)
		}
		g.Line("}")
	}
}

func rolled(g *emit.Go) {
	g.Line("for i := range %d {\nswitch i / 16 {", len(steps))
	for first := 0; first < len(steps); first += 16 {
		g.Line("case %d:", first/16)
		portableStep(g, steps[first], "words[i]%16*4", "i", fmt.Sprintf("shifts[%d][i%%4]", first/16))
	}
	g.Line("}\na, b, c, d = d, a, b, c\n}")
}
