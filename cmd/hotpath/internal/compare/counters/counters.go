// Package counters counts the instructions, branches and cache misses of a
// benchmark's operations, in hardware or else in cachegrind's simulation.
package counters

import (
	"context"
	"fmt"
	"os/exec"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

// Events names the counts, in order.
var Events = [...]string{"instructions", "branches", "branch-misses", "cache-misses"}

// Counts holds a number for each of Events.
type Counts [len(Events)]float64

// A Source is a way to count.
type Source struct {
	Name    string // "hardware" or "cachegrind"
	repeats int
	// count counts the events of a whole process that runs n iterations.
	count func(ctx context.Context, b testbin.Binary, name string, n int) (Counts, error)
}

// Find returns the best source on this machine, or nil. Unless that is the
// hardware, the note says why not.
func Find() (s *Source, note string) {
	err := probeHardware()
	if err == nil {
		return &Source{"hardware", 5, countInHardware}, ""
	}
	if _, missing := exec.LookPath("valgrind"); missing != nil {
		return nil, fmt.Sprintf("No counts: no hardware counters (%v), and valgrind is not installed.", err)
	}
	return &Source{"cachegrind", 1, countInCachegrind}, fmt.Sprintf("No hardware counters (%v): cachegrind simulated the counts.", err)
}

// PerOperation returns the counts for one operation of a benchmark: those of a
// run of 2n iterations less those of a run of n, which cancels the start of
// the process and the benchmark's set-up.
func (s *Source) PerOperation(ctx context.Context, b testbin.Binary, name string, n int) (Counts, error) {
	n = max(n, 2) // the testing package spares a run of one its trial iteration
	var slopes [len(Events)][]float64
	for range s.repeats {
		short, err := s.count(ctx, b, name, n)
		if err != nil {
			return Counts{}, err
		}
		long, err := s.count(ctx, b, name, 2*n)
		if err != nil {
			return Counts{}, err
		}
		for i := range slopes {
			slopes[i] = append(slopes[i], max(0, long[i]-short[i])/float64(n))
		}
	}
	var medians Counts
	for i, values := range slopes {
		slices.Sort(values)
		medians[i] = values[len(values)/2]
	}
	return medians, nil
}
