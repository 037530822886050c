package explain

import (
	"go/types"
	"math"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/heat"
)

// A tally is what a site allocates in one operation of a benchmark, or in all of a heap profile.
type tally struct {
	objects, bytes float64
	blocks         float64 // of objects, those that may each hold several
	shared         float64 // objects of this site and others, which cannot be told apart
	major          bool    // it is a tenth of the objects or the bytes of some benchmark
}

// tallies returns the objects and bytes in m, divided by operations.
func tallies(m *heat.Map, operations float64) map[heat.Site]tally {
	sites := map[heat.Site]tally{}
	for f, cells := range m.Cells {
		for i, c := range cells {
			if c.Objects > 0 {
				sites[heat.Site{Func: f, Instr: i}] = tally{objects: c.Objects / operations, bytes: c.Bytes / operations, blocks: c.Blocks / operations}
			}
		}
	}
	return sites
}

// addAllocations keeps, for each site, the figures of the benchmark in which
// it allocates most for each operation.
func (e *explainer) addAllocations(profile *heat.Profile, operations int64, b Benchmark) {
	m := heat.New(e.prog, e.scope())
	m.Add(profile)
	sites := tallies(m, float64(operations))
	var bytes float64
	for _, t := range sites {
		bytes += t.bytes
	}
	if bytes > 4*float64(b.Bytes+heat.TinyBlock) {
		e.warn("%s: allocations are not counted, as its first operations allocate far more than the rest", b.Name)
		return
	}
	e.countTiny(sites, b)
	for site, t := range sites {
		kept := e.allocs[site]
		major := kept.major || 10*t.bytes >= float64(b.Bytes) || b.Allocs > 0 && 10*(t.objects+t.shared) >= float64(b.Allocs)
		if t.bytes > kept.bytes || kept.bytes == 0 && t.objects+t.shared > kept.objects+kept.shared {
			kept = tally{objects: rounded(t.objects), bytes: rounded(t.bytes), shared: rounded(t.shared)}
		}
		kept.major = major
		e.allocs[site] = kept
	}
}

// rounded drops the digits that the runtime's own stray allocations can change.
func rounded(x float64) float64 {
	if x >= 100 {
		return math.Round(x)
	}
	return math.Round(x*100) / 100
}

// countTiny shares out the objects that the benchmark counted and the profile did not.
func (e *explainer) countTiny(sites map[heat.Site]tally, b Benchmark) {
	var tiny []heat.Site
	unseen := float64(b.Allocs)
	for site, t := range sites {
		if unseen -= t.objects; t.blocks > 0 {
			tiny = append(tiny, site)
		}
	}
	if unseen < 0.25 || unseen < 0.02*float64(b.Allocs) { // which varies from run to run
		return
	} else if len(tiny) == 0 {
		e.warn("%s: %.2g of its %d allocs/op have no site", b.Name, unseen, b.Allocs)
		return
	}
	tiny = append(tiny, e.unseenSites(sites, tiny)...)
	objects, together := unseen, true
	for _, site := range tiny {
		objects += sites[site].blocks
		together = together && e.tinySize(site) > 0 && site.Func == tiny[0].Func && site.Func.Code.Together(site.Instr, tiny[0].Instr)
	}
	for _, site := range tiny {
		t := sites[site]
		others := tally{objects: t.objects - t.blocks, bytes: t.bytes - heat.TinyBlock*t.blocks}
		switch each := objects / float64(len(tiny)); {
		case len(tiny) == 1:
			t.objects += unseen
		case together:
			t = tally{objects: each, bytes: each * float64(e.tinySize(site))}
		default:
			t = tally{objects: others.objects, bytes: others.bytes, shared: objects}
		}
		sites[site] = t
	}
}

// unseenSites returns those that ran, yet may never have started a block: the
// neighbours of the tiny ones, and any with samples in the allocator.
func (e *explainer) unseenSites(sites map[heat.Site]tally, tiny []heat.Site) (unseen []heat.Site) {
	for _, f := range e.prog.Funcs {
		for _, a := range f.Allocs {
			site := heat.Site{Func: f, Instr: a.Instr}
			beside := func(other heat.Site) bool { return other.Func == f && f.Code.Together(other.Instr, a.Instr) }
			sampled := len(e.report.Benchmarks) == 1 && slices.ContainsFunc(e.heat.HitsAt(f, a.Instr), allocating)
			if sites[site].objects == 0 && (sampled || e.tinySize(site) > 0 && slices.ContainsFunc(tiny, beside)) {
				unseen = append(unseen, site)
			}
		}
	}
	return unseen
}

// tinySize returns the size of the object that site allocates whenever it runs,
// if that is a constant of at most a block. Otherwise it returns 0.
func (e *explainer) tinySize(site heat.Site) (size int64) {
	i := slices.IndexFunc(site.Func.Allocs, func(a facts.Alloc) bool { return a.Instr == site.Instr })
	if i < 0 {
		return 0
	}
	_, a := e.original(site.Func, site.Func.Allocs[i])
	if a.Escape == nil || len(a.Via) > 0 {
		return 0
	}
	n := e.at(a.Escape.Pos)
	switch t := n.Type().Underlying().(type) {
	case *types.Slice:
		if args := n.Args(); n.Calls("make") {
			count, _ := args[len(args)-1].Int()
			size = count * n.Sizeof(t.Elem())
		}
	case *types.Pointer:
		if a.Kind == facts.NewObject && a.Escape.Kind == facts.Value {
			size = n.Sizeof(t.Elem())
		}
	default:
		if n.OK() && a.Kind == facts.NewObject {
			size = n.Sizeof(t)
		}
	}
	if size > heat.TinyBlock {
		return 0
	}
	return size
}
