package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

// The runtime takes 100 CPU samples a second.
const (
	enoughSamples = 250 // benchmarks are repeated until they have these,
	mostSeconds   = 8   // or have each run this long, as on a busy machine
)

func (e *explainer) readProfile(ctx context.Context) error {
	profile, err := heat.Read(e.opts.Profile)
	if err != nil {
		return err
	}
	if e.prog, err = facts.Load(ctx, e.opts.Build); err != nil {
		return err
	}
	e.prog.WithLocal = true
	if err := e.prog.Build(ctx); err != nil {
		return err
	}
	if profile.Heap {
		e.report.Profile = "heap"
	}
	if err := e.startHeat(ctx, profile.Unit); err != nil {
		return err
	}
	e.heat.Add(profile)
	if err := e.judge("take a longer profile"); err != nil && profile.OfTests() && !e.opts.Build.Tests && e.heat.Total >= heat.LeastSamples {
		return fmt.Errorf("%s was taken of tests: add -test, and name the package that was tested.\nWithout their code, %w", e.opts.Profile, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", e.opts.Profile, err)
	}
	if profile.Unit == "objects" {
		e.allocs = tallies(e.heat, 1)
	}
	return e.followCallees(ctx)
}

// startHeat prepares for profiles, which need the source to tell what is timed.
func (e *explainer) startHeat(ctx context.Context, unit string) error {
	if err := e.loadTypes(ctx); err != nil {
		return err
	}
	e.untimed, e.report.Unit = e.report.Types.Untimed(), unit
	e.heat = heat.New(e.prog, e.scope())
	return nil
}

func (e *explainer) scope() heat.Scope {
	return heat.Scope{Ours: e.report.Covers, Untimed: e.untimed, SameBuild: e.opts.Bench != ""}
}

func (e *explainer) judge(more string) error {
	warnings, err := e.heat.Check(more)
	e.report.Warnings = append(e.report.Warnings, warnings...)
	return err
}

// A suite is the benchmarks of one package.
type suite struct {
	pkg     *facts.Package
	binary  testbin.Binary
	results []testbin.Result
	took    time.Duration // to run them all once
}

func (e *explainer) benchmark(ctx context.Context) error {
	dir, err := proc.NewScratch()
	if err != nil {
		return err
	}
	defer dir.Remove()
	suites, err := e.buildSuites(ctx, dir)
	if err != nil {
		return err
	}
	if err := e.startHeat(ctx, "samples"); err != nil {
		return err
	}
	if err := e.profileCPU(ctx, suites); err != nil {
		return err
	}
	if err := e.judge("give a longer -benchtime"); err != nil {
		return err
	}
	if err := e.countAllocations(ctx, suites); err != nil {
		return err
	}
	return e.followCallees(ctx)
}

func (e *explainer) countAllocations(ctx context.Context, suites []*suite) error {
	for _, s := range suites {
		for _, r := range s.results {
			b := s.benchmark(r)
			if b.Bytes == 0 && b.Allocs == 0 || e.opts.SkipAllocs {
				continue
			}
			// Recording costs some microseconds for each object.
			operations := max(1, min(r.Iters/50, 20_000/int(b.Allocs+1)))
			profile, err := e.profileAllocations(ctx, s, r.Name, operations)
			if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
				e.warn("%s: allocations are not counted from %s on, as recording each took too long: does set-up allocate millions?", s.pkg.Path, r.Name)
				break
			} else if err != nil {
				return s.failed(err)
			}
			e.addAllocations(profile, int64(operations), b)
		}
	}
	return nil
}

func (s *suite) benchmark(r testbin.Result) Benchmark {
	return Benchmark{s.pkg.Path, r.Name, r.Nanos(), int64(r.Get(testbin.Bytes)), int64(r.Get(testbin.Allocs))}
}

func (s *suite) failed(err error) error {
	if errors.Is(err, testbin.ErrCannotRun) {
		return fmt.Errorf("%s: %w\nIf it is for another machine, profile it there and use -profile", s.pkg.Path, err)
	}
	return fmt.Errorf("%s: a benchmark failed: %w", s.pkg.Path, err)
}

// recordingTime is how much longer than two timed runs the recording of one benchmark may take.
const recordingTime = 30 * time.Second

// profileAllocations records every allocation of some operations of one
// benchmark. It is a run of its own because recording would distort the CPU
// profile.
func (e *explainer) profileAllocations(ctx context.Context, s *suite, name string, operations int) (*heat.Profile, error) {
	e.opts.Build.Progress.Set("counting the allocations of %s", name)
	ctx, cancel := context.WithTimeout(ctx, recordingTime+2*s.took)
	defer cancel()
	profile, err := heat.Growth(ctx, s.binary, name, 2, 2+operations)
	return profile, cmp.Or(ctx.Err(), err)
}

func (e *explainer) buildSuites(ctx context.Context, dir proc.Scratch) (suites []*suite, err error) {
	if _, err := regexp.Compile(e.opts.Bench); err != nil {
		return nil, fmt.Errorf("-bench: %w", err)
	}
	e.opts.Build.Tests = true
	if e.prog, err = facts.Load(ctx, e.opts.Build); err != nil {
		return nil, err
	}
	e.prog.WithLocal = true
	for i, pkg := range e.prog.Named() {
		if _, some := testbin.Declared(pkg.TestFiles, e.opts.Bench); !some {
			continue
		}
		binary := testbin.Binary{Path: dir.Join(fmt.Sprintf("%d.test.exe", i)), Dir: pkg.Dir}
		if err := e.prog.BuildTest(ctx, pkg, binary.Path); err != nil {
			return nil, err
		}
		suites = append(suites, &suite{pkg: pkg, binary: binary})
	}
	return suites, nil
}

func (e *explainer) profileCPU(ctx context.Context, suites []*suite) error {
	for spent, seconds := int64(0), int64(1); seconds > 0; {
		var skipped []string
		e.report.Benchmarks = nil
		for _, s := range suites {
			timed := s.binary
			timed.Started = func(name string) { e.opts.Build.Progress.Set("timing %s", name) }
			start := time.Now()
			run, profile, err := heat.Record(ctx, timed, e.opts.Bench, cmp.Or(e.opts.Benchtime, fmt.Sprintf("%ds", seconds)))
			if err != nil {
				return s.failed(err)
			}
			s.took = time.Since(start)
			if s.results, skipped = run.Results, append(skipped, run.Skipped...); len(run.Results) > 0 {
				e.heat.Add(profile)
			}
			for _, r := range run.Results {
				e.report.Benchmarks = append(e.report.Benchmarks, s.benchmark(r))
			}
		}
		if none := len(e.report.Benchmarks) == 0; none && len(skipped) > 0 {
			return fmt.Errorf("every benchmark that matches %q was skipped: %s", e.opts.Bench, strings.Join(skipped, ", "))
		} else if none {
			return fmt.Errorf("no benchmark matches %q", e.opts.Bench)
		}
		if e.heat.Total >= enoughSamples || e.opts.Benchtime != "" {
			break
		}
		// One longer run, rather than several, repeats the set-up least.
		spent += seconds
		seconds = min(spent*(enoughSamples-e.heat.Total)/max(e.heat.Total, 1)+1, mostSeconds-spent)
	}
	return nil
}
