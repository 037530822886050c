//go:build unix

package shared

import (
	"syscall"
	"time"
)

// processorTick is how late the system may be in counting a running thread's time.
const processorTick = 4 * time.Millisecond

// processorTime returns what all threads of the process have used.
func processorTime() time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // fails only for a bad argument
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}
