package blake2gen

import "github.com/hotpath/hotpath/dev/gen/emit"

// portable keeps the third row of the working vector in memory between mixes.
// Twelve words and two visitors nearly fit amd64's registers, and the compiler
// spills far more when it is left to choose.
type portable struct {
	emit.Go
	variant
	loaded [4]bool
}

func (g *portable) addMessage(pairs []pair) {
	for _, p := range pairs {
		g.Line("v%d += w.m[%d]", p.x, p.y)
	}
}

func (g *portable) add(pairs []pair) {
	for _, p := range pairs {
		switch c := p.x - 8; {
		case c < 0:
			g.Line("v%d += v%d", p.x, p.y)
		case !g.loaded[c]:
			g.Line("v%d = w.c[%d] + v%d", p.x, c, p.y)
			g.loaded[c] = true
		default:
			g.Line("v%[1]d += v%[2]d\nw.c[%[3]d] = v%[1]d", p.x, p.y, c)
			g.loaded[c] = false
		}
	}
}

func (g *portable) xorRotate(pairs []pair, bits int) {
	for _, p := range pairs {
		g.Line("v%[1]d = bits.RotateLeft%[3]d(v%[1]d^v%[2]d, -%[4]d)", p.x, p.y, g.bits(), bits)
	}
}

func (v variant) portableFile() emit.File {
	g := &portable{variant: v}
	g.Line("package %s\n\nimport \"math/bits\"\n\nconst (", v.hash.Dir)
	for i, word := range v.iv() {
		g.Line("iv%d word = %#x", i, word)
	}
	g.Line(`)

// A workspace holds the message words, and the third row of the working vector.
type workspace struct {
	m [16]word
	c [4]word
}

// compressGo is the portable kernel. It ignores a partial block. It decodes the
// message itself, because nothing is inlined into a function as large as compressBlock.
//
//hotpath:nobounds
//hotpath:noalloc
func compressGo(s *state, p []byte) {
	var w workspace
	for ; len(p) >= BlockSize; p = p[BlockSize:] {
		block := (*[BlockSize]byte)(p)`)
	for i := range 16 {
		g.Line("w.m[%d] = getWord(block[%d:])", i, i*v.wordSize)
	}
	g.Line(`s.t[0] += BlockSize
		if s.t[0] < BlockSize {
			s.t[1]++
		}
		compressBlock(s, &w)
	}
}

//hotpath:nobounds
func compressBlock(s *state, w *workspace) {
	v0, v1, v2, v3, v4, v5, v6, v7 := s.h[0], s.h[1], s.h[2], s.h[3], s.h[4], s.h[5], s.h[6], s.h[7]
	var v8, v9, v10, v11 word
	w.c[0], w.c[1], w.c[2], w.c[3] = iv0, iv1, iv2, iv3
	v12, v13, v14, v15 := iv4^s.t[0], iv5^s.t[1], iv6^s.f[0], iv7^s.f[1]
`)
	v.emitRounds(g, 2)
	g.Line("")
	for i := range 4 {
		g.Line("s.h[%[1]d] ^= v%[1]d ^ w.c[%[1]d]\ns.h[%[2]d] ^= v%[2]d ^ v%[3]d", i, i+4, i+12)
	}
	g.Line("}")
	return g.File(v.hash.Dir + "/kernel.go")
}
