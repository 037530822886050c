package asm

import (
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// The frame is aligned. It starts with room to take a register apart, and then has scalars and spills.
const (
	scratchAt  = 0
	budgetAt   = 128
	turnAt     = 136 // while the kernel yields
	countersAt = 144
	alignment  = 64
)

// A function is a kernel that is being written.
type function struct {
	*Target
	machine
	allocator
	program *lane.Program
	args    *Args
	name    string
	line    func(token.Pos) string

	out, cold strings.Builder
	lastLine  string
	labels    int
	stop      string // where a step that cannot be made goes
	yields    bool
	frame     int
	constants []string

	// pointers and offsets have what is kept in the machine's pointer registers, in that order.
	pointers []*ssa.Stream
	offsets  [][]ssa.Term

	instructions int
	work         int // of a step of the first loop, with each inner loop's turns
}

func newFunction(t *Target, p *lane.Program, args *Args, name string, line func(token.Pos) string) *function {
	if args == nil {
		args = ArgsOf(p.Kernel, []*Kernel{{Program: p}})
	}
	f := &function{Target: t, program: p, args: args, name: name, line: line}
	f.machine = t.machine(f)
	f.frame = (countersAt + 8*len(p.Loop.Loops()) + alignment - 1) &^ (alignment - 1)
	room := f.pointerRegisters()
	if len(args.Indirect) > 0 {
		f.pointers = append(f.pointers, nil)
	}
	for _, s := range p.Streams {
		if s.InKernel && len(s.Inner) > 0 && f.offsetRegister(s) < 0 && len(f.offsets) < room/2 {
			f.offsets = append(f.offsets, s.Inner)
		}
	}
	f.pointers = append(f.pointers, args.Direct...)
	f.pointers = f.pointers[:min(len(f.pointers), room-len(f.offsets))]
	return f
}

// offsetRegister returns the one that holds how far the inner loops have moved s, or -1.
func (f *function) offsetRegister(s *ssa.Stream) int {
	if i := slices.IndexFunc(f.offsets, func(terms []ssa.Term) bool { return slices.Equal(terms, s.Inner) }); i >= 0 {
		return f.pointerRegisters() - 1 - i
	}
	return -1
}

func (f *function) counterAt(loop *ssa.Loop) int {
	return countersAt + 8*slices.Index(f.program.Loop.Loops(), loop)
}

// stride returns how far the register of s moves with each lane.
func (f *function) stride(s *ssa.Stream) int64 {
	if s == nil {
		return 8
	}
	return f.program.Stride(s)
}

// displacement returns how far from the pointer of its stream, or lane, an access lies.
func (f *function) displacement(at lane.Address, lane int) int64 {
	return at.Offset - at.Stream.Lo + int64(at.Lane+lane)*f.stride(at.Stream)
}

func (f *function) emit(format string, args ...any) {
	f.instructions++
	if f.line != nil {
		fmt.Fprintf(&f.out, "\t"+format+"\n", args...)
	}
}

func (f *function) newLabel(name string) string {
	f.labels++
	return fmt.Sprint(name, f.labels)
}

func (f *function) label(name string) { fmt.Fprintf(&f.out, "\n%s:\n", name) }

func (f *function) comment(pos token.Pos) {
	if f.line == nil {
		return
	} else if line := f.line(pos); line != "" && line != f.lastLine {
		f.lastLine = line
		fmt.Fprintf(&f.out, "\t// %s\n", line)
	}
}

func (f *function) table() string { return f.name + "_constants" }

// constant returns the offset of a constant in the table.
func (f *function) constant(data string) int {
	i := slices.Index(f.constants, data)
	if i < 0 {
		i, f.constants = len(f.constants), append(f.constants, data)
	}
	return i * f.bytes
}

// write writes the body.
func (f *function) write() *function {
	f.startAllocation()
	for _, s := range f.pointers {
		f.point(s)
	}
	var open []*openLoop
	for i, n := range f.program.Nodes {
		switch f.at = i; n.Op {
		case lane.Begin:
			open = append(open, f.begin(n))
		case lane.End:
			f.end(n, open)
			open = open[:len(open)-1]
		default:
			f.instruction(n)
		}
		f.release(n)
	}
	f.leave()
	return f
}

type openLoop struct {
	top          string
	head         map[*lane.Node]location
	instructions int // before it
	extra        int // what its inner loops do in their later turns
}

func (f *function) begin(n *lane.Node) *openLoop {
	l := &openLoop{top: f.newLabel("loop")}
	f.comment(n.Loop.Pos)
	if n.Loop.Depth == 1 {
		f.spillAll() // the loop may be skipped, or left in the middle
		f.stop = f.newLabel("rest")
		f.skipUnless(int(n.Imm), f.stop)
	} else {
		f.resetCounter(n.Loop)
	}
	l.head = f.enterLoop(n)
	f.label(l.top)
	l.instructions = f.instructions
	for _, s := range f.offsets {
		if slices.ContainsFunc(s, func(t ssa.Term) bool { return t.Loop == n.Loop }) {
			f.offset(f.offsetRegister(&ssa.Stream{Inner: s}), s)
		}
	}
	return l
}

func (f *function) end(n *lane.Node, open []*openLoop) {
	l := open[len(open)-1]
	f.closeLoop(n, l.head)
	work := f.instructions - l.instructions + l.extra
	if n.Loop.Depth == 1 {
		f.repeat(int(n.Imm), l.top)
		f.label(f.stop)
		f.forgetRegisters()
		if f.work == 0 {
			f.work = work
		}
		return
	}
	const guess = 4 // turns, for the choice of a schedule
	turns := int64(guess)
	if count := n.Loop.Count; count.Op == ssa.Const && count.N*int64(work) <= Budget/8 {
		turns = count.N
	} else {
		f.mayYield(work, l.head)
	}
	open[len(open)-2].extra += work*int(turns) - (f.instructions - l.instructions)
	f.count(n.Loop, l.top)
}

// mayYield lets the goroutine be stopped here, once in a Budget.
func (f *function) mayYield(work int, head map[*lane.Node]location) {
	away, back := f.newLabel("yield"), f.newLabel("resume")
	f.yields = true
	f.spend(work, away)
	f.label(back)
	hot, instructions := f.out.String(), f.instructions
	f.out.Reset()
	f.label(away)
	var saved [][2]location
	live := slices.Collect(maps.Values(head))
	for r := range f.registers {
		if register := (location{kind: inRegister, at: r}); r >= f.general() || slices.Contains(live, register) {
			slot := location{kind: inFrame, at: f.frame} // the free ones may have what the next turn needs
			saved, f.frame = append(saved, [2]location{register, slot}), f.frame+f.bytes
			f.move(slot, register)
		}
	}
	f.yield()
	for _, s := range f.pointers {
		f.point(s)
	}
	for _, s := range f.offsets {
		f.offset(f.offsetRegister(&ssa.Stream{Inner: s}), s)
	}
	for _, pair := range saved {
		f.move(pair[0], pair[1])
		f.freeSlots = append(f.freeSlots, pair[1].at)
	}
	f.emit("JMP %s", back)
	f.cold.WriteString(f.out.String())
	f.out.Reset()
	f.out.WriteString(hot)
	f.instructions = instructions
}
