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
	CPU        string        `json:"cpu,omitempty"`
	Threshold  float64       `json:"threshold"`         // percent
	Profile    string        `json:"profile,omitempty"` // the file, if nothing was measured
	Edits      []*Edit       `json:"edits"`             // kept or not
	PassedOver []*PassedOver `json:"passedOver"`        // hottest first
	// Benchmarks compares the original with the kept edits, on the benchmarks that reach them.
	Benchmarks []*compare.Benchmark `json:"benchmarks"`
	Files      []string             `json:"files"` // that the diff changes or creates
	Diff       string               `json:"diff"`
	Written    bool                 `json:"written"`
	Notes      []string             `json:"notes"`

	tree    *tree
	edited  map[string][]byte
	partial bool // some hot code may not have been looked at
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
	Untried  Outcome = "untried" // or not on every benchmark that reaches it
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
	// Together is the number of edits that Change is of, if there are several.
	Together int `json:"together,omitempty"`

	key string
}

// A PassedOver is a hot place that a rewrite nearly fits.
type PassedOver struct {
	ID     string `json:"id"`
	Func   string `json:"func"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"` // the precondition that failed

	heat float64
}

// shownPassedOver limits those in the summary.
const shownPassedOver = 8

// add returns a new entry for l, in place of any that dropped it in an earlier round.
func (r *Report) add(l *lead) *Edit {
	e := &Edit{ID: string(l.ID), Func: l.Func, File: l.From.File, Line: l.From.Line, Message: l.Message, key: l.key()}
	r.Edits = append(slices.DeleteFunc(r.Edits, func(old *Edit) bool { return old.key == e.key && old.Outcome != Kept && old.Outcome != "" }), e)
	return e
}

func (e *Edit) drop(outcome Outcome, format string, args ...any) {
	e.Outcome, e.Reason = outcome, fmt.Sprintf(format, args...)
}

func (e *Edit) measured() string {
	switch {
	case e.Change == nil:
		return "not measured"
	case e.Together > 0:
		return fmt.Sprintf("%s %s, together with %s", e.Benchmark, percent(e.Change), facts.Plural(e.Together-1, "other edit"))
	}
	return e.Benchmark + " " + percent(e.Change)
}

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
	for i, p := range r.PassedOver {
		if i == shownPassedOver {
			fmt.Fprintf(&text, "%d more places were passed over; -json lists them.\n", len(r.PassedOver)-i)
			break
		}
		fmt.Fprintf(&text, "%s: passed over %s in %s: %s\n", source.Pos{File: p.File, Line: p.Line}, p.ID, p.Func, p.Reason)
	}
	switch {
	case kept > 0 && r.Profile != "":
		fmt.Fprintf(&text, "\nWith %s the tests pass. The gain is unmeasured: each is at a hot line, and cannot lose at any input size.\n", facts.Plural(kept, "edit"))
	case kept > 0:
		fmt.Fprintf(&text, "\nWith %s, measured afresh:\n", facts.Plural(kept, "edit"))
		r.writeTimes(&text)
	case len(r.Edits) > 0:
		text.WriteString("No edit was kept.\n")
	case r.partial:
		text.WriteString("No edit was found, but not all of the hot code was looked at.\n")
	case len(r.PassedOver) > 0 && r.Profile != "":
		text.WriteString("No edit can be made without a measurement. hotpath explain shows where the time goes.\n")
	default:
		text.WriteString("No safe rewrite applies to the hot code. hotpath explain shows where the time goes.\n")
	}
	for _, note := range r.Notes {
		text.WriteString(note + "\n")
	}
	return text.String()
}

// writeTimes lists the benchmarks that changed, and counts the rest.
func (r *Report) writeTimes(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	same, worst := 0, math.Inf(-1)
	for _, b := range r.Benchmarks {
		switch m := timeOf(b); {
		case m.Significant:
			scale := benchunit.CommonScale([]float64{m.Old.Center, m.New.Center}, benchunit.Decimal)
			fmt.Fprintf(table, "  %s\t%ss -> %ss\t%s\t%.2fx\n", b.Name, scale.Format(m.Old.Center), scale.Format(m.New.Center), percent(m.Change), 100/(100+m.Change.Center))
		default:
			same, worst = same+1, max(worst, m.Change.High)
		}
	}
	_ = table.Flush() // into memory
	if same > 0 {
		fmt.Fprintf(w, "  %s: no significant change, and at worst %+.1f%%\n", facts.Plural(same, "benchmark"), worst)
	}
}
