package testbin

import (
	"strings"
	"testing"
)

var sink *[4]*int

//go:noinline
func allocate() { sink = new([4]*int) }

func BenchmarkFixture(b *testing.B) {
	every := func(n, period int) {
		for range n / period {
			allocate()
		}
	}
	b.Run("none", func(b *testing.B) {})
	b.Run("rare", func(b *testing.B) { every(b.N, 100) })
	b.Run("goroutine", func(b *testing.B) {
		done := make(chan bool)
		go func() { every(b.N, 100); close(done) }()
		<-done
	})
}

// Between runs of different lengths, nothing but the benchmark's own allocations may differ.
func TestAllocationsLeaveOutTheHarness(t *testing.T) {
	b := fixture(t)
	for name, want := range map[string]int64{"none": 0, "rare": 30, "goroutine": 30} {
		short, err := b.Allocations(t.Context(), "BenchmarkFixture/"+name, 1000)
		if err != nil {
			t.Fatal(err)
		}
		long, err := b.Allocations(t.Context(), "BenchmarkFixture/"+name, 4000)
		if err != nil {
			t.Fatal(err)
		}
		var got int64
		for f := range long {
			if grown := long[f].Objects - short[f].Objects; strings.HasSuffix(f, ".allocate") {
				got = grown
			} else if !strings.Contains(f, "BenchmarkFixture") {
				t.Errorf("%s: %s is counted", name, f)
			}
		}
		if got != want {
			t.Errorf("%s: grew by %d objects, want %d", name, got, want)
		}
	}
}
