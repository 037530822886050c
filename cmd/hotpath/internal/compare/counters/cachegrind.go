package counters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

// cachegrindEvents lists the events of cachegrind's that add up to each of ours.
var cachegrindEvents = [len(Events)][]string{{"Ir"}, {"Bc", "Bi"}, {"Bcm", "Bim"}, {"ILmr", "DLmr", "DLmw"}}

func countInCachegrind(ctx context.Context, b testbin.Binary, name string, n int) (Counts, error) {
	file := b.Path + ".cachegrind"
	defer os.Remove(file)
	b.Wrapper = []string{
		"valgrind", "--quiet", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes", "--vgdb=no",
		"--cachegrind-out-file=" + strings.ReplaceAll(file, "%", "%%"),
	}
	// Signals, idle threads and the collector would add instructions that depend on timing.
	b.Env = append(slices.Clip(b.Env), "GOMAXPROCS=1", "GOGC=off", "GOMEMLIMIT=2GiB",
		"GODEBUG="+strings.TrimPrefix(os.Getenv("GODEBUG")+",asyncpreemptoff=1", ","))
	if _, err := b.Run(ctx, name, n); err != nil {
		return Counts{}, err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return Counts{}, err
	}
	return parseCachegrind(string(text))
}

func parseCachegrind(text string) (Counts, error) {
	var names, totals []string
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, "events:"); ok {
			names = strings.Fields(rest)
		} else if rest, ok := strings.CutPrefix(line, "summary:"); ok {
			totals = strings.Fields(rest)
		}
	}
	if len(names) == 0 || len(totals) != len(names) {
		return Counts{}, errors.New("cachegrind's output has no summary")
	}
	var counts Counts
	for i, parts := range cachegrindEvents {
		for _, part := range parts {
			column := slices.Index(names, part)
			if column < 0 {
				return Counts{}, fmt.Errorf("cachegrind did not count %s", part)
			}
			total, err := strconv.ParseUint(totals[column], 10, 64)
			if err != nil {
				return Counts{}, fmt.Errorf("cachegrind's count of %s: %w", part, err)
			}
			counts[i] += float64(total)
		}
	}
	return counts, nil
}
