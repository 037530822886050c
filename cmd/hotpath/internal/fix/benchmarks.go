package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

const (
	runTime = 2 * time.Millisecond // the least of one sample
	// mostBenchmarks leaves each a profile of some twenty samples.
	mostBenchmarks = 60
)

type benchmark struct {
	pkg, name string
	turn      int           // its place among those of its function; see spread
	speedup   float64       // by the edits kept so far
	cost      time.Duration // of the quickest verdict
}

// chooseBenchmarks takes as many of those that match as can be measured in time.
func (s *session) chooseBenchmarks(ctx context.Context) error {
	all, err := s.listBenchmarks(ctx)
	if err != nil {
		return err
	}
	s.leftOut = spread(all)
	if err := s.takeBenchmarks(ctx, s.share(guardShare)); err != nil {
		return err
	}
	if len(s.benchmarks) == 0 {
		return fmt.Errorf("no benchmark is quick enough to be measured in %v: raise -time", s.Budget)
	}
	return nil
}

// takeBenchmarks adds from those left out, while the quickest verdicts on all that are taken fit in length.
func (s *session) takeBenchmarks(ctx context.Context, length time.Duration) error {
	start := time.Now()
	for _, b := range s.leftOut {
		if len(s.benchmarks) == mostBenchmarks || len(s.benchmarks) > 0 && time.Since(start) > s.share(trialShare) {
			break
		}
		if b.cost == 0 {
			begun := time.Now()
			run, err := s.original.binaries[b.pkg].RunFor(ctx, b.name, runTime)
			if err != nil {
				return fmt.Errorf("%s of %s failed: %w", b.name, b.pkg, err)
			}
			b.cost = compare.Sampling{RunTime: runTime}.Cost(run, time.Since(begun))
		}
		if costOf(s.benchmarks)+b.cost <= length {
			s.benchmarks = append(s.benchmarks, b)
		}
	}
	s.leftOut = slices.DeleteFunc(s.leftOut, func(b *benchmark) bool { return slices.Contains(s.benchmarks, b) })
	return nil
}

func (s *session) listBenchmarks(ctx context.Context) (all []*benchmark, err error) {
	named, left := s.original.facts.Named(), s.share(listShare)
	for _, pkg := range named {
		if _, some := testbin.Declared(pkg.TestFiles, s.Bench); !some {
			continue
		}
		s.Progress.Set("building %s", pkg.Path)
		binary, err := s.original.binary(ctx, pkg.Path)
		if err != nil {
			return nil, err
		}
		running, start := "the tests' set-up", time.Now()
		binary.Started = func(name string) {
			running = name
			s.Progress.Set("listing the benchmarks: %s", name)
		}
		limited, cancel := context.WithTimeout(ctx, left)
		out, err := binary.List(limited, s.Bench)
		cancel()
		if left -= time.Since(start); err != nil && left <= 0 {
			return nil, fmt.Errorf("running each benchmark once took over %v, and had reached %s: narrow -bench, or raise -time", s.share(listShare), running)
		} else if err != nil {
			return nil, fmt.Errorf("a benchmark of %s failed: %w", pkg.Path, err)
		}
		for _, r := range out.Results {
			all = append(all, &benchmark{pkg: pkg.Path, name: r.Name, speedup: 1})
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no benchmark that matches %q runs in %s, so no gain can be measured", s.Bench, paths(named))
	}
	return all, nil
}

// spread orders benchmarks so that any first few are a fair sample: one of each
// function, then another, taking a function's first and last cases by turns.
func spread(all []*benchmark) []*benchmark {
	families := map[string][]*benchmark{}
	for _, b := range all {
		function, _, _ := strings.Cut(b.name, "/")
		families[b.pkg+" "+function] = append(families[b.pkg+" "+function], b)
	}
	for _, family := range families {
		for i, b := range family {
			b.turn = min(2*i, 2*(len(family)-1-i)+1)
		}
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b *benchmark) int { return cmp.Compare(a.turn, b.turn) })
}

// measure compares two builds on some benchmarks, in at most about the time given.
func (s *session) measure(ctx context.Context, old, now *build, benchmarks []*benchmark, length time.Duration, goal compare.Goal) ([]*compare.Benchmark, error) {
	var pairs []compare.Pair
	for _, b := range benchmarks {
		i := slices.IndexFunc(pairs, func(p compare.Pair) bool { return p.Package == b.pkg })
		if i >= 0 {
			pairs[i].Bench += "|" + testbin.Exactly(b.name)
			continue
		}
		pair := compare.Pair{Package: b.pkg, Bench: testbin.Exactly(b.name)}
		for side, build := range []*build{old, now} {
			var err error
			if pair.Bins[side], err = build.binary(ctx, b.pkg); err != nil {
				return nil, err
			}
		}
		pairs = append(pairs, pair)
	}
	r, err := compare.Measure(ctx, compare.Sampling{
		Threshold: s.Threshold, RunTime: runTime, Until: goal, Progress: s.Progress,
		MaxTime: min(s.share(samplingShare), timeForEach(length, benchmarks)),
	}, "the code without the edit", "the edited code", pairs...)
	if err != nil {
		return nil, err
	}
	s.report.CPU = r.CPU
	return r.Benchmarks, nil
}

// named returns the benchmarks that gave some results.
func (s *session) named(results []*compare.Benchmark) []*benchmark {
	return slices.DeleteFunc(slices.Clone(s.benchmarks), func(b *benchmark) bool {
		return !slices.ContainsFunc(results, func(r *compare.Benchmark) bool { return r.Package == b.pkg && r.Name == b.name })
	})
}

// timeOf returns the comparison of a benchmark's time. Its Change is never nil.
func timeOf(b *compare.Benchmark) compare.Metric {
	for _, m := range b.Metrics {
		if m.Unit == testbin.Time && m.Change != nil {
			return m
		}
	}
	return compare.Metric{Change: &compare.Interval{}}
}

// bestOf returns the result that gained most, a significant one if there is any.
func bestOf(results []*compare.Benchmark) *compare.Benchmark {
	rank := func(b *compare.Benchmark) float64 {
		m := timeOf(b)
		if m.Significant && m.Change.Center < 0 {
			return m.Change.Center - 100
		}
		return m.Change.Center
	}
	return slices.MinFunc(results, func(a, b *compare.Benchmark) int { return cmp.Compare(rank(a), rank(b)) })
}

func (s *session) gains(results []*compare.Benchmark) bool {
	m := timeOf(bestOf(results))
	return m.Significant && m.Change.Center < -s.Threshold
}

// regression describes the first, or returns "".
func regression(results []*compare.Benchmark) string {
	for _, b := range results {
		if len(b.Regressions) > 0 {
			return b.Name + ": " + b.Regressions[0]
		}
	}
	return ""
}
