package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/results"
)

// tableOf makes one table of the suites' standing rows.
func tableOf(table func([]results.Row) string, suites ...string) func(processors) string {
	return func(all processors) string {
		if rows := all.standing(suites...); len(rows) > 0 {
			return table(rows)
		}
		return ""
	}
}

// program is for a suite that stands on a page of its own, and so has to name its processor and commit.
func program(suite string) func(processors) string {
	return func(all processors) string {
		for _, f := range []results.File{all.file(reference), all.file(standIn)} {
			if rows := saved(f, suite); len(rows) > 0 {
				return fmt.Sprintf("On %s (%s), at commit %s:\n\n%s", f.Processor, f.Machine, f.Suites[suite].Commit, peerList(rows))
			}
		}
		return ""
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
				cells = append(cells, row.Speed(row.Nanoseconds)+row.Mark, overNative(row), row.Limit)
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
			both := strings.TrimSuffix(over(row, results.Replaced)+" / "+over(row, results.Native), " / ")
			cells[slices.Index(shapes, input)] = strings.ReplaceAll(both, mark, "") + row.Mark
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
		name := row.Name + row.Mark
		row.Mark = ""
		text += results.Line(name, row.Speed(row.Nanoseconds), over(row, results.Replaced), overNative(row), others, row.Limit)
	}
	return text
}

func peerList(rows []results.Row) string {
	text := results.Heading("Work", "Ours:", "Our speed over")
	for _, row := range rows {
		text += results.Line(row.Name+row.Mark, row.Speed(row.Nanoseconds), ratios(row, func(results.Peer) bool { return true }))
	}
	return text
}

func pauses(rows []results.Row) string {
	longest := slices.MaxFunc(rows, func(a, b results.Row) int { return int(a.Nanoseconds - b.Nanoseconds) })
	text := results.Heading("One call on 256 MiB", "Longest stop:")
	text += results.Line(fmt.Sprintf("the worst of %d of ours, %s", len(rows), longest.Name+longest.Mark), longest.Speed(longest.Nanoseconds))
	for _, row := range rows {
		for _, p := range row.Peers {
			text += results.Line(row.Name+" of "+p.Name+row.Mark, row.Speed(p.Nanoseconds))
		}
	}
	return text
}

// backends has a line for each algorithm, with one stream and then a batch.
func (all processors) backends() string {
	text := results.Heading("Algorithm", "Held to AVX2:", "With `purego`:")
	for _, h := range headlines {
		avx2, purego := h.pair(saved(all.file(reference), "avx2")), h.pair(saved(all.file(reference), "purego"))
		if avx2+purego != "" {
			text += results.Line(h.title, avx2, purego)
		}
	}
	return text
}

// elsewhere gives the headline rows of the other processors.
func (all processors) elsewhere() string {
	heading := []string{"Algorithm"}
	for _, f := range all.others() {
		heading = append(heading, f.Processor+":")
	}
	text := results.Heading(heading...)
	for _, h := range headlines {
		line := []string{h.title}
		for _, f := range all.others() {
			line = append(line, h.pair(saved(f, librarySuites...)))
		}
		text += results.Line(line...)
	}
	return text
}

// runs says where every figure comes from.
func (all processors) runs() string {
	text := results.Heading("Processor", "Go", "Commits, and their suites")
	for _, f := range all {
		var versions, list []string
		commits, suites := groupBy(suiteNames(f), func(name string) string { return f.Suites[name].Commit })
		for _, commit := range commits {
			list = append(list, commit+": "+strings.Join(suites[commit], ", "))
		}
		for _, s := range f.Suites {
			versions = append(versions, strings.TrimPrefix(s.Go, "go"))
		}
		slices.Sort(versions)
		text += results.Line(fmt.Sprintf("%s (%s)", f.Processor, f.Machine), strings.Join(slices.Compact(versions), ", "), strings.Join(list, "; "))
	}
	return text
}

// tie is the least ratio that is no loss, as it is printed.
const tie = 0.975

// A loss is a row in which a peer beats us at the same work.
type loss struct {
	processor, call, peer, input string
	ratio                        float64
}

func lossesOf(f results.File) (losses []loss) {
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
				losses = append(losses, loss{f.Processor, call, library(p), input, p.Ratio})
			}
		}
	}
	return losses
}

// losses names each input for the reference and its stand-in, and gives a range for the rest.
func (all processors) losses() string {
	heading, columns := []string{"Call or suite", "Slower than"}, append(processors{all.file(reference)}, all.others()...)
	var losses []loss
	for _, f := range columns {
		heading, losses = append(heading, "On "+f.Processor), append(losses, lossesOf(f)...)
	}
	text := results.Heading(heading...)
	keys, groups := groupBy(losses, func(l loss) string { return l.call + "\n" + l.peer })
	slices.Sort(keys)
	for _, key := range keys {
		line := []string{groups[key][0].call, groups[key][0].peer}
		for _, f := range columns {
			var places []string
			var ratios []float64
			for _, l := range groups[key] {
				if l.processor == f.Processor {
					places, ratios = append(places, strings.TrimPrefix(l.input+": "+times(l.ratio), ": ")), append(ratios, l.ratio)
				}
			}
			if len(places) > 1 && f.Processor != reference && f.Processor != standIn {
				places = []string{span(ratios)}
			}
			line = append(line, strings.Join(places, "; "))
		}
		text += results.Line(line...)
	}
	return text
}
