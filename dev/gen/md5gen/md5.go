// Package md5gen describes MD5 (RFC 1321) once, and emits its kernels.
package md5gen

import (
	"math"
	"slices"

	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
)

const blockSize = 64

// A round is named for the function of b, c and d that its steps use.
type round int

const (
	roundF round = iota // b ? c : d
	roundG              // d ? b : c
	roundH              // b ^ c ^ d
	roundI              // c ^ (b | ^d)
)

// A step computes a = b + (a + f(b, c, d) + message[word] + sine) <<< shift.
// Only b comes from the step before, so every emitter does first what does not
// need b: the latency from b to a is the speed of MD5.
type step struct {
	index       int
	round       round
	word, shift int
	sine        uint32
	a, b, c, d  int // indexes in the state
}

var (
	shifts     = [4][4]int{{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}}
	firstWord  = [4]int{0, 1, 5, 0}
	wordStride = [4]int{1, 5, 3, 7}
)

var steps = func() (all [64]step) {
	for i := range all {
		r := i / 16
		all[i] = step{
			index: i,
			round: round(r),
			word:  (firstWord[r] + i*wordStride[r]) % 16,
			shift: shifts[r][i%4],
			sine:  uint32(math.Abs(math.Sin(float64(i+1))) * (1 << 32)),
			a:     -i & 3, b: (1 - i) & 3, c: (2 - i) & 3, d: (3 - i) & 3,
		}
	}
	return all
}()

// Generate returns the kernels of package md5.
func Generate() (*dispatch.Hash, []emit.File) {
	h := &dispatch.Hash{Name: "MD5", Dir: "md5", Portable: "compressGo", BlockSize: blockSize, Tunings: []dispatch.Tuning{
		{Needs: "AVX512", Core: "Skylake", Width: 32, Least: 3},
		{Needs: "AVX512", Width: 64, Least: 3},
		{Needs: "AVX2", Width: 24, Least: 3},
		{Needs: "NEON", Core: "InOrder", Width: 16, Least: 5},
		{Needs: "NEON", Width: 16, Least: 4},
	}}
	return h, slices.Concat([]emit.File{portableFile()}, x86Files(h), armFiles(h))
}
