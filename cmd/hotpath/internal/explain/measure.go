package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

// The runtime takes 100 CPU samples a second.
const (
	leastSamples  = 10  // below this, a ranking would be noise
	roughSamples  = 100 // below this, it gets a warning
	enoughSamples = 250 // benchmarks are repeated until they have these,
	maxRounds     = 8   // which on a busy machine may be never
)

func (e *explainer) readProfile(ctx context.Context) error {
	profile, err := heat.Read(e.opts.Profile)
	if err != nil {
		return err
	}
	e.opts.Build.Local = true
	if e.prog, err = facts.Compile(ctx, e.opts.Build); err != nil {
		return err
	}
	if err := e.spread(ctx, profile); err != nil {
		return fmt.Errorf("%s: %w", e.opts.Profile, err)
	}
	if profile.Heap {
		e.report.Profile, e.allocs = "heap", e.heat
	}
	return nil
}

// spread lays the profiles over the code, and judges whether they can rank it.
func (e *explainer) spread(ctx context.Context, profiles ...*heat.Profile) error {
	add := func() {
		e.heat = heat.New(e.prog, e.report.Covers)
		for _, p := range profiles {
			e.heat.Add(p)
		}
	}
	add()
	if err := e.judge(); err != nil {
		return err
	}
	known := len(e.prog.Funcs)
	if err := e.followCallees(ctx); err != nil {
		return err
	}
	if len(e.prog.Funcs) > known {
		add()
	}
	return nil
}

func (e *explainer) judge() error {
	m := e.heat
	longer := "take a longer profile"
	if e.opts.Bench != "" {
		longer = "give a longer -benchtime"
	}
	switch {
	case m.Total < leastSamples:
		return fmt.Errorf("too few samples (%d) to rank anything: %s", m.Total, longer)
	case m.Stale > m.Ours:
		return fmt.Errorf("the profile does not match this source: %d of its %d samples are in functions that have moved or changed, such as %s.\n"+
			"Check out the revision that was profiled, and use the same -tags", m.Stale, m.Total, hottest(m.Changed)[0].Func)
	case m.Ours == 0:
		return fmt.Errorf("the profile does not match these packages: none of its %d samples is in them; its hottest function is %s.\n"+
			"Name the program's main package, or add -test for a profile of tests", m.Total, hottest(m.Flat)[0].Func)
	case m.Ours < leastSamples:
		return fmt.Errorf("too few samples in these packages (%d of %d) to rank anything: %s", m.Ours, m.Total, longer)
	}
	if m.Stale > 0 {
		e.warn("left out %d samples in functions that have moved or changed since the profile, such as %s", m.Stale, hottest(m.Changed)[0].Func)
	}
	if m.Ours < roughSamples {
		e.warn("only %d samples are in these packages, so the ranking is rough: %s", m.Ours, longer)
	}
	return nil
}

// A suite is the benchmarks of one package.
type suite struct {
	pkg     *facts.Package
	binary  testbin.Binary
	results []testbin.Result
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
	profiles, err := e.profileCPU(ctx, suites)
	if err != nil {
		return err
	}
	if err := e.spread(ctx, profiles...); err != nil {
		return err
	}
	e.allocs = heat.New(e.prog, e.report.Covers)
	for _, s := range suites {
		for _, r := range s.results {
			b := Benchmark{s.pkg.Path, r.Name, r.Nanos(), int64(r.Get(testbin.Bytes)), int64(r.Get(testbin.Allocs))}
			e.report.Benchmarks = append(e.report.Benchmarks, b)
			if b.Bytes == 0 && b.Allocs == 0 {
				continue
			}
			// Recording costs some microseconds for each object.
			operations := max(1, min(r.Iters/50, 20_000/int(b.Allocs+1)))
			profile, err := e.profileAllocations(ctx, s, r.Name, operations)
			if err != nil {
				return s.failed(err)
			}
			e.addAllocations(profile, int64(operations), b)
		}
	}
	return nil
}

func (s *suite) failed(err error) error {
	if errors.Is(err, testbin.ErrCannotRun) {
		return fmt.Errorf("%s: %w\nIf it is for another machine, profile it there and use -profile", s.pkg.Path, err)
	}
	return fmt.Errorf("%s: a benchmark failed: %w", s.pkg.Path, err)
}

// profileAllocations records every allocation of some operations of one
// benchmark. It is a run of its own because recording would distort the CPU
// profile. The difference of two runs leaves out what is allocated just once.
func (e *explainer) profileAllocations(ctx context.Context, s *suite, name string, operations int) (*heat.Profile, error) {
	e.opts.Build.Progress.Set("counting the allocations of %s", name)
	var runs [2]*heat.Profile
	for i := range runs {
		// With a count of 1, the testing package would omit its trial run.
		data, err := s.binary.AllocProfile(ctx, name, 2+i*operations)
		if err != nil {
			return nil, err
		}
		if runs[i], err = heat.Parse(data); err != nil {
			return nil, err
		}
	}
	return runs[1], runs[1].Subtract(runs[0])
}

func (e *explainer) buildSuites(ctx context.Context, dir proc.Scratch) (suites []*suite, err error) {
	if _, err := regexp.Compile(e.opts.Bench); err != nil {
		return nil, fmt.Errorf("-bench: %w", err)
	}
	e.opts.Build.Tests, e.opts.Build.Local = true, true
	if e.prog, err = facts.Load(ctx, e.opts.Build); err != nil {
		return nil, err
	}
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

func (e *explainer) profileCPU(ctx context.Context, suites []*suite) (profiles []*heat.Profile, err error) {
	var samples int64
	for range maxRounds {
		var skipped []string
		for _, s := range suites {
			timed := s.binary
			timed.Started = func(name string) { e.opts.Build.Progress.Set("timing %s", name) }
			run, data, err := timed.CPUProfile(ctx, e.opts.Bench, cmp.Or(e.opts.Benchtime, "1s"))
			if err != nil {
				return nil, s.failed(err)
			}
			profile, err := heat.Parse(data)
			if err != nil {
				return nil, err
			}
			s.results, skipped = run.Results, append(skipped, run.Skipped...)
			if len(run.Results) > 0 {
				profiles, samples = append(profiles, profile), samples+profile.Count()
			}
		}
		if len(profiles) == 0 && len(skipped) > 0 {
			return nil, fmt.Errorf("every benchmark that matches %q was skipped: %s", e.opts.Bench, strings.Join(skipped, ", "))
		} else if len(profiles) == 0 {
			return nil, fmt.Errorf("no benchmark matches %q", e.opts.Bench)
		}
		if samples >= enoughSamples || e.opts.Benchtime != "" {
			break
		}
	}
	return profiles, nil
}

// tinyBlock is the size of the blocks into which the runtime packs small
// objects without pointers. A profile sees the blocks, not the objects.
const tinyBlock = 16

// addAllocations keeps, for each site, the figures of the benchmark in which
// it allocates most for each operation.
func (e *explainer) addAllocations(profile *heat.Profile, operations int64, r Benchmark) {
	m := heat.New(e.prog, e.report.Covers)
	m.Add(profile)
	var tiny []*heat.Cell
	unseen := float64(r.Allocs)
	for _, cells := range m.Cells {
		for i := range cells {
			c := &cells[i]
			if c.Objects > 0 && c.Bytes == tinyBlock*c.Objects {
				tiny = append(tiny, c)
			}
			c.Objects, c.Bytes = c.Objects/float64(operations), c.Bytes/float64(operations)
			unseen -= c.Objects
		}
	}
	if unseen >= 0.25 && len(tiny) == 1 {
		tiny[0].Objects += unseen
	} else if unseen >= 0.25 {
		e.warn("%s: %.2g of its %d allocs/op have no site, as the profile counts objects under 16 bytes only by the block", r.Name, unseen, r.Allocs)
	}
	for f, cells := range m.Cells {
		for i, c := range cells {
			if kept := e.allocs.Cell(f, i); c.Bytes > kept.Bytes {
				kept.Objects, kept.Bytes = math.Round(c.Objects*100)/100, math.Round(c.Bytes*10)/10
			}
		}
	}
}
