// Package render writes the findings of explain as text or as a web page.
package render

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/explain"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
)

const (
	sourceWidth     = 96
	shownBenchmarks = 3
	shownFunctions  = 3
	shownSteps      = 4
)

// Text writes the first top groups of findings, or all of them if top is 0.
func Text(out io.Writer, r *explain.Report, top int) error {
	w := bufio.NewWriter(out)
	line := func(format string, args ...any) { fmt.Fprintln(w, printable(fmt.Sprintf(format, args...))) }
	for i, b := range r.Benchmarks {
		if i == shownBenchmarks && len(r.Benchmarks) > i+1 {
			line("and %d more benchmarks", len(r.Benchmarks)-i)
			break
		}
		line("%s  %s ns/op  %d B/op  %d allocs/op", b.Name, number(b.Nanos), b.Bytes, b.Allocs)
	}
	line("%s\n", summary(r))

	groups := r.Groups()
	shown := groups
	if top > 0 && top < len(groups) {
		shown = groups[:top]
	}
	given := map[explain.Remedy]int{}
	for i, g := range shown {
		line("%2d. %s: %s: %s%s", i+1, g.Pos(), g.Kind, g.Message, others(g))
		if g.Source != "" {
			line("    | %s", clip(strings.ReplaceAll(g.Source, "\t", " "), sourceWidth))
		}
		if len(g.Path) > 0 {
			line("    path: %s", strings.Join(abridge(g.Path), ", "))
		}
		fix := string(g.Remedy)
		if first, ok := given[g.Remedy]; ok {
			fix = fmt.Sprintf("as for %d", first)
		} else {
			given[g.Remedy] = i + 1
		}
		line("    %s", strings.TrimPrefix(evidence(r, g)+"; fix: "+fix, "; "))
	}
	if len(shown) < len(groups) {
		line("\n%d more; -top 0 lists them all", len(groups)-len(shown))
	} else if len(groups) == 0 && r.Heat != nil {
		line("No finding has samples near it.")
	}
	return w.Flush()
}

func summary(r *explain.Report) string {
	target := fmt.Sprintf("%s %s/%s", r.Go, r.GOOS, r.GOARCH)
	if r.Heat == nil {
		counts := map[explain.Kind]int{}
		for _, f := range r.Findings {
			counts[f.Kind]++
		}
		return fmt.Sprintf("%s, no profile, loops first: %d inline, %d bounds, %d alloc, %d spill, %d indirect", target,
			counts[explain.Inline], counts[explain.Bounds], counts[explain.Alloc], counts[explain.Spill], counts[explain.Indirect])
	}
	var hot []string
	for _, f := range r.Functions[:min(len(r.Functions), shownFunctions)] {
		hot = append(hot, percent(f.Samples, r.Samples)+" "+facts.ShortName(f.Func))
	}
	return fmt.Sprintf("%s, %d %s: %s", target, r.Samples, unit(r), strings.Join(hot, ", "))
}

func unit(r *explain.Report) string {
	if r.Profile == "heap" {
		return "objects"
	}
	return "samples"
}

func others(g *explain.Group) string {
	switch {
	case g.More == 0:
		return ""
	case g.Kind == explain.Inline:
		return fmt.Sprintf(" (%d calls)", g.More+1)
	}
	return fmt.Sprintf(" (and %d more in %s)", g.More, facts.ShortName(g.Func))
}

// evidence says why a group ranks where it does.
func evidence(r *explain.Report, g *explain.Group) string {
	switch {
	case r.Profile == "heap":
		return fmt.Sprintf("%d objects (%s), %.0f bytes", g.Samples, percent(g.Samples, r.Samples), g.Bytes)
	case r.Heat != nil && g.Bytes > 0:
		return fmt.Sprintf("%s, %s allocs/op, %s B/op", near(g.Samples, r.Samples), number(g.Objects), number(g.Bytes))
	case r.Heat != nil:
		return near(g.Samples, r.Samples)
	case g.LoopDepth == 1:
		return "in a loop"
	case g.LoopDepth > 1:
		return fmt.Sprintf("in %d loops", g.LoopDepth)
	}
	return ""
}

func near(samples, total int64) string {
	if samples == 1 {
		return fmt.Sprintf("1 sample near (%s)", percent(samples, total))
	}
	return fmt.Sprintf("%d samples near (%s)", samples, percent(samples, total))
}

func percent(part, whole int64) string {
	share := 100 * float64(part) / float64(whole)
	if share > 0 && share < 1 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", share)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// abridge keeps the start of a long path and its end, where the escape happens.
func abridge(steps []string) []string {
	if len(steps) <= shownSteps {
		return steps
	}
	return append([]string{steps[0], "..."}, steps[len(steps)-shownSteps+2:]...)
}

func clip(s string, width int) string {
	if runes := []rune(s); len(runes) > width {
		return string(runes[:width-3]) + "..."
	}
	return s
}

// printable keeps source text from sending commands to a terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
