package fix

import (
	"slices"
	"testing"
)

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
