package report

import (
	"bytes"
	"flag"
	"io"
	"os"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/why"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func interval(center, low, high float64) *compare.Interval {
	return &compare.Interval{Center: center, Low: low, High: high}
}

var example = &compare.Report{
	Revision: "main", Commit: "0123456789abcdef0123456789abcdef01234567", CPU: "Some CPU",
	Threshold: 5, Alpha: 0.01, Regressed: true, Counters: "cachegrind",
	Benchmarks: []*compare.Benchmark{{
		Package: "example.com/p", Name: "BenchmarkSum/a|b", Pairs: 20, Iterations: 1000,
		Metrics: []compare.Metric{
			{Unit: "sec/op", Old: *interval(9e-7, 8.9e-7, 9.2e-7), New: *interval(1.8e-6, 1.7e-6, 1.9e-6), Change: interval(100, 95, 104), P: 0.0001, Significant: true},
			{Unit: "allocs/op", New: *interval(1, 1, 1), P: 0.0001, Significant: true},
		},
		Counts:      []compare.Count{{Event: "instructions", Old: 200, New: 300}, {Event: "cache-misses", Old: 0.001, New: 0.5}},
		Regressions: []string{"100.0% slower"},
	}, {
		Package: "example.com/p", Name: "BenchmarkNoisy", Pairs: 300, Iterations: 7,
		Metrics: []compare.Metric{
			{Unit: "sec/op", Old: *interval(1e-3, 9e-4, 2e-3), New: *interval(1e-3, 9e-4, 2e-3), Change: interval(0, -9, 12), P: 1, Undecided: true},
			{Unit: "allocs/op", Old: *interval(3, 3, 3), New: *interval(3, 3, 3), Change: interval(0, 0, 0), P: 1},
		},
		Regressions: []string{},
	}},
	Why: []why.Change{{
		Kind: why.Bounds, Count: 1, Func: "example.com/p.(*T).at", Host: "example.com/p.Sum", Side: "old", File: "p.go", Line: 7,
		Source: "return *t.s[i] // <img src=x> `[a](b)` \x1b[2J", Message: "lost 1 bounds check", Share: 80,
	}},
	Notes: []string{"Two\n# lines."},
}

// The JSON file also guards the names of the fields, which scripts rely on.
func TestFormats(t *testing.T) {
	for file, write := range map[string]func(io.Writer, *compare.Report) error{
		"testdata/report.txt": Text, "testdata/report.md": Markdown, "testdata/report.json": JSON,
	} {
		var got bytes.Buffer
		if err := write(&got, example); err != nil {
			t.Fatal(err)
		}
		if *update {
			if err := os.WriteFile(file, got.Bytes(), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(file); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%s differs (%v); got\n%s", file, err, &got)
		}
	}
}
