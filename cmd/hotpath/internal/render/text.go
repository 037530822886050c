// Package render writes the findings of explain as text or as a web page.
package render

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/explain"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

const (
	sourceWidth     = 96
	shownBenchmarks = 3
	shownFunctions  = 3
	shownPlaces     = 5
	shownSteps      = 4
	alwaysCounted   = 5 // kinds of finding, even if there are none
)

// Text writes the groups of findings, and what they leave.
func Text(out io.Writer, r *explain.Report) error {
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

	given := map[string]int{}
	for i, g := range r.Groups {
		line("%2d. %s: %s: %s%s", i+1, g.Pos(), g.Kind, g.Message, others(g))
		if g.Source != "" {
			line("    | %s", clip(strings.ReplaceAll(g.Source, "\t", " "), sourceWidth))
		}
		if len(g.Elsewhere) > 0 {
			line("    also: %s", elsewhere(r, g))
		}
		if len(g.Path) > 0 {
			line("    path: %s", strings.Join(abridge(g.Path), ", "))
		}
		advice, fix := g.Remedy, ""
		if first, ok := given[advice.String()]; ok && advice.ID != "" {
			advice, fix = catalogue.Remedy{}, fmt.Sprintf("fix: as for %d", first)
		} else if advice.ID != "" {
			given[advice.String()], fix = i+1, "fix: "+advice.Text
		}
		if text := strings.Trim(evidence(r, g)+"; "+fix, "; "); text != "" {
			line("    %s", text)
		}
		for code := range strings.Lines(advice.Code) {
			line("%s", strings.TrimRight("        "+strings.ReplaceAll(code, "\t", "    "), " \n"))
		}
		if advice.Caveat != "" {
			line("    but: %s", advice.Caveat)
		}
	}
	if len(r.Groups) == 0 && r.Heat != nil {
		line("No finding has enough samples near it.")
	}
	if r.Unshown > 0 {
		line("\n%d more; -top 0 lists them all", r.Unshown)
	}
	if r.Coverage != nil {
		line("\n%s", strings.Join(coverage(r), "\n"))
	}
	for _, hot := range r.HotLines {
		first := hot.Lines[0]
		line("%4s  %s:%d: %s%s", percent(hot.Samples, r.Samples), source.Short(hot.File), first.Line, facts.ShortName(hot.Func), otherLines(r, hot))
		if 50*hot.Samples >= r.Samples {
			line("      | %s", clip(strings.ReplaceAll(first.Source, "\t", " "), sourceWidth))
		}
	}
	return w.Flush()
}

// coverage says, in sentences, how much of the time is accounted for.
func coverage(r *explain.Report) (sentences []string) {
	c, of := r.Coverage, "the "+r.Unit
	if len(r.Benchmarks) > 0 {
		of = "the timed samples"
	}
	if r.Collector > 0 {
		sentences = append(sentences, fmt.Sprintf("The garbage collector takes %s in all.", percent(r.Collector, r.Samples)))
	}
	if 20*c.Scheduler >= r.Samples {
		sentences = append(sentences, fmt.Sprintf("The scheduler takes %s.", percent(c.Scheduler, r.Samples)))
	}
	text := fmt.Sprintf("These findings cover %s of %s", percent(c.Findings, r.Samples), of)
	if 100*c.Collector >= r.Samples {
		text += fmt.Sprintf(", and %s with the collector", percent(min(c.Findings+c.Collector, r.Samples), r.Samples))
	}
	if text += "."; len(r.HotLines) > 0 {
		text += fmt.Sprintf(" The hottest lines that they leave have another %s:", percent(c.HotLines, r.Samples))
	}
	return append(sentences, text)
}

// elsewhere lists the hottest of a group's other lines.
func elsewhere(r *explain.Report, g *explain.Group) string {
	var places []string
	for _, p := range g.Elsewhere[:min(len(g.Elsewhere), shownPlaces)] {
		places = append(places, fmt.Sprintf("%s (%s)", p.Pos, percent(int64(math.Ceil(p.Samples)), r.Samples)))
	}
	if more := len(g.Elsewhere) - len(places); more > 0 {
		places = append(places, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(places, ", ")
}

// otherLines lists the shares of a function's hot lines, if it has several.
func otherLines(r *explain.Report, hot explain.HotLines) string {
	if len(hot.Lines) == 1 {
		return ""
	}
	var lines []string
	for _, l := range hot.Lines {
		if 100*l.Samples >= r.Samples {
			lines = append(lines, fmt.Sprintf("%d (%s)", l.Line, percent(l.Samples, r.Samples)))
		} else {
			lines = append(lines, strconv.Itoa(l.Line))
		}
	}
	return ", lines " + strings.Join(lines, ", ")
}

func summary(r *explain.Report) string {
	target := fmt.Sprintf("%s %s/%s", r.Go, r.GOOS, r.GOARCH)
	if r.Heat == nil {
		counts := map[explain.Kind]int{}
		for _, f := range r.Findings {
			counts[f.Kind]++
		}
		var parts []string
		for i, kind := range []explain.Kind{
			explain.Inline, explain.Bounds, explain.Alloc, explain.Spill, explain.Indirect, explain.Callee, explain.Op, explain.Loop,
		} {
			if i < alwaysCounted || counts[kind] > 0 {
				parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
			}
		}
		return fmt.Sprintf("%s, no profile, loops first: %s", target, strings.Join(parts, ", "))
	}
	var hot []string
	for _, f := range r.Functions[:min(len(r.Functions), shownFunctions)] {
		hot = append(hot, percent(f.Samples, r.Samples)+" "+facts.ShortName(f.Func))
	}
	untimed := ""
	if 100*r.Untimed >= r.Samples {
		untimed = fmt.Sprintf(" (and %d untimed, left out)", r.Untimed)
	}
	return fmt.Sprintf("%s, %d %s%s: %s", target, r.Samples, r.Unit, untimed, strings.Join(hot, ", "))
}

func others(g *explain.Group) string {
	switch {
	case g.More == 0:
		return ""
	case g.Kind == explain.Inline:
		return fmt.Sprintf(" (%d calls)", g.More+1)
	case g.Kind != explain.Bounds && g.Kind != explain.Spill:
		return fmt.Sprintf(" (%d places)", g.More+1)
	}
	return fmt.Sprintf(" (and %d more in %s)", g.More, facts.ShortName(g.Func))
}

// evidence says why a group ranks where it does.
func evidence(r *explain.Report, g *explain.Group) string {
	switch {
	case r.Profile == "heap" && g.Bytes > 0:
		return fmt.Sprintf("%d objects (%s), %.0f bytes", g.Samples, percent(g.Samples, r.Samples), g.Bytes)
	case r.Profile == "heap":
		return fmt.Sprintf("%d %s (%s)", g.Samples, r.Unit, percent(g.Samples, r.Samples))
	case r.Heat != nil && len(g.Elsewhere) > 0: // whose allocations are those of one line
		return near(g.Samples, r.Samples)
	case g.SharedObjects > 0 && g.Objects == 0:
		return fmt.Sprintf("%s, %s allocs/op in total with the other sites of up to 16 bytes", near(g.Samples, r.Samples), number(g.SharedObjects))
	case g.SharedObjects > 0:
		return fmt.Sprintf("%s, %s allocs/op and %s B/op without those of up to 16 bytes", near(g.Samples, r.Samples), number(g.Objects), number(g.Bytes))
	case g.Objects > 0:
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
