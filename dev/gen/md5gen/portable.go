package md5gen

import "github.com/hotpath/hotpath/dev/gen/emit"

func portableFile() emit.File {
	g := new(emit.Go)
	g.Line("package md5\n\nimport (\n\"encoding/binary\"\n\"math/bits\"\n)\n")
	g.Line("// sines is a variable because the compiler moves a constant to the end of a\n// sum, where it would lengthen the critical path.")
	g.Line("var sines = [64]uint32{")
	for i := 0; i < len(steps); i += 4 {
		g.Line("%#08x, %#08x, %#08x, %#08x,", steps[i].sine, steps[i+1].sine, steps[i+2].sine, steps[i+3].sine)
	}
	g.Line("}\n")
	g.Line("// compressGo is the portable kernel. It ignores a partial block.\n//\n//hotpath:nobounds\n//hotpath:noalloc")
	g.Line("func compressGo(h *state, p []byte) {")
	g.Line("a, b, c, d := h[0], h[1], h[2], h[3]")
	g.Line("for ; len(p) >= %d; p = p[%[1]d:] {", blockSize)
	g.Line("m := (*[%d]byte)(p)", blockSize)
	g.Line("oldB := b")
	portableSteps(g)
	g.Line("a, b, c, d = a+h[0], b+oldB, c+h[2], d+h[3]")
	g.Line("h[0], h[1], h[2], h[3] = a, b, c, d")
	g.Line("}\n}\n")
	return g.File("md5/kernel.go")
}

func portableStep(g *emit.Go, s step) {
	mix := [...]string{
		roundF: "(%[4]c ^ %[2]c&(%[3]c^%[4]c))",
		roundG: "%[3]c&^%[4]c + %[2]c&%[4]c", // two sums, so that b passes through one AND only
		roundH: "(%[3]c ^ %[4]c ^ %[2]c)",
		roundI: "(%[3]c ^ (%[2]c | ^%[4]c))",
	}[s.round]
	g.Line("%[1]c = %[2]c + bits.RotateLeft32(%[1]c + sines[%[5]v] + binary.LittleEndian.Uint32(m[%[6]v:]) + "+mix+", %[7]v)",
		'a'+s.a, 'a'+s.b, 'a'+s.c, 'a'+s.d, s.index, 4*s.word, s.shift)
}

func portableSteps(g *emit.Go) {
	for _, s := range steps {
		switch {
		case s.index == 4:
			g.Line("// No load moves above these stores. Without them the compiler would")
			g.Line("// make all loads first, and spill what they gave.\nh[1] = b")
		case s.index > 0 && s.index%4 == 0:
			g.Line("h[1] = b")
		}
		portableStep(g, s)
	}
	g.Line("")
}
