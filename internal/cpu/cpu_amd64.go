//go:build !purego

package cpu

import (
	"encoding/binary"
	"os"
)

var (
	hashFeatures = []feature{{"amd64", &Scalar, ""}, {"avx2", &AVX2, "amd64"}, {"avx512", &AVX512, "avx2"}, {"sha", &SHANI, "amd64"}}
	aesFeatures  = []feature{{"aesni", &AES, ""}, {"vaes", &VAES, "aesni"}, {"vaes512", &VAES512, "vaes"}}
	kinds        = []Kind{Common, Skylake, Zen5} // Zen1 reaches no kernel that Common does not
)

// cpuid returns a leaf, at subleaf 0.
func cpuid(leaf uint32) (eax, ebx, ecx, edx uint32)

// savedRegisters returns XCR0, which has a bit for each set of registers that the system preserves.
func savedRegisters() uint32

// Package x/sys/cpu will not do here. It lacks SHA-NI, and VAES without AVX-512,
// and merely to import it makes GODEBUG=cpu.sha=off print a complaint.
func init() {
	lastLeaf, b, c, d := cpuid(0)
	var vendor [12]byte
	for i, word := range [...]uint32{b, d, c} {
		binary.LittleEndian.PutUint32(vendor[4*i:], word)
	}
	signature, _, c1, _ := cpuid(1)
	Core = x86Kind(string(vendor[:]), signature)

	var b7, c7, saved uint32
	if lastLeaf >= 7 {
		_, b7, c7, _ = cpuid(7)
	}
	const osxsave, ymm, zmm = 1 << 27, 0b110, 0b1110_0000
	if c1&osxsave != 0 {
		saved = savedRegisters()
	}
	godebug := os.Getenv("GODEBUG")
	has := func(name string, register uint32, bit int) bool {
		return register>>bit&1 != 0 && !turnedOff(godebug, name)
	}
	avx := saved&ymm == ymm && has("avx", c1, 28)
	Scalar = true
	AVX2 = avx && has("avx2", b7, 5) && has("bmi1", b7, 3) && has("bmi2", b7, 8)
	AVX512 = AVX2 && has("avx512f", b7, 16) && has("avx512dq", b7, 17) && has("avx512bw", b7, 30) && has("avx512vl", b7, 31) &&
		(saved&zmm == zmm || savesAVX512OnDemand())
	SHANI = avx && has("sha", b7, 29)
	AES = has("aes", c1, 25) && has("ssse3", c1, 9) && has("sse41", c1, 19)
	VAES = AES && AVX2 && has("vaes", c7, 9)
	VAES512 = VAES && AVX512
}
