package typed

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// In benchmarks, each line that calls off is untimed, unless it also calls on.
const benchmarks = `package p

import "testing"

func on()  {}
func off() {}

func BenchmarkLoop(b *testing.B) {
	off()
	short := func() { on() }
	long := func() {
		on()
	}
	for b.Loop() {
		on()
		b.StopTimer()
		off()
		b.StartTimer()
		short(); long(); on()
	}
	off()
}

func BenchmarkReset(b *testing.B) {
	for range 9 {
		off()
	}
	b.ResetTimer()
	defer b.StopTimer()
	for range b.N {
		on()
	}
	on()
}

func BenchmarkStopped(b *testing.B) {
	on()
	b.StopTimer()
	for range b.N {
		off()
		b.StartTimer()
		on()
		b.StopTimer()
	}
	off()
}

func BenchmarkStartedLater(b *testing.B) {
	b.StopTimer()
	for range b.N {
		on()
		b.StartTimer()
	}
}

func BenchmarkMaybe(b *testing.B) {
	on()
	if testing.Short() {
		b.ResetTimer()
		b.StopTimer()
	}
	on()
}

func BenchmarkEither(b *testing.B) {
	if testing.Short() {
		for range b.N {
			on()
		}
		return
	}
	for b.Loop() {
		on()
	}
}

func BenchmarkOneLine(b *testing.B) { off(); for b.Loop() { on() } }

func BenchmarkSubs(b *testing.B) {
	off()
	b.Run("a", func(b *testing.B) {
		off()
		b.ResetTimer()
		b.RunParallel(func(pb *testing.PB) {
			on()
		})
	})
}

func measure(b *testing.B, f func()) {
	off()
	for b.Loop() {
		f(); on()
	}
}

func load(b *testing.B, _ func()) {}

func BenchmarkHelper(b *testing.B) {
	off()
	load(b, off) // off()
	measure(b, on) // on()
}
`

func TestUntimed(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module p\n\ngo 1.26\n", "p_test.go": benchmarks} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p, err := Load(t.Context(), Config{Dir: dir, Env: []string{"GOWORK=off"}, Tests: true})
	if err != nil {
		t.Fatal(err)
	}
	untimed := p.Untimed()
	for i, line := range strings.Split(benchmarks, "\n") {
		on, off := strings.Contains(line, "on()"), strings.Contains(line, "off()") && !strings.HasPrefix(line, "func off")
		if got := untimed[source.Pos{File: p.Packages[0].GoFiles[0], Line: i + 1}]; (on || off) && got == on {
			t.Errorf("line %d, %q: untimed is %v", i+1, line, got)
		}
	}
}
