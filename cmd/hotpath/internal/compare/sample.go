package compare

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/paired"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

const (
	// longRun is how many times Sampling.RunTime a run may last to drown a fixed
	// cost. By default that makes about a second, as in go test.
	longRun = 300
	// setUpShare is the part of a run that may go to work done only once.
	setUpShare = 0.02
	// heapTurnover is how many bytes a run should allocate, if it can do so in
	// a tenth of a long run, to pay its share of garbage collection.
	heapTurnover = 32 << 20
)

// A runner runs one side's benchmarks. Outside tests it is a binary.
type runner interface {
	Run(ctx context.Context, name string, n int) (testbin.Result, error)
	RunFor(ctx context.Context, name string, d time.Duration) (testbin.Result, error)
	growth(ctx context.Context, name string, few, many int) (map[string]heat.Allocated, error)
}

type binary struct{ testbin.Binary }

func (b binary) growth(ctx context.Context, name string, few, many int) (map[string]heat.Allocated, error) {
	p, err := heat.Growth(ctx, b.Binary, name, few, many)
	if err != nil {
		return nil, err
	}
	return p.Askers(), nil
}

// A duel is a benchmark that both sides have.
type duel struct {
	*Benchmark
	bins    [2]testbin.Binary
	runners [2]runner
	spent   time.Duration
}

func newDuel(pkg, name string, bins [2]testbin.Binary) *duel {
	return &duel{
		Benchmark: &Benchmark{Package: pkg, Name: name, Regressions: []string{}},
		bins:      bins,
		runners:   [2]runner{binary{bins[before]}, binary{bins[after]}},
	}
}

// match returns the benchmarks of p that run on both sides.
func (c *comparison) match(ctx context.Context, p *pkg) ([]*duel, error) {
	var lists [2]testbin.Output
	for side, bin := range p.Bins {
		var err error
		if lists[side], err = bin.List(ctx, c.cfg.Bench); err != nil {
			return nil, fmt.Errorf("a benchmark of %s failed in %s: %w", p.Package, c.names[side], err)
		}
	}
	var duels []*duel
	for side, list := range lists {
		for _, name := range list.Skipped {
			if !slices.Contains(lists[1-side].Skipped, name) {
				c.note("%s was skipped in %s.", name, c.names[side])
			} else if side == after {
				c.note("%s was skipped.", name)
			}
		}
		for _, r := range list.Results {
			_, both := lists[1-side].Find(r.Name)
			if !both && !slices.Contains(lists[1-side].Skipped, r.Name) {
				c.note("%s ran only in %s.", r.Name, c.names[side])
			}
			if both && side == after {
				duels = append(duels, newDuel(p.Package, r.Name, p.Bins))
			}
		}
	}
	return duels, nil
}

// sample runs pairs until each benchmark is settled or out of time. The
// benchmarks take turns, so that a spell of noise does not fall on one.
func (c *measurement) sample(ctx context.Context, duels []*duel) error {
	for i, d := range duels {
		c.Progress.Set("sizing %s (%d of %d)", d.Name, i+1, len(duels))
		var least, most [2]int
		for side, r := range d.runners {
			var err error
			if least[side], most[side], err = c.size(ctx, r, d.Name); err != nil {
				return c.failed(d, side, err)
			}
		}
		// Both sides run the same count, so that they spread fixed costs alike.
		d.Iterations = min(max(least[before], least[after]), most[before], most[after])
	}
	for open := slices.Clone(duels); len(open) > 0; open = slices.DeleteFunc(open, c.finished) {
		for _, d := range open {
			c.Progress.Set("measuring %s: pair %d%s", d.Name, d.Pairs+1, done(len(duels)-len(open), len(duels)))
			start := time.Now()
			runs, err := c.runPair(ctx, d, d.Iterations)
			if err != nil {
				return err
			}
			d.Old, d.New = append(d.Old, runs[before].Result), append(d.New, runs[after].Result)
			d.Pairs++
			d.spent += time.Since(start)
		}
	}
	return nil
}

func done(n, of int) string {
	if of == 1 {
		return ""
	}
	return fmt.Sprintf("; %d of %d benchmarks done", n, of)
}

// runPair runs both sides, each in a new process. The random order is what makes the statistics valid.
func (c *measurement) runPair(ctx context.Context, d *duel, n int) (runs [2]testbin.Result, err error) {
	for _, side := range rand.Perm(2) {
		if runs[side], err = d.runners[side].Run(ctx, d.Name, n); err != nil {
			return runs, c.failed(d, side, err)
		}
	}
	return runs, nil
}

func (c *measurement) failed(d *duel, side int, err error) error {
	return fmt.Errorf("%s of %s failed in %s: %w", d.Name, d.Package, c.names[side], err)
}

// size returns the fewest iterations that measure a benchmark fairly, and the
// most that are worth waiting for. Short runs are best against noise, but a
// run must also dwarf any set-up that the benchmark leaves on the clock.
func (c *measurement) size(ctx context.Context, r runner, name string) (least, most int, err error) {
	run, err := r.RunFor(ctx, name, c.RunTime)
	if err != nil {
		return 0, 0, err
	}
	n, long := c.withGarbage(run), longRun*c.RunTime.Seconds()
	length := func() float64 { return float64(n) * run.Get(testbin.Time) }

	first := math.Inf(1) // the set-up and one operation; noise only adds to it
	for try := 0; try < 3 && first > setUpShare*length() && length() < long; try++ {
		one, err := r.Run(ctx, name, 1)
		if err != nil {
			return 0, 0, err
		}
		first = min(first, one.Get(testbin.Time))
	}
	for start := time.Now(); length() < long && n < maxIterations && time.Since(start).Seconds() < 5*long; {
		if n > 1 && first-(length()-first)/float64(n-1) <= setUpShare*length() {
			break
		}
		n = iterations(4 * float64(n))
		if run, err = r.Run(ctx, name, n); err != nil {
			return 0, 0, err
		}
	}
	return n, iterations(max(float64(n), min(longRun*float64(n), long/2/run.Get(testbin.Time)))), nil
}

// withGarbage returns the iterations of run, or more if it takes more to pay for garbage collection.
func (s Sampling) withGarbage(run testbin.Result) int {
	bytes, seconds := run.Get(testbin.Bytes), run.Get(testbin.Time)
	if bytes <= 0 || seconds <= 0 {
		return run.Iters
	}
	return iterations(max(float64(run.Iters), min(heapTurnover/bytes, longRun*s.RunTime.Seconds()/10/seconds)))
}

// Cost returns about how long the quickest verdict on a benchmark takes, given
// a run of it for s.RunTime and how long that one's process lived.
func (s Sampling) Cost(run testbin.Result, lived time.Duration) time.Duration {
	const runs = 45 // the usual pairs, with those that size them and look for allocations
	added := float64(s.withGarbage(run)-run.Iters) * run.Get(testbin.Time)
	return runs * (lived + time.Duration(added*float64(time.Second)))
}

// maxIterations is the testing package's own limit.
const maxIterations = 1e9

func iterations(n float64) int { return int(max(1, min(n, maxIterations))) }

// finished reports whether a benchmark needs no more pairs. The test is valid
// under any rule, so this one only weighs precision against the user's time.
func (c *measurement) finished(d *duel) bool {
	least := c.test.MinPairs()
	old, now := d.values(testbin.Time)
	timed := allPositive(old, now)
	if d.Pairs < least && (c.Until == Figure || !timed) {
		return false
	}
	var e paired.Estimate // of no change, if the benchmark reports no time
	if timed {
		e = c.test.Estimate(logRatios(old, now))
	}
	limit := math.Log1p(c.Threshold / 100)
	if d.Pairs >= least && d.spent >= c.MaxTime {
		return d.spent >= c.MaxTime+c.Overtime || e.Low > limit || e.High <= math.Log1p(c.Tolerance/100)
	}
	for _, unit := range []string{testbin.Bytes, testbin.Allocs} {
		if e := c.test.Estimate(differences(d.values(unit))); e.Median > 0 && !e.Significant() && d.Pairs < 4*least {
			return false
		}
	}
	// To 1%, or for a large change to a fifth of it. Only the verdict is worth all of the time.
	precise := c.Until != Figure || (e.High-e.Low)/2 <= max(0.01, math.Abs(e.Median)/5) || d.spent >= c.MaxTime/2
	mayGain := c.Until != NoLoss && !e.Significant() && 100*math.Expm1(e.Low) < -c.Threshold
	return precise && !mayGain && (e.Low > limit || e.High <= limit || c.Until == Gain)
}
