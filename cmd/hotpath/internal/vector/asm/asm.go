// Package asm gives a kernel's operations their registers, and writes them in Go's assembly.
//
// A kernel is func(a *args, from, to int64) (done int64). It makes the turns from
// from on, in whole steps, and returns the first that it has not made. It holds no
// pointer but a and what it derives from a's, so that its stack can move while it yields.
package asm

import (
	"encoding/binary"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// Budget is how many instructions a kernel may run, about, before the scheduler and the collector get a turn.
const Budget = 1 << 17

// A Target is a vector unit with its instructions.
type Target struct {
	Name, Arch string
	bytes      int
	registers  int
	overlap    int
	rules      map[ruleKey]rule
	machine    func(*function) machine
}

// Bytes returns the size of a register.
func (t *Target) Bytes() int { return t.bytes }

// Registers returns the number of vector registers.
func (t *Target) Registers() int { return t.registers }

// Overlap is that of a lane.Target.
func (t *Target) Overlap() int { return t.overlap }

// Has reports whether t has an instruction, or a short sequence, for op.
func (t *Target) Has(op lane.Op, bits int) bool {
	_, ok := t.rules[ruleKey{op, bits}]
	return ok
}

type ruleKey struct {
	op   lane.Op
	bits int
}

// A rule is instructions, between semicolons. In them %a, %b and %c are the operands, of
// which one in upper case may be in memory; %d is the result, %t a temporary and %i the
// immediate. If it starts with =, the result takes the place of the first operand.
// The machine writes those operations itself whose rule has no text.
type rule string

func (r rule) tied() bool { return strings.HasPrefix(string(r), "=") }

// inMemory returns the operand that may be in memory, or -1.
func (r rule) inMemory() int {
	return slices.IndexFunc([]string{"%A", "%B", "%C"}, func(s string) bool { return strings.Contains(string(r), s) })
}

// A machine writes what differs between architectures.
type machine interface {
	enter(frame int)
	leave()
	move(to, from location)
	apply(r rule, n *lane.Node, o operands) // o.args has a register for each, unless r allows otherwise
	foldable(n *lane.Node) bool             // the load n can be the operand of another instruction

	pointerRegisters() int
	point(s *ssa.Stream) // sets the register of s, or with nil that of the lanes' addresses
	offset(register int, terms []ssa.Term)
	skipUnless(lanes int, label string) // so many turns are left
	repeat(lanes int, label string)     // after a step
	resetCounter(loop *ssa.Loop)
	count(loop *ssa.Loop, label string) // after a turn of an inner loop
	spend(work int, label string)       // jumps if the budget is used up
	yield()                             // keeps only the frame and the turn
}

type operands struct {
	args         []location
	result, temp int
}

// A Kernel is a compiled loop for one target.
type Kernel struct {
	*Target
	*lane.Program
	Least, Step int // the turns of the smallest and of the largest step, times Parts
	Work        int // instructions for one turn, about
}

// Compile chooses the order and the groups for k. It returns nil if t cannot run it.
func Compile(k *ssa.Kernel, b *ssa.Builder, known int, t *Target) *Kernel {
	g := lane.Lower(k, b, known, t)
	if g == nil {
		return nil
	}
	best := func(groups int) (best *lane.Program, cost int) {
		for _, order := range lane.Orders {
			p := g.Schedule(order, groups)
			// The source's order wins a near tie, since it has the parallelism that its author saw.
			if c := newFunction(t, p, nil, "", nil).write().work; best == nil || c < cost-cost/32 {
				best, cost = p, c
			}
		}
		return best, cost
	}
	fewest := g.FewestGroups()
	p, cost := best(fewest)
	work, latency, inner := g.Shape()
	const shortBody, tinyBody, maxWork = 40, 12, 3000
	wanted := (latency*t.overlap + work/2) / max(work, 1)
	if !inner && work <= shortBody { // the core overlaps the steps; groups only save on counting them
		if wanted = 2; work <= tinyBody {
			wanted = 4
		}
	}
	for groups := 2 * fewest; groups <= min(wanted, 4) && int64(groups*g.Lanes()) <= k.MaxStep && groups*work <= maxWork; groups *= 2 {
		q, c := best(groups)
		if 4*c*p.Groups > 5*cost*groups { // it spills too much
			break
		}
		p, cost = q, c
	}
	return &Kernel{t, p, fewest * g.Lanes(), p.Groups * g.Lanes(), cost/(p.Groups*g.Lanes()) + 1}
}

// Uses reports whether k has the operation.
func (k *Kernel) Uses(op lane.Op) bool {
	return slices.ContainsFunc(k.Nodes, func(n *lane.Node) bool { return n.Op == op })
}

// Text returns k as the function name. line gives a position's line of source.
func (k *Kernel) Text(name string, args *Args, line func(token.Pos) string) string {
	f := newFunction(k.Target, k.Program, args, name, line).write()
	body := f.out.String() + f.cold.String()
	f.out.Reset()
	fmt.Fprintf(&f.out, "// func %s(a *args, from, to int64) int64\n//\n// %d lanes of %d bits, in groups of %d.\n", name, k.Step, k.Bits, k.Lanes())
	f.enter(f.frame)
	f.out.WriteString(body)
	for i, data := range f.constants {
		for at := 0; at < len(data); at += ssa.BlockBytes {
			if at == 0 && i == 0 {
				f.out.WriteString("\n")
			}
			macro := fmt.Sprint("REPEAT", k.bytes*ssa.BlockBytes/len(data))
			fmt.Fprintf(&f.out, "%s(%s, %d, %#016x, %#016x)\n", macro, f.table(), i*k.bytes+at, binary.LittleEndian.Uint64([]byte(data[at:])), binary.LittleEndian.Uint64([]byte(data[at+8:])))
		}
	}
	if len(f.constants) > 0 {
		fmt.Fprintf(&f.out, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", f.table(), len(f.constants)*k.bytes)
	}
	return f.out.String()
}

// Preamble is what a file of kernels starts with.
const Preamble = `#include "funcdata.h"
#include "textflag.h"

#define REPEAT16(name, at, lo, hi) DATA name<>+(at)(SB)/8, $lo; DATA name<>+(at+8)(SB)/8, $hi
#define REPEAT32(name, at, lo, hi) REPEAT16(name, at, lo, hi); REPEAT16(name, at+16, lo, hi)
#define REPEAT64(name, at, lo, hi) REPEAT32(name, at, lo, hi); REPEAT32(name, at+32, lo, hi)
`

// Yield is a function whose frame is so large that it checks the stack, which is where a goroutine is stopped.
const Yield = `TEXT yield<>(SB), 0, $256-0
	NO_LOCAL_POINTERS
	RET
`

// Getter returns a function that returns a variable of one byte.
func Getter(arch, name, variable string) string {
	load, register := "MOVBLZX", "AX"
	if arch == "arm64" {
		load, register = "MOVBU", "R0"
	}
	return fmt.Sprintf("TEXT ·%s(SB), NOSPLIT, $0-1\n\t%s ·%s(SB), %s\n\tMOVB %[4]s, ret+0(FP)\n\tRET\n", name, load, variable, register)
}
