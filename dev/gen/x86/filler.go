package x86

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
)

// A Filler is straight-line code that a kernel deals out between the steps of
// its rounds. There it uses slots that the rounds leave idle, and its cache
// misses overlap their work; in one burst it would stall them.
type Filler struct {
	asm           *Asm
	code          []*ir.Instruction
	shares, dealt int
}

// Filler records what body emits, to be dealt in the given number of shares.
func (a *Asm) Filler(shares int, body func()) *Filler {
	defer func() { a.Context = a.file }()
	a.Context = build.NewContext()
	a.Function("filler")
	body()
	file, err := a.Result()
	if err != nil {
		panic(err)
	}
	return &Filler{asm: a, code: file.Functions()[0].Instructions(), shares: shares}
}

// Deal emits the next share.
func (f *Filler) Deal() {
	f.dealt++
	for _, instruction := range f.code[len(f.code)*(f.dealt-1)/f.shares : len(f.code)*f.dealt/f.shares] {
		f.asm.Instruction(instruction)
	}
}
