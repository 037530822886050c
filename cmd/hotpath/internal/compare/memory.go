package compare

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

const (
	// profiledAllocations limits a profiled run, in which each allocation costs microseconds.
	profiledAllocations = 20_000
	// rareRun is how many times Sampling.RunTime the shorter run for rare allocations lasts, at least.
	rareRun = 3
	// manyAllocations for each operation make a fraction of one more immaterial.
	manyAllocations = 1000
)

// judgeMemory looks for a new allocation, and for more bytes than the threshold allows.
func (c *measurement) judgeMemory(ctx context.Context, d *duel) error {
	allocs, bytes := d.metric(testbin.Allocs), d.metric(testbin.Bytes)
	moreBytes := func(old, now float64) bool { return now > old*(1+c.Threshold/100) }
	allocsGrew := allocs.Significant && allocs.New.Center > allocs.Old.Center
	bytesGrew := bytes.Significant && moreBytes(bytes.Old.Center, bytes.New.Center)

	if allocsGrew || bytesGrew {
		// In a short run, filling a pool or a table once can pass for a cost of every operation.
		c.Progress.Set("confirming the allocations of %s", d.Name)
		n := min(iterations(longRun*float64(d.Iterations)), d.iterationsIn(longRun*c.RunTime))
		long, err := c.runPair(ctx, d, max(d.Iterations, n))
		if err != nil {
			return err
		}
		allocsGrew = allocsGrew && long[after].Get(testbin.Allocs) > long[before].Get(testbin.Allocs)
		bytesGrew = bytesGrew && moreBytes(long[before].Get(testbin.Bytes), long[after].Get(testbin.Bytes))
		if !allocsGrew && !bytesGrew {
			c.note("%s allocates more in a short run but not in a long one, so that is set-up and no regression.", d.Name)
		}
	}
	if allocsGrew {
		d.regress("new allocation: %g allocs/op, up from %g", allocs.New.Center, allocs.Old.Center)
	} else if !allocs.Significant || allocs.New.Center >= allocs.Old.Center {
		if err := c.findRareAllocation(ctx, d); err != nil {
			return err
		}
	}
	if bytesGrew {
		d.regress("more bytes allocated: %.0f B/op, up from %.0f", bytes.New.Center, bytes.Old.Center)
	}
	return nil
}

// findRareAllocation looks for growth that allocs/op hides by rounding down.
// The growth must show in every one of a streak of trials, so the usual case
// ends after one.
func (c *measurement) findRareAllocation(ctx context.Context, d *duel) error {
	allocs, bytes := d.metric(testbin.Allocs).New, d.metric(testbin.Bytes).New
	if allocs.Center >= manyAllocations || c.Until == Gain {
		return nil
	}
	c.Progress.Set("looking for rare allocations in %s", d.Name)
	n := min(max(d.Iterations, d.iterationsIn(rareRun*c.RunTime)), maxIterations/4)
	if allocs.Center > 0 {
		n = min(n, int(profiledAllocations/allocs.Center))
	}
	n = max(n, 2) // the testing package spares a run of one its trial iteration
	operations := float64(3 * n)

	var grown [2]growth
	for range c.test.Streak() {
		for _, side := range rand.Perm(2) {
			var err error
			if grown[side], err = measureGrowth(ctx, d.runners[side], d.Name, n); err != nil {
				if ctx.Err() == nil { // a TestMain may keep the profile from being written
					c.note("Could not look for rare allocations: %v", c.failed(d, side, err))
				}
				return ctx.Err()
			}
		}
		if grown[after].objects-grown[before].objects < 2 {
			return nil
		}
		// The profile also sees what a benchmark allocates while its timer is stopped.
		if float64(grown[after].objects)/operations >= allocs.High+1 || float64(grown[after].bytes)/operations > 1.25*(bytes.High+1) {
			c.note("%s allocates with its timer stopped, so allocations that round to 0 are not judged.", d.Name)
			return nil
		}
	}
	period := operations / float64(grown[after].objects-grown[before].objects)
	gain := func(f string) int64 { return grown[after].sites[f].Objects - grown[before].sites[f].Objects }
	site := slices.MaxFunc(slices.Sorted(maps.Keys(grown[after].sites)), func(f, g string) int { return int(gain(f) - gain(g)) })
	d.regress("new allocation in %s, about once in %.0f operations, which allocs/op rounds away", site, max(1, period))
	return nil
}

// A growth is what a run of 4n iterations allocates beyond a run of n.
type growth struct {
	objects, bytes int64
	sites          map[string]heat.Allocated // by function
}

func measureGrowth(ctx context.Context, r runner, name string, n int) (growth, error) {
	sites, err := r.growth(ctx, name, n, 4*n)
	g := growth{sites: sites}
	for _, a := range sites {
		g.objects, g.bytes = g.objects+a.Objects, g.bytes+a.Bytes
	}
	return g, err
}
