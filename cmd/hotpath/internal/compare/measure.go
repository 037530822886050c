package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/paired"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/why"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

// A Pair is a package's test binary from each of two builds, the old one first.
// Paths of the same length start both processes alike.
type Pair struct {
	Package string
	Bench   string // the benchmarks to compare, as for go test
	Bins    [2]testbin.Binary
}

// A measurement holds the statistics, which know nothing of where the builds come from.
type measurement struct {
	Sampling
	names  [2]string // of the builds
	test   paired.Test
	report *Report
}

func newMeasurement(s Sampling, oldName, newName string) measurement {
	return measurement{
		Sampling: s, names: [2]string{before: oldName, after: newName},
		report: &Report{Threshold: s.Threshold, Alpha: alpha, Why: []why.Change{}, Notes: []string{}},
	}
}

// Measure compares the benchmarks in any two builds, which messages call by the
// names given. It returns an error unless it compared at least one.
func Measure(ctx context.Context, s Sampling, oldName, newName string, pairs ...Pair) (*Report, error) {
	c := newMeasurement(s, oldName, newName)
	duels, err := c.measure(ctx, pairs)
	if err == nil && len(duels) == 0 {
		err = c.nothingCompared(pairs[0].Bench, pairs[0].Package)
	}
	return c.report, err
}

// measure judges the benchmarks that run on both sides, and adds them to the report.
func (c *measurement) measure(ctx context.Context, pairs []Pair) ([]*duel, error) {
	var duels []*duel
	for _, p := range pairs {
		c.Progress.Set("listing the benchmarks of %s", p.Package)
		found, err := c.match(ctx, p)
		if err != nil {
			return nil, err
		}
		duels = append(duels, found...)
	}
	c.test = paired.Test{Alpha: alpha, Family: len(duels)}
	if err := c.sample(ctx, duels); err != nil {
		return nil, err
	}
	for _, d := range duels {
		if err := c.judge(ctx, d); err != nil {
			return nil, err
		}
		c.report.Benchmarks = append(c.report.Benchmarks, d.Benchmark)
		c.report.Regressed = c.report.Regressed || len(d.Regressions) > 0
		c.report.CPU = strings.TrimSpace(d.New[0].GetConfig("cpu"))
	}
	return duels, nil
}

func (c *measurement) nothingCompared(bench string, packages ...string) error {
	if len(c.report.Notes) == 0 {
		return fmt.Errorf("nothing was compared: no benchmark matches %q in %s", bench, strings.Join(packages, " "))
	}
	return fmt.Errorf("nothing was compared\n%s", strings.Join(c.report.Notes, "\n"))
}

func (c *measurement) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.report.Notes, text) {
		c.report.Notes = append(c.report.Notes, text)
	}
}
