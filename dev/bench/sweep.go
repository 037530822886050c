package main

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/duel"
)

func init() { suites["sweep"] = suite{report: reportSweeps, optIn: true} }

// A sweep is one table, in which either the size of the messages or their number grows.
type sweep struct {
	call
	varies string
	points []point
}

type point struct {
	label       string
	count, size int
}

// The lists have values on both sides of each block size and lane count.
var (
	sweepSizes = []int{8, 16, 32, 48, 64, 80, 128, 144, 256, 400, 512, 1 << 10, 1504, 4 << 10,
		16 << 10, 64 << 10, 256 << 10, 1 << 20, 8 << 20, 64 << 20}
	sweepCounts = []int{1, 2, 3, 4, 5, 8, 9, 16, 17, 24, 32, 33, 48, 64, 65, 128, 1000, 10_000, 100_000}
)

func (c call) overSizes(count int) sweep {
	s := sweep{call: c, varies: "one message by size"}
	if count > 1 {
		s.varies = fmt.Sprintf("%d messages by size", count)
	}
	for _, size := range sweepSizes {
		if count*size <= 64<<20 && (c.digestSize > 0 || size%c.blockSize == 0) {
			s.points = append(s.points, point{sizeName(size), count, size})
		}
	}
	return s
}

func (c call) overCounts(size int) sweep {
	s := sweep{call: c, varies: sizeName(size) + " messages by count"}
	for _, count := range sweepCounts {
		s.points = append(s.points, point{fmt.Sprint(count), count, size})
	}
	return s
}

func (s sweep) title() string { return s.name + ", " + s.varies }

// reportSweeps runs the tables whose titles match the filter.
func reportSweeps(o options) {
	var sweeps []sweep
	for _, h := range hashes {
		many := h.sumManyCall()
		sweeps = append(sweeps, h.sumCall().overSizes(1), many.overSizes(64), many.overCounts(64), many.overCounts(1<<10))
		if h.parallel != nil {
			sweeps = append(sweeps, h.parallelCall().overSizes(1))
		}
	}
	many := aes128.encryptManyCall()
	sweeps = append(sweeps, aes128.encryptCall().overSizes(1), aes128.decryptCall().overSizes(1),
		many.overSizes(64), many.overCounts(64), many.overCounts(1<<10))
	for _, s := range sweeps {
		if o.filter.MatchString(s.title()) {
			s.run(o)
		}
	}
}

// A pointResult holds the timings of one row. Ratios are to inCache, which
// repeats one operation on the same memory, and so is in cache as far as that fits.
type pointResult struct {
	point
	inCache, aligned, unaligned, outOfCache, goToday duel.Timing

	native     duel.Timing
	nativeName string // empty if there is no native peer
	// step is the speed for a block relative to the row above, which is timed
	// again beside this one so that a change in the machine's load is no cliff.
	step float64
}

func (s sweep) run(o options) {
	out := table{title: s.title() + " (MB/s)"}
	out.start("Work:", "In cache:", "4 KiB-aligned:", "Unaligned:", "Out of cache:", "Go today:", "Native:", "Cliffs")
	for i, p := range s.points {
		r := s.measure(p, s.points[max(i-1, 0)], o)
		cell := func(t duel.Timing) string {
			if t == (duel.Timing{}) {
				return ""
			}
			return fmt.Sprintf("%.0f", r.megabytes(t))
		}
		printCells(p.label, cell(r.inCache), cell(r.aligned), cell(r.unaligned), cell(r.outOfCache),
			cell(r.goToday), cell(r.native), s.cliffs(r))
	}
}

func (s sweep) measure(p, above point, o options) pointResult {
	row, natives, release := s.contest(s.title()+": "+p.label, s.place(spread, p.count, p.size))
	defer release()
	goToday := row.Peers[0]
	row.Peers = []duel.Contender{
		{Run: s.ours(s.place(onPages, p.count, p.size))},
		{Run: s.ours(s.place(atOddAddresses, p.count, p.size))},
		{Run: s.outOfCache(p.count, p.size)},
		{Run: s.ours(s.place(spread, above.count, above.size))},
		goToday,
	}
	if len(natives) > 0 {
		row.Peers = append(row.Peers, duel.Heat(natives))
	}
	runtime.GC() // or the collector would run beside the contenders
	// A sweep has many rows, and looks for large differences.
	t := duel.Measure(row, o.budget/5)
	r := pointResult{point: p, inCache: t[0], aligned: t[1], unaligned: t[2], outOfCache: t[3], goToday: t[5]}
	r.step = t[4].Ratio * float64(s.blocks(p)) / float64(s.blocks(above))
	if len(natives) > 0 {
		r.native, r.nativeName = t[6], row.Peers[5].Name
	}
	return r
}

// blocks returns how many blocks p has, once padded.
func (c call) blocks(p point) int {
	return p.count * (roundUp(p.size+c.leastPadding, c.blockSize) / c.blockSize)
}

func (p point) megabytes(t duel.Timing) float64 {
	return float64(p.count*p.size) / t.Nanoseconds * 1e3
}

// cliffs names each speed that is well below what its neighbours promise.
func (c call) cliffs(r pointResult) string {
	var found []string
	note := func(ratio, least float64, what string) {
		if ratio < least {
			found = append(found, fmt.Sprintf("**%.2fx** %s", ratio, what))
		}
	}
	note(r.step, 0.8, "of the row above")
	note(1/r.aligned.Ratio, 0.8, "when aligned")
	note(1/r.unaligned.Ratio, 0.8, "when unaligned")
	if r.count > 1 { // a batch can overlap its waits for memory, and one message cannot
		note(1/r.outOfCache.Ratio, 0.33, "out of cache")
	}
	if !c.peers[0].differs {
		note(r.goToday.Ratio, 0.9, "of Go today")
	}
	if r.nativeName != "" {
		note(r.native.Ratio, 0.9, "of "+r.nativeName)
	}
	return strings.Join(found, "; ")
}
