// Package lane turns a kernel's values into operations on whole registers, and puts those in order.
//
// All lanes of a kernel have one width, the cheapest in which its results are exact.
// A value may be wrong in the bits that nothing needs. What a target lacks is built
// from what it has.
package lane

import (
	"go/token"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/ssa"
)

// An Op is an operation on lanes of Bits bits. Those that ignore lanes have a Bits of 0.
type Op uint8

// The operations.
const (
	Const Op = iota // Data, repeated
	Input           // Value, from the guard, in every lane
	Table           // block Imm of the table that Value looks up, in every block
	Count           // the counter of Loop, shifted right by Imm, in every lane
	Sum             // accumulator Imm, which has a register of its own
	Parts           // register Imm of the partial sums that start at the output Value.N
	Phi
	After // what Of holds when its loop has ended

	Load     // a whole register
	LoadWide // Size bytes for each lane, extended with zeros
	Splat    // Size bytes, repeated
	Rows     // Size bytes for each block, from the address of that block's lane Lane

	Add
	Mul // the low half
	MulHigh
	MulEven  // of the low 32 bits of 64
	MulPairs // the sum of the products of the signed 16-bit halves of 32
	And
	Or
	Xor
	Eq
	Min
	MinU
	Max
	MaxU
	FAdd
	FMul
	FEq

	Sub // from here on, the operands cannot change places
	AndNot
	Ternary // Imm is a truth table, whose index has Args[0] as its highest bit
	Select
	Shl // by Imm
	Shr
	Sar
	Rol
	ShlBy // by Args[1], from 0 to 64
	ShrBy
	SarBy
	Gt
	GtU
	Pop
	SumPairs     // of unsigned lanes, in lanes twice as wide
	SumBytes     // in lanes of 64 bits
	Shuffle      // the bytes of each block by Args[1], which is below 16, or 0x80 for a zero
	ShuffleWords // the 32-bit words of each block, by two bits of Imm for each
	ZipLow       // within blocks
	ZipHigh
	Down // the Imm bytes from byte Imm on, at the start
	FSub
	FDiv
	FMin
	FMax
	FLess // Args[0] if that is less, or else Args[1]
	FSqrt
	FMA // Args[0] + Args[1]*Args[2]
	FRound
	FLt
	FLe
	FResize // a float32 lies in the low half of its lane
	FFrom32
	FTo32

	Store // from here on, they are done for their effect
	StoreIf
	StoreNarrow // Size bytes of each lane
	StoreNarrowIf
	StoreRows
	StoreLanes // Size bytes of each lane, one by one; if there is an Args[1], where that holds
	Stop       // if any lane holds
	SetSum
	SetParts
	Result // the first lane as output Imm
	Begin  // of Loop
	End
)

// Commutes reports whether the operands of op can change places.
func (op Op) Commutes() bool { return Add <= op && op < Sub }

// Loads reports whether op reads the loop's memory.
func (op Op) Loads() bool { return Load <= op && op <= Rows }

// Stores reports whether op writes the loop's memory.
func (op Op) Stores() bool { return Store <= op && op <= StoreLanes }

// Effect reports whether op has no result.
func (op Op) Effect() bool { return op >= Store }

// A Target is a kind of vector unit.
type Target interface {
	Bytes() int // of a register
	Registers() int
	Overlap() int // how many operations a fast core of this kind has under way at once
	Has(op Op, bits int) bool
}

// An Address is where in a stream a node loads or stores.
type Address struct {
	Stream *ssa.Stream
	Lane   int // of the step
	Offset int64
	Size   int64
}

// A Node is an operation.
type Node struct {
	Op     Op
	Bits   int
	Args   []*Node
	Imm    int64
	Data   string
	Value  *ssa.Value
	Signed bool // of a Result
	Address

	Loop *ssa.Loop // that it is in, or begins or ends; nil before the first step
	Pos  token.Pos

	Next *Node   // of a Phi
	Of   *Node   // of an After
	Phis []*Node // of a Begin or End

	id, order int
	shared    bool // all groups of a step have the same
	serial    bool // it needs an accumulator, which groups may have in common
}

type nodeKey struct {
	op    Op
	bits  int
	args  [3]*Node
	imm   int64
	data  string
	value *ssa.Value
	loop  *ssa.Loop
	Address
}

// A Graph is a kernel for one target, in lanes of one width.
type Graph struct {
	*ssa.Kernel
	Target
	Bits int

	builder *ssa.Builder
	known   int // how many values the source has given
	order   int
	pos     token.Pos
	count   int

	nodes   map[nodeKey]*Node
	lowered map[demand]*Node
	origins map[*ssa.Value]*[8]origin
	phis    map[*ssa.Value]*Node
	effects map[*ssa.Loop][]*Node
	begins  map[*ssa.Loop]*Node
	sums    []*accumulator
}

// Lanes returns the number of them in a register.
func (g *Graph) Lanes() int { return g.Bytes() / g.width() }

// width is that of a lane in bytes.
func (g *Graph) width() int { return g.Bits / 8 }

// fresh returns n as a node that equals no other.
func (g *Graph) fresh(n Node) *Node {
	g.count++
	n.id, n.order, n.Pos = g.count, g.order, g.pos
	n.shared = n.Op != Phi && n.Op != After && n.Op != Sum && !n.Op.Effect() && (n.Stream == nil || n.Op == Splat) && (n.Op != Count || n.Loop.Depth > 1)
	n.serial = n.Op == Sum || n.Op == SetSum
	for _, arg := range n.Args {
		n.shared, n.serial = n.shared && arg.shared, n.serial || arg.serial
		if n.Loop == nil || arg.Loop != nil && arg.Loop.Depth > n.Loop.Depth {
			n.Loop = arg.Loop
		}
	}
	return &n
}

func (g *Graph) make(n Node) *Node {
	if n.Op.Commutes() && n.Args[0].Loop == nil && n.Args[1].Loop != nil {
		n.Args = []*Node{n.Args[1], n.Args[0]}
	}
	k := nodeKey{n.Op, n.Bits, [3]*Node{}, n.Imm, n.Data, n.Value, n.Loop, n.Address}
	if copy(k.args[:], n.Args); g.nodes[k] == nil {
		g.nodes[k] = g.fresh(n)
	}
	return g.nodes[k]
}

func (g *Graph) node(op Op, bits int, args ...*Node) *Node {
	return g.make(Node{Op: op, Bits: bits, Args: args})
}

// bytes returns the constant that has these bytes over and over.
func (g *Graph) bytes(data []byte) *Node {
	data = slices.Repeat(data, max(ssa.BlockBytes/len(data), 1))
	return g.make(Node{Op: Const, Data: string(data)})
}

// constant returns the low bits of n in every lane of so many bits.
func (g *Graph) constant(bits int, n int64) *Node {
	data := make([]byte, bits/8)
	for i := range data {
		data[i] = byte(n >> (8 * i))
	}
	return g.bytes(data)
}

// is reports whether n is the constant that has only this byte.
func (n *Node) is(b byte) bool {
	return n.Op == Const && !slices.ContainsFunc([]byte(n.Data), func(c byte) bool { return c != b })
}
