// Package fix tries the safe rewrites of hot code, and keeps those that are
// measured to gain. It builds in overlays; only Report.Write touches the tree.
package fix

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/progress"
)

// A Config says what to speed up.
type Config struct {
	Dir       string // "" is the working directory
	Patterns  []string
	Tags      string
	Bench     string        // as for go test
	Profile   string        // a file that takes the place of the benchmarks
	Assembly  bool          // also try the edits that write assembly
	Threshold float64       // percent: the least gain that counts, and the most that a benchmark may lose
	Budget    time.Duration // for the whole run
	Progress  *progress.Line
}

// maxRounds limits how often the edited source is searched again. An edit makes
// other code the hottest, and may have stood in the way of another.
const maxRounds = 4

// A session is one run.
type session struct {
	Config
	deadline time.Time
	scratch  proc.Scratch
	report   *Report

	original *build
	current  *build // with the edits of the rounds so far
	builds   int

	benchmarks []*benchmark
	traced     bool               // what they reach has been looked for
	tried      map[string]float64 // the speedup of each candidate's hottest benchmark, when it was last tried

	testTime, buildTime time.Duration // of all the tests, and of the latest edits
	contractProblems    int           // in the original; -1 if it has no contracts
}

// Run returns an error only if it could not tell whether there is a gain.
func Run(ctx context.Context, cfg Config) (_ *Report, err error) {
	s := &session{Config: cfg, deadline: time.Now().Add(cfg.Budget), tried: map[string]float64{}}
	s.report = &Report{
		Threshold: cfg.Threshold, Profile: cfg.Profile,
		Edits: []*Edit{}, PassedOver: []*PassedOver{}, Benchmarks: []*compare.Benchmark{}, Files: []string{}, Notes: []string{},
	}
	if s.scratch, err = proc.NewScratch(); err != nil {
		return nil, err
	}
	defer s.scratch.Remove()
	defer s.Progress.Clear()

	if s.original, err = s.load(ctx, nil); err != nil {
		return nil, err
	}
	s.current = s.original
	defer func() { s.current.close() }()
	if s.report.tree, err = readTree(s.original.facts.Named()); err != nil {
		return nil, err
	}
	if err := s.checkExpansions(ctx); err != nil {
		return nil, err
	}
	search := s.byBenchmarks
	if cfg.Profile != "" {
		search = s.byProfile
	}
	if err := search(ctx); err != nil {
		return nil, err
	}
	if err := s.report.setFiles(cfg.Dir, s.current.overlay.Files()); err != nil {
		return nil, err
	}
	return s.report, ctx.Err()
}

// byBenchmarks keeps the edits that gain, in as many rounds as have something to look at and time for it.
func (s *session) byBenchmarks(ctx context.Context) error {
	if err := s.listBenchmarks(ctx); err != nil {
		return err
	}
	if err := s.checkOriginal(ctx); err != nil {
		return err
	}
	for n, length := 0, s.share(profileShare); n < maxRounds && ctx.Err() == nil; n++ {
		profiles, err := s.profile(ctx, length)
		if err != nil {
			return err
		} else if len(profiles) == 0 {
			break
		}
		leads, err := s.findLeads(ctx, profiles)
		if err != nil {
			return err
		}
		trials, err := s.plan(ctx, leads)
		if err != nil {
			return err
		}
		r := &round{session: s}
		r.tryAll(ctx, trials)
		r.accept(ctx)
		if length = s.spare() / 4; 2*length < s.share(trialShare)+s.buildTime {
			break
		}
	}
	if missed := filter(s.benchmarks, func(b *benchmark) bool { return !b.seen }); len(missed) > 0 {
		s.report.partial = true
		s.note("%d of %d benchmarks, such as %s, did not fit in the time and were not profiled: narrow -bench, or raise -time.", len(missed), len(s.benchmarks), missed[0].name)
	}
	for _, b := range s.benchmarks {
		if b.result != nil {
			s.report.Benchmarks = append(s.report.Benchmarks, b.result)
		}
	}
	return nil
}

// checkOriginal makes sure that the tests pass, and counts what is wrong with the contracts already.
func (s *session) checkOriginal(ctx context.Context) (err error) {
	start := time.Now()
	if err := s.test(ctx, s.original); err != nil {
		return fmt.Errorf("tests fail before any edit, so none can be judged\n%w", err)
	}
	s.contractProblems = -1
	if s.report.tree.mentions("//hotpath:", "gcassert:") {
		s.contractProblems, _, err = s.checkContracts(ctx, s.original)
	}
	s.testTime = time.Since(start)
	return err
}

func (s *session) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.report.Notes, text) {
		s.report.Notes = append(s.report.Notes, text)
	}
}

func filter[T any](s []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(s), func(x T) bool { return !keep(x) })
}
