package testbin

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// fixture returns a copy of this test binary, since profiles are written beside it.
func fixture(t *testing.T) Binary {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	b := Binary{Path: filepath.Join(t.TempDir(), "fixture.exe"), Env: []string{"UNRULY=1"}}
	if data, err := os.ReadFile(path); err != nil || os.WriteFile(b.Path, data, 0o777) != nil {
		t.Fatal("cannot copy ", path, err)
	}
	return b
}

func BenchmarkUnruly(b *testing.B) {
	if os.Getenv("UNRULY") == "" {
		b.Skip("only a fixture")
	}
	flood := func(b *testing.B) {
		for range b.N {
			os.Stdout.Write(bytes.Repeat([]byte("x"), 1<<20))
			os.Stderr.Write(bytes.Repeat([]byte("y\n"), 1<<10))
		}
	}
	fmt.Print("no newline: ")
	b.Run("flood", flood)
	b.Run("fail", func(b *testing.B) { flood(b); b.Fatal("the reason") })
	b.Run("sleep", func(*testing.B) { time.Sleep(time.Hour) })
	b.Run("helper", func(b *testing.B) {
		helper := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=Unruly/sleep")
		helper.Stdout, helper.Stderr = os.Stdout, os.Stderr
		if err := helper.Start(); err != nil {
			b.Fatal(err)
		}
	})
	b.Run("deadlock", func(b *testing.B) {
		for queue := make(chan int, 1000); b.Loop(); {
			queue <- 1
		}
	})
}

func TestFloodOfOutput(t *testing.T) {
	b := fixture(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r, err := b.Run(t.Context(), "BenchmarkUnruly/flood", 64)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || r.Iters != 64 || used > 4<<20 {
		t.Errorf("got %v, %v, and took %d bytes", r, err, used)
	}
	_, err = b.Run(t.Context(), "BenchmarkUnruly/fail", 1)
	if err == nil || len(err.Error()) > 2000 || !strings.Contains(err.Error(), "the reason") {
		t.Errorf("got %.3000v", err)
	}
}

// The helper holds the binary's output for an hour.
func TestHelperIsNotWaitedFor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the helper would outlive the test")
	}
	if _, err := fixture(t).Run(t.Context(), "BenchmarkUnruly/helper", 1); err != nil {
		t.Error(err)
	}
}

func TestStalls(t *testing.T) {
	b := fixture(t)
	t.Run("deadlock under the profiler", func(t *testing.T) {
		t.Parallel()
		_, _, err := b.CPUProfile(t.Context(), "Unruly/deadlock", "2000x")
		if err == nil || !strings.Contains(err.Error(), "deadlock") || !strings.Contains(err.Error(), "BenchmarkUnruly/deadlock") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("unseen by the runtime", func(t *testing.T) {
		t.Parallel()
		if _, err := b.bench(t.Context(), time.Second, "Unruly/sleep", "1x"); !errors.Is(err, errStalled) {
			t.Errorf("got %v", err)
		}
	})
}
