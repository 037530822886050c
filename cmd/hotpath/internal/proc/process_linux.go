package proc

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// dieWithParent covers the signals that give this process no chance to clean up.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// CPUTime returns the processor time that a running process and the children
// that it has waited for have used. It reports false if the system does not tell.
func CPUTime(pid int) (time.Duration, bool) {
	const utime, cstime, tick = 11, 14, 10 * time.Millisecond // fields after the name; USER_HZ
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
	if err != nil || len(fields) <= cstime {
		return 0, false
	}
	var total time.Duration
	for _, f := range fields[utime : cstime+1] {
		n, _ := strconv.Atoi(f)
		total += time.Duration(n) * tick
	}
	return total, true
}
