package asm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// TableBytes is the room for a table.
const TableBytes = 64

// Args is the struct by which a guard and its kernels talk.
type Args struct {
	Direct   []*ssa.Stream // at: the address of Lo in turn 0
	Indirect []*ssa.Stream // lanes: the same for each turn of a call
	Lanes    int
	Inputs   []*ssa.Value // in, with the counts of inner loops
	Tables   []*ssa.Value // tables, by a Lookup for each
	Outputs  int          // out; partial sums are packed at their first
}

// ArgsOf returns what the kernels of one loop need.
func ArgsOf(k *ssa.Kernel, kernels []*Kernel) *Args {
	a := &Args{Outputs: k.Outputs}
	for _, s := range k.Streams {
		if s.Indirect {
			a.Indirect = append(a.Indirect, s)
		} else if s.InKernel {
			a.Direct = append(a.Direct, s)
		}
	}
	input := func(v *ssa.Value) {
		if !slices.Contains(a.Inputs, v) {
			a.Inputs = append(a.Inputs, v)
		}
	}
	for _, loop := range k.Loop.Loops()[1:] {
		if loop.Count.Op != ssa.Const || loop.Count.N >= 1<<31 {
			input(loop.Count)
		}
	}
	for _, kernel := range kernels {
		a.Lanes = max(a.Lanes, kernel.Step)
		for _, n := range kernel.Nodes {
			if n.Op == lane.Input {
				input(n.Value)
			} else if n.Op == lane.Table && a.tableIndex(n.Value) < 0 {
				a.Tables = append(a.Tables, n.Value)
			}
		}
	}
	return a
}

// Declaration returns the Go type of a.
func (a *Args) Declaration() string {
	var text strings.Builder
	text.WriteString("struct {\n")
	field := func(name string, n int, t string) {
		if n > 0 {
			fmt.Fprintf(&text, "%s [%d]%s\n", name, n, t)
		}
	}
	field("at", len(a.Direct), "unsafe.Pointer")
	field("lanes", len(a.Indirect), fmt.Sprintf("[%d]unsafe.Pointer", a.Lanes))
	field("in", len(a.Inputs), "int64")
	field("tables", len(a.Tables), fmt.Sprintf("[%d]byte", TableBytes))
	field("out", a.Outputs, "int64")
	return text.String() + "}"
}

func (a *Args) tableIndex(lookup *ssa.Value) int {
	return slices.IndexFunc(a.Tables, func(v *ssa.Value) bool { return v.Args[1] == lookup.Args[1] && v.N == lookup.N })
}

// The offsets of the fields' elements.

func (a *Args) pointer(s *ssa.Stream) int {
	if s.Indirect {
		return 8 * (len(a.Direct) + a.Lanes*slices.Index(a.Indirect, s))
	}
	return 8 * slices.Index(a.Direct, s)
}

func (a *Args) inputs() int                 { return 8 * (len(a.Direct) + a.Lanes*len(a.Indirect)) }
func (a *Args) input(v *ssa.Value) int      { return a.inputs() + 8*slices.Index(a.Inputs, v) }
func (a *Args) tables() int                 { return a.inputs() + 8*len(a.Inputs) }
func (a *Args) table(lookup *ssa.Value) int { return a.tables() + TableBytes*a.tableIndex(lookup) }
func (a *Args) output(i int64) int          { return a.tables() + TableBytes*len(a.Tables) + 8*int(i) }
