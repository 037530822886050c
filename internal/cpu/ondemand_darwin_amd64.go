//go:build !purego

package cpu

import (
	"fmt"
	"syscall"
)

// savesAVX512OnDemand is for macOS, which sets AVX-512's bits in XCR0 only once
// a thread has used it. Before Darwin 21.3 a signal could damage the mask registers.
func savesAVX512OnDemand() bool {
	supported, _ := syscall.SysctlUint32("hw.optional.avx512f")
	release, _ := syscall.Sysctl("kern.osrelease")
	var major, minor int
	_, _ = fmt.Sscanf(release, "%d.%d", &major, &minor)
	return supported == 1 && (major > 21 || major == 21 && minor >= 3)
}
