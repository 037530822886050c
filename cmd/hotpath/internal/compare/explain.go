package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/why"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
)

// profileRun is how many times Sampling.RunTime a profiled run lasts. By default that gives 40 samples.
const profileRun = 133

// explain adds what the compiler did differently. It only informs, so a failure is a note.
func (c *comparison) explain(ctx context.Context, packages []*pkg, duels []*duel) {
	for _, p := range packages {
		if slices.Contains(p.builds[:], nil) || !why.Differ(p.builds[before], p.builds[after]) {
			continue
		}
		var runs [2]why.Run
		for side := range runs {
			runs[side] = why.Run{Build: p.builds[side], Package: p.Package, Shares: map[string]float64{}}
			for _, d := range duels {
				if d.Package == p.Package {
					c.profile(ctx, d, side, &runs[side])
				}
			}
		}
		c.report.Why = append(c.report.Why, why.Changes(runs[before], runs[after])...)
	}
	c.report.Why = why.Rank(c.report.Why)
}

// profile adds a benchmark, and the functions that it is seen to run, to run.
func (c *comparison) profile(ctx context.Context, d *duel, side int, run *why.Run) {
	run.Benchmarks = append(run.Benchmarks, d.function())
	c.Progress.Set("profiling %s in %s", d.Name, c.names[side])
	shares, err := d.bins[side].Shares(ctx, d.Name, profileRun*c.RunTime)
	if err != nil {
		c.note("No profile, so indirect calls were not followed: %v", c.failed(d, side, err))
	}
	for f, share := range shares {
		f = facts.ElideShapes(f)
		run.Shares[f] = max(run.Shares[f], share)
	}
}

// function returns the name of the benchmark's top-level function.
func (d *duel) function() string {
	name, _, _ := strings.Cut(d.Name, "/")
	return name
}
