package facts

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
)

// choosePGO sets p.PGO. Left to itself, the go command compiles a package once
// for each default.pgo and once without, and prints those variants in any order.
func (p *Program) choosePGO() {
	for _, field := range gocmd.Fields(p.goflags) {
		if name, value := gocmd.Flag(field); name == "pgo" {
			p.PGO = value
		}
	}
	if p.PGO != "" && p.PGO != "auto" {
		return
	}
	p.PGO = ""
	mains := slices.DeleteFunc(p.Named(), func(pkg *Package) bool { return pkg.Name != "main" })
	for _, pkg := range mains {
		profile := filepath.Join(pkg.Dir, "default.pgo")
		if _, err := os.Stat(profile); err == nil && len(mains) == 1 {
			p.PGO = profile
		} else if err == nil {
			p.PGO = "off"
		}
	}
}

// pgoFlags returns the flags that give every package the one profile, or none.
func (p *Program) pgoFlags() []string {
	if p.PGO == "" {
		return nil
	}
	return []string{"-pgo=" + p.PGO}
}

// preparePGO puts the processed profile in the build cache. go list will not
// make it, and without it compiles as if there were no profile.
func (p *Program) preparePGO(ctx context.Context) error {
	if p.PGO == "" || p.PGO == "off" {
		return nil
	}
	_, err := proc.Output(p.goCommand(ctx, "build", "-pgo="+p.PGO, "math/bits"))
	return err
}
