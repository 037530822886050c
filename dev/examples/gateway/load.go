package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"
)

// A load is the work of one comparison.
type load struct {
	connections int
	size        int // of a message
	burst       int // messages that are published at a time
	broadcasts  int // at most
	time        time.Duration
}

// timeLimit allows for connecting, and for the last turns.
func (l load) timeLimit() time.Duration { return 2*l.time + 2*time.Minute }

// A rig is a hub's clients.
type rig interface {
	// publish sends count messages, and returns when every connection has them.
	publish(count int) error
	// finish makes its last checks, and disconnects.
	finish() error
}

// A contender is one engine under load.
type contender struct {
	*hub
	rig
	memory int64 // heap and stacks, once connected
}

// A turn is what one burst cost one contender.
type turn struct {
	spending
	allocations uint64
}

// A comparison holds the turns of each of the engines.
type comparison struct {
	load
	memory []int64
	turns  [][]turn
}

func memoryStats() (m runtime.MemStats) {
	runtime.ReadMemStats(&m)
	return m
}

func memoryInUse() int64 {
	runtime.GC()
	m := memoryStats()
	return int64(m.HeapAlloc + m.StackInuse)
}

// compare connects every engine at once, so that they can take turns on a noisy
// machine. It returns a comparison for one message at a time, and one for l.burst.
func compare(connect func(*hub, load) (rig, error), l load) (results []comparison, err error) {
	var contenders []contender
	defer func() {
		for _, c := range contenders {
			if finishErr := c.finish(); finishErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", c.name, finishErr))
			}
		}
	}()
	for _, e := range engines {
		baseline, h := memoryInUse(), newHub(e)
		r, err := connect(h, l)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.name, err)
		}
		contenders = append(contenders, contender{h, r, memoryInUse() - baseline})
	}
	for _, l.burst = range slices.Compact([]int{1, l.burst}) {
		result, err := l.takeTurns(contenders)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// leastTurns makes a median, however slow the turns are.
const leastTurns = 3

func (l load) takeTurns(contenders []contender) (comparison, error) {
	result := comparison{load: l, turns: make([][]turn, len(contenders))}
	for _, c := range contenders {
		result.memory = append(result.memory, c.memory)
		if _, err := c.takeTurn(l); err != nil { // the first one grows the buffers
			return comparison{}, err
		}
	}
	runtime.GC()
	for n, start := 0, time.Now(); n < l.broadcasts && (n < leastTurns*l.burst || time.Since(start) < l.time); n += l.burst {
		for i, c := range contenders {
			t, err := c.takeTurn(l)
			if err != nil {
				return comparison{}, err
			}
			result.turns[i] = append(result.turns[i], t)
		}
	}
	return result, nil
}

func (c contender) takeTurn(l load) (turn, error) {
	_, before := c.status()
	allocations := memoryStats().Mallocs
	if err := c.publish(l.burst); err != nil {
		return turn{}, fmt.Errorf("%s: %w", c.name, err)
	}
	_, after := c.status()
	spent := spending{after.frames - before.frames, after.writes - before.writes, after.time - before.time}
	return turn{spent, memoryStats().Mallocs - allocations}, nil
}
