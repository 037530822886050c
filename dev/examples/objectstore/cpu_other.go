//go:build !unix

package main

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// cpuTime returns the runtime's estimate of the time that its processors were busy.
func cpuTime() time.Duration {
	runtime.GC() // brings the estimate up to date
	s := []metrics.Sample{{Name: "/cpu/classes/total:cpu-seconds"}, {Name: "/cpu/classes/idle:cpu-seconds"}}
	metrics.Read(s)
	return time.Duration((s[0].Value.Float64() - s[1].Value.Float64()) * float64(time.Second))
}
