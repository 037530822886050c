// Package fix tries the safe rewrites of hot code, and keeps those that are
// measured to gain. It builds in overlays; only Report.Write touches the tree.
package fix

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/progress"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A Config says what to speed up.
type Config struct {
	Dir       string // "" is the working directory
	Patterns  []string
	Tags      string
	Bench     string        // as for go test
	Threshold float64       // percent: the least gain that counts, and the most that a benchmark may lose
	Budget    time.Duration // for the whole run
	Progress  *progress.Line
}

// maxRounds limits how often the edited source is searched again. An edit makes
// other code the hottest, and may have stood in the way of another.
const maxRounds = 3

// A session is one run.
type session struct {
	Config
	deadline time.Time
	scratch  proc.Scratch
	report   *Report

	original   *build
	kept       []*step // each builds on the one before
	builds     int
	benchmarks []*benchmark
	leftOut    []*benchmark       // for lack of time
	tried      map[string]float64 // the speedup of each candidate's hottest benchmark, when it was last tried

	testTime, buildTime time.Duration // of all the tests, and of the latest edit
	contractProblems    int           // in the original; -1 if it has no contracts
}

// A step is an edit that was kept, and the build that has it.
type step struct {
	edit  *Edit
	build *build
}

// Run returns an error only if it could not tell whether there is a gain.
func Run(ctx context.Context, cfg Config) (_ *Report, err error) {
	s := &session{Config: cfg, deadline: time.Now().Add(cfg.Budget), tried: map[string]float64{}}
	s.report = &Report{Threshold: cfg.Threshold, Edits: []*Edit{}, Benchmarks: []*compare.Benchmark{}, Files: []string{}, Notes: []string{}}
	if s.scratch, err = proc.NewScratch(); err != nil {
		return nil, err
	}
	defer s.scratch.Remove()
	defer s.Progress.Clear()
	defer s.keepOnly(0)

	if s.original, err = s.load(ctx, nil); err != nil {
		return nil, err
	}
	if s.report.tree, err = readTree(s.original.facts.Named()); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	for round, toProfile := 0, s.benchmarks; round < maxRounds && len(toProfile) > 0; round++ {
		if round > 0 && s.spare() < s.roundTime() {
			break
		}
		if toProfile, err = s.round(ctx, toProfile); err != nil {
			return nil, err
		}
	}
	if err := s.confirm(ctx); err != nil {
		return nil, err
	}
	if n := len(s.leftOut); n > 0 {
		s.note("%d of %d benchmarks, such as %s, did not fit in the time and were not measured: narrow -bench, or raise -time.", n, n+len(s.benchmarks), s.leftOut[0].name)
	}
	if err := s.report.setFiles(cfg.Dir, s.best().overlay.Files()); err != nil {
		return nil, err
	}
	return s.report, ctx.Err()
}

// prepare makes sure that there is something to measure, and that the original is sound.
func (s *session) prepare(ctx context.Context) error {
	stale, err := s.staleExpansions(ctx, nil)
	if err != nil {
		return err
	} else if len(stale) > 0 {
		return fmt.Errorf("%s is stale or missing: run hotpath expand first", source.Short(slices.Min(slices.Collect(maps.Keys(stale)))))
	}
	if err := s.chooseBenchmarks(ctx); err != nil {
		return err
	}
	start := time.Now()
	if err := s.test(ctx, s.original); err != nil {
		return fmt.Errorf("tests fail before any edit, so none can be judged\n%w", err)
	}
	s.testTime = time.Since(start)
	s.contractProblems = -1
	if s.report.tree.mentions("//hotpath:", "gcassert:") {
		s.contractProblems, _, err = s.checkContracts(ctx, s.original)
	}
	return err
}

// best returns the build with all the edits kept so far.
func (s *session) best() *build {
	if len(s.kept) == 0 {
		return s.original
	}
	return s.kept[len(s.kept)-1].build
}

// keepOnly gives up all but the first n steps.
func (s *session) keepOnly(n int) {
	for _, step := range s.kept[n:] {
		step.build.close()
	}
	s.kept = s.kept[:n]
}

// confirm measures the kept edits afresh, since picking winners flatters them,
// and on every benchmark for which there is time. Later edits are written on top
// of earlier ones, so where a benchmark is slower it takes them back from the last.
func (s *session) confirm(ctx context.Context) error {
	for len(s.kept) > 0 {
		if err := s.takeBenchmarks(ctx, s.timeToConfirm()); err != nil {
			return err
		}
		all, err := s.measure(ctx, s.original, s.best(), s.benchmarks, max(s.share(finalShare), s.timeToConfirm()), compare.Figure)
		if err != nil {
			return err
		}
		slower := s.named(slices.DeleteFunc(slices.Clone(all), func(b *compare.Benchmark) bool { return len(b.Regressions) == 0 }))
		if len(slower) == 0 && s.gains(all) {
			s.report.Benchmarks = all
			return nil
		}
		if len(slower) == 0 {
			for _, step := range s.kept {
				step.edit.drop(NoGain, "the gain did not show again when the edits were measured together")
			}
			s.keepOnly(0)
		}
		for results := all; len(s.kept) > 0 && regression(results) != ""; {
			s.kept[len(s.kept)-1].edit.drop(Slower, "with the edits up to this one, %s", regression(results))
			if s.keepOnly(len(s.kept) - 1); len(s.kept) > 0 {
				if results, err = s.measure(ctx, s.original, s.best(), slower, s.share(trialShare), compare.Verdict); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *session) note(format string, args ...any) {
	s.report.Notes = append(s.report.Notes, fmt.Sprintf(format, args...))
}

func paths(pkgs []*facts.Package) string {
	var names []string
	for _, pkg := range pkgs {
		names = append(names, pkg.Path)
	}
	return strings.Join(names, " ")
}
