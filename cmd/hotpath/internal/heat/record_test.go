package heat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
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
	b := testbin.Binary{Path: filepath.Join(t.TempDir(), "fixture.exe")}
	self, err := os.Executable()
	if data, readErr := os.ReadFile(self); err != nil || readErr != nil || os.WriteFile(b.Path, data, 0o777) != nil {
		t.Fatal("cannot copy ", self, err, readErr)
	}
	for name, want := range map[string]int64{"none": 0, "rare": 30, "goroutine": 30} {
		grown, err := Growth(t.Context(), b, "BenchmarkFixture/"+name, 1000, 4000)
		if err != nil {
			t.Fatal(err)
		}
		var got int64
		for f, allocated := range grown.Askers() {
			if strings.HasSuffix(f, ".allocate") {
				got = allocated.Objects
			} else if !strings.Contains(f, "BenchmarkFixture") {
				t.Errorf("%s: %s is counted", name, f)
			}
		}
		if got != want {
			t.Errorf("%s: grew by %d objects, want %d", name, got, want)
		}
	}
}
