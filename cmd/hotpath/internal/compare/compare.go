// Package compare measures the benchmarks of two builds against each other. For
// a working tree and a Git revision it also makes the builds, and finds
// what the compiler did differently.
package compare

import (
	"context"
	"errors"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/checkout"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/counters"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/progress"
)

// alpha bounds the chance, for each unit, that any benchmark shows a difference that is not there.
const alpha = 0.01

// A Goal says what must be known before sampling stops.
type Goal int

// The goals, dearest first.
const (
	Figure  Goal = iota // how large the change is
	Verdict             // whether there is a gain or a regression
	NoLoss              // whether there is a regression
	Gain                // whether there is a gain; rare allocations are not looked for
)

// Sampling says how to measure two builds against each other.
type Sampling struct {
	Threshold float64       // percent
	RunTime   time.Duration // the least length of one run
	MaxTime   time.Duration // to spend on one benchmark's pairs, once there are enough for a verdict
	Until     Goal
	Progress  *progress.Line

	// While a loss of over Tolerance percent is in doubt, sampling goes on for up to Overtime after MaxTime.
	Tolerance float64
	Overtime  time.Duration
}

// A Config says what to compare.
type Config struct {
	Sampling
	Dir       string // where the user stands
	Revision  string // or WorkingTree
	Old, New  string // each side's own build flags and variables, split as GOFLAGS is
	Packages  []string
	Bench     string // as for go test
	Tags      string
	SkipTests bool
	Counters  bool
}

// The sides of a comparison index arrays of two.
const (
	before = iota
	after
)

// A comparison is a measurement of a revision against the working tree.
type comparison struct {
	measurement
	cfg      Config
	scratch  proc.Scratch
	checkout *checkout.Checkout // nil if both sides are the working tree
}

// Run makes a comparison. It returns an error unless it compared at least one benchmark.
func Run(ctx context.Context, cfg Config) (_ *Report, err error) {
	if cfg.Dir, err = proc.RealPath(cfg.Dir); err != nil {
		return nil, err
	}
	c := &comparison{measurement: newMeasurement(cfg.Sampling, Describe(cfg.Revision, cfg.Old), Describe(WorkingTree, cfg.New)), cfg: cfg}
	if c.scratch, err = proc.NewScratch(); err != nil {
		return nil, err
	}
	defer c.scratch.Remove()
	defer c.Progress.Clear()

	c.report.Revision, c.report.OldSettings, c.report.NewSettings = cfg.Revision, cfg.Old, cfg.New
	if cfg.Revision != WorkingTree {
		c.Progress.Set("checking out %s", cfg.Revision)
		if c.checkout, err = checkout.Create(ctx, cfg.Dir, cfg.Revision, string(c.scratch)); err != nil {
			return nil, err
		}
		c.report.Commit = c.checkout.Commit
	}
	if err := c.run(ctx); err != nil {
		return nil, errors.New(c.restore(err.Error()))
	}
	for i, note := range c.report.Notes {
		c.report.Notes[i] = c.restore(note)
	}
	return c.report, ctx.Err()
}

// restore makes the checkout's paths in text the user's own.
func (c *comparison) restore(text string) string {
	if c.checkout == nil {
		return text
	}
	return c.checkout.Restore(text)
}

func (c *comparison) run(ctx context.Context) error {
	packages, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	var duels []*duel
	for _, p := range packages {
		c.Progress.Set("listing the benchmarks of %s", p.Package)
		found, err := c.match(ctx, p)
		if err != nil {
			return err
		}
		duels = append(duels, found...)
	}
	if len(duels) == 0 {
		return c.nothingCompared(c.cfg.Bench, c.cfg.Packages...)
	}
	if err := c.measure(ctx, duels...); err != nil {
		return err
	}
	if c.cfg.Counters {
		c.count(ctx, duels)
	}
	c.explain(ctx, packages, duels)
	return nil
}

// count adds the event counts. They only inform, so a failure is a note.
func (c *comparison) count(ctx context.Context, duels []*duel) {
	source, note := counters.Find()
	if note != "" {
		c.note("%s", note)
	}
	if source == nil {
		return
	}
	c.report.Counters = source.Name
	for _, d := range duels {
		c.Progress.Set("counting the instructions of %s", d.Name)
		n := min(d.Iterations, d.iterationsIn(c.RunTime)) // set-up cancels here, so a short run will do
		old, err := source.PerOperation(ctx, d.bins[before], d.Name, n)
		var now counters.Counts
		if err == nil {
			now, err = source.PerOperation(ctx, d.bins[after], d.Name, n)
		}
		if err != nil {
			c.note("No counts for %s: %v", d.Name, err)
			continue
		}
		for i, event := range counters.Events {
			d.Counts = append(d.Counts, Count{event, old[i], now[i]})
		}
	}
}
