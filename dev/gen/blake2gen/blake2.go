// Package blake2gen describes BLAKE2 (RFC 7693) once, and emits the kernels of
// packages blake2b and blake2s.
package blake2gen

import (
	"slices"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
)

type variant struct {
	hash      *dispatch.Hash
	wordSize  int
	rounds    int
	rotations [4]int
}

func variants() []variant {
	return []variant{
		{&dispatch.Hash{Name: "BLAKE2b", Dir: "blake2b", Tunings: []dispatch.Tuning{
			{Needs: "AVX512", Core: "Skylake", Width: 16, Least: 3},
			{Needs: "AVX512", Width: 16, Least: 2},
			{Needs: "AVX2", Width: 4, Least: 3},
			{Needs: "NEON", Core: "InOrder"},
			{Needs: "NEON", Width: 4, Least: 4},
		}}, 8, 12, [4]int{32, 24, 16, 63}},
		{&dispatch.Hash{Name: "BLAKE2s", Dir: "blake2s", Tunings: []dispatch.Tuning{
			{Needs: "AVX512", Core: "Skylake", Width: 16, Least: 3},
			{Needs: "AVX512", Width: 32, Least: 2},
			{Needs: "AVX2", Core: "Zen1", Width: 8, Least: 4},
			{Needs: "AVX2", Width: 8, Least: 3},
			{Needs: "NEON", Core: "InOrder", Width: 4, Least: 3},
			{Needs: "NEON", Width: 8, Least: 3},
		}}, 4, 10, [4]int{16, 12, 8, 7}},
	}
}

func (v variant) bits() int      { return 8 * v.wordSize }
func (v variant) blockSize() int { return 16 * v.wordSize }

// iv returns the first bits of the fractions of the square roots of 2 to 19.
func (v variant) iv() []uint64 {
	words := []uint64{
		0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
		0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
	}
	for i := range words {
		words[i] >>= 64 - v.bits()
	}
	return words
}

// The words of the packages' state type: the chaining value, the two halves of
// the counter, and the two finalisation flags. The last four are XORed into the
// last row of the working vector.
const (
	counterWord = 8
	stateWords  = 12
)

var sigma = [10][16]int{
	{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
	{14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
	{11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
	{7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
	{9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
	{2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
	{12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
	{13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
	{6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
	{10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
}

// A machine emits the operations of the rounds, each for a few independent
// pairs, in whatever order suits it.
type machine interface {
	addMessage(pairs []pair)          // x += message[y]
	add(pairs []pair)                 // x += y
	xorRotate(pairs []pair, bits int) // x = (x ^ y) >>> bits
}

// A pair indexes the sixteen words of the working vector.
type pair struct{ x, y int }

// mixOrder orders a round's mixes, the applications of G: four on columns, then
// four on diagonals. Of the orders that need few swaps in 14 registers, this one
// measured fastest.
var mixOrder = []int{0, 2, 1, 3, 5, 7, 4, 6}

// emitRounds emits all rounds, interleaving 2 or 4 independent mixes.
func (v variant) emitRounds(m machine, interleave int) {
	for round := range v.rounds {
		for mixes := range slices.Chunk(mixOrder, interleave) {
			var firstWords, secondWords, ab, da, cd, bc []pair
			for _, mix := range mixes {
				slant, words := mix/4, sigma[round%10][2*mix:]
				a, b, c, d := mix%4, 4+(mix+slant)%4, 8+(mix+2*slant)%4, 12+(mix+3*slant)%4
				firstWords, secondWords = append(firstWords, pair{a, words[0]}), append(secondWords, pair{a, words[1]})
				ab, da = append(ab, pair{a, b}), append(da, pair{d, a})
				cd, bc = append(cd, pair{c, d}), append(bc, pair{b, c})
			}
			// Message words are added as early as they can be, off the critical path.
			m.addMessage(firstWords)
			for half := range 2 {
				m.add(ab)
				m.xorRotate(da, v.rotations[2*half])
				if half == 0 {
					m.addMessage(secondWords)
				}
				m.add(cd)
				m.xorRotate(bc, v.rotations[2*half+1])
			}
		}
	}
}

// Generate returns the kernels of both packages.
func Generate() (hashes []*dispatch.Hash, files []emit.File) {
	for _, v := range variants() {
		v.hash.Strided, v.hash.Portable, v.hash.BlockSize = true, "compressGo", v.blockSize()
		hashes = append(hashes, v.hash)
		files = slices.Concat(files, []emit.File{v.portableFile()}, v.x86Files(), v.armFiles())
	}
	return hashes, files
}
