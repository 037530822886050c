package fix

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
)

// A round tries the leads of one search on top of the current build.
type round struct {
	*session
	kept  []*lead
	queue []trial
	made  []made // the latest last
	begun bool   // a trial has been made

	guardBy time.Time // see timeToGuard
}

// A made is the current build with some leads.
type made struct {
	leads []*lead
	build *build
}

// heldBuilds is how many builds a round holds on to. No step needs more than two at once.
const heldBuilds = 3

// with returns the current build with some leads, compiled as far as their benchmarks need.
func (r *round) with(ctx context.Context, leads []*lead) (*build, error) {
	if len(leads) == 0 {
		return r.current, nil
	}
	var m made
	if i := slices.IndexFunc(r.made, func(m made) bool { return slices.Equal(m.leads, leads) }); i >= 0 {
		m = r.made[i]
		r.made = slices.Delete(r.made, i, i+1)
	} else {
		b, err := r.apply(ctx, leads)
		if err != nil {
			return nil, err
		}
		m = made{slices.Clone(leads), b}
	}
	if r.made = append(r.made, m); len(r.made) > heldBuilds {
		r.made[0].build.close()
		r.made = slices.Delete(r.made, 0, 1)
	}
	return m.build, nil
}

func (r *round) apply(ctx context.Context, leads []*lead) (*build, error) {
	last := leads[len(leads)-1]
	r.Progress.Set("building %s in %s", last.ID, last.Func)
	defer func(start time.Time) { r.buildTime = time.Since(start) }(time.Now())
	var candidates []*catalogue.Candidate
	for _, l := range leads {
		candidates = append(candidates, l.Candidate)
	}
	edited, err := catalogue.Apply(candidates...)
	if err != nil {
		return nil, err
	}
	files, err := r.complete(ctx, merge(r.current.overlay.Files(), edited))
	if err != nil {
		return nil, err
	}
	b, err := r.load(ctx, files)
	if err != nil {
		return nil, err
	}
	if err := b.compile(ctx, r.reachOf(leads)); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func merge(files, newer map[string][]byte) map[string][]byte {
	all := map[string][]byte{}
	maps.Copy(all, files)
	maps.Copy(all, newer)
	return all
}

// drop gives up some leads. What may go otherwise next time is left open to the next round.
func (r *round) drop(leads []*lead, outcome Outcome, format string, args ...any) {
	for _, l := range leads {
		l.edit.drop(outcome, format, args...)
		switch outcome {
		case Slower, Failed, NoEffect:
			r.tried[l.key()] = math.Inf(1)
		case Conflict, Untried:
			r.reopen(l)
		}
	}
	r.kept = filter(r.kept, func(l *lead) bool { return !slices.Contains(leads, l) })
}

func (r *round) reopen(leads ...*lead) {
	for _, l := range leads {
		if delete(r.tried, l.key()); l.hottest != nil {
			l.hottest.profiled = 0
		}
	}
}

// dropRivals returns the leads that can be applied with those kept.
func (r *round) dropRivals(leads []*lead) []*lead {
	return filter(leads, func(l *lead) bool {
		rival := l.rival(r.kept)
		if rival != nil {
			r.drop([]*lead{l}, Conflict, "it overlaps %s in %s, which went first", rival.ID, rival.Func)
		}
		return rival == nil
	})
}

// dropIdle returns the leads that did to the compiled code of b what they are meant to.
func (r *round) dropIdle(leads []*lead, b *build) []*lead {
	return filter(leads, func(l *lead) bool {
		worked := l.Worked(r.current.facts, b.facts)
		if !worked {
			r.drop([]*lead{l}, NoEffect, "%s", l.Failure)
		}
		return worked
	})
}

// tryAll keeps the trials that gain on top of those before them.
func (r *round) tryAll(ctx context.Context, trials []trial) {
	for r.queue = trials; len(r.queue) > 0 && ctx.Err() == nil; {
		wave := r.nextWave()
		if len(wave) == 0 && len(r.queue) > 0 && !r.begun && r.current == r.original {
			wave, r.queue = r.queue[:1:1], r.queue[1:] // so that the user learns what more time is worth
		} else if len(wave) == 0 {
			for _, t := range r.queue {
				guards := r.reachOf(t)
				r.drop(t, Untried, "time ran out; the benchmarks that reach it take about %v to measure: raise -time", costOf(guards).Round(time.Second))
			}
			return
		}
		r.begun = true
		r.try(ctx, wave)
	}
}

// nextWave takes from the queue the trials that can share a build, while there is time to try and then to accept them.
func (r *round) nextWave() (wave []trial) {
	var waiting []trial
	planned, needed := slices.Clone(r.kept), r.buildTime
	for _, t := range r.queue {
		if t = r.dropRivals(t); len(t) == 0 {
			continue
		}
		cost := r.judges(t)[0].cost
		if r.spare(slices.Concat(planned, t)...) < needed+cost || slices.ContainsFunc(wave, func(other trial) bool { return !r.independent(t, other) }) {
			waiting = append(waiting, t)
			continue
		}
		wave, planned, needed = append(wave, t), append(planned, t...), needed+cost
	}
	r.queue = waiting
	return wave
}

// try measures independent trials in one build.
func (r *round) try(ctx context.Context, wave []trial) {
	all := slices.Concat(r.kept, slices.Concat(wave...))
	old, err := r.with(ctx, r.kept)
	var now *build
	if err == nil {
		now, err = r.with(ctx, all)
	}
	if err != nil && len(wave) > 1 {
		r.try(ctx, wave[:len(wave)/2])
		r.try(ctx, wave[len(wave)/2:])
		return
	} else if err != nil {
		r.reject(wave[0], Failed, err.Error())
		return
	}
	for i, t := range wave {
		if working := r.dropIdle(t, now); len(working) == len(t) {
			r.judge(ctx, t, old, now, r.allow(t.part(slices.Concat(wave[i:], r.queue)), r.spare(all...)))
		} else if len(working) > 0 {
			r.queue = slices.Insert(r.queue, 0, working)
		}
	}
}

// judge keeps t if it gains from old to now.
func (r *round) judge(ctx context.Context, t trial, old, now *build, length time.Duration) {
	var best *compare.Benchmark
	for _, b := range r.judges(t) {
		result, err := r.measure(ctx, old, now, b, compare.Sampling{Until: compare.Gain, MaxTime: length})
		if err != nil {
			r.reject(t, Failed, err.Error())
			return
		}
		if best == nil || r.gains(result) || timeOf(result).Change.Center < timeOf(best).Change.Center {
			best = result
			t.record(b, result)
		}
		if text := regression(result); text != "" {
			r.reject(t, Slower, text)
			return
		} else if r.gains(result) {
			r.kept = append(r.kept, t...)
			return
		}
	}
	if timeOf(best).MayGain {
		r.drop(t, NoGain, "too noisy to tell: %s", t[0].edit.measured())
		r.reopen(t...)
	} else {
		r.drop(t, NoGain, "no gain beyond %g%%: %s", r.Threshold, t[0].edit.measured())
	}
}

func (t trial) record(b *benchmark, result *compare.Benchmark) {
	for _, l := range t {
		l.judge, l.edit.Benchmark, l.edit.Change, l.edit.Together = b, b.name, timeOf(result).Change, 0
		if len(t) > 1 {
			l.edit.Together = len(t)
		}
	}
}

// reject drops a trial of one lead. Of several only one need be at fault, so it tries each half.
func (r *round) reject(t trial, outcome Outcome, reason string) {
	if len(t) == 1 {
		r.drop(t, outcome, "%s", reason)
	} else {
		r.queue = slices.Insert(r.queue, 0, t[:len(t)/2], t[len(t)/2:])
	}
}
