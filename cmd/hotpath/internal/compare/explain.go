package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/why"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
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
			scope := heat.Scope{Untimed: untimed(ctx, p.config(side))}
			for _, d := range duels {
				if d.Package == p.Package {
					c.profile(ctx, d, side, scope, &runs[side])
				}
			}
		}
		c.report.Why = append(c.report.Why, why.Changes(runs[before], runs[after])...)
	}
	c.report.Why = why.Rank(c.report.Why)
}

// profile adds a benchmark, and the functions that it is seen to run, to run.
func (c *comparison) profile(ctx context.Context, d *duel, side int, scope heat.Scope, run *why.Run) {
	run.Benchmarks = append(run.Benchmarks, d.function())
	c.Progress.Set("profiling %s in %s", d.Name, c.names[side])
	_, profile, err := heat.Record(ctx, d.bins[side], testbin.Exactly(d.Name), (profileRun * c.RunTime).String())
	if err != nil {
		c.note("No profile, so indirect calls were not followed: %v", c.failed(d, side, err))
		return
	}
	m := heat.New(nil, scope)
	m.Add(profile)
	for f, samples := range m.Cumulative {
		f = facts.ElideShapes(f)
		run.Shares[f] = max(run.Shares[f], 100*float64(samples)/float64(m.Total))
	}
}

// untimed returns the lines of a package's benchmarks on which the timer is stopped, as far as they can be told.
func untimed(ctx context.Context, cfg typed.Config) map[source.Pos]bool {
	program, err := typed.Load(ctx, cfg)
	if err != nil {
		return nil
	}
	return program.Untimed()
}

// function returns the name of the benchmark's top-level function.
func (d *duel) function() string {
	name, _, _ := strings.Cut(d.Name, "/")
	return name
}
