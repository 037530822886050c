package main

import (
	"sync"
	"unsafe"
)

const (
	cacheLine = 64
	pageSize  = 4 << 10
	poolSize  = 400 << 20 // holds 100,000 pages
	// An out-of-cache contender cycles through this many bytes or messages,
	// which with their states are several times a large last-level cache.
	coldBytes    = 128 << 20
	coldMessages = 1 << 18
)

// pool is random memory that starts on a page. All layouts lie in it and may
// overlap, since no speed depends on the contents.
var pool = sync.OnceValue(func() []byte {
	memory := random.Bytes(poolSize + pageSize)
	return memory[-uintptr(unsafe.Pointer(&memory[0]))%pageSize:][:poolSize]
})

// A layout says where message i of those of one size starts in the pool.
type layout func(i, size int) (offset int)

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// spread puts messages an odd number of cache lines apart, so that they share no cache sets.
func spread(i, size int) int { return i * (roundUp(size, cacheLine) | cacheLine) }

func onPages(i, size int) int { return i * roundUp(size, pageSize) }

func atOddAddresses(i, size int) int { return spread(i, size+cacheLine) + (2*i+1)%cacheLine }

// slotsFor returns how many places in the pool a work of count messages takes:
// a single cipher stream has one for its destination.
func (c call) slotsFor(count int) int {
	if count == 1 && c.digestSize == 0 {
		return 2
	}
	return count
}

func (c call) place(at layout, count, size int) work {
	slots := make([][]byte, c.slotsFor(count))
	for i := range slots {
		slots[i] = pool()[at(i, size):][:size:size]
	}
	if len(slots) > count {
		return c.newWork(slots[:1]).into(slots[1])
	}
	return c.newWork(slots)
}

// outOfCache returns a loop in which each operation has messages of its own,
// scattered over the pool, and states of its own.
func (c call) outOfCache(count, size int) func(n int) {
	slots := c.slotsFor(count)
	runs := make([]func(int), max(2, min(coldBytes/(slots*size), coldMessages/slots)))
	order := random.Perm(len(runs) * slots)
	room, lines := poolSize/len(order)/cacheLine, roundUp(size, cacheLine)/cacheLine
	for r := range runs {
		runs[r] = c.ours(c.place(func(i, _ int) int {
			return (order[r*slots+i]*room + random.IntN(room-lines+1)) * cacheLine
		}, count, size))
	}
	next := 0
	return func(n int) {
		for range n {
			runs[next](1)
			if next++; next == len(runs) {
				next = 0
			}
		}
	}
}
