package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
)

// maxChanges is how many of the compiler's changes text and Markdown list.
const maxChanges = 20

// A style is one way to mark up the parts of a report. All of its arguments are plain text.
type style interface {
	heading(text string)
	paragraph(text string)
	list(items []string)
	table(t table)
}

// Text writes r for a terminal.
func Text(w io.Writer, r *compare.Report) error {
	var s plain
	write(&s, r)
	_, err := fmt.Fprintln(w, strings.TrimSpace(s.String()))
	return err
}

// Markdown writes r for a pull request.
func Markdown(w io.Writer, r *compare.Report) error {
	var s markdown
	write(&s, r)
	_, err := fmt.Fprintln(w, strings.TrimSpace(s.String()))
	return err
}

// JSON writes r as one object.
func JSON(w io.Writer, r *compare.Report) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(r)
}

func write(s style, r *compare.Report) {
	old := r.Revision
	if r.Commit != "" {
		old += fmt.Sprintf(" (%.12s)", r.Commit)
	}
	sides := fmt.Sprintf("Old is %s, new is %s", compare.Describe(old, r.OldSettings), compare.Describe(compare.WorkingTree, r.NewSettings))
	if r.CPU != "" {
		sides += ", on " + r.CPU
	}
	s.paragraph(sides + ".")
	for _, section := range sections(r) {
		s.heading(section.pkg)
		for _, t := range section.tables {
			s.table(t)
		}
	}

	s.heading("Why")
	var changes []string
	for _, c := range r.Why[:min(len(r.Why), maxChanges)] {
		changes = append(changes, c.String())
	}
	if more := len(r.Why) - maxChanges; more > 0 {
		changes = append(changes, fmt.Sprintf("and %d more, which -json lists", more))
	}
	if len(changes) == 0 {
		changes = []string{"no change found in the inlining, bounds checks, allocations or spills of the code that ran"}
	}
	s.list(changes)

	if len(r.Notes) > 0 {
		s.heading("Notes")
		s.list(r.Notes)
	}
	var regressions []string
	undecided := ""
	for _, b := range r.Benchmarks {
		for _, text := range b.Regressions {
			regressions = append(regressions, fmt.Sprintf("%s in %s: %s", b.Name, b.Package, text))
		}
		for _, m := range b.Metrics {
			if m.Undecided || m.MayGain {
				undecided = ", but the rows marked ? are undecided"
			}
		}
	}
	if len(regressions) > 0 {
		s.heading("Regressions")
		s.list(regressions)
	} else {
		s.paragraph(fmt.Sprintf("No regression beyond %g%% and no new allocation found%s.", r.Threshold, undecided))
	}
}

type plain struct{ strings.Builder }

func (s *plain) heading(text string)   { fmt.Fprintf(s, "%s:\n", printable(text)) }
func (s *plain) paragraph(text string) { fmt.Fprintf(s, "%s\n\n", printable(text)) }

func (s *plain) list(items []string) {
	for _, item := range items {
		fmt.Fprintf(s, "  %s\n", strings.ReplaceAll(printable(item), "\n", "\n    "))
	}
	s.WriteString("\n")
}

func (s *plain) table(t table) {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range t {
		line := fmt.Sprintf("  %-*s", widths[0], row[0])
		for i := 1; i < len(row); i++ {
			line += fmt.Sprintf("  %*s", widths[i], row[i])
		}
		fmt.Fprintln(s, printable(strings.TrimRight(line, " ")))
	}
	s.WriteString("\n")
}

type markdown struct{ strings.Builder }

func (s *markdown) heading(text string)   { fmt.Fprintf(s, "### %s\n\n", escape(text)) }
func (s *markdown) paragraph(text string) { fmt.Fprintf(s, "%s\n\n", escape(text)) }

func (s *markdown) list(items []string) {
	for _, item := range items {
		// Any lines after the first quote source or a program's output.
		first, quoted, _ := strings.Cut(printable(item), "\n")
		fmt.Fprintf(s, "- %s\n", escape(first))
		if quoted != "" {
			fence := "```"
			for strings.Contains(quoted, fence) {
				fence += "`"
			}
			fmt.Fprintf(s, "  %s\n  %s\n  %[1]s\n", fence, strings.ReplaceAll(quoted, "\n", "\n  "))
		}
	}
	s.WriteString("\n")
}

func (s *markdown) table(t table) {
	for i, row := range t {
		for _, cell := range row {
			fmt.Fprintf(s, "| %s ", escape(cell))
		}
		s.WriteString("|\n")
		if i == 0 {
			fmt.Fprintf(s, "| :-- %s|\n", strings.Repeat("| --: ", len(row)-1))
		}
	}
	s.WriteString("\n")
}

// escape makes text one line of Markdown that reads as it is written.
func escape(text string) string {
	var b strings.Builder
	for _, r := range printable(strings.Join(strings.Fields(text), " ")) {
		if strings.ContainsRune("\\`*_[]<>|~&#!$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// printable replaces the control characters that a terminal would obey.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return utf8.RuneError
		}
		return r
	}, text)
}
