package fix

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/perf/benchunit"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A Report is the outcome of a run. Its JSON form is public.
type Report struct {
	CPU       string  `json:"cpu,omitempty"`
	Threshold float64 `json:"threshold"` // percent
	Edits     []*Edit `json:"edits"`     // kept or not
	// Benchmarks compares the original with all the kept edits. It is empty if there are none.
	Benchmarks []*compare.Benchmark `json:"benchmarks"`
	Files      []string             `json:"files"` // that the diff changes or creates
	Diff       string               `json:"diff"`
	Written    bool                 `json:"written"`
	Notes      []string             `json:"notes"`

	tree   *tree
	edited map[string][]byte
}

// An Outcome says what became of an edit.
type Outcome string

// The outcomes.
const (
	Kept     Outcome = "kept"
	NoGain   Outcome = "no-gain"
	Slower   Outcome = "slower"    // or it allocates more
	NoEffect Outcome = "no-effect" // on the compiled code
	Failed   Outcome = "failed"    // the build, a test, a benchmark or a contract
	Conflict Outcome = "conflict"
	Untried  Outcome = "untried"
)

// An Edit is one rewrite at one hot place.
type Edit struct {
	ID      string  `json:"id"`
	Func    string  `json:"func"`
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Message string  `json:"message"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"` // why it was dropped
	// Change is in the time of the Benchmark that gained most, in percent.
	Benchmark string            `json:"benchmark,omitempty"`
	Change    *compare.Interval `json:"change,omitempty"`

	key string
}

// add returns a new entry for l.
func (r *Report) add(l *lead) *Edit {
	e := &Edit{ID: l.ID, Func: l.Func, File: l.From.File, Line: l.From.Line, Message: l.message(), key: l.key()}
	r.Edits = append(r.Edits, e)
	return e
}

// forget removes the entries that dropped l in an earlier round.
func (r *Report) forget(l *lead) {
	r.Edits = slices.DeleteFunc(r.Edits, func(e *Edit) bool { return e.key == l.key() && e.Outcome != Kept })
}

func (e *Edit) drop(outcome Outcome, format string, args ...any) {
	e.Outcome, e.Reason = outcome, fmt.Sprintf(format, args...)
}

func (e *Edit) measured() string { return e.Benchmark + " " + percent(e.Change) }

func percent(change *compare.Interval) string {
	return fmt.Sprintf("%+.1f%% [%+.1f%%, %+.1f%%]", change.Center, change.Low, change.High)
}

// Summary returns all but the diff, for people.
func (r *Report) Summary() string {
	var text strings.Builder
	kept := 0
	for _, wanted := range []bool{true, false} {
		for _, e := range r.Edits {
			if (e.Outcome == Kept) != wanted {
				continue
			}
			verdict, detail := "dropped", e.Reason
			if wanted {
				verdict, detail, kept = "kept", e.measured(), kept+1
			}
			fmt.Fprintf(&text, "%s: %s %s in %s: %s\n\t%s\n", source.Pos{File: e.File, Line: e.Line}, verdict, e.ID, e.Func, e.Message, strings.ReplaceAll(detail, "\n", "\n\t"))
		}
	}
	switch {
	case kept > 0:
		fmt.Fprintf(&text, "\nWith %s, measured afresh:\n", facts.Plural(kept, "edit"))
		r.writeTimes(&text)
	case len(r.Edits) > 0:
		text.WriteString("No edit was kept.\n")
	default:
		text.WriteString("No safe rewrite applies to the hot code. hotpath explain -bench shows where the time goes.\n")
	}
	for _, note := range r.Notes {
		text.WriteString(note + "\n")
	}
	return text.String()
}

// writeTimes lists the benchmarks that changed, and counts the rest.
func (r *Report) writeTimes(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	var same, undecided int
	worst := math.Inf(-1)
	for _, b := range r.Benchmarks {
		switch m := timeOf(b); {
		case m.Significant:
			scale := benchunit.CommonScale([]float64{m.Old.Center, m.New.Center}, benchunit.Decimal)
			fmt.Fprintf(table, "  %s\t%ss -> %ss\t%s\t%.2fx\n", b.Name, scale.Format(m.Old.Center), scale.Format(m.New.Center), percent(m.Change), 100/(100+m.Change.Center))
		case m.Undecided:
			undecided, worst = undecided+1, max(worst, m.Change.High)
		default:
			same++
		}
	}
	_ = table.Flush() // into memory
	if same > 0 {
		fmt.Fprintf(w, "  %s: no significant change\n", facts.Plural(same, "benchmark"))
	}
	if undecided > 0 {
		fmt.Fprintf(w, "  %s: too noisy to rule out a loss of up to %.1f%%; raise -time\n", facts.Plural(undecided, "benchmark"), worst)
	}
}
