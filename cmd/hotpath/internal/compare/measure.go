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

// Measure compares one benchmark of a package in two test binaries, of which the
// second has an edit. Paths of the same length start both processes alike.
func Measure(ctx context.Context, s Sampling, pkg, name string, bins [2]testbin.Binary) (b *Benchmark, cpu string, err error) {
	c, d := newMeasurement(s, "the code without the edit", "the edited code"), newDuel(pkg, name, bins)
	err = c.measure(ctx, d)
	return d.Benchmark, c.report.CPU, err
}

// measure judges some benchmarks, and adds them to the report.
func (c *measurement) measure(ctx context.Context, duels ...*duel) error {
	c.test = paired.Test{Alpha: alpha, Family: len(duels)}
	if err := c.sample(ctx, duels); err != nil {
		return err
	}
	for _, d := range duels {
		if err := c.judge(ctx, d); err != nil {
			return err
		}
		c.report.Benchmarks = append(c.report.Benchmarks, d.Benchmark)
		c.report.Regressed = c.report.Regressed || len(d.Regressions) > 0
		c.report.CPU = strings.TrimSpace(d.New[0].GetConfig("cpu"))
	}
	return nil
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
