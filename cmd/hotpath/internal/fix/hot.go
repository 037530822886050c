package fix

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/rewrite"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// leastHeat is the heat below which a candidate is not worth a trial.
const leastHeat = 0.03

// A lead is a candidate that some benchmarks spend time in.
type lead struct {
	*rewrite.Candidate
	parts      []*rewrite.Candidate // it, and any that are tried with it
	benchmarks []*benchmark         // hottest first
	heat       map[*benchmark]float64
	edit       *Edit
}

// join adds c to the leads. The allocations of one function go together, since
// each alone may gain too little to be seen.
func join(leads []*lead, c *rewrite.Candidate) []*lead {
	for _, l := range leads {
		if c.ID == rewrite.StackArray && l.ID == c.ID && l.Func == c.Func && l.From.File == c.From.File && !l.conflicts(c) {
			l.parts = append(l.parts, c)
			return leads
		}
	}
	return append(leads, &lead{Candidate: c, parts: []*rewrite.Candidate{c}, heat: map[*benchmark]float64{}})
}

func (l *lead) conflicts(c *rewrite.Candidate) bool { return slices.ContainsFunc(l.parts, c.Conflicts) }

func (l *lead) covers(pos source.Pos) bool {
	return slices.ContainsFunc(l.parts, func(c *rewrite.Candidate) bool { return c.Covers(pos) })
}

func (l *lead) message() string {
	var messages []string
	for _, c := range l.parts {
		messages = append(messages, c.Message)
	}
	return strings.Join(messages, "; ")
}

func (l *lead) hottest() float64 { return l.heat[l.benchmarks[0]] }

// firstBenchmarks returns those that l is first tried on.
func (l *lead) firstBenchmarks() []*benchmark { return l.benchmarks[:min(len(l.benchmarks), 2)] }

// key knows a candidate again after other edits have moved it.
func (l *lead) key() string {
	return strings.Join([]string{l.From.File, l.Func, l.ID, l.Message}, "\n")
}

// findLeads returns the candidates in b that are hot in some benchmarks, hottest first.
func (s *session) findLeads(ctx context.Context, b *build, benchmarks []*benchmark) ([]*lead, error) {
	s.Progress.Set("looking for safe rewrites")
	if err := b.compile(ctx, benchmarks); err != nil {
		return nil, err
	}
	program, err := typed.Load(ctx, s.typedConfig(b.overlay))
	if err != nil {
		return nil, err
	}
	var leads []*lead
	for _, pkg := range program.Packages {
		candidates, err := rewrite.Find(pkg)
		if err != nil {
			return nil, err
		}
		for _, c := range candidates {
			if c.Needed(b.facts) {
				leads = join(leads, c)
			}
		}
	}
	if len(leads) == 0 {
		return nil, nil
	}
	// Starting and stopping the profiler, and finding the count, take as long again.
	length := min(time.Second, max(100*time.Millisecond, s.share(profileShare)/time.Duration(2*len(benchmarks))))
	for i, bench := range benchmarks {
		s.Progress.Set("profiling %s (%d of %d)", bench.name, i+1, len(benchmarks))
		_, data, err := b.binaries[bench.pkg].CPUProfile(ctx, testbin.Exactly(bench.name), length.String())
		var p *profile.Profile
		if err == nil {
			p, err = profile.ParseData(data)
		}
		if err != nil {
			return nil, fmt.Errorf("profiling %s of %s: %w", bench.name, bench.pkg, err)
		}
		for _, l := range leads {
			if heat := heatOf(p, l.covers, s.report.tree.holds); heat > 0 {
				l.heat[bench], l.benchmarks = heat, append(l.benchmarks, bench)
			}
		}
	}
	for _, l := range leads {
		slices.SortStableFunc(l.benchmarks, func(a, b *benchmark) int { return cmp.Compare(l.heat[b], l.heat[a]) })
	}
	leads = slices.DeleteFunc(leads, func(l *lead) bool { return len(l.benchmarks) == 0 || l.hottest() < leastHeat })
	slices.SortStableFunc(leads, func(a, b *lead) int { return cmp.Compare(b.hottest(), a.hottest()) })
	return leads, nil
}

// heatOf returns the share of the samples that are on the lines covered, or below
// them. Each of the user's own functions on the way down quarters a sample, since
// the further off the time is, the less an edit here can do about it.
func heatOf(p *profile.Profile, covers func(source.Pos) bool, own func(file string) bool) float64 {
	var heat, total float64
	for _, sample := range p.Sample {
		weight := float64(sample.Value[0])
		total += weight
		for _, location := range sample.Location {
			var outermost source.Pos
			if slices.ContainsFunc(location.Line, func(line profile.Line) bool {
				outermost = source.Pos{File: filepath.Clean(line.Function.Filename), Line: int(line.Line)}
				return covers(outermost)
			}) {
				heat += weight
				break
			}
			if own(outermost.File) {
				weight /= 4
			}
		}
	}
	return heat / max(1, total)
}
