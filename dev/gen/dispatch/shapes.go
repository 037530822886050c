package dispatch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

// A Tuning is a lanes.Shape, and where it applies. The first that does is used.
type Tuning struct {
	Needs, Core  string // as in a Kernel
	Width, Least int    // both 0 where lanes lose
}

// Shapes returns the file of package lanes that holds every hash's tunings.
func Shapes(hashes []*Hash) emit.File {
	var g emit.Go
	g.Line("package lanes\n\nimport %q\n", module+"/internal/cpu")
	g.Line("// The hash families.\nvar (")
	for _, h := range hashes {
		g.Line("%s = Family{[]tuning{", h.Name)
		if h.Approved {
			g.Line("{needs: &cpu.FIPS, shape: single},")
		}
		for _, t := range h.Tunings {
			g.Line("{needs: &cpu.%s, core: cpu.%s, shape: %s},", t.Needs, cmp.Or(t.Core, "Common"), h.shape(t))
		}
		g.Line("}}")
	}
	g.Line(")")
	return g.File("internal/lanes/shapes.go")
}

func (h *Hash) shape(t Tuning) string {
	if t.Width == 0 {
		return "single"
	}
	if !slices.ContainsFunc(slices.Concat(h.AMD64, h.ARM64), func(k Kernel) bool {
		return k.Needs == t.Needs && (k.Core == "" || k.Core == t.Core) && k.room() >= t.Width
	}) {
		panic(fmt.Sprintf("%s has no kernel for %+v", h.Name, t))
	}
	return fmt.Sprintf("Shape{Width: %d, Least: %d}", t.Width, t.Least)
}
