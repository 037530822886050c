package testbin

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// The units of the testing package's own measurements, as benchfmt tidies them.
const (
	Time       = "sec/op"
	Throughput = "B/s"
	Bytes      = "B/op"
	Allocs     = "allocs/op"
)

// A Result is one run of one benchmark.
type Result struct {
	Name string // as -bench matches it: with "Benchmark", without GOMAXPROCS
	*benchfmt.Result
}

// Get returns the measurement in unit, or 0 if there is none.
func (r Result) Get(unit string) float64 {
	v, _ := r.Value(unit)
	return v
}

// Nanos returns the time of one operation as the benchmark printed it, or 0.
func (r Result) Nanos() float64 {
	for _, v := range r.Values {
		if v.OrigUnit == "ns/op" {
			return v.OrigValue
		}
	}
	return 0
}

// An Output is what one run of a binary reported.
type Output struct {
	Results []Result
	Skipped []string

	last string // the benchmark that started last
}

// Find returns the result of the named benchmark.
func (o Output) Find(name string) (Result, bool) {
	i := slices.IndexFunc(o.Results, func(r Result) bool { return r.Name == name })
	if i < 0 {
		return Result{}, false
	}
	return o.Results[i], true
}

// marker starts the testing package's own lines under -test.v=test2json. It
// tells them from whatever a benchmark prints, with or without a newline.
const marker = "\x16"

// An outputReader makes an Output of the lines that a binary prints.
type outputReader struct {
	started func(name string)

	out    Output
	shown  excerpt // of the first benchmark that failed, or else of the last
	failed bool
	config string
}

func (o *outputReader) add(line []byte) {
	if _, name, ok := bytes.Cut(line, []byte(marker+"=== RUN ")); ok {
		o.out.last = string(bytes.TrimSpace(name))
		o.started(o.out.last)
		if !o.failed {
			o.shown = excerpt{}
		}
		return
	}
	o.shown.add(line)
	o.failed = o.failed || bytes.Contains(line, []byte("--- FAIL"))
	running := o.out.last
	if _, name, ok := bytes.Cut(line, []byte(marker+"--- SKIP: ")); ok {
		o.out.Skipped = append(o.out.Skipped, string(bytes.TrimSpace(name)))
	} else if running == "" {
		if key, _, _ := bytes.Cut(line, []byte(": ")); slices.Contains([]string{"goos", "goarch", "pkg", "cpu"}, string(key)) && len(o.config) < maxLine {
			o.config += string(line)
		}
	} else if i := bytes.LastIndex(line, []byte(running)); i >= 0 {
		if r := parseResult(o.config + string(line[i:])); r != nil {
			// Of several such lines the last is the testing package's.
			o.out.Results = slices.DeleteFunc(o.out.Results, func(r Result) bool { return r.Name == running })
			o.out.Results = append(o.out.Results, Result{running, r})
		}
	}
}

func parseResult(text string) *benchfmt.Result {
	for reader := benchfmt.NewReader(strings.NewReader(text), ""); reader.Scan(); {
		if r, ok := reader.Result().(*benchfmt.Result); ok && r.Iters > 0 {
			r = r.Clone()
			// A benchmark's own metric may be 0/0, which cannot be ranked.
			r.Values = slices.DeleteFunc(r.Values, func(v benchfmt.Value) bool { return math.IsNaN(v.Value) || math.IsInf(v.Value, 0) })
			return r
		}
	}
	return nil
}

// An excerpt keeps the part of a failed run's output that a user wants to see.
type excerpt struct {
	lines [headLines + tailLines][]byte // the tail is a ring
	count int
}

const headLines, tailLines, shownWidth = 40, 20, 500

func slot(line int) int {
	if line < headLines {
		return line
	}
	return headLines + (line-headLines)%tailLines
}

func (e *excerpt) add(line []byte) {
	if bytes.HasPrefix(line, []byte(marker+"===")) {
		return
	}
	kept := &e.lines[slot(e.count)]
	if *kept = (*kept)[:0]; len(line) > shownWidth {
		*kept = append(append(*kept, line[:shownWidth/2]...), " ... "...)
		line = line[len(line)-shownWidth/2:]
	}
	*kept = append(*kept, line...)
	e.count++
}

// String returns the lines, each after a newline.
func (e *excerpt) String() string {
	var text strings.Builder
	for i := 0; i < e.count; i++ {
		if extra := e.count - len(e.lines); i == headLines && extra > 0 {
			fmt.Fprintf(&text, "\n... %d more lines ...", extra)
			i += extra
		}
		text.WriteString("\n" + strings.Map(dropMarkup, strings.TrimRight(string(e.lines[slot(i)]), "\r\n")))
	}
	return text.String()
}

// dropMarkup removes NUL, and the control characters with which the testing package frames lines and errors.
func dropMarkup(r rune) rune {
	if strings.ContainsRune(marker+"\x00\x0e\x0f", r) {
		return -1
	}
	return r
}
