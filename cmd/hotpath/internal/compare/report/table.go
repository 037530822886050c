// Package report writes the outcome of a comparison as text, Markdown, JSON or raw results.
package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchmath"
	"golang.org/x/perf/benchunit"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
)

// A table is a heading row and then a row for each benchmark, which the first cell names.
type table [][]string

// A section holds one package's tables.
type section struct {
	pkg    string
	tables []table
}

func sections(r *compare.Report) []section {
	var all []section
	for rest := r.Benchmarks; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(b *compare.Benchmark) bool { return b.Package != rest[0].Package })
		if n < 0 {
			n = len(rest)
		}
		all = append(all, section{rest[0].Package, append(metricTables(rest[:n]), countTables(rest[:n])...)})
		rest = rest[n:]
	}
	return all
}

// metricTables returns a table for each unit, the testing package's own first.
func metricTables(benchmarks []*compare.Benchmark) []table {
	units := []string{"sec/op", "B/s", "B/op", "allocs/op"}
	for _, b := range benchmarks {
		for _, m := range b.Metrics {
			if !slices.Contains(units, m.Unit) {
				units = append(units, m.Unit)
			}
		}
	}
	var tables []table
	for _, unit := range units {
		t := table{{unit, "old", "new", "change", "interval", "p", "pairs"}}
		var metrics []compare.Metric
		for _, b := range benchmarks {
			if i := slices.IndexFunc(b.Metrics, func(m compare.Metric) bool { return m.Unit == unit }); i >= 0 {
				metrics = append(metrics, b.Metrics[i])
				t = append(t, metricRow(b, b.Metrics[i]))
			}
		}
		if row := geomeanRow(metrics); row != nil {
			t = append(t, row)
		}
		if len(metrics) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

func metricRow(b *compare.Benchmark, m compare.Metric) []string {
	scale := scaler(m.Unit, m.Old.Center, m.New.Center)
	side := func(i compare.Interval) string {
		s := benchmath.Summary{Center: i.Center, Lo: i.Low, Hi: i.High}
		return fmt.Sprintf("%s ± %3s", scale(i.Center), s.PctRangeString())
	}
	change, interval := "~", ""
	if m.Change != nil && (m.Change.Low != 0 || m.Change.High != 0) {
		interval = fmt.Sprintf("[%+.1f%%, %+.1f%%]", m.Change.Low, m.Change.High)
	}
	switch {
	case m.Undecided || m.MayGain:
		change = "?"
	case m.Significant && m.Change != nil:
		change = fmt.Sprintf("%+.2f%%", m.Change.Center)
	case m.Significant:
		change = fmt.Sprintf("%+g", m.New.Center-m.Old.Center)
	}
	return []string{shortName(b), side(m.Old), side(m.New), change, interval, fmt.Sprintf("%.3f", m.P), fmt.Sprint(b.Pairs)}
}

// geomeanRow returns the geometric means of several metrics, or nil if they have none.
func geomeanRow(metrics []compare.Metric) []string {
	if len(metrics) < 2 {
		return nil
	}
	var old, now, ratio float64
	for _, m := range metrics {
		if m.Change == nil || m.New.Center <= 0 || m.Change.Center <= -100 {
			return nil
		}
		old += math.Log(m.Old.Center)
		now += math.Log(m.New.Center)
		ratio += math.Log1p(m.Change.Center / 100)
	}
	n := float64(len(metrics))
	old, now = math.Exp(old/n), math.Exp(now/n)
	scale := scaler(metrics[0].Unit, old, now)
	const noRange = "      " // keeps the numbers in line with those above
	return []string{"geomean", scale(old) + noRange, scale(now) + noRange, fmt.Sprintf("%+.2f%%", 100*math.Expm1(ratio/n)), "", "", ""}
}

func countTables(benchmarks []*compare.Benchmark) []table {
	var tables []table
	for _, b := range benchmarks {
		for i, c := range b.Counts {
			if i == len(tables) {
				tables = append(tables, table{{c.Event + "/op", "old", "new", "change"}})
			}
			// A hundredth of an event is below what the runs can resolve.
			old, now, change := math.Round(100*c.Old)/100, math.Round(100*c.New)/100, ""
			if old > 0 {
				change = fmt.Sprintf("%+.2f%%", 100*(now/old-1))
			}
			tables[i] = append(tables[i], []string{shortName(b), fmt.Sprintf("%.2f", old), fmt.Sprintf("%.2f", now), change})
		}
	}
	return tables
}

// scaler returns a formatter that gives both values the same prefix, unless they are far apart.
func scaler(unit string, old, now float64) func(float64) string {
	class := benchunit.ClassOf(unit)
	if old > 0 && now > 0 && max(old/now, now/old) > 1000 {
		return func(x float64) string { return benchunit.Scale(x, class) }
	}
	s := benchunit.CommonScale([]float64{old, now}, class)
	if s.Prefix == "" && old == math.Trunc(old) && now == math.Trunc(now) {
		s.Prec = 0
	}
	return s.Format
}

func shortName(b *compare.Benchmark) string {
	if name := strings.TrimPrefix(b.Name, "Benchmark"); name != "" {
		return name
	}
	return b.Name
}
