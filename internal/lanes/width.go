package lanes

import (
	"math"

	"github.com/hotpath/hotpath/internal/cpu"
)

// A Shape describes the lane kernels of one algorithm on one backend.
type Shape struct {
	// Width is the number of lanes to fill.
	Width int
	// Least is the occupancy from which a lane kernel beats the single-stream
	// one. docs/performance.md says how to measure it.
	Least int
}

// Pays reports whether lanes beat a loop on these inputs. With the fewest that
// can, it takes some length to earn back the cost of setting up the lanes.
func (s Shape) Pays(inputs [][]byte) bool {
	const enoughBytes = 1024
	return len(inputs) > s.Least || len(inputs) == s.Least && len(inputs[0]) >= enoughBytes
}

// single stands where no lane kernel is worth using: no occupancy is enough.
var single = Shape{Width: 1, Least: math.MaxInt}

// A Family holds the shapes of one algorithm. The first that applies is used.
type Family struct{ tunings []tuning }

type tuning struct {
	needs *bool
	with  *bool    // needed too, unless nil
	core  cpu.Kind // cpu.Common matches every core
	shape Shape
}

// Shape returns the shape on the backend in use.
func (f *Family) Shape() Shape {
	for i := range f.tunings {
		if t := &f.tunings[i]; *t.needs && (t.with == nil || *t.with) && (t.core == cpu.Common || t.core == cpu.Core) {
			return t.shape
		}
	}
	return single
}

// Width returns how many jobs fill the lanes of the backend in use.
func (f *Family) Width() int { return f.Shape().Width }
