package compare

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/perf/benchmath"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

// judge fills in a benchmark's metrics and regressions from its runs.
func (c *measurement) judge(ctx context.Context, d *duel) error {
	for _, v := range d.New[0].Values {
		if old, now := d.values(v.Unit); len(old) > 0 {
			d.Metrics = append(d.Metrics, c.metric(v.Unit, old, now))
		}
	}
	if m := d.metric(testbin.Time); m.Change != nil {
		if m.Significant && m.Change.Center > c.Threshold {
			d.regress("%.1f%% slower", m.Change.Center)
		}
		if m.Undecided = !m.Significant && m.Change.High > c.Threshold; m.Undecided {
			c.note("%s is too noisy to rule out a regression of up to %.1f%%: raise -maxtime.", d.Name, m.Change.High)
		}
		if m.MayGain = !m.Significant && m.Change.Low < -c.Threshold; m.MayGain {
			c.note("%s is too noisy to rule out a gain of up to %.1f%%: raise -maxtime.", d.Name, -m.Change.Low)
		}
		if throughput := d.metric(testbin.Throughput); !throughput.Significant {
			throughput.Undecided, throughput.MayGain = m.Undecided, m.MayGain
		}
	}
	return c.judgeMemory(ctx, d)
}

func (c *measurement) metric(unit string, old, now []float64) Metric {
	m := Metric{Unit: unit, Old: summarise(old), New: summarise(now)}
	e := c.test.Estimate(differences(old, now))
	if allPositive(old, now) {
		// Noise multiplies, so ratios vary less than differences. Their signs are the same.
		e = c.test.Estimate(logRatios(old, now))
		m.Change = &Interval{100 * math.Expm1(e.Median), 100 * math.Expm1(e.Low), 100 * math.Expm1(e.High)}
	} else if base := m.Old.Center; base > 0 {
		m.Change = &Interval{100 * e.Median / base, 100 * e.Low / base, 100 * e.High / base}
	}
	if m.Change != nil && math.IsInf(m.Change.High-m.Change.Low, 0) {
		m.Change = nil // a metric that only a few runs reported
	}
	m.P, m.Significant = e.P, e.Significant()
	return m
}

// summarise returns what benchstat shows for one side: the median and its 95% interval.
func summarise(values []float64) Interval {
	sample := benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
	s := benchmath.AssumeNothing.Summary(sample, 0.95)
	return Interval{s.Center, max(s.Lo, slices.Min(values)), min(s.Hi, slices.Max(values))}
}

// values returns the measurements in unit, from the pairs in which both runs have one.
func (d *duel) values(unit string) (old, now []float64) {
	for i := range d.Old {
		x, okOld := d.Old[i].Value(unit)
		y, okNew := d.New[i].Value(unit)
		if okOld && okNew {
			old, now = append(old, x), append(now, y)
		}
	}
	return old, now
}

// metric returns the metric in unit, or an empty one.
func (d *duel) metric(unit string) *Metric {
	if i := slices.IndexFunc(d.Metrics, func(m Metric) bool { return m.Unit == unit }); i >= 0 {
		return &d.Metrics[i]
	}
	return &Metric{}
}

// iterationsIn returns how many operations the slower side does in a given time.
func (d *duel) iterationsIn(length time.Duration) int {
	m := d.metric(testbin.Time)
	if m.Change == nil {
		return d.Iterations
	}
	return iterations(length.Seconds() / max(m.Old.Center, m.New.Center))
}

func (d *duel) regress(format string, args ...any) {
	d.Regressions = append(d.Regressions, fmt.Sprintf(format, args...))
}

func allPositive(old, now []float64) bool {
	return len(old) > 0 && slices.Min(old) > 0 && slices.Min(now) > 0
}

func differences(old, now []float64) []float64 {
	d := make([]float64, len(old))
	for i := range d {
		d[i] = now[i] - old[i]
	}
	return d
}

func logRatios(old, now []float64) []float64 {
	d := make([]float64, len(old))
	for i := range d {
		d[i] = math.Log(now[i] / old[i])
	}
	return d
}
