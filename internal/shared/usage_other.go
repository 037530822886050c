//go:build !unix && !windows

package shared

import (
	"runtime"
	"time"
)

const processorTick = 4 * time.Millisecond

// processorTime takes every core to be busy, which can only prevent yields.
func processorTime() time.Duration { return clock() * time.Duration(runtime.GOMAXPROCS(0)) }
