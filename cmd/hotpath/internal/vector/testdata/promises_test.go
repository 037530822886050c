package loops

import (
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"loops/dep"
)

func TestLevel(t *testing.T) { fmt.Println("level", countFast_level) }

func TestOrderOfInitialisation(t *testing.T) {
	if !slices.Equal(order, []int{first, second}) {
		t.Errorf("got %v", order)
	}
}

func TestArgumentsStayOnTheStack(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() {
		var xs [100]uint64
		var h [64]uint32
		var b [1]byte
		var data [64][]byte
		for i := range data {
			data[i] = b[:]
		}
		countFast(xs[:])
		churnFast(&h, &data, 2)
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func grow(depth int) byte {
	var frame [1024]byte
	if depth == 0 {
		return 0
	}
	frame[depth] = grow(depth - 1)
	return frame[depth/2]
}

// A collection must be able to finish, and to move the stack, within one step of a kernel.
func TestCollectorRuns(t *testing.T) {
	var collections atomic.Int64
	var stop atomic.Bool
	defer stop.Store(true)
	go func() {
		for !stop.Load() {
			runtime.GC()
			collections.Add(1)
		}
	}()
	// A kernel that never yielded would let at most one through for each of its 16 or fewer calls.
	const calls = 16
	for turns := 1 << 16; ; turns *= 2 {
		var got, want [64]uint32
		var data [64][]byte
		b := [1]byte{7}
		for i := range data {
			data[i] = b[:]
		}
		grow(500)
		before := collections.Load()
		churnFast(&got, &data, turns)
		during := collections.Load() - before
		for j := range turns {
			want[0] = want[0]*5 ^ want[0]>>3 + 7 + uint32(j)
		}
		if got[0] != want[0] || got[63] != want[0] {
			t.Fatalf("got %x, want %x", got, want[0])
		} else if during > 2*calls {
			return
		} else if turns > 1<<27 {
			t.Fatalf("%d collections", during)
		}
	}
}

func TestConstantOfAnotherPackage(t *testing.T) {
	xs := slices.Repeat([]uint32{1}, 100)
	if scaleFast(xs); xs[0] != dep.Factor {
		t.Errorf("got %d, want %d", xs[0], dep.Factor)
	}
}

// Another goroutine counts in the bytes that the loop leaves alone. A store of their old values would set it back.
func TestNeighboursAreNotWritten(t *testing.T) {
	pix, n := make([]byte, 4*128), slices.Repeat([]uint16{0, 1}, 64)
	var stop atomic.Bool
	defer stop.Store(true)
	go func() {
		for !stop.Load() {
			keepFast(pix, n)
		}
	}()
	for i := range 2_000_000 {
		if at := 4 * (i%64*2 + 1); pix[at+1] != byte(i/64) || pix[at+3] != byte(i/64) {
			t.Fatalf("a byte near %d was written", at)
		} else {
			pix[at+1]++
			pix[at+3]++
		}
	}
}
