package testbin

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

var sample = strings.ReplaceAll(`BenchmarkFromInit 1 1 ns/op
goos: linux
pkg: example.com/p
cpu: Some CPU
^=== RUN   BenchmarkA
BenchmarkA
^=== RUN   BenchmarkA/n=8-4
BenchmarkA/n=8-4
pkg: printed by the benchmark
BenchmarkA/n=8-4 7 7 ns/op
no newlineBenchmarkA/n=8-4-2   	     100	        12.50 ns/op	 640.00 MB/s	NaN hits/op	       3 B/op	       0 allocs/op
^=== NAME  
junk^=== RUN   BenchmarkB
BenchmarkB
    p_test.go:9: not here
^--- SKIP: BenchmarkB
^PASS
`, "^", marker)

func read(text string) *outputReader {
	o := &outputReader{started: func(string) {}}
	readLines(strings.NewReader(text), o.add)
	return o
}

func TestParse(t *testing.T) {
	out := read(sample).out
	if len(out.Results) != 1 || !slices.Equal(out.Skipped, []string{"BenchmarkB"}) {
		t.Fatalf("got %+v", out)
	}
	r := out.Results[0]
	got := fmt.Sprintf("%s %s %d %.4g %g %g %d", r.Name, r.GetConfig("pkg"), r.Iters, r.Get(Time), r.Get(Throughput), r.Get(Bytes), len(r.Values))
	if want := "BenchmarkA/n=8-4 example.com/p 100 1.25e-08 6.4e+08 3 4"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestExactly(t *testing.T) {
	if got, want := Exactly("BenchmarkA/[a|b]/1.5#01"), `^BenchmarkA$/^\[a\|b\]$/^1\.5#01$`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExcerpt(t *testing.T) {
	got := read("earlier\n" + marker + "=== RUN   A\n" + marker + "--- FAIL: A\n" + strings.Repeat("line\n", 1000) + marker + "=== RUN   B\nlast\n").shown.String()
	if !strings.HasPrefix(got, "\n--- FAIL: A\n") || !strings.Contains(got, "942 more lines") || !strings.HasSuffix(got, "last") {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(marker + "=== RUN Benchmark\nBenchmark 0 +Inf ns/op\n")
	f.Fuzz(func(t *testing.T, text string) {
		seen := map[string]bool{}
		for _, r := range read(text).out.Results {
			if r.Iters < 1 || r.Name == "" || seen[r.Name] {
				t.Errorf("bad result %q of %d iterations", r.Name, r.Iters)
			}
			seen[r.Name] = true
			for _, v := range r.Values {
				if math.IsNaN(v.Value) || math.IsInf(v.Value, 0) {
					t.Errorf("%s: %v", r.Name, v)
				}
			}
		}
		if strings.Contains(read(text).shown.String(), marker) {
			t.Error("a marker is left in the excerpt")
		}
	})
}
