// Package cpu says which kernels this processor and this build can run, and
// which of them suit its cores.
//
// The switches are set before any importer is initialised. Only tests and
// benchmarks change them afterwards, through [Backend.Select].
package cpu

import (
	"crypto/fips140"
	"strings"
)

// Each switch is false on other architectures and under the purego build tag.
// One implies another only where its comment says so.
var (
	Scalar bool // hash kernels may be in assembly; the other hash switches imply it
	AVX2   bool // with BMI1 and BMI2
	AVX512 bool // F, VL, BW and DQ; implies AVX2
	SHANI  bool // with AVX
	NEON   bool
	SHA2   bool // Armv8's SHA-256 instructions
	SHA1   bool // and its SHA-1 instructions, which are used only beside those
	SHA512 bool // Armv8.2's

	AES     bool // AES-NI with SSE4.1, or the Armv8 cryptography extension
	VAES    bool // on 256-bit registers; implies AES
	VAES512 bool // on 512-bit registers; implies VAES
)

// FIPS reports FIPS 140 mode, in which approved algorithms are left to the
// standard library.
var FIPS = fips140.Enabled()

// turnedOff reports whether the last word of GODEBUG on a feature is "off".
// The runtime has already complained of whatever is malformed.
func turnedOff(godebug, name string) (off bool) {
	for setting := range strings.SplitSeq(godebug, ",") {
		key, value, _ := strings.Cut(setting, "=")
		if (key == "cpu."+name || key == "cpu.all") && (value == "on" || value == "off") {
			off = value == "off"
		}
	}
	return off
}

// A Kind is a kind of core for which some choice of kernel differs.
type Kind uint8

const (
	// Common is any core not named below, AMD's Zen 2 to 4 among them. It gets
	// the choices that cannot lose to Go's own code.
	Common Kind = iota
	// Skylake stands for Intel's large cores since then, which rotate and add
	// vectors in one cycle, but on only two 512-bit ports.
	Skylake
	// Zen1 splits 256-bit operations in two, so it takes more lanes to gain.
	Zen1
	// Zen5 takes two cycles for any vector operation, so one stream is faster
	// in general-purpose registers.
	Zen5
	// InOrder is a small arm64 core, such as the Raspberry Pi 3's.
	InOrder
)

func (k Kind) String() string { return [...]string{"common", "skylake", "zen1", "zen5", "inorder"}[k] }

// Core steers only the choice between correct kernels.
var Core Kind

// x86Kind tells a core by the vendor string and the signature that CPUID gives.
func x86Kind(vendor string, signature uint32) Kind {
	family := signature >> 8 & 0xf
	if family == 0xf {
		family += signature >> 20 & 0xff
	}
	model := signature>>4&0xf | signature>>12&0xf0
	switch {
	case vendor == "GenuineIntel" && family == 6:
		// The family's small and old cores lack AVX-512, and this kind differs
		// from Common only where that is present.
		return Skylake
	case vendor == "AuthenticAMD" && family == 0x17 && model < 0x30:
		return Zen1
	case vendor == "AuthenticAMD" && family == 0x1a && model < 0x80 && model>>4 != 5:
		// Zen 6 has the family's models 0x50 to 0x5f, and most from 0x80.
		return Zen5
	}
	return Common
}

// armKind tells a core by its MIDR_EL1 register.
func armKind(mainID uint64) Kind {
	const implementerAndPart = 0xff00fff0
	const cortexA35, cortexA53, cortexA55 = 0x4100d040, 0x4100d030, 0x4100d050
	switch mainID & implementerAndPart {
	case cortexA35, cortexA53, cortexA55:
		return InOrder
	}
	return Common
}
