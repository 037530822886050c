package facts

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// refuseOverlay returns an error if an -overlay in GOFLAGS gives the compiler
// other source than we read, for any package but the standard library's.
func (p *Program) refuseOverlay() error {
	var index string
	for _, field := range gocmd.Fields(p.goflags) {
		if name, value := gocmd.Flag(field); name == "overlay" {
			index = value
		}
	}
	if index == "" {
		return nil
	} else if p.cfg.Overlay != nil {
		return fmt.Errorf("GOFLAGS has -overlay=%s, and this build needs an overlay of its own", index)
	}
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(p.cfg.Dir, path)
	}
	data, err := os.ReadFile(absolute(index))
	if err != nil {
		return err
	}
	var overlay struct{ Replace map[string]string }
	if err := json.Unmarshal(data, &overlay); err != nil {
		return fmt.Errorf("%s: %w", index, err)
	}
	for _, path := range slices.Sorted(maps.Keys(overlay.Replace)) {
		holds := func(pkg *Package) bool {
			return (pkg.Named || !pkg.Standard) && pkg.Dir == filepath.Dir(absolute(path))
		}
		if slices.ContainsFunc(p.Packages, holds) {
			return fmt.Errorf("GOFLAGS has -overlay=%s, which replaces %s: the compiler would not see the source that hotpath reads", index, source.Short(absolute(path)))
		}
	}
	return nil
}
