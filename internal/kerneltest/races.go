//go:build race

package kerneltest

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// Races fails the top-level test t unless the race detector notices every race
// that cases makes. For each, cases calls check with a byte that another
// goroutine is to write, and a function that reads or writes it. Any race
// fails the process that has it, so they run in a child.
func Races(t *testing.T, cases func(check func(name string, shared *byte, f func()))) {
	const childVariable = "HOTPATH_RACING_CHILD"
	if os.Getenv(childVariable) != "" {
		cases(func(name string, shared *byte, f func()) {
			before := runtime.RaceErrors()
			writeUnsynchronised(shared)
			f()
			fmt.Printf("\nraced: %t %s\n", runtime.RaceErrors() > before, name)
		})
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1", "GORACE=suppress_equal_stacks=0 suppress_equal_addresses=0 atexit_sleep_ms=0")
	out, _ := child.Output()
	want := 0
	cases(func(name string, _ *byte, _ func()) {
		if want++; !strings.Contains(string(out), "\nraced: true "+name+"\n") {
			t.Errorf("%s: the race went unnoticed", name)
		}
	})
	if want == 0 {
		t.Skip("no kernel can run here")
	}
}

// writeUnsynchronised returns once another goroutine has written *p, but hides
// that order from the race detector.
func writeUnsynchronised(p *byte) {
	done := make(chan struct{})
	go func() {
		*p++
		runtime.RaceDisable()
		close(done)
		runtime.RaceEnable()
	}()
	runtime.RaceDisable()
	<-done
	runtime.RaceEnable()
}
