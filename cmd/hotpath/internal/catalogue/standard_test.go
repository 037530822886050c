package catalogue_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

var standardPackages = []string{
	"archive/tar", "compress/bzip2", "compress/flate", "crypto/des", "crypto/md5", "encoding/base32", "encoding/json",
	"go/doc/comment", "image/jpeg", "image/png", "index/suffixarray", "text/tabwriter",
	"debug/dwarf", "encoding/xml", "go/doc", "mime", "net/http/cgi", "net/mail", "text/template/parse",
}

// Every candidate is applied, hot or not, to copies of the files in an overlay.
// Those that conflict wait for a later round.
func TestStandardPackagesStillPass(t *testing.T) {
	if !proofs {
		t.Skip("set HOTPATH_PROOFS=1")
	}
	paths := standardPackages
	if named := os.Getenv("HOTPATH_PACKAGES"); named != "" {
		paths = strings.Fields(named)
	}
	const tags = "purego" // or the rewritten code may never run
	dir := t.TempDir()
	var waiting []*catalogue.Candidate
	for _, pkg := range must(typed.Load(t.Context(), typed.Config{Dir: dir, Env: alone, Tags: tags, Patterns: paths, Tests: true})).Packages {
		waiting = append(waiting, find(pkg)...)
	}
	if len(waiting) == 0 {
		t.Fatal("nothing to rewrite")
	}
	for round := 1; len(waiting) > 0; round++ {
		var chosen []*catalogue.Candidate
		counts, folders := map[catalogue.ID]int{}, map[string]bool{}
		waiting = slices.DeleteFunc(waiting, func(c *catalogue.Candidate) bool {
			if slices.ContainsFunc(chosen, c.Conflicts) {
				return false
			}
			chosen = append(chosen, c)
			counts[c.ID]++
			folders[filepath.Dir(c.From.File)] = true
			return true
		})
		t.Logf("round %d: %v in %d packages", round, counts, len(folders))
		overlay := must(source.NewOverlay(must(catalogue.Apply(chosen...))))
		t.Cleanup(func() { overlay.Close() })
		args := []string{"test", "-short", "-vet=off", "-tags=" + tags}
		goCommand(t, dir, nil, slices.Concat(args, overlay.Flags(), slices.Sorted(maps.Keys(folders)))...)
	}
}
