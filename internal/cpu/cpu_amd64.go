//go:build !purego

package cpu

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

var (
	hashFeatures = []feature{{"amd64", &Scalar, ""}, {"avx2", &AVX2, "amd64"}, {"avx512", &AVX512, "avx2"}, {"sha", &SHANI, "amd64"}}
	aesFeatures  = []feature{{"aesni", &AES, ""}, {"vaes", &VAES, "aesni"}, {"vaes512", &VAES512, "vaes"}}
	kinds        = []Kind{Common, Skylake, Zen5}
)

// cpuid returns a leaf, at subleaf 0.
func cpuid(leaf uint32) (eax, ebx, ecx, edx uint32)

func init() {
	x := &cpu.X86
	Scalar = true
	AVX2 = x.HasAVX && x.HasAVX2 && x.HasBMI1 && x.HasBMI2
	AVX512 = AVX2 && x.HasAVX512 && x.HasAVX512F && x.HasAVX512VL && x.HasAVX512BW && x.HasAVX512DQ
	AES = x.HasAES && x.HasSSSE3 && x.HasSSE41

	lastLeaf, b, c, d := cpuid(0)
	var vendor [12]byte
	for i, word := range [...]uint32{b, d, c} {
		binary.LittleEndian.PutUint32(vendor[4*i:], word)
	}
	signature, _, _, _ := cpuid(1)
	Core = x86Kind(string(vendor[:]), signature)
	if lastLeaf < 7 {
		return
	}

	// x/sys/cpu knows nothing of SHA-NI, and reports VAES only beside AVX-512,
	// which misses Zen 3 and Alder Lake.
	const shaBit, vaesBit = 1 << 29, 1 << 9
	_, b, c, _ = cpuid(7)
	SHANI = x.HasAVX && b&shaBit != 0 && !slices.Contains(strings.Split(os.Getenv("GODEBUG"), ","), "cpu.sha=off")
	VAES = AES && AVX2 && c&vaesBit != 0
	VAES512 = VAES && AVX512
}
