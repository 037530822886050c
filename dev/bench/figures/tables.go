package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/results"
)

// eachProcessor makes a table of the suites for each processor that has saved them.
func eachProcessor(table func([]results.Row) string, suites ...string) func(processors) string {
	return func(all processors) (text string) {
		for _, f := range all {
			if rows := saved(f, suites...); len(rows) > 0 {
				text += fmt.Sprintf("On %s:\n\n%s\n", f.Processor, table(rows))
			}
		}
		return text
	}
}

// program is for a suite that stands on a page of its own, and so has to name its commit.
func program(suite string) func(processors) string {
	return func(all processors) (text string) {
		for _, f := range all {
			if rows := saved(f, suite); len(rows) > 0 {
				text += fmt.Sprintf("On %s (%s), at commit %s:\n\n%s\n", f.Processor, f.Machine, f.Suites[suite].Commit, peerList(rows))
			}
		}
		return text
	}
}

// grid has a line for each call, and a cell for each of its inputs.
func grid(rows []results.Row, heading []string, cells func(inputs []results.Row) []string) string {
	text := results.Heading(heading...)
	calls, inputs := byCall(rows)
	for _, call := range calls {
		line := make([]string, len(heading))
		copy(line, append([]string{call}, cells(inputs[call])...))
		text += results.Line(line...)
	}
	return text
}

func dropInGrid(rows []results.Row) string {
	heading := []string{"Call", "8 B, or a block:", "64 B:", "1 KiB:", "16 KiB:", "Ours at 16 KiB:", "Over the fastest native", "Of the limit"}
	return grid(rows, heading, func(inputs []results.Row) (cells []string) {
		for _, row := range inputs {
			cells = append(cells, over(row, results.Replaced))
			if _, input := callAndInput(row); input == "16 KiB" {
				cells = append(cells, row.Speed(row.Nanoseconds), overNative(row), row.Limit)
			}
		}
		return cells
	})
}

func fewGrid(rows []results.Row) string {
	shapes, _ := groupBy(rows, func(row results.Row) string {
		_, input := callAndInput(row)
		return input
	})
	heading := []string{"Call"}
	for _, shape := range shapes {
		heading = append(heading, shape+":")
	}
	return grid(rows, heading, func(inputs []results.Row) []string {
		cells := make([]string, len(shapes))
		for _, row := range inputs {
			_, input := callAndInput(row)
			cells[slices.Index(shapes, input)] = strings.TrimSuffix(over(row, results.Replaced)+" / "+over(row, results.Native), " / ")
		}
		return cells
	})
}

// ratios lists our ratio to each peer that is wanted.
func ratios(row results.Row, wanted func(results.Peer) bool) string {
	var list []string
	for _, p := range row.Peers {
		if wanted(p) {
			list = append(list, times(p.Ratio)+" "+library(p))
		}
	}
	return strings.Join(list, "; ")
}

func comparison(rows []results.Row) string {
	text := results.Heading("Work", "Ours:", "Over Go:", "Over the fastest native", "Over others", "Of the limit")
	for _, row := range rows {
		others := ratios(row, func(p results.Peer) bool { return p.Kind == results.Rival || p.Kind == results.ForScale })
		text += results.Line(row.Name, row.Speed(row.Nanoseconds), over(row, results.Replaced), overNative(row), others, row.Limit)
	}
	return text
}

func peerList(rows []results.Row) string {
	text := results.Heading("Work", "Ours:", "Our speed over")
	for _, row := range rows {
		text += results.Line(row.Name, row.Speed(row.Nanoseconds), ratios(row, func(results.Peer) bool { return true }))
	}
	return text
}

func pauses(rows []results.Row) string {
	longest := slices.MaxFunc(rows, func(a, b results.Row) int { return int(a.Nanoseconds - b.Nanoseconds) })
	text := results.Heading("One call on 256 MiB", "Longest stop:")
	text += results.Line(fmt.Sprintf("the worst of %d of ours, %s", len(rows), longest.Name), longest.Speed(longest.Nanoseconds))
	for _, row := range rows {
		for _, p := range row.Peers {
			text += results.Line(row.Name+" of "+p.Name, row.Speed(p.Nanoseconds))
		}
	}
	return text
}

func (all processors) backends() (text string) {
	for _, f := range all {
		rows := saved(f, "purego")
		if len(rows) == 0 {
			continue
		}
		text += fmt.Sprintf("On %s:\n\n", f.Processor) + results.Heading("Work", "Held to AVX2:", "With `purego`:")
		for _, row := range rows {
			avx2, _ := named(saved(f, "avx2"), row.Name)
			text += results.Line(row.Name, over(avx2, results.Replaced), over(row, results.Replaced))
		}
		text += "\n"
	}
	return text
}

// runs says where every figure comes from.
func (all processors) runs() string {
	text := results.Heading("Processor", "Commit", "Go", "How")
	for _, f := range all {
		suites := slices.DeleteFunc(suiteNames(f), func(name string) bool { return name == "isa-l" })
		runs, members := groupBy(suites, func(name string) string { return f.Suites[name].Commit + f.Suites[name].Go + f.Suites[name].Apart })
		for _, run := range runs {
			s := f.Suites[members[run][0]]
			how := "The suites " + strings.Join(members[run], ", ")
			if s.Apart != "" {
				how = "**Measured apart.** " + s.Apart
			}
			text += results.Line(fmt.Sprintf("%s (%s)", f.Processor, f.Machine), s.Commit, strings.TrimPrefix(s.Go, "go"), how)
		}
	}
	return text
}

func (all processors) apart() string {
	text := results.Heading("Measured apart on", "Work", "Over Go:", "Held to AVX2:", "Over the fastest native")
	for _, f := range all {
		for _, name := range librarySuites {
			if s := f.Suites[name]; s.Apart != "" {
				for _, row := range s.Rows {
					avx2, _ := named(anyRows(f, "avx2"), row.Name)
					text += results.Line(f.Processor+", at "+s.Commit, row.Name, over(row, results.Replaced), over(avx2, results.Replaced), overNative(row))
				}
			}
		}
	}
	return text
}

func (all processors) isal() (text string) {
	for _, f := range all {
		s, ok := f.Suites["isa-l"]
		if !ok {
			continue
		}
		text += results.Heading(fmt.Sprintf("ISA-L crypto %s, measured apart on %s", s.Commit, f.Processor), "Its speed over Go:")
		for _, row := range s.Rows {
			text += results.Line(row.Name, fmt.Sprintf("%gx", row.Peers[0].Ratio))
		}
		text += "\n"
	}
	return text
}

// tie is the least ratio that is no loss, as it is printed.
const tie = 0.975

// losses lists every peer that beats us at the same work.
func (all processors) losses() (text string) {
	type loss struct{ call, peer, where string }
	for _, f := range all {
		var losses []loss
		for _, suite := range suiteNames(f) {
			for _, row := range saved(f, suite) {
				for _, p := range row.Peers {
					if suite == "counts" || p.Kind == results.ForScale || p.Ratio >= tie {
						continue
					}
					call, input := callAndInput(row)
					if !slices.Contains(librarySuites, suite) {
						call, input = suite, row.Name
					}
					losses = append(losses, loss{call, library(p), strings.TrimPrefix(input+": "+times(p.Ratio), ": ")})
				}
			}
		}
		if len(losses) == 0 {
			continue
		}
		text += fmt.Sprintf("On %s:\n\n", f.Processor) + results.Heading("Call or suite", "Slower than", "Where, and our speed over it")
		keys, groups := groupBy(losses, func(l loss) string { return l.call + "\n" + l.peer })
		for _, key := range keys {
			var places []string
			for _, l := range groups[key] {
				places = append(places, l.where)
			}
			text += results.Line(groups[key][0].call, groups[key][0].peer, strings.Join(places, "; "))
		}
		text += "\n"
	}
	return text
}
