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

// runTime is the least length of one sample.
const runTime = time.Millisecond

type benchmark struct {
	pkg, name string
	turn      int // its place among those of its function; see spread

	seen     bool          // in a profile
	profiled time.Duration // for how long; 0 if it wants another look
	reaches  map[decl]bool // nil if that is not known
	cost     time.Duration // of a quick verdict; 0 until a lead reaches it

	result *compare.Benchmark // the original against the current build; nil if no edit reaches it
}

// speedup returns that of the edits of the rounds so far.
func (b *benchmark) speedup() float64 {
	if b.result == nil {
		return 1
	}
	return 100 / (100 + timeOf(b.result).Change.Center)
}

// price finds what it costs to measure b.
func (s *session) price(ctx context.Context, b *benchmark) error {
	if b.cost > 0 {
		return nil
	}
	start := time.Now()
	run, err := s.original.binaries[b.pkg].RunFor(ctx, b.name, runTime)
	if err != nil {
		return fmt.Errorf("%s of %s failed: %w", b.name, b.pkg, err)
	}
	b.cost = compare.Sampling{RunTime: runTime}.Cost(run, time.Since(start))
	return nil
}

func (s *session) listBenchmarks(ctx context.Context) error {
	named, left := s.original.facts.Named(), s.share(listShare)
	for _, pkg := range named {
		if _, some := testbin.Declared(pkg.TestFiles, s.Bench); !some {
			continue
		}
		s.Progress.Set("building %s", pkg.Path)
		binary, err := s.original.binary(ctx, pkg.Path)
		if err != nil {
			return err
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
			return fmt.Errorf("running each benchmark once took over %v, and had reached %s: narrow -bench, or raise -time", s.share(listShare), running)
		} else if err != nil {
			return fmt.Errorf("a benchmark of %s failed: %w", pkg.Path, err)
		}
		for _, r := range out.Results {
			s.benchmarks = append(s.benchmarks, &benchmark{pkg: pkg.Path, name: r.Name})
		}
	}
	if len(s.benchmarks) == 0 {
		return fmt.Errorf("no benchmark that matches %q runs in %s, so no gain can be measured: write one, or give -profile", s.Bench, strings.Join(paths(named), " "))
	}
	return nil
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

// measure compares two builds on b.
func (s *session) measure(ctx context.Context, old, now *build, b *benchmark, how compare.Sampling) (result *compare.Benchmark, err error) {
	var bins [2]testbin.Binary
	for side, build := range []*build{old, now} {
		if bins[side], err = build.binary(ctx, b.pkg); err != nil {
			return nil, err
		}
	}
	how.Threshold, how.RunTime, how.Progress = s.Threshold, runTime, s.Progress
	result, cpu, err := compare.Measure(ctx, how, b.pkg, b.name, bins)
	s.report.CPU = cmp.Or(cpu, s.report.CPU)
	return result, err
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

func (s *session) gains(b *compare.Benchmark) bool {
	m := timeOf(b)
	return m.Significant && m.Change.Center < -s.Threshold
}

// regression describes the first, or returns "".
func regression(b *compare.Benchmark) string {
	if len(b.Regressions) == 0 {
		return ""
	}
	return b.Name + ": " + b.Regressions[0]
}
