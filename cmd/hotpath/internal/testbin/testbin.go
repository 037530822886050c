// Package testbin runs the tests and benchmarks in a binary built by go test -c.
package testbin

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Binary is a package's test binary. It lies in a scratch directory, which
// also takes its profiles and its temporary files.
type Binary struct {
	Path string
	Dir  string   // the package's directory, where go test would run it
	Env  []string // added to the environment
	// Wrapper, if set, is the command line of a program that runs the binary.
	Wrapper []string
	// Started, if set, is told the name of each benchmark as it starts.
	Started func(name string)
}

// ErrCannotRun means that the binary did not start, as one for another machine does not.
var ErrCannotRun = errors.New("cannot run the test binary here")

// longPatience is for the deadlocks that the runtime does not report: those in
// a program with cgo, or with a timer still set.
const longPatience = 2 * time.Minute

// DefaultTimeout is that of go test.
const DefaultTimeout = 10 * time.Minute

// Test runs the package's tests, for at most timeout.
func (b Binary) Test(ctx context.Context, timeout time.Duration) error {
	_, err := b.exec(ctx, 0, "-test.timeout="+timeout.String())
	return err
}

// List runs one iteration of each benchmark that matches pattern.
func (b Binary) List(ctx context.Context, pattern string) (Output, error) {
	return b.bench(ctx, longPatience, pattern, "1x")
}

// Run runs n iterations of the named benchmark.
func (b Binary) Run(ctx context.Context, name string, n int) (Result, error) {
	return b.runOne(ctx, name, strconv.Itoa(n)+"x")
}

// RunFor is like Run, but leaves the testing package to choose n so that it takes at least d.
func (b Binary) RunFor(ctx context.Context, name string, d time.Duration) (Result, error) {
	return b.runOne(ctx, name, d.String())
}

func (b Binary) runOne(ctx context.Context, name, benchtime string, flags ...string) (Result, error) {
	out, err := b.bench(ctx, longPatience, Exactly(name), benchtime, flags...)
	if err != nil {
		return Result{}, err
	}
	if r, ok := out.Find(name); ok {
		return r, nil
	}
	return Result{}, fmt.Errorf("%s gave no result: it was skipped, or its name varies from run to run", name)
}

func (b Binary) bench(ctx context.Context, patience time.Duration, pattern, benchtime string, flags ...string) (Output, error) {
	return b.exec(ctx, patience, append([]string{
		"-test.run=^$", "-test.v=test2json", "-test.benchmem", "-test.bench=" + pattern, "-test.benchtime=" + benchtime,
	}, flags...)...)
}

// Exactly returns the pattern that selects one benchmark.
func Exactly(name string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}
