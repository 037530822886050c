package compare

import (
	"golang.org/x/perf/benchfmt"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/why"
)

// A Report is the outcome of a comparison. Its JSON form is a promise to
// users: fields may be added, but not changed or removed.
type Report struct {
	Revision    string       `json:"revision"`
	Commit      string       `json:"commit"`
	OldSettings string       `json:"oldSettings,omitempty"`
	NewSettings string       `json:"newSettings,omitempty"`
	CPU         string       `json:"cpu,omitempty"`
	Threshold   float64      `json:"threshold"` // percent
	Alpha       float64      `json:"alpha"`
	Regressed   bool         `json:"regressed"`
	Benchmarks  []*Benchmark `json:"benchmarks"`
	Counters    string       `json:"counters,omitempty"` // the source of the counts
	Why         []why.Change `json:"why"`
	Notes       []string     `json:"notes"`
}

// A Benchmark is the comparison of one benchmark.
type Benchmark struct {
	Package    string   `json:"package"`
	Name       string   `json:"name"`
	Pairs      int      `json:"pairs"`
	Iterations int      `json:"iterations"` // in each run
	Metrics    []Metric `json:"metrics"`
	Counts     []Count  `json:"counts,omitempty"`
	// Regressions gives, in words, each reason to fail the comparison.
	Regressions []string `json:"regressions"`
	// Old and New are the runs, pair by pair.
	Old []*benchfmt.Result `json:"-"`
	New []*benchfmt.Result `json:"-"`
}

// A Metric compares the measurements in one unit.
type Metric struct {
	Unit string   `json:"unit"`
	Old  Interval `json:"old"`
	New  Interval `json:"new"`
	// Change is in percent, and nil if the old median is not positive.
	Change      *Interval `json:"change"`
	P           float64   `json:"p"`
	Significant bool      `json:"significant"`
	// Undecided means that time ran out with both no change and a regression still plausible.
	Undecided bool `json:"undecided,omitempty"`
	// MayGain means that it ran out with both no change and a gain beyond the threshold still plausible.
	MayGain bool `json:"mayGain,omitempty"`
}

// An Interval is a median and its confidence interval.
type Interval struct {
	Center float64 `json:"center"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// A Count is how often an event happens in one operation.
type Count struct {
	Event string  `json:"event"`
	Old   float64 `json:"old"`
	New   float64 `json:"new"`
}
