// Package heat lays the samples of a profile over compiled code.
package heat

import (
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// A Cell has the samples of one instruction. A sample that is known only by its
// line is shared among that line's instructions, hence the fractions.
type Cell struct {
	Flat  float64 // taken at the instruction
	Below float64 // taken anywhere below the call

	// These go to the innermost function of interest on the stack.
	Objects, Bytes float64 // allocated
	Blocks         float64 // of Objects, those of TinyBlock bytes
}

// TinyBlock is the size of the blocks into which the runtime packs small
// objects without pointers. A profile sees the blocks, not the objects.
const TinyBlock = 16

// A Site is an instruction of a function.
type Site struct {
	Func  *facts.Func
	Instr int
}

// A Hit is samples that are charged to one instruction: the innermost on their
// stack that is in a function of interest. No sample is in two hits.
type Hit struct {
	Site
	Caller  Site // the call of Site.Func; zero if that is not known
	Samples float64

	Callee    string // what the instruction had called; "" if the samples are at it
	Allocator bool   // taken in the allocator, or below it
	Collector bool   // taken while doing the garbage collector's work
}

// Scope says which samples count, and for whom.
type Scope struct {
	Ours func(*facts.Func) bool // picks the functions of interest

	Untimed map[source.Pos]bool // the lines on which a benchmark's timer is stopped

	// SameBuild says that the profiles are of the very code that was compiled.
	SameBuild bool
}

// A Map has the samples of one or more profiles.
type Map struct {
	Total     int64 // timed samples, or objects if the profiles are of allocations
	Ours      int64 // those with a function of interest on the stack
	Stale     int64 // those in a function whose source has changed
	Collector int64 // those of the garbage collector, on any stack
	Scheduler int64 // those on the runtime's other stacks
	Untimed   int64 // left out of Total, and of all else

	Flat       map[string]int64 // by symbol, for every function
	Cumulative map[string]int64 // the same, with the samples of its callees
	Changed    map[string]int64 // Stale, by symbol
	Cells      map[*facts.Func][]Cell
	Hits       []*Hit

	prog     *facts.Program
	scope    Scope
	at, from map[Site][]*Hit
	traces   map[source.Pos][]Trace // by line
	traced   int                    // the number of samples in them
}

// New returns an empty Map. Without a prog it has samples only by symbol.
func New(prog *facts.Program, scope Scope) *Map {
	if prog == nil {
		prog = new(facts.Program)
	}
	return &Map{
		Flat:       map[string]int64{},
		Cumulative: map[string]int64{},
		Changed:    map[string]int64{},
		Cells:      map[*facts.Func][]Cell{},
		prog:       prog,
		scope:      scope,
		traces:     map[source.Pos][]Trace{},
		at:         map[Site][]*Hit{},
		from:       map[Site][]*Hit{},
	}
}

// At returns the samples of instruction i of f. They are zero if m is nil or
// there is no such instruction.
func (m *Map) At(f *facts.Func, i int) Cell {
	if m == nil || i < 0 || i >= len(m.Cells[f]) {
		return Cell{}
	}
	return m.Cells[f][i]
}

// Cell returns the samples of instruction i of f, to be changed.
func (m *Map) Cell(f *facts.Func, i int) *Cell {
	if m.Cells[f] == nil {
		m.Cells[f] = make([]Cell, len(f.Code.Instrs))
	}
	return &m.Cells[f][i]
}

// HitsAt returns the hits that are charged to instruction i of f. m may be nil.
func (m *Map) HitsAt(f *facts.Func, i int) []*Hit {
	if m == nil {
		return nil
	}
	return slices.Clip(m.at[Site{f, i}])
}

// HitsFrom returns the hits in the functions of interest that instruction i of
// f called. m may be nil.
func (m *Map) HitsFrom(f *facts.Func, i int) []*Hit {
	if m == nil {
		return nil
	}
	return slices.Clip(m.from[Site{f, i}])
}

// Add adds the samples of p.
func (m *Map) Add(p *Profile) {
	var timed, background []sample
	var allocating, allocatingTimed float64
	for _, s := range m.samples(p) {
		untimed := s.stack.untimed()
		if s.stack.allocates() {
			if allocating += float64(s.count); !untimed {
				allocatingTimed += float64(s.count)
			}
		}
		switch {
		case untimed:
			m.Untimed += s.count
		case s.stack.collects() && s.stack.inRuntime():
			background = append(background, s)
		default:
			timed = append(timed, s)
		}
	}
	// The collector's own stacks do not say whose garbage it is. The timed code
	// is charged by its share of the time in the allocator.
	share, owed := (allocatingTimed+1)/(allocating+1), 0.0
	for _, s := range background {
		owed += share * float64(s.count)
		kept := int64(owed + 0.5)
		m.Untimed += s.count - kept
		if s.count, owed = kept, owed-float64(kept); kept > 0 {
			timed = append(timed, s)
		}
	}
	for _, s := range timed {
		m.add(s, p.Heap)
	}
}

func (m *Map) add(s sample, heap bool) {
	m.Total += s.count
	m.Flat[s.stack[0].name] += s.count
	for depth, pl := range s.stack {
		if !slices.ContainsFunc(s.stack[:depth], func(inner *place) bool { return inner.name == pl.name }) {
			m.Cumulative[pl.name] += s.count
		}
	}
	owner := slices.IndexFunc(s.stack, func(pl *place) bool { return pl.stale || pl.fn != nil && m.scope.Ours(pl.fn) })
	switch {
	case heap:
	case s.stack.collects():
		m.Collector += s.count
	case owner < 0 && s.stack.inRuntime():
		m.Scheduler += s.count
	}
	if owner < 0 {
		return
	}
	if s.stack[owner].stale {
		m.Stale += s.count
		m.Changed[s.stack[owner].name] += s.count
		return
	}
	m.Ours += s.count
	first := len(m.Hits)
	m.addHits(s, owner, heap)
	m.addTraces(s, slices.Clone(m.Hits[first:]), heap)

	for depth, pl := range s.stack {
		// Recursion must not count a sample twice.
		if pl.fn == nil || depth > 1 && slices.Contains(s.stack[1:depth], pl) {
			continue
		}
		instrs := s.stack.instrs(depth, heap)
		share := float64(s.count) / float64(len(instrs))
		for _, i := range instrs {
			cell := m.Cell(pl.fn, i)
			switch {
			case heap && depth == owner:
				cell.Objects += share
				cell.Bytes += float64(s.bytes) / float64(len(instrs))
				if s.bytes == TinyBlock*s.count {
					cell.Blocks += share
				}
			case heap:
			case depth == 0:
				cell.Flat += share
			default:
				cell.Below += share
			}
		}
	}
}

func (m *Map) addHits(s sample, owner int, heap bool) {
	callers := []Site{{}}
	if up := owner + 1; up < len(s.stack) && s.stack[up].fn != nil {
		callers = callers[:0]
		for _, i := range s.stack.instrs(up, heap) {
			callers = append(callers, Site{s.stack[up].fn, i})
		}
	}
	below, instrs := s.stack[:owner], s.stack.instrs(owner, heap)
	hit := Hit{
		Samples:   float64(s.count) / float64(len(instrs)*len(callers)),
		Allocator: heap || below.allocates(),
		Collector: !heap && below.collects(),
	}
	if owner > 0 {
		hit.Callee = below[owner-1].name
	} else if heap {
		hit.Callee = "runtime.mallocgc"
	}
	for _, i := range instrs {
		for _, caller := range callers {
			h := hit
			h.Site, h.Caller = Site{s.stack[owner].fn, i}, caller
			m.Hits, m.at[h.Site], m.from[caller] = append(m.Hits, &h), append(m.at[h.Site], &h), append(m.from[caller], &h)
		}
	}
}
