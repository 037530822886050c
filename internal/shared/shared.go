// Package shared lets hashes that belong to different goroutines fill the lanes
// of one batch call. It is the whole of every package's NewShared.
//
// A stream with company copies its input to a backlog, and lists itself in the
// queue of the core that it runs on. Whichever stream fills a queue, or needs
// its own backlog hashed, hashes the backlogs of the streams that are listed.
//
// Every digest rests on one invariant: whenever a stream's lock is free, its
// message is what its digest holds followed by its backlog. Queues only say where
// to look, and clocks and counters only steer speed.
//
// A stream waits only for goroutines that are computing on this package's own
// memory. It takes another stream's lock only if that is free, never yields with
// a lock held, and alone reads its caller's bytes. There is no channel or timer,
// and no goroutine outlives a call, so streams on both sides of a testing/synctest
// bubble can meet.
package shared

import (
	"encoding"
	"hash"
	"sync"
	"sync/atomic"

	"github.com/hotpath/hotpath/internal/lanes"
)

// A Digest is a pointer to a hash's state, which assignment copies.
type Digest[D any] interface {
	*D
	hash.Hash
	encoding.BinaryAppender
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// A Group is the streams of one algorithm. It must not be copied after first use.
type Group[D any, P Digest[D]] struct {
	// Lanes gives the number of inputs that fill a call of WriteMany, and the
	// least that gain by it.
	Lanes interface{ Shape() lanes.Shape }
	// WriteMany does ds[i].Write(ps[i]) for every i.
	WriteMany func(ds []*D, ps [][]byte)
	// Allocate returns a new hash, and the zero Stream that it embeds.
	Allocate func() (hash.Hash, *Stream[D, P])

	batches sync.Pool // of *batch[D, P]
	queues  [maxCores]queue[D, P]
	cores   [maxCores]core
	// Until this reading of the clock, fast streams take it that cores are scarce.
	contestedUntil instant
	_              padding
	lead           lead
	// Fast streams store the clock here now and then, and so notice each other.
	signed atomic.Int64
	// slowTurns counts the turns of slow streams, and a run by one stream as one.
	slowTurns atomic.Uint32
}

// New returns a hash that continues from d.
func (g *Group[D, P]) New(d D) hash.Hash {
	shape := g.Lanes.Shape()
	if shape.Width <= 1 {
		alone := d
		return P(&alone)
	}
	// The widest kernels gain little over half their width, and lose more than
	// that when their chunks outgrow the cache, or they take every core's streams.
	width := max(min(shape.Width, 16), shape.Width/2)
	// What two streams gain does not pay for their copies.
	least := min(max(shape.Least, 3), width)
	h, s := g.Allocate()
	s.group, s.width, s.leastCompany, s.Digest = g, width, least-1, d
	return h
}
