package shared

import (
	"syscall"
	"time"
)

// processorTick is how late the system may be in counting a running thread's time.
const processorTick = 16 * time.Millisecond

// processorTime returns what all threads of the process have used.
func processorTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) // fails only for a bad argument
	units := func(t syscall.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return (units(kernel) + units(user)) * 100 * time.Nanosecond
}
