package why

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// TestChanges compiles the two sides in testdata/changes.txtar, once, and
// takes each function named in its file "want" for a benchmark.
func TestChanges(t *testing.T) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("no facts on this architecture")
	}
	archive, err := txtar.ParseFile("testdata/changes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	old, now := compile(t, archive.Files[0].Data), compile(t, archive.Files[1].Data)
	if !Differ(old, now) || Differ(old, old) {
		t.Error("Differ is wrong")
	}
	for block := range strings.SplitSeq(strings.TrimSpace(string(archive.Files[2].Data)), "\n\n") {
		want := strings.Split(block, "\n")
		// The first line has the benchmark, and then any function seen in the old side's profile.
		head := strings.Fields(want[0])
		t.Run(want[0], func(t *testing.T) {
			shares := map[string]float64{}
			for _, f := range head[1:] {
				shares["p."+f] = 50
			}
			var got []string
			for _, c := range Rank(Changes(Run{old, "p", head[:1], shares}, Run{now, "p", head[:1], nil})) {
				if c.Kind == Spill { // which registers, and how many, is the compiler's whim
					c.Message = strings.Fields(c.Message)[0] + " spills"
				}
				got = append(got, fmt.Sprintf("%s %s: %s: %s", c.Side, c.Func, c.Message, c.Source))
			}
			if !slices.Equal(got, want[1:]) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want[1:], "\n"))
			}
		})
	}
}

func compile(t *testing.T, text []byte) *Build {
	dir := t.TempDir()
	for name, data := range map[string][]byte{"go.mod": []byte("module p\ngo 1.26\n"), "p.go": text} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p, err := facts.Compile(t.Context(), typed.Config{Dir: dir, Env: []string{"GOWORK=off"}})
	if err != nil {
		t.Fatal(err)
	}
	return Summarise(p, filepath.Base)
}
