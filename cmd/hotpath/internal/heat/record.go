package heat

import (
	"context"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

// Record runs the benchmarks that match pattern, for benchtime each as in go
// test, and returns their results and their CPU profile.
func Record(ctx context.Context, b testbin.Binary, pattern, benchtime string) (testbin.Output, *Profile, error) {
	out, data, err := b.CPUProfile(ctx, pattern, benchtime)
	if err != nil {
		return out, nil, err
	}
	p, err := Parse(data)
	return out, p, err
}

// Growth returns every allocation that many iterations of a benchmark make
// beyond those of few. That leaves out the set-up, and whatever warms up early.
// With a count of 1 the testing package omits its trial run, so few must be more.
func Growth(ctx context.Context, b testbin.Binary, name string, few, many int) (*Profile, error) {
	var runs [2]*Profile
	for i, n := range []int{few, many} {
		data, err := b.AllocProfile(ctx, name, n)
		if err != nil {
			return nil, err
		}
		if runs[i], err = Parse(data); err != nil {
			return nil, err
		}
	}
	return runs[1], runs[1].subtract(runs[0])
}

// Allocated is a count of heap allocations.
type Allocated struct{ Objects, Bytes int64 }

// Askers returns the allocations in p, timed or not, by the function that asked for them.
func (p *Profile) Askers() map[string]Allocated {
	askers := map[string]Allocated{}
	for _, s := range p.pprof.Sample {
		var names []string
		for _, loc := range s.Location {
			for _, line := range loc.Line {
				names = append(names, line.Function.Name)
			}
		}
		if f, ok := asker(names); ok {
			objects, bytes := p.values(s)
			askers[f] = Allocated{askers[f].Objects + objects, askers[f].Bytes + bytes}
		}
	}
	return askers
}

// overhead lists functions whose allocations follow the start of the process,
// the collector or the scheduler rather than the iterations.
var overhead = []string{"runtime.main", "sync.(*Pool).pinSlow", "runtime.acquireSudog", "runtime.malg", "runtime.allocm", "runtime.gcStart"}

// asker returns the function that asked for an allocation. It reports false
// unless that ran for the benchmark, or in a goroutine of its own: what the
// testing package allocates varies by a few objects from run to run.
func asker(stack []string) (string, bool) {
	i := slices.IndexFunc(stack, func(f string) bool {
		return !strings.HasPrefix(f, "runtime.") && !strings.HasPrefix(f, "internal/")
	})
	if i < 0 || slices.ContainsFunc(stack, func(f string) bool { return slices.Contains(overhead, f) }) {
		return "", false
	}
	harness := slices.IndexFunc(stack, func(f string) bool { return strings.HasPrefix(f, "testing.") })
	if harness < 0 {
		return stack[i], true
	}
	callsBenchmark := stack[harness] == "testing.(*B).runN" || strings.HasPrefix(stack[harness], "testing.(*B).RunParallel.")
	return stack[i], callsBenchmark && i < harness && !strings.HasPrefix(stack[harness-1], "context.")
}
