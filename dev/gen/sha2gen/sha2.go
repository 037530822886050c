// Package sha2gen describes SHA-2 (FIPS 180-4) once, and emits the kernels of
// SHA-256 and SHA-512.
package sha2gen

import (
	"math/big"
	"slices"
	"sort"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
)

// A sigma is the XOR of a word moved right by three counts. All three rotate,
// but in the message schedule the last one shifts.
type sigma struct {
	counts     [3]int
	lastShifts bool
}

type variant struct {
	hash                       *dispatch.Hash
	wordSize, rounds           int
	sum0, sum1, sigma0, sigma1 sigma
}

func variants() []variant {
	rotations := func(a, b, c int) sigma { return sigma{[3]int{a, b, c}, false} }
	withShift := func(a, b, c int) sigma { return sigma{[3]int{a, b, c}, true} }
	return []variant{
		{&dispatch.Hash{Name: "SHA256", Dir: "internal/sha256block", Tunings: []dispatch.Tuning{
			{Needs: "AVX512", Width: 16, Least: 2},
			{Needs: "SHANI", Width: 16, Least: 2},
			{Needs: "AVX2", Width: 8, Least: 3},
			{Needs: "SHA2", Width: 16, Least: 2},
			{Needs: "NEON", Width: 4, Least: 3},
		}}, 4, 64, rotations(2, 13, 22), rotations(6, 11, 25), withShift(7, 18, 3), withShift(17, 19, 10)},
		// Two lanes of NEON, which cannot rotate, would lose to scalar code.
		{&dispatch.Hash{Name: "SHA512", Dir: "internal/sha512block", Tunings: []dispatch.Tuning{
			{Needs: "AVX512", Width: 8, Least: 2},
			{Needs: "AVX2", Core: "Zen1"},
			{Needs: "AVX2", Width: 4, Least: 3},
		}}, 8, 80, rotations(28, 34, 39), rotations(14, 18, 41), withShift(1, 8, 7), withShift(19, 61, 6)},
	}
}

func (v variant) bits() int      { return 8 * v.wordSize }
func (v variant) blockSize() int { return 16 * v.wordSize }

// constants returns the first bits of the fractions of the primes' cube roots.
func (v variant) constants() (words []uint64) {
	for p := big.NewInt(2); len(words) < v.rounds; p.Add(p, big.NewInt(1)) {
		if !p.ProbablyPrime(0) {
			continue
		}
		cube := new(big.Int).Lsh(p, uint(3*v.bits()))
		root := big.NewInt(int64(sort.Search(8, func(n int) bool { return int64(n*n*n) > p.Int64() }) - 1))
		root.Lsh(root, uint(v.bits()))
		var fraction uint64
		for bit := v.bits() - 1; bit >= 0; bit-- {
			larger := new(big.Int).SetBit(root, bit, 1)
			if new(big.Int).Exp(larger, big.NewInt(3), nil).Cmp(cube) <= 0 {
				root, fraction = larger, fraction|1<<bit
			}
		}
		words = append(words, fraction)
	}
	return words
}

// A machine emits the operations of a round. Its registers 0 to 7 hold the
// state. The message is a ring of 16 words, and rounds come 16 at a time, so i
// is below 16.
type machine interface {
	addInput(i, dst int) // the round's constant and message word
	add(x, dst int)
	addSigma(s sigma, x, dst int)
	addChoice(e, f, g, dst int)   // e ? f : g
	addMajority(a, b, c, dst int) // the bits set in at least two
}

// round emits a round. The state turns by renaming, so it is back in place after eight.
func (v variant) round(m machine, i int) {
	at := func(n int) int { return (n - i) & 7 }
	a, b, c, d, e, f, g, h := at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)
	m.addInput(i, h)
	m.addChoice(e, f, g, h)
	m.addSigma(v.sum1, e, h)
	m.add(h, d)
	m.addMajority(a, b, c, h)
	m.addSigma(v.sum0, a, h)
}

// The word 16 after word i is the sum of i itself and of these later ones.
const sigma0Word, plainWord, sigma1Word = 1, 9, 14

// A scheduler is a machine that can also advance the message, one word at a
// time, in its registers 8 and 9.
type scheduler interface {
	machine
	loadMessage(i, dst int)
	addMessage(i, dst int)
	storeMessage(x, i int)
}

// scheduledRound emits a round, and replaces its message word with the one 16 later.
func (v variant) scheduledRound(m scheduler, i int) {
	const sum, x = 8, 9
	v.round(m, i)
	m.loadMessage(i, sum)
	m.addMessage((i+plainWord)%16, sum)
	m.loadMessage((i+sigma0Word)%16, x)
	m.addSigma(v.sigma0, x, sum)
	m.loadMessage((i+sigma1Word)%16, x)
	m.addSigma(v.sigma1, x, sum)
	m.storeMessage(sum, i)
}

// Generate returns the kernels of both hashes.
func Generate() (hashes []*dispatch.Hash, files []emit.File) {
	for _, v := range variants() {
		h := v.hash
		h.Exported, h.Approved, h.Portable, h.BlockSize = true, true, "compressPortable", v.blockSize()
		hashes = append(hashes, h)
		if v.wordSize == 4 {
			files = append(files, v.x86FinishFiles()...)
		}
		files = slices.Concat(files, []emit.File{v.portableFile()}, v.x86Files(), v.armFiles())
	}
	return hashes, files
}
