package testbin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

// Allocated is a count of heap allocations.
type Allocated struct{ Objects, Bytes int64 }

// Allocations runs n iterations of a benchmark and returns all that it
// allocated, timed or not, by the function that asked for it.
func (b Binary) Allocations(ctx context.Context, name string, n int) (map[string]Allocated, error) {
	data, err := b.AllocProfile(ctx, name, n)
	if err != nil {
		return nil, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, err
	}
	sites := map[string]Allocated{}
	for _, s := range p.Sample {
		if f, ok := asker(functions(s)); ok {
			sum := sites[f]
			sites[f] = Allocated{sum.Objects + s.Value[0], sum.Bytes + s.Value[1]}
		}
	}
	return sites, nil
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

// Shares runs a benchmark for about d and returns the percentage of CPU samples
// taken in each function or in what it calls. Inlined code counts for its host.
func (b Binary) Shares(ctx context.Context, name string, d time.Duration) (map[string]float64, error) {
	_, data, err := b.CPUProfile(ctx, Exactly(name), d.String())
	if err != nil {
		return nil, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, err
	}
	shares, total := map[string]float64{}, 0.0
	for _, s := range p.Sample {
		hosts := map[string]bool{}
		for _, loc := range s.Location {
			if n := len(loc.Line); n > 0 {
				hosts[loc.Line[n-1].Function.Name] = true
			}
		}
		for f := range hosts {
			shares[f] += float64(s.Value[0])
		}
		total += float64(s.Value[0])
	}
	for f := range shares {
		shares[f] = 100 * shares[f] / total
	}
	return shares, nil
}

// shortPatience is how long a profiled run may do nothing before it is tried without the profiler.
const shortPatience = 3 * time.Second

// CPUProfile runs the benchmarks that match pattern, for benchtime each as in
// go test, and returns their results and their pprof profile.
func (b Binary) CPUProfile(ctx context.Context, pattern, benchtime string) (Output, []byte, error) {
	flag := "-test.cpuprofile=" + b.profileFile()
	length, _ := time.ParseDuration(benchtime) // 0 for a count
	out, err := b.bench(ctx, shortPatience+2*length, pattern, benchtime, flag)
	if errors.Is(err, errStalled) {
		// The profiler's own timer keeps the runtime from reporting a deadlock.
		if _, err = b.bench(ctx, longPatience, Exactly(out.last), benchtime); err == nil {
			out, err = b.bench(ctx, longPatience, pattern, benchtime, flag)
		}
	}
	data, err := b.takeProfile(err)
	return out, data, err
}

// AllocProfile runs n iterations of a benchmark, and returns a pprof profile
// of all that it allocated.
func (b Binary) AllocProfile(ctx context.Context, name string, n int) ([]byte, error) {
	_, err := b.runOne(ctx, name, fmt.Sprint(n, "x"), "-test.memprofilerate=1", "-test.memprofile="+b.profileFile())
	return b.takeProfile(err)
}

func (b Binary) profileFile() string { return b.Path + ".pprof" }

// takeProfile returns and removes the profile of a run that ended with runErr.
func (b Binary) takeProfile(runErr error) ([]byte, error) {
	defer os.Remove(b.profileFile())
	if runErr != nil {
		return nil, runErr
	}
	data, err := os.ReadFile(b.profileFile())
	if errors.Is(err, os.ErrNotExist) {
		return nil, errors.New("the benchmarks wrote no profile: does TestMain call m.Run?")
	}
	return data, err
}

// functions returns a sample's stack, innermost first.
func functions(s *profile.Sample) []string {
	var stack []string
	for _, loc := range s.Location {
		for _, line := range loc.Line {
			stack = append(stack, line.Function.Name)
		}
	}
	return stack
}
