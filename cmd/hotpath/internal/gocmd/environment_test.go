package gocmd

import (
	"slices"
	"testing"
)

func TestFieldsAndJoin(t *testing.T) {
	want := []string{"-v", "-gcflags=all=-N -l", "-ldflags=-X 'a=b c'", "-tags=it's", `"`}
	got := Fields(` -v '-gcflags=all=-N -l'  "-ldflags=-X 'a=b c'" -tags=it's "`)
	if !slices.Equal(got, want) || !slices.Equal(Fields(Join(want)), want) {
		t.Errorf("got %q, and joined %s", got, Join(want))
	}
}
