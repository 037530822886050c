package gocmd

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFieldsAndJoin(t *testing.T) {
	want := []string{"-v", "-gcflags=all=-N -l", "-ldflags=-X 'a=b c'", "-tags=it's", `"`}
	got := Fields(` -v '-gcflags=all=-N -l'  "-ldflags=-X 'a=b c'" -tags=it's "`)
	if !slices.Equal(got, want) || !slices.Equal(Fields(Join(want)), want) {
		t.Errorf("got %q, and joined %s", got, Join(want))
	}
}

func TestOutdated(t *testing.T) {
	tool := Tool{Dir: t.TempDir(), Env: []string{"GOWORK=off"}}
	if err := os.WriteFile(filepath.Join(tool.Dir, "go.mod"), []byte("module m\n\ngo 1.25.3\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for built, want := range map[string]bool{"go1.24.9": true, "go1.25.0": false, "go1.26.8": false, "devel 1234": false} {
		if got := tool.Outdated(t.Context(), built); strings.HasSuffix(got, "rebuild hotpath with go1.25 or later") != want {
			t.Errorf("built with %s: got %q", built, got)
		}
	}
}
