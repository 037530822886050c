// Package duel times contenders against each other on a noisy machine. They
// take turns in slices of about a millisecond, so that whatever slows one
// slows its neighbours too, and a ratio is the median over those turns.
package duel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	"github.com/hotpath/hotpath/dev/bench/results"
)

// A Contender is one way to do a row's work.
type Contender struct {
	Name string
	Kind results.Kind
	// Run does the work n times.
	Run func(n int)
	// Target is the least ratio of our speed to this peer's that we accept; 0 if none.
	Target float64
}

// A Row is one piece of work, done by us and by our peers.
type Row struct {
	Name  string
	Bytes int // processed by one operation; 0 where throughput means nothing
	Ours  func(n int)
	Peers []Contender
	// Turns is set for work that takes longer than a slice. It is the least
	// number of turns, each of one operation, after one that is not timed.
	Turns int
}

// A Timing is one contender's result.
type Timing struct {
	Nanoseconds float64 // for one operation, the median over the slices
	// Ratio is our speed over this contender's: the median over the turns,
	// with Low and High the quartiles.
	Ratio, Low, High float64
}

const (
	sliceLength = time.Millisecond
	minTurns    = 7
)

// Measure spends about budget on row. It returns our timing, then the peers' in order.
func Measure(row Row, budget time.Duration) []Timing {
	// With the default 4 MiB heap a collection falls in about every other slice
	// that allocates, and medians swing on who gets it. A 64 MiB heap steadies them.
	defer debug.SetGCPercent(debug.SetGCPercent(1600))
	runs := []func(int){row.Ours}
	for _, p := range row.Peers {
		runs = append(runs, p.Run)
	}
	counts := make([]int, len(runs))
	for i, run := range runs {
		if row.Turns == 0 {
			counts[i] = calibrate(run)
		} else {
			run(1)
			counts[i] = 1
		}
	}
	samples := make([][]float64, len(runs))
	for start := time.Now(); len(samples[0]) < cmp.Or(row.Turns, minTurns) || time.Since(start) < budget; {
		for _, i := range rand.Perm(len(runs)) {
			samples[i] = append(samples[i], float64(elapsed(runs[i], counts[i]))/float64(counts[i]))
		}
	}
	return Compare(samples)
}

// Compare sums up each contender's nanoseconds in the same turns. Ours come first.
func Compare(samples [][]float64) []Timing {
	timings := make([]Timing, len(samples))
	for i, times := range samples {
		ratios := make([]float64, len(times))
		for turn := range ratios {
			ratios[turn] = times[turn] / samples[0][turn]
		}
		timings[i] = Timing{quantile(times, 0.5), quantile(ratios, 0.5), quantile(ratios, 0.25), quantile(ratios, 0.75)}
	}
	return timings
}

// Result puts the timings of row's contenders into the form that is printed and saved.
func (row Row) Result(timings []Timing) results.Row {
	r := results.Row{Name: row.Name, Bytes: row.Bytes, Nanoseconds: rounded(timings[0].Nanoseconds)}
	for i, p := range row.Peers {
		t := timings[1+i]
		r.Peers = append(r.Peers, results.Peer{Name: p.Name, Kind: p.Kind, Target: p.Target,
			Nanoseconds: rounded(t.Nanoseconds), Ratio: rounded(t.Ratio), Low: rounded(t.Low), High: rounded(t.High)})
	}
	return r
}

func rounded(v float64) float64 { return math.Round(v*1000) / 1000 }

// Heat returns the fastest of contenders, by the best of a few turns each. It
// is for where there are too many, or they are too slow, to measure them all.
func Heat(contenders []Contender) Contender {
	const turns, patience = 5, 50 * time.Millisecond
	counts, best := make([]int, len(contenders)), make([]float64, len(contenders))
	for i, c := range contenders {
		if best[i] = float64(elapsed(c.Run, 1)); best[i] < float64(patience) {
			counts[i] = calibrate(c.Run)
		}
	}
	for range turns {
		for i, n := range counts {
			if n > 0 {
				best[i] = min(best[i], float64(elapsed(contenders[i].Run, n))/float64(n))
			}
		}
	}
	return contenders[slices.Index(best, slices.Min(best))]
}

// calibrate returns how many operations fill a slice.
func calibrate(run func(int)) int {
	run(1) // the first operation pays for page faults and cold caches
	for n := 1; ; n *= 4 {
		if took := elapsed(run, n); took >= sliceLength/4 {
			return max(1, int(int64(n)*int64(sliceLength)/int64(took)))
		}
	}
}

func elapsed(run func(int), n int) time.Duration {
	start := time.Now()
	run(n)
	return time.Since(start)
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1)+0.5)]
}
