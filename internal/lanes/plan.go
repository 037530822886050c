// Package lanes plans how a batch of independent jobs shares the lanes of a
// vector kernel.
//
// A job passes through its lane as a few runs of consecutive blocks: some read
// straight from its input, and some staged, that is, assembled in scratch space
// that belongs to the lane. A batch call repeats three moves: fill the free
// lanes, run a kernel until the shortest run ends, and give each lane whose run
// has ended its next run or remove it. Lanes in use are always the first Len,
// so a plan that empties fits ever narrower kernels.
//
// A plan holds indexes and no pointers, and calls nothing back. Either would
// make the caller's buffers escape to the heap.
package lanes

// Max is the width of the widest kernel.
const Max = 64

// MaxStep bounds the blocks that one kernel call takes from each lane.
// Assembly cannot be preempted, and this many take at most about 100 µs.
const MaxStep = 128

// A Run is what a lane does next.
type Run struct {
	Job    int  // index in the batch
	Offset int  // of the next block, in bytes
	Blocks int  // left; at least 1 while a kernel runs
	Staged bool // Offset is in the lane's scratch space, not the job's input
	Last   bool // the run ends the job's message
}

// Advance moves past n blocks, and reports whether that ended the run.
func (r *Run) Advance(n, blockSize int) (ended bool) {
	r.Offset += n * blockSize
	r.Blocks -= n
	return r.Blocks == 0
}

// A Plan assigns runs to lanes. The zero value has every lane free.
type Plan struct {
	Len  int
	Runs [Max]Run

	warmed int // the inputs before this one have been touched
}

// Add takes the first free lane and returns it. The caller sets its run.
func (p *Plan) Add() (lane int) {
	p.Len++
	return p.Len - 1
}

// Warm is called before job next starts. Now and then it touches the coming short inputs.
func (p *Plan) Warm(inputs [][]byte, next int) {
	if next >= p.warmed {
		p.warm(inputs, next)
	}
}

//go:noinline
func (p *Plan) warm(inputs [][]byte, next int) {
	const longestStaged = 128 // a kernel reads the longer ones first
	p.warmed = min(next+Max, len(inputs))
	Touch(inputs[next:p.warmed], longestStaged)
}

// Touch reads both ends of each input of up to longest bytes in one tight loop,
// where their cache misses overlap; in the long code that stages a job, each
// would wait alone. The result only keeps the compiler from dropping the loads.
//
//go:noinline
func Touch(inputs [][]byte, longest int) (touched byte) {
	for _, input := range inputs {
		if len(input) > 0 && len(input) <= longest {
			touched |= input[0] | input[len(input)-1]
		}
	}
	return touched
}

// Step returns how many blocks the next kernel call takes from every lane.
func (p *Plan) Step() int {
	n := MaxStep
	for i := range p.Runs[:p.Len] {
		n = min(n, p.Runs[i].Blocks)
	}
	return n
}

// Remove frees lane. If that leaves a gap, the run in what is now lane p.Len
// moves into it, and the caller must move that lane's state likewise. Visiting
// lanes from the last to the first therefore sees each run once, and moves
// nothing when all end together.
func (p *Plan) Remove(lane int) (moved bool) {
	p.Len--
	if lane == p.Len {
		return false
	}
	p.Runs[lane] = p.Runs[p.Len]
	return true
}
