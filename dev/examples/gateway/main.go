// Gateway is a TCP server that sends each message it receives to all its
// connections, each under a key of its own, and a load test of that server.
// It compares aescbc.SealMany and OpenMany with crypto/cipher and crypto/hmac,
// and with GCM, on sockets and then in memory, and prints a table in Markdown.
//
//	go run ./dev/examples/gateway [-sockets N] [-memory N] [-size BYTES] [-burst N] [-time DURATION] [-broadcasts N] [-csv]
//
// It listens and connects only on the loopback interface. Start reading at hub.go.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"
)

const (
	// reservedFiles leaves room for the standard streams, the listeners, pipes and the poller.
	reservedFiles = 64
	// One address has only so many ports to connect from: 28,232 on Linux and 16,384 on macOS.
	mostSockets = 15_000
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("gateway: ")
	if err := run(os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(args []string, stdout io.Writer) error {
	if len(args) == 1 && args[0] == clientArgument {
		return runClient(os.Stdin, stdout)
	}
	var l load
	allowed := (openFileLimit(1<<30) - reservedFiles) / len(engines)
	flags := flag.NewFlagSet("gateway", flag.ExitOnError)
	sockets := flags.Int("sockets", min(allowed, mostSockets/len(engines)), "TCP connections to each server; 0 skips those runs")
	inMemory := flags.Int("memory", 100_000, "in-memory connections to each server; 0 skips those runs")
	asCSV := flags.Bool("csv", false, "print each turn's nanoseconds for a message, for dev/bench")
	flags.IntVar(&l.size, "size", 120, "`bytes` in a message")
	flags.IntVar(&l.burst, "burst", 4, "messages to publish at a time, after a run with one")
	flags.IntVar(&l.broadcasts, "broadcasts", 10_000, "most messages to publish in a run")
	flags.DurationVar(&l.time, "time", 3*time.Second, "time to publish for in a run, once it has three turns")
	_ = flags.Parse(args) // exits on an error
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case l.size < 0 || l.size > maxMessage:
		return fmt.Errorf("-size is %d, want 0 to %d", l.size, maxMessage)
	case l.burst < 1 || l.burst > maxBurst:
		return fmt.Errorf("-burst is %d, want 1 to %d", l.burst, maxBurst)
	case *sockets < 0 || *inMemory < 0 || l.broadcasts < 1 || l.time <= 0:
		return errors.New("-sockets and -memory cannot be negative, and -broadcasts and -time must be positive")
	case *sockets > allowed:
		return fmt.Errorf("-sockets is %d, but the open-file limit allows %d for each of %d servers", *sockets, allowed, len(engines))
	}

	report := comparison.printCSV
	if !*asCSV {
		report = comparison.printRows
		fmt.Fprintln(stdout, "| Connections | Engine | Messages/s | Frames/write | Bytes/connection | Allocations/message |")
		fmt.Fprintln(stdout, "| --- | --- | ---: | ---: | ---: | ---: |")
	}
	for _, transport := range []struct {
		name        string
		connections int
		connect     func(*hub, load) (rig, error)
	}{{"sockets", *sockets, connectSockets}, {"in memory", *inMemory, connectInMemory}} {
		if l.connections = transport.connections; l.connections == 0 {
			continue
		}
		results, err := compare(transport.connect, l)
		if err != nil {
			return fmt.Errorf("%d %s: %w", l.connections, transport.name, err)
		}
		for _, r := range results {
			report(r, stdout, fmt.Sprintf("%d %s, %d at a time", l.connections, transport.name, r.burst))
		}
	}
	return nil
}

func (t turn) nanoseconds() float64 { return float64(max(t.time, 1)) / float64(t.frames) }

func (c comparison) printCSV(w io.Writer, work string) {
	for i, e := range engines {
		for _, t := range c.turns[i] {
			fmt.Fprintf(w, "%q,%s,0,%g\n", work, e.name, t.nanoseconds())
		}
	}
}

// printRows shows each engine's median turn.
func (c comparison) printRows(w io.Writer, work string) {
	for i, e := range engines {
		t := slices.SortedFunc(slices.Values(c.turns[i]), func(a, b turn) int { return cmp.Compare(a.time, b.time) })[len(c.turns[i])/2]
		frames := float64(t.frames)
		fmt.Fprintf(w, "| %s | %s | %.0f | %.1f | %d | %.3f |\n", work, e.name, 1e9/t.nanoseconds(),
			frames/float64(t.writes), c.memory[i]/int64(c.connections), float64(t.allocations)/frames)
	}
}
