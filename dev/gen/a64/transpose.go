package a64

// In memory each lane has a row of words; in registers each word has a lane of
// its own. A square of 16-byte chunks, one from each lane, is transposed at a time.

// A Vector emits operations on registers that hold one word for each lane.
type Vector struct {
	*Asm
	Word int // bytes in a word: 4 or 8
}

// Lanes returns the number of words in a register.
func (v Vector) Lanes() int { return 16 / v.Word }

// Words returns the arrangement of a register's words.
func (v Vector) Words() string {
	if v.Word == 4 {
		return "S4"
	}
	return "D2"
}

// Add sets dst to x + y.
func (v Vector) Add(x, y, dst V) { v.Vec("VADD", v.Words(), x, y, dst) }

// Xor sets dst to x ^ y.
func (v Vector) Xor(x, y, dst V) { v.Vec("VEOR", "B16", x, y, dst) }

// Load loads a register.
func (v Vector) Load(src string, dst V) { v.Op("FMOVQ", src, dst.F()) }

// Store stores a register.
func (v Vector) Store(src V, dst string) { v.Op("FMOVQ", src.F(), dst) }

// BroadcastNext loads the word at p into every lane, and advances p past it.
func (v Vector) BroadcastNext(p R, dst V) { v.Op("VLD1R.P", p.At(v.Word), List(v.Words(), dst)) }

// SwapBytes reverses the bytes of each word.
func (v Vector) SwapBytes(r V) {
	if v.Word == 4 {
		v.Vec("VREV32", "B16", r, r)
	} else {
		v.Vec("VREV64", "B16", r, r)
	}
}

// A Row gives the address of a byte in a lane's row.
type Row func(lane, offset int) string

// Gather loads the first size bytes of every row, and hands use each word's
// register. It needs 8 scratch registers.
func (v Vector) Gather(row Row, size int, scratch []V, use func(word int, r V)) {
	for at := 0; at < size; at += 16 {
		for lane, r := range scratch[:v.Lanes()] {
			v.Load(row(lane, at), r)
		}
		for i, r := range v.transpose(scratch) {
			use(at/v.Word+i, r)
		}
	}
}

// Scatter stores the first size bytes of every row, from the words at the
// addresses that word gives. It needs 8 scratch registers.
func (v Vector) Scatter(row Row, size int, scratch []V, word func(i int) string) {
	for at := 0; at < size; at += 16 {
		for i, r := range scratch[:v.Lanes()] {
			v.Load(word(at/v.Word+i), r)
		}
		for lane, r := range v.transpose(scratch) {
			v.Store(r, row(lane, at))
		}
	}
}

// transpose transposes the square in the first of regs, and returns where it is then.
func (v Vector) transpose(regs []V) []V {
	zip := func(arrangement string, x, y, lows, highs int) {
		v.Vec("VZIP1", arrangement, regs[y], regs[x], regs[lows])
		v.Vec("VZIP2", arrangement, regs[y], regs[x], regs[highs])
	}
	if v.Word == 8 {
		zip("D2", 0, 1, 2, 3)
		return regs[2:4]
	}
	zip("S4", 0, 1, 4, 5)
	zip("S4", 2, 3, 6, 7)
	zip("D2", 4, 6, 0, 1)
	zip("D2", 5, 7, 2, 3)
	return regs[:4]
}

// Range returns count vector registers, from first on.
func Range(first V, count int) []V {
	regs := make([]V, count)
	for i := range regs {
		regs[i] = first + V(i)
	}
	return regs
}
