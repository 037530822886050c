package fix

import (
	"slices"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

func TestHeatFadesUpTheStack(t *testing.T) {
	frame := func(file string, lines ...int64) *profile.Location {
		location := &profile.Location{}
		for _, line := range lines {
			location.Line = append(location.Line, profile.Line{Function: &profile.Function{Filename: file}, Line: line})
		}
		return location
	}
	p := &profile.Profile{Sample: []*profile.Sample{
		{Value: []int64{8}, Location: []*profile.Location{frame("runtime", 9), frame("own", 1, 2), frame("own", 3), frame("own", 3), frame("own", 4)}},
		{Value: []int64{2}, Location: []*profile.Location{frame("own", 4)}},
	}}
	for line, want := range map[int]float64{1: 0.8, 2: 0.8, 3: 0.2, 4: 0.2125, 5: 0} {
		covers := func(pos source.Pos) bool { return pos == source.Pos{File: "own", Line: line} }
		if got := heatOf(p, covers, func(file string) bool { return file == "own" }); got != want {
			t.Errorf("line %d: got %g, want %g", line, got, want)
		}
	}
}

func TestBestFirst(t *testing.T) {
	var leads []*lead
	for _, change := range []float64{-10, -50, -51, -70} {
		leads = append(leads, &lead{edit: &Edit{Change: &compare.Interval{Center: change, Low: change - 1}}})
	}
	if got := bestFirst(leads, 5); !slices.Equal(got, []*lead{leads[3], leads[1], leads[2], leads[0]}) {
		t.Errorf("got %v of %v", got, leads)
	}
}

func TestSpread(t *testing.T) {
	var all []*benchmark
	for _, name := range []string{"A/1", "A/2", "A/3", "A/4", "B", "C/1", "C/2"} {
		all = append(all, &benchmark{name: name})
	}
	var got []string
	for _, b := range spread(all) {
		got = append(got, b.name)
	}
	if want := []string{"A/1", "B", "C/1", "A/4", "C/2", "A/2", "A/3"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
