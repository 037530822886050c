package hashes

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

const module = "github.com/hotpath/hotpath"

// onEachBackend gives f the same random numbers on every backend.
func onEachBackend(t *testing.T, f func(*testing.T, kerneltest.Rand)) {
	kerneltest.Each(t, cpu.HashBackends(), func(t *testing.T) { f(t, kerneltest.NewRand(1)) })
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func same(t *testing.T, got, want []byte, format string, args ...any) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Fatalf(format+":\n got %.80x (%d bytes)\nwant %.80x (%d bytes)", append(args, got, len(got), want, len(want))...)
	}
}

// writeInPieces writes p in pieces of random lengths, empty ones among them.
func writeInPieces(r kerneltest.Rand, w io.Writer, p []byte) {
	for len(p) > 0 {
		n := min(len(p), r.Length(17, 64))
		must(w.Write(p[:n]))
		p = p[n:]
	}
}

func lacking(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("HOTPATH_REQUIRE_TOOLS") == "1" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing", what)
}

// goCommand runs go in dir, with env added to its environment, and returns what it prints.
func goCommand(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		lacking(t, "the go command")
	}
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}
