package kerneltest

import (
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"testing"
	"time"
)

// Stress calls f over and over, on new goroutines and at changing stack
// depths, during constant garbage collection, CPU profiling and tracing. That
// moves stacks between kernel calls and delivers signals inside them, so a
// stale address, frame pointer or g register shows. f must check its results,
// and should keep its buffers on its stack.
func Stress(t *testing.T, f func()) {
	// These fail only if go test is already profiling or tracing, which serves as well.
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	duration := 120 * time.Millisecond
	if testing.Short() {
		duration /= 3
	}
	deadline := time.Now().Add(duration)
	var workers sync.WaitGroup
	workers.Go(func() {
		for time.Now().Before(deadline) {
			runtime.GC()
		}
	})
	for range 3 {
		workers.Go(func() {
			for depth := 0; depth == 0 || time.Now().Before(deadline) && !t.Failed(); depth++ {
				var fresh sync.WaitGroup
				fresh.Go(func() {
					atDepth(depth%257, f)
					f() // on a large stack, which the collector may now shrink
				})
				fresh.Wait()
			}
		})
	}
	workers.Wait()
}

//go:noinline
func atDepth(depth int, f func()) byte {
	var ballast [200]byte
	ballast[depth%len(ballast)] = 1
	if depth == 0 {
		f()
		return 0
	}
	return atDepth(depth-1, f) + ballast[depth/2%len(ballast)]
}
