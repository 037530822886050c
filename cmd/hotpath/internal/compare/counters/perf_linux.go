package counters

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

type event struct {
	kind   uint32
	config uint64
}

var hardwareEvents = [len(Events)]event{
	{unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_INSTRUCTIONS},
	{unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
	{unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_BRANCH_MISSES},
	{unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_CACHE_MISSES},
}

func probeHardware() error {
	for _, e := range hardwareEvents {
		fd, err := e.open()
		if err != nil {
			return err
		}
		unix.Close(fd)
	}
	return nil
}

func countInHardware(ctx context.Context, b testbin.Binary, name string, n int) (Counts, error) {
	return countChild(hardwareEvents, func() error {
		_, err := b.Run(ctx, name, n)
		return err
	})
}

// countChild counts events in the process that run starts and waits for. The
// counters belong to this thread, where they stay off. The child inherits
// them, its exec turns them on, and its exit adds its counts to ours.
func countChild(events [len(Events)]event, run func() error) (Counts, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var fds [len(Events)]int
	for i, e := range events {
		fd, err := e.open()
		if err != nil {
			return Counts{}, err
		}
		defer unix.Close(fd)
		fds[i] = fd
	}
	if err := run(); err != nil {
		return Counts{}, err
	}
	var counts Counts
	for i, fd := range fds {
		var buf [24]byte
		if _, err := unix.Read(fd, buf[:]); err != nil {
			return Counts{}, fmt.Errorf("reading the %s counter: %w", Events[i], err)
		}
		word := func(i int) float64 { return float64(binary.NativeEndian.Uint64(buf[8*i:])) }
		value, enabled, running := word(0), word(1), word(2)
		if running == 0 {
			return Counts{}, fmt.Errorf("the %s counter never ran: something else may be using the hardware", Events[i])
		}
		// With too few counters, the kernel gives each event a share of the time.
		counts[i] = value * enabled / running
	}
	return counts, nil
}

func (e event) open() (int, error) {
	attr := unix.PerfEventAttr{
		Type:        e.kind,
		Size:        uint32(unsafe.Sizeof(unix.PerfEventAttr{})),
		Config:      e.config,
		Read_format: unix.PERF_FORMAT_TOTAL_TIME_ENABLED | unix.PERF_FORMAT_TOTAL_TIME_RUNNING,
		Bits:        bitFields(unix.PerfBitDisabled | unix.PerfBitInherit | unix.PerfBitEnableOnExec | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv),
	}
	fd, err := unix.PerfEventOpen(&attr, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	switch {
	case err == nil:
		return fd, nil
	case errors.Is(err, unix.EACCES), errors.Is(err, unix.EPERM):
		return -1, fmt.Errorf("perf_event_open: %w; see the sysctl kernel.perf_event_paranoid", err)
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENODEV), errors.Is(err, unix.EOPNOTSUPP):
		return -1, errors.New("this processor or virtual machine offers none")
	}
	return -1, fmt.Errorf("perf_event_open: %w", err)
}

// bitFields lays out flags as C does, which on a big-endian machine is from the top bit down.
func bitFields(flags uint64) uint64 {
	if cpu.IsBigEndian {
		return bits.Reverse64(flags)
	}
	return flags
}
