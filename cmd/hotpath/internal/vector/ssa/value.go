// Package ssa is one turn of a marked loop as a graph of values, with no branches.
//
// Every value is 64 bits. An integer is extended as its type says, a float is its
// bits, and a boolean is 0 or -1. Wrapping to a narrower type is an operation of
// its own, which is dropped where the operand's range shows that it changes nothing.
package ssa

import (
	"fmt"
	"go/token"
	"slices"
)

// An Op is what a Value computes.
type Op uint8

// The operations. Those from FAdd on work on floats of Bits bits.
const (
	Const   Op = iota // N
	Input             // Text, a Go expression that the guard evaluates
	Output            // result N of the kernel, or for Done the turns that it made
	Local             // the address of a variable that exists only here
	Counter           // the turns that Loop has made so far
	Phi               // Args[0] in the first turn of Loop, and then Next
	After             // what the Phi Args[0] holds when its loop has ended
	Load              // Bits bits at the address Args[0], unsigned
	Lookup            // Bits bits at the offset Args[0] in the N bytes at Args[1], or else in Text

	Add
	Sub
	Mul
	Div // unsigned, by the constant N
	Quo // signed; only the guard computes this and QuoU
	QuoU
	And
	Or
	Xor
	Shl // a count is from 0 to 64
	Shr
	Sar
	Rol  // the low Bits bits, by the constant N
	Ext  // the low Bits bits, unsigned
	SExt // the same, signed
	Pop  // the number of ones
	Min
	Max
	MinU
	MaxU
	Eq
	Lt
	LtU
	Select // Args[1] if Args[0], or else Args[2]

	FAdd
	FSub
	FMul
	FDiv
	FMin
	FMax
	FSqrt
	FMA
	FRound // N is a Rounding
	FEq
	FLt
	FLe
	FResize // from the other size of float
	FFrom32 // an int32 as a float32
	FTo32   // a float32 that is in range as an int32
)

// The roundings of FRound, as x86 numbers them.
const (
	ToEven = iota
	Floor
	Ceil
	Trunc
)

// Done is the N of the Output that counts turns.
const Done = -1

// A Value is computed once in a turn. Equal values are the same Value.
type Value struct {
	ID   int // in the order of the source
	Op   Op
	Args []*Value
	N    int64
	Bits int
	Text string
	Next *Value
	Pos  token.Pos // of the statement that first asked for it

	Range
	Loop    *Loop // the innermost in which it changes; nil if it never does
	Scalar  bool  // the guard can compute it, given the counters
	Pointer bool
	Header  bool // a pointer, length or capacity in memory, which no kernel writes
}

// Uniform reports whether the guard can compute v once for all turns.
func (v *Value) Uniform() bool { return v.Scalar && v.Loop == nil }

// Is reports whether v is the constant n.
func (v *Value) Is(n int64) bool { return v.Op == Const && v.N == n }

// ConstOperand returns the second operand of v, if v is an op and that is a constant.
func (v *Value) ConstOperand(op Op) (n int64, ok bool) {
	if v.Op != op || v.Args[1].Op != Const {
		return 0, false
	}
	return v.Args[1].N, true
}

// Walk calls visit once for each value that v needs and that is not in seen, v
// first. It goes no further where visit returns false.
func (v *Value) Walk(seen map[*Value]bool, visit func(*Value) bool) {
	if v == nil || seen[v] {
		return
	}
	if seen[v] = true; visit(v) {
		for _, arg := range v.Args {
			arg.Walk(seen, visit)
		}
		v.Next.Walk(seen, visit)
	}
}

// Has reports whether match holds for v or anything that it needs.
func (v *Value) Has(match func(*Value) bool) (found bool) {
	v.Walk(map[*Value]bool{}, func(w *Value) bool {
		found = found || match(w)
		return !found
	})
	return found
}

// A Loop is the marked loop, or one within it that makes the same number of turns,
// and at least one, in every lane.
type Loop struct {
	Parent  *Loop
	Depth   int // 1 for the marked loop
	Pos     token.Pos
	Counter *Value
	Count   *Value // of an inner loop
	Effects []Effect
}

// Within reports whether l is outer, or is nested in it.
func (l *Loop) Within(outer *Loop) bool {
	for l != nil && l != outer {
		l = l.Parent
	}
	return l == outer
}

// Stops reports whether l, or a loop in it, may hand a step back for what it finds in the data.
func (l *Loop) Stops() bool {
	return slices.ContainsFunc(l.Effects, func(e Effect) bool { return e.Loop == nil && e.Addr == nil || e.Loop != nil && e.Loop.Stops() })
}

// An Effect is an inner loop if it has one, or else a store if it has an address.
// Otherwise the kernel stops before the step in which Mask holds for any lane, and
// leaves that to the plain loop. Stores come last in their loop.
type Effect struct {
	Loop      *Loop
	Addr, Val *Value
	Size      int64
	Mask      *Value
	Pos       token.Pos
}

// A Check must be from 0 up to CheckLimit in every turn that a kernel makes. A
// boolean therefore must be false.
type Check struct {
	*Value
	At token.Pos
}

// With these limits, no sum of a checked value and the counters' multiples overflows.
const (
	CheckLimit = 1 << 60
	MaxTurns   = 1 << 36
	MaxStep    = 1 << 21
)

// A Reduction combines Of over all turns. Its result is an Output.
type Reduction struct {
	Op   Op
	Of   *Value
	Bits int // of the variable

	// Start has what floats begin with. Several are partial sums, which take turns,
	// and are as many Outputs.
	Start  []*Value
	Output int
}

// A Kernel is a marked loop.
type Kernel struct {
	Loop       *Loop
	Checks     []Check // in an order in which none reads memory that a later one protects
	Reductions []*Reduction
	Outputs    int
	Results    []*Value // what the guard computes when the kernel has returned
	Final      []Effect // the stores that it then makes

	// Objects says what each pointer that the guard is given points to.
	Objects map[*Value]Object

	// Stale has the loads that follow a store which the kernel makes after them.
	Stale map[[2]Cell]bool

	// Parts is the number of lanes that one turn takes. Siblings are what the lanes
	// after a turn's first add to their partial sums.
	Parts    int
	Siblings []*Value

	Memory
}

// An Object is a slice's elements or a variable.
type Object struct {
	Bytes   *Value
	Element int64
	Frozen  bool // nothing writes to it
}

// A Cell is a variable or element that has a basic type.
type Cell struct {
	Base         *Value
	Offset, Size int64
}

// A Refusal says why a loop cannot be compiled. It is thrown as a panic.
type Refusal struct {
	Pos           token.Pos
	Cause, Change string
}

func (r *Refusal) Error() string { return r.Cause + "; " + r.Change }

// Refuse gives up the loop.
func Refuse(pos token.Pos, change, format string, args ...any) {
	panic(&Refusal{pos, fmt.Sprintf(format, args...), change})
}

// Try returns the Refusal that run throws, if any.
func Try(run func()) (r *Refusal) {
	defer func() {
		if cause := recover(); cause != nil {
			if r, _ = cause.(*Refusal); r == nil {
				panic(cause)
			}
		}
	}()
	run()
	return nil
}
