package main

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/bench/native"
	"github.com/hotpath/hotpath/dev/bench/results"
)

// A match is one call on one shape of input: a row of a table.
type match struct {
	call
	count, size int
	mixed       bool // the sizes go up to size
	limit       limit
	// The least ratios that we accept, to the first peer and to the fastest native one; 0 if none.
	target, nativeTarget float64
}

// A batch of coldCount is out of cache, and its messages come in no order of address.
const coldCount = 100_000

func (c call) on(count, size int) match { return match{call: c, count: count, size: size} }

func (c call) onMixed(count, largest int) match {
	return match{call: c, count: count, size: largest, mixed: true}
}

func (m match) wants(target, nativeTarget float64) match {
	m.target, m.nativeTarget = target, nativeTarget
	return m
}

func (m match) within(l limit) match {
	m.limit = l
	return m
}

// with adds peers that make sense only on this input.
func (m match) with(peers ...peer) match {
	m.peers = slices.Concat(m.peers, peers)
	return m
}

func (m match) title() string {
	switch {
	case m.size == 0:
		return m.name
	case m.mixed:
		return fmt.Sprintf("%s, %d of up to %s", m.name, m.count, sizeName(m.size))
	case !m.batch:
		return m.name + ", " + sizeName(m.size)
	}
	return fmt.Sprintf("%s, %d x %s", m.name, m.count, sizeName(m.size))
}

func (m match) messages() [][]byte {
	if m.mixed {
		unit := 1
		if m.digestSize == 0 {
			unit = m.blockSize
		}
		return mixedMessages(m.count, unit, m.size)
	}
	msgs := messages(m.count, m.size)
	if m.count >= coldCount {
		random.Shuffle(len(msgs), func(i, j int) { msgs[i], msgs[j] = msgs[j], msgs[i] })
	}
	return msgs
}

func (m match) measure(o options) results.Row {
	row, natives, release := m.contest(m.title(), m.newWork(m.messages()))
	defer release()
	runtime.GC()                                               // or the collector would run beside the contenders, or leave them cold memory to allocate
	if len(natives) > 1 && row.Bytes > 8<<20 && !o.everyPeer { // too slow to time them all
		natives = []duel.Contender{duel.Heat(natives)}
	}
	row.Peers[0].Target = m.target
	for _, c := range natives {
		c.Target = m.nativeTarget
		row.Peers = append(row.Peers, c)
	}
	probes, releaseProbes := native.Prepare(m.limit.probe, make([]native.Stream, 1))
	defer releaseProbes()
	withProbe := row
	for _, probe := range probes {
		withProbe.Peers = append(withProbe.Peers, duel.Contender{Run: probe.Run})
	}
	timings := duel.Measure(withProbe, o.budget)
	result := row.Result(timings)
	if len(probes) > 0 {
		result.Limit = m.limit.share(timings[len(timings)-1], m.blocks(point{count: m.count, size: m.size}))
	}
	return result
}
