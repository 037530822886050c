package main

import (
	"fmt"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/results"
)

// A table prints its heading with its first row, so a filtered-out suite prints nothing.
type table struct {
	title   string
	started bool
}

// start prints the heading, once.
func (t *table) start(columns ...string) {
	if !t.started {
		t.started = true
		fmt.Printf("\n%s\n\n%s", t.title, results.Heading(columns...))
	}
}

func printCells(cells ...string) { fmt.Print(results.Line(cells...)) }

// print gives each of the row's peers a line, but of the native ones only the fastest unless asked for every one.
func (t *table) print(row results.Row, everyPeer bool) {
	t.start("Work", "Ours:", "Peer", "Theirs:", "Ratio:", "Quartiles", "Target")
	name, ours := row.Name, strings.TrimSuffix(row.Speed(row.Nanoseconds)+", "+row.Limit, ", ")
	if len(row.Peers) == 0 {
		printCells(name, ours, "", "", "", "", "")
	}
	fastest, _ := row.Fastest(results.Native)
	for _, p := range row.Peers {
		if p.Kind != results.Native || p == fastest || everyPeer {
			printCells(name, ours, p.Name, row.Speed(p.Nanoseconds), fmt.Sprintf("%.2fx", p.Ratio),
				fmt.Sprintf("%.2f–%.2f", p.Low, p.High), verdict(p))
			name, ours = "", ""
		}
	}
}

func verdict(p results.Peer) string {
	switch {
	case p.Target == 0:
		return ""
	case p.Ratio < p.Target-0.005: // as printed
		return fmt.Sprintf("%.3gx, missed", p.Target)
	}
	return fmt.Sprintf("%.3gx", p.Target)
}
