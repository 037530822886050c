package main

import (
	"crypto/hmac"
	"hash"
	"io"
	"runtime"
	"sync"

	"github.com/hotpath/hotpath/dev/bench/native"
	"github.com/hotpath/hotpath/dev/bench/results"
)

// A hashAlgorithm describes one hash. Its methods derive the calls that are measured.
type hashAlgorithm struct {
	name                          string
	native                        native.Algorithm
	size, blockSize, leastPadding int
	ours, theirs                  hashPackage
	sumMany                       func(dst []byte, msgs [][]byte)
	digests                       digestBatches
	streamLimit, lanesLimit       limit
	longCount, shortCount         int // messages in the batches that fill the lanes
	targets                       hashTargets
	rivals                        []peer // other Go packages, for a batch of large messages

	// Only SHA-2 has this.
	hmacMany contender

	// Only BLAKE2 has these.
	parallel    func(dst, src []byte)
	leavesLimit limit
}

// A hashPackage is what a drop-in shares with the package that it replaces.
// Its functions write the digest to dst.
type hashPackage struct {
	name string
	sum  func(dst, src []byte)
	// fresh calls New, Write and Sum. It is spelled out for each package, so
	// that the compiler can keep the state on the stack as it does for users.
	fresh func(dst, src []byte)
	new   func() hash.Hash

	// Only BLAKE2 has these.
	keyed func(key []byte) (hash.Hash, error)
	xof   func() (io.ReadWriter, error)
}

// digestBatches are the batch calls on running digests.
type digestBatches struct{ writeMany, finishMany contender }

func batchesOf[D any, P interface {
	*D
	hash.Hash
}](writeMany func([]P, [][]byte), finishMany func([]byte, []P, [][]byte) []byte) digestBatches {
	newDigest := func(native.Stream) P { return new(D) }
	return digestBatches{writeMany: func(w work) func(int) {
		ds := statesFor(w, newDigest)
		return func(n int) {
			for range n {
				writeMany(ds, w.msgs)
			}
			ds[0].Sum(w.digests[:0]) // something to check
		}
	}, finishMany: func(w work) func(int) {
		ds := statesFor(w, newDigest)
		return repeat(func() { finishMany(w.digests[:0], ds, w.msgs) })
	}}
}

func (h hashAlgorithm) call(name string, ours, theirs contender) call {
	return call{name: h.name + " " + name, blockSize: h.blockSize, leastPadding: h.leastPadding, digestSize: h.size,
		newWork: hashWork(h.size), ours: ours, peers: []peer{{name: h.theirs.name, prepare: theirs}}}
}

// dropIn is a call that both packages have.
func (h hashAlgorithm) dropIn(name string, use func(hashPackage) contender) call {
	return h.call(name, use(h.ours), use(h.theirs))
}

func (h hashAlgorithm) sumCall() call {
	c := h.dropIn("Sum", func(p hashPackage) contender { return eachStream(p.sum) })
	c.native = h.native
	return c
}

func (h hashAlgorithm) freshCall() call {
	return h.dropIn("New+Write+Sum", func(p hashPackage) contender { return eachStream(p.fresh) })
}

func reusing(newHash func(native.Stream) hash.Hash) contender {
	return eachState(newHash, func(d hash.Hash, s *native.Stream) {
		d.Reset()
		d.Write(s.Src)
		d.Sum(s.Dst[:0])
	})
}

func (h hashAlgorithm) reusedCall() call {
	return h.dropIn("Reset+Write+Sum", func(p hashPackage) contender {
		return reusing(func(native.Stream) hash.Hash { return p.new() })
	})
}

// macKey gives each stream a key of its own, the same for every contender.
func macKey(s native.Stream) []byte { return s.Src[:min(32, len(s.Src))] }

func (p hashPackage) mac() contender {
	return reusing(func(s native.Stream) hash.Hash {
		if p.keyed != nil {
			return value(p.keyed(macKey(s)))
		}
		return hmac.New(p.new, macKey(s))
	})
}

// macCall reuses a key: BLAKE2's own, or for the others crypto/hmac's.
func (h hashAlgorithm) macCall() call {
	if h.ours.keyed != nil {
		return h.dropIn("keyed", hashPackage.mac)
	}
	return h.dropIn("in crypto/hmac", hashPackage.mac)
}

func (h hashAlgorithm) batchCall(name string, ours, theirs contender) call {
	c := h.call(name, ours, theirs)
	c.batch = true
	return c
}

func (h hashAlgorithm) sumManyCall() call {
	c := h.batchCall("SumMany", func(w work) func(int) {
		return repeat(func() { h.sumMany(w.digests, w.msgs) })
	}, eachStream(h.theirs.sum))
	c.native = h.native
	return c
}

func (h hashAlgorithm) hmacManyCall() call {
	c := h.batchCall("HMACMany", h.hmacMany, h.theirs.mac())
	c.peers[0].name = "crypto/hmac"
	return c
}

func (h hashAlgorithm) writeManyCall() call {
	return h.batchCall("WriteMany", h.digests.writeMany, func(w work) func(int) {
		ds := statesFor(w, func(native.Stream) hash.Hash { return h.theirs.new() })
		return func(n int) {
			for range n {
				for i, d := range ds {
					d.Write(w.msgs[i])
				}
			}
			ds[0].Sum(w.digests[:0])
		}
	})
}

// finishManyCall finishes empty digests with the messages, which is SumMany's work.
func (h hashAlgorithm) finishManyCall() call {
	c := h.batchCall("FinishMany", h.digests.finishMany, eachStream(h.theirs.sum))
	c.peers = []peer{{name: "our SumMany", kind: results.ForScale, prepare: h.sumManyCall().ours}, c.peers[0]}
	return c
}

// parallelCall compares different functions: x/crypto has only the sequential one.
func (h hashAlgorithm) parallelCall() call {
	c := h.call("Parallel", eachStream(h.parallel), eachStream(h.theirs.sum))
	c.native = h.native + "p"
	c.peers[0].name, c.peers[0].differs = h.theirs.name+", sequential", true
	return c
}

// xofCall fills a buffer of the message's size from a short seed.
func (h hashAlgorithm) xofCall() call {
	c := h.dropIn("XOF output", func(p hashPackage) contender {
		return eachStream(func(dst, src []byte) {
			x := value(p.xof())
			value(x.Write(src[:32]))
			value(x.Read(dst))
		})
	})
	c.newWork = cipherWork(0)
	return c
}

// hashServer is a peer that fills lanes from goroutines, one for each stream, held to one thread.
func hashServer(name string, sum func(dst, src []byte)) peer {
	return peer{name: name, kind: results.Rival, prepare: func(w work) func(int) {
		return func(n int) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			for range n {
				var streams sync.WaitGroup
				for _, s := range w.streams {
					streams.Go(func() { sum(s.Dst, s.Src) })
				}
				streams.Wait()
			}
		}
	}}
}
