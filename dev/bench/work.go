package main

import (
	"crypto/aes"
	"crypto/hmac"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/bench/native"
	"github.com/hotpath/hotpath/dev/bench/results"
	"github.com/hotpath/hotpath/md5"
)

// A call is one way to use an algorithm, as we and our peers offer it.
type call struct {
	name         string
	batch        bool
	native       native.Algorithm // empty if native peers are not wanted
	blockSize    int
	leastPadding int
	digestSize   int // 0 for a cipher
	newWork      func(msgs [][]byte) work
	ours         contender
	peers        []peer // the first is what the call replaces
}

// A contender prepares what can be kept, and returns a loop over the work.
type contender func(work) func(n int)

// A peer is a contender in Go.
type peer struct {
	name    string
	kind    results.Kind
	prepare contender
	differs bool // it computes something else, so its result is not ours
}

// A work is the memory of one operation, which all contenders share.
type work struct {
	streams []native.Stream
	msgs    [][]byte // the streams' sources
	digests []byte   // the streams' destinations, one after another; nil for a cipher
}

// hashWork gives each message room for a digest.
func hashWork(digestSize int) func([][]byte) work {
	return func(msgs [][]byte) work {
		w := work{make([]native.Stream, len(msgs)), msgs, make([]byte, len(msgs)*digestSize)}
		for i, msg := range msgs {
			w.streams[i] = native.Stream{Src: msg, Dst: w.digests[i*digestSize:][:digestSize]}
		}
		return w
	}
}

// cipherWork gives each message a key of its own. A batch is encrypted in place,
// as a server does with its frames. A single stream is not, or each repetition
// would wait for the one before.
func cipherWork(keySize int) func([][]byte) work {
	return func(msgs [][]byte) work {
		w := work{streams: make([]native.Stream, len(msgs)), msgs: msgs}
		keys, ivs := messages(len(msgs), keySize), messages(len(msgs), aes.BlockSize)
		for i, msg := range msgs {
			w.streams[i] = native.Stream{Src: msg, Dst: msg, Key: keys[i], IV: ivs[i]}
		}
		if len(msgs) == 1 {
			return w.into(make([]byte, len(msgs[0])))
		}
		return w
	}
}

// into sends a single stream to dst.
func (w work) into(dst []byte) work {
	w.streams[0].Dst = dst
	return w
}

// statesFor makes a state for each stream. They lie in no order of address, as
// those of a server's connections would.
func statesFor[S any](w work, newState func(native.Stream) S) []S {
	states := make([]S, len(w.streams))
	for _, i := range random.Perm(len(states)) {
		states[i] = newState(w.streams[i])
	}
	return states
}

// eachStream is the contender that applies op to the streams in turn.
func eachStream(op func(dst, src []byte)) contender {
	return func(w work) func(int) {
		return func(n int) {
			for range n {
				for i := range w.streams {
					op(w.streams[i].Dst, w.streams[i].Src)
				}
			}
		}
	}
}

// eachState is eachStream with a state that is kept for each stream.
func eachState[S any](newState func(native.Stream) S, op func(S, *native.Stream)) contender {
	return func(w work) func(int) {
		states := statesFor(w, newState)
		return func(n int) {
			for range n {
				for i, state := range states {
					op(state, &w.streams[i])
				}
			}
		}
	}
}

func repeat(op func()) func(int) {
	return func(n int) {
		for range n {
			op()
		}
	}
}

// result runs a contender once and returns all that it wrote. The work is left as it was.
func (w work) result(run func(n int)) []byte {
	destinations := func() (all []byte) {
		all = make([]byte, 0, len(w.streams)*len(w.streams[0].Dst))
		for _, s := range w.streams {
			all = append(all, s.Dst...)
		}
		return all
	}
	before := destinations()
	run(1)
	after := destinations()
	for _, s := range w.streams {
		before = before[copy(s.Dst, before):]
	}
	return after
}

// contest returns the row for w with its Go peers, and the native peers, each
// checked against our result. Call release after measuring.
func (c call) contest(name string, w work) (row duel.Row, natives []duel.Contender, release func()) {
	row = duel.Row{Name: name, Bytes: totalLength(w.msgs), Ours: c.ours(w)}
	want := w.result(row.Ours)
	for _, p := range c.peers {
		run := p.prepare(w)
		if !p.differs {
			mustAgree(name+", "+p.name, want, w.result(run))
		}
		row.Peers = append(row.Peers, duel.Contender{Name: p.name, Kind: p.kind, Run: run})
	}
	var releases []func()
	enter := func(id native.Algorithm, want []byte) {
		peers, release := native.Prepare(id, w.streams)
		releases = append(releases, release)
		for _, p := range peers {
			c := duel.Contender{Name: strings.TrimSpace(p.Library), Kind: results.Native, Run: p.Run}
			if p.Method != "" {
				c.Name += " (" + p.Method + ")"
			}
			mustAgree(name+", "+c.Name, want, w.result(c.Run))
			natives = append(natives, c)
		}
	}
	enter(c.native, want)
	// intel-ipsec-mb has MD5 in lanes only as HMAC, which costs one block more a message.
	if native.Available && c.native == native.MD5 && len(w.msgs) > 1 {
		enter(native.HMACMD5, hmacMD5(w.msgs))
	}
	return row, natives, func() {
		for _, release := range releases {
			release()
		}
	}
}

func hmacMD5(msgs [][]byte) (tags []byte) {
	mac := hmac.New(md5.New, nil)
	for _, msg := range msgs {
		mac.Reset()
		mac.Write(msg)
		tags = mac.Sum(tags)
	}
	return tags
}
