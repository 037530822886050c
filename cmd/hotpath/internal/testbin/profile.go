package testbin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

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

// CoverProfile runs the benchmarks that match pattern for d each, in a binary
// that was built with -cover, and returns the profile of that.
func (b Binary) CoverProfile(ctx context.Context, pattern string, d time.Duration) ([]byte, error) {
	_, err := b.bench(ctx, longPatience, pattern, d.String(), "-test.coverprofile="+b.profileFile())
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
