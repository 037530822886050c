package explain

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
)

func TestBenchmarks(t *testing.T) {
	t.Parallel()
	// A count, unlike a time, gives the same samples on a busy machine.
	r := run(t, "testdata/profiled", Options{Bench: ".", Benchtime: "300x", Top: 10})
	in := func(name string) []*Finding {
		return filter(r.Findings, func(f *Finding) bool { return facts.BaseName(f.Func) == name && f.Kind != Inline })
	}

	t.Run("time", func(t *testing.T) {
		for name, want := range map[string]Finding{
			"lookUp": {Kind: Callee, Work: "map"}, "pass": {Kind: Callee, Work: "channel"}, "lock": {Kind: Callee, Work: "lock"},
			"move": {Kind: Callee, Work: "copy"}, "convert": {Kind: Callee, Work: "conversion"}, "format": {Kind: Callee, Work: "fmt"},
			"inspect": {Kind: Callee, Work: "reflection"},
			"compile": {Kind: Callee, Work: "regexp"},
			"divide":  {Kind: Op, RemedyID: "constant-divisor"},
		} {
			found := in(name)
			if len(found) == 0 || found[0].Kind != want.Kind || found[0].Work != want.Work || found[0].RemedyID != want.RemedyID ||
				!strings.HasSuffix(found[0].File, "profiled.go") {
				t.Errorf("the first finding in %s is not of %s %s:%s", name, want.Kind, want.Work, list(found))
			}
		}
	})

	t.Run("each map is a cause of its own", func(t *testing.T) {
		groups := filter(r.groups(), func(g *Group) bool { return facts.BaseName(g.Func) == "both" && g.Work == "map" })
		slices.SortFunc(groups, func(a, b *Group) int { return strings.Compare(a.Message, b.Message) })
		if len(groups) != 2 || !strings.Contains(groups[0].Message, "the map x.byName") || groups[0].More != 1 || !strings.Contains(groups[1].Message, "the map x.byPath") {
			t.Errorf("%d groups of:%s", len(groups), list(in("both")))
		}
	})

	t.Run("what is thrown away", func(t *testing.T) {
		var got []string
		for _, f := range filter(r.Findings, func(f *Finding) bool { return f.Kind == Discard }) {
			got = append(got, facts.BaseName(f.Func)+": "+strings.Join(strings.Fields(f.Message)[:4], " "))
		}
		if slices.Sort(got); !slices.Equal(got, []string{"valid: the error of parse", "valid: the result of parse"}) {
			t.Errorf("got %q", got)
		}
	})

	t.Run("accounts", func(t *testing.T) {
		if r.Untimed == 0 || r.Heat.Flat["profiled.setUp"] > 0 || r.Heat.Stale > 0 {
			t.Errorf("%d samples are untimed, %d in set-up, %d stale", r.Untimed, r.Heat.Flat["profiled.setUp"], r.Heat.Stale)
		}
		c := r.Coverage
		// Each hot line is rounded.
		if sum := c.Findings + c.Collector + c.HotLines + c.Scheduler; 2*c.Findings < r.Samples || 10*sum < 8*r.Samples || sum > r.Samples+5 {
			t.Errorf("%+v, of %d samples", c, r.Samples)
		}
		for _, g := range r.Groups {
			if g.Kind == Inline || g.Kind == Spill {
				t.Errorf("noise is shown: %s: %s", g.Pos(), g.Message)
			}
		}
	})

	t.Run("an allocation needs samples or a large share to be shown", func(t *testing.T) {
		for name, want := range map[string]bool{"nested": true, "once": false} {
			if found := in(name); len(found) == 0 || !found[0].measured() || found[0].major != want {
				t.Errorf("%s has:%s", name, list(found))
			}
		}
	})

	t.Run("allocations", func(t *testing.T) {
		for _, want := range []struct {
			in, message            string
			objects, bytes, shared float64
		}{
			{"nested", "&conn{...}", 100, 2400, 0}, {"nested", "make([]byte, 4096)", 100, 409600, 0},
			{"two", "new([16]byte)", 100, 1600, 0}, {"two", "new([4096]byte)", 100, 409600, 0},
			{"row", "make([]uint16, n)", 100, 14400, 0},
			{"together", "make([]byte, 4)", 100, 400, 0}, {"together", "make([]byte, 12)", 100, 1200, 0},
			{"apart", "make([]byte, 5)", 0, 0, 150},
			{"convert", "the conversion to []rune allocates above 32 runes", 0, 0, 0},
		} {
			near := func(got, want float64) bool { return math.Abs(got-want) <= 0.02*want }
			if found := in(want.in); !slices.ContainsFunc(found, func(f *Finding) bool {
				return strings.HasPrefix(f.Message, want.message) && near(f.Objects, want.objects) && near(f.Bytes, want.bytes) && near(f.SharedObjects, want.shared)
			}) {
				t.Errorf("nothing like %+v", want)
				for _, f := range found {
					t.Log(f.Message, f.Objects, f.Bytes, f.SharedObjects)
				}
			}
		}
	})
}
