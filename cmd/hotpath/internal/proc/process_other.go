//go:build !linux

package proc

import (
	"syscall"
	"time"
)

func dieWithParent(*syscall.SysProcAttr) {}

// CPUTime reports false: only Linux tells the processor time of a running process.
func CPUTime(int) (time.Duration, bool) { return 0, false }
