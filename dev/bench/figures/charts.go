package main

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/chart"
	"github.com/hotpath/hotpath/dev/bench/results"
)

// A chartKind is drawn for the reference processor, if it has saved the suites.
type chartKind struct {
	name, title string
	suites      []string
	draw        func(title, note string, rows []results.Row) []byte
}

var (
	speedChart = chartKind{"speed", "hotpath, the fastest C or Rust library measured, and Go today, in GB/s", librarySuites, drawSpeeds}
	countChart = chartKind{"counts", "Speed over Go today, by the number of 1,504-byte messages in a batch", []string{"counts"}, drawCounts}
)

func (k chartKind) file(f results.File) string { return results.Slug(f.Processor+" "+k.name) + ".svg" }

func (all processors) charts() map[string][]byte {
	files, f := map[string][]byte{}, all.file(reference)
	for _, k := range []chartKind{speedChart, countChart} {
		if rows := saved(f, k.suites...); len(rows) > 0 {
			files[path.Join(chartDir, k.file(f))] = k.draw(k.title, "One thread of "+f.Processor+".", rows)
		}
	}
	return files
}

// image links to a chart, from a page for which docs is the way to that directory.
func (all processors) image(k chartKind, docs string) string {
	f := all.file(reference)
	if len(saved(f, k.suites...)) == 0 {
		return ""
	}
	return fmt.Sprintf("![%s, on %s](%scharts/%s)", k.title, f.Processor, docs, k.file(f))
}

// drawSpeeds puts single streams on the left and batches on the right.
func drawSpeeds(title, note string, rows []results.Row) []byte {
	columns := make([][]chart.Panel, 2)
	for _, h := range headlines {
		for i, name := range []string{h.stream, h.batch} {
			if row, ok := named(rows, name); ok {
				columns[i] = append(columns[i], panel(row))
			}
		}
	}
	return chart.Bars{Title: title, Note: note + " Each group has its own scale. * As HMAC. ISA-L crypto was not measured here.", Columns: columns}.SVG()
}

func panel(row results.Row) chart.Panel {
	// The bars follow the median ratios, as the tables do.
	ours := float64(row.Bytes) / row.Nanoseconds
	bars := []chart.Bar{{Role: chart.Ours, Name: "hotpath", Value: ours}}
	if p, ok := row.Fastest(results.Native); ok {
		bars = append(bars, chart.Bar{Role: chart.Native, Name: strings.Replace(library(p), "'s HMAC", "*", 1), Value: ours / p.Ratio})
	}
	return chart.Panel{Title: row.Name, Bars: append(bars, chart.Bar{Role: chart.GoToday, Name: "Go today", Value: ours / row.Peers[0].Ratio})}
}

func drawCounts(title, note string, rows []results.Row) []byte {
	c := chart.Lines{Title: title, Note: note}
	for n := 1; n <= 128; n *= 2 {
		c.Ticks = append(c.Ticks, chart.Tick{X: float64(n), Label: strconv.Itoa(n)})
	}
	calls, inputs := byCall(rows)
	for i, call := range calls {
		line := chart.Line{Role: chart.Series(i), Name: strings.Fields(call)[0]}
		for _, row := range inputs[call] {
			_, input := callAndInput(row)
			count, _ := strconv.ParseFloat(strings.Fields(input)[0], 64) // the benchmark wrote "N x SIZE"
			line.Points = append(line.Points, chart.Point{X: count, Y: row.Peers[0].Ratio})
		}
		c.Lines = append(c.Lines, line)
	}
	return c.SVG()
}
