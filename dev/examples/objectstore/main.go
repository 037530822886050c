// Objectstore is an HTTP server that answers each upload with its MD5 ETag and
// SHA-256, and a load test of that server on NewShared, on the standard library
// and on minio/md5-simd. It prints a table in Markdown.
//
//	go run ./dev/examples/objectstore [-turns N] [-only REGEXP] [-csv]
//
// It listens and connects only on the loopback interface. Start reading at server.go.
package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("objectstore: ")
	if err := run(os.Args[1:], os.Stdout, 1<<20); err != nil {
		log.Fatal(err)
	}
}

func run(args []string, stdout io.Writer, unit int) (err error) {
	flags := flag.NewFlagSet("objectstore", flag.ExitOnError)
	turns := flags.Int("turns", 5, "times that each contender takes each load")
	only := flags.String("only", "", "run only the loads whose names match this `regexp`")
	asCSV := flags.Bool("csv", false, "print load, contender, bytes and nanoseconds for every turn")
	serveOnly := flags.Bool("serve", false, "only serve, until standard input ends")
	_ = flags.Parse(args) // exits on an error
	pattern, err := regexp.Compile(*only)
	switch {
	case err != nil:
		return fmt.Errorf("-only: %w", err)
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case *turns < 1:
		return errors.New("-turns must be positive")
	case *serveOnly:
		return serve(os.Stdin, stdout)
	}

	c, err := startServer()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.stop()) }()
	chosen := slices.DeleteFunc(loads(c, unit), func(l load) bool { return !pattern.MatchString(l.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("-only: no load matches %q", *only)
	}
	report := printCSV
	if !*asCSV {
		report = printRows
		fmt.Fprintln(stdout, "| Load | Contender | Cost | Over NewShared's | Allocations/upload |\n| --- | --- | ---: | ---: | ---: |")
	}
	for _, l := range chosen {
		costs, err := l.measure(*turns)
		if err == nil {
			err = report(stdout, l, costs)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
	}
	return nil
}

// measure returns the costs by turn and contender. Each goes first in its turn.
func (l load) measure(turns int) (costs [][]cost, err error) {
	for turn := range turns * l.repeats {
		costs = append(costs, make([]cost, len(l.contenders)))
		for i := range l.contenders {
			i = (i + turn) % len(l.contenders)
			if costs[turn][i], err = l.run(l.contenders[i]); err != nil {
				return nil, err
			}
		}
	}
	return costs, nil
}

func printCSV(w io.Writer, l load, costs [][]cost) error {
	var records [][]string
	for _, turn := range costs {
		for i, c := range turn {
			records = append(records, []string{l.name, l.contenders[i], strconv.Itoa(c.bytes), strconv.FormatInt(int64(c.time), 10)})
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func printRows(w io.Writer, l load, costs [][]cost) error {
	for i, contender := range l.contenders {
		var times, ratios, allocations []float64
		for _, turn := range costs {
			times = append(times, float64(turn[i].time))
			ratios = append(ratios, float64(turn[i].time)/float64(turn[0].time))
			allocations = append(allocations, turn[i].allocations)
		}
		spent, allocated := fmt.Sprintf("%.1f ms", median(times)/1e6), ""
		if bytes := costs[0][i].bytes; bytes > 0 {
			spent = fmt.Sprintf("%.2f CPU s/GB", median(times)/float64(bytes))
		}
		if n := median(allocations); n > 0 {
			allocated = fmt.Sprintf("%.1f", n)
		}
		if _, err := fmt.Fprintf(w, "| %s | %s | %s | %.2fx | %s |\n", l.name, contender, spent, median(ratios), allocated); err != nil {
			return err
		}
	}
	return nil
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }
