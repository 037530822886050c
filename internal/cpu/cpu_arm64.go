//go:build !purego

package cpu

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var (
	hashFeatures = []feature{{"arm64", &Scalar, ""}, {"neon", &NEON, "arm64"}, {"sha2", &SHA2, "arm64"}, {"sha512", &SHA512, "arm64"}}
	aesFeatures  = []feature{{"armv8", &AES, ""}}
	kinds        = []Kind{Common, InOrder}
)

// mainID returns MIDR_EL1. Linux emulates the read where it reports CPUID.
func mainID() uint64

func init() {
	arm := &cpu.ARM64
	if runtime.GOOS == "linux" && arm.HasCPUID {
		Core = armKind(mainID())
	}
	Scalar = true
	NEON = arm.HasASIMD
	AES = NEON && arm.HasAES
	SHA2 = NEON && arm.HasSHA2
	SHA1 = NEON && arm.HasSHA1
	SHA512 = NEON && arm.HasSHA512
}
