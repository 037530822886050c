package counters

import (
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

var sink int

// BenchmarkLoop takes 1,000 branches for each operation, after a costly set-up.
func BenchmarkLoop(b *testing.B) {
	for i := range 1_000_000 {
		sink += i
	}
	for range b.N {
		for i := range 1000 {
			sink ^= i
		}
	}
}

// self returns a copy of this test binary.
func self(t *testing.T) testbin.Binary {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	b := testbin.Binary{Path: filepath.Join(t.TempDir(), "100%p.test")}
	if err := os.WriteFile(b.Path, data, 0o777); err != nil {
		t.Fatal(err)
	}
	return b
}

func checkLoop(t *testing.T, s *Source) {
	t.Helper()
	got, err := s.PerOperation(t.Context(), self(t), "BenchmarkLoop", 5000)
	if err != nil {
		t.Fatal(err)
	}
	if instructions, branches := got[0], got[1]; instructions < 3000 || instructions > 20000 || math.Abs(branches-1000) > 100 {
		t.Errorf("got %v for %v", got, Events)
	}
}

func TestCachegrind(t *testing.T) {
	if runtime.GOOS != "linux" || instrumented() {
		t.Skip("needs an ordinary Linux binary")
	}
	if _, err := exec.LookPath("valgrind"); err != nil && os.Getenv("HOTPATH_REQUIRE_TOOLS") != "1" {
		t.Skip(err)
	}
	checkLoop(t, &Source{"cachegrind", 1, countInCachegrind})
}

func TestHardware(t *testing.T) {
	if err := probeHardware(); err != nil || instrumented() {
		t.Skip("needs hardware counters and an ordinary binary: ", err)
	}
	s, _ := Find()
	checkLoop(t, s)
}

func instrumented() bool {
	info, _ := debug.ReadBuildInfo()
	return testing.CoverMode() != "" || slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-race" })
}

func TestPerOperationCancelsFixedCosts(t *testing.T) {
	calls := 0
	s := Source{repeats: 3, count: func(_ context.Context, _ testbin.Binary, _ string, n int) (Counts, error) {
		if calls++; calls == 2 {
			return Counts{1e9, 1e9, 1e9, 1e9}, nil // one disturbed run
		}
		return Counts{1e6 + 40*float64(n), 500 + float64(n)/2, 7, 9 - float64(n)}, nil
	}}
	if got, err := s.PerOperation(t.Context(), testbin.Binary{}, "", 4); err != nil || got != (Counts{40, 0.5, 0, 0}) {
		t.Errorf("got %v, %v", got, err)
	}
}

const cachegrindFile = "cmd: x\nevents: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw Bc Bcm Bi Bim \nfn=f\n1 2 3\nsummary: 1000 1 2 300 4 5 200 7 8 90 10 11 3\n"

func TestParseCachegrind(t *testing.T) {
	if got, err := parseCachegrind(cachegrindFile); err != nil || got != (Counts{1000, 101, 13, 15}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, bad := range []string{"", "events: Ir\nsummary: 1\n", "events: Ir\nsummary: x\n", cachegrindFile[:len(cachegrindFile)-3]} {
		if _, err := parseCachegrind(bad); err == nil {
			t.Errorf("%q: no error", bad)
		}
	}
}

func FuzzParseCachegrind(f *testing.F) {
	f.Add(cachegrindFile)
	f.Fuzz(func(t *testing.T, text string) {
		if counts, err := parseCachegrind(text); slices.Min(counts[:]) < 0 || err != nil && counts != (Counts{}) {
			t.Errorf("got %v, %v", counts, err)
		}
	})
}
