package kerneltest

import (
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/race"
)

// Fault calls f, which must touch inaccessible memory, and returns the traceback from there.
func Fault(t *testing.T, f func()) (traceback string) {
	t.Helper()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		t.Helper()
		r := recover()
		_, faulted := r.(interface{ Addr() uintptr })
		if err, ok := r.(runtime.Error); ok && runtime.GOARCH == "arm" {
			// qemu-arm reports no address, so there every fault looks like a nil pointer.
			faulted = strings.Contains(err.Error(), "invalid memory address")
		}
		if !faulted {
			t.Fatalf("got %v, want a memory fault", r)
		}
		traceback = string(debug.Stack())
	}()
	f()
	return ""
}

var (
	// assemblyFrame matches the arguments of an assembly function, and of its caller.
	assemblyFrame = regexp.MustCompile(`hotpath/\S+\((.*)\)\n\t.*\.s:.*\n.*\((.*)\)\n`)
	// standardFrame is the same for a hash that hands its input to the standard library.
	standardFrame = regexp.MustCompile(`crypto/sha1\.\(\*digest\)\.Write\((.*)\)\n.*\n.*\((.*)\)\n`)
	capacity      = regexp.MustCompile(`, 0x\w+\??}`)
	number        = regexp.MustCompile(`0x[0-9a-f]+`)
)

// Bounded fails t unless f hands a long input to assembly in small parts, each
// from a function with a stack check. It needs no clock: it stops the kernel
// with a fault, and reads its arguments. Portable Go passes, unless inAssembly
// says that there should be none.
func Bounded(t *testing.T, name string, inAssembly bool, f func(input []byte)) {
	t.Helper()
	const size, mostPerCall = 32 << 20, 64 << 10 // in bytes or in blocks
	input := Damaged(t, size, 192<<10)
	traceback := Fault(t, func() { f(input) })
	frame := assemblyFrame.FindStringSubmatch(traceback)
	if frame == nil {
		frame = standardFrame.FindStringSubmatch(traceback)
	}
	if frame == nil {
		// Under the race detector, a loop marked //hotpath:vector runs as plain Go.
		if plain := race.Enabled && strings.Contains(traceback, "_expanded.go:"); inAssembly && !plain {
			t.Errorf("%s: the fault was not in a kernel:\n%s", name, traceback)
		}
		return
	}
	// A kernel's arguments end in an address and a count, in two counts, or in
	// the two ends of a span. Only an address exceeds the size.
	numbers := number.FindAllString(capacity.ReplaceAllString(frame[1], "}"), -1)
	first, _ := strconv.ParseUint(numbers[len(numbers)-2], 0, 64)
	count, _ := strconv.ParseUint(numbers[len(numbers)-1], 0, 64)
	if first <= size {
		count = max(first, count) - min(first, count)
	}
	if count > mostPerCall {
		t.Errorf("%s: one call of assembly was given about %d bytes or blocks:\n%s", name, count, frame[0])
	}
	if inlined := strings.TrimSpace(frame[2]) == "..."; inlined && strings.Contains(frame[0], ".compress") {
		t.Errorf("%s: the kernel's caller was inlined, so it has no stack check:\n%s", name, frame[0])
	}
}
