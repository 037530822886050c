package md5

import "github.com/hotpath/hotpath/internal/lanes"

// The batch files are the driver of every hash: dev/gen derives the other
// packages' from these. docs/development.md lists what they ask of a hash.

// A batch is the lanes of one batch call.
type batch struct {
	lanes.Plan
	h      [maxLanes]state
	staged [maxLanes]trailer
	out    [maxLanes]int // where a finishing lane's sum goes
}

// step compresses some blocks in every lane, and returns how many.
func (b *batch) step(shape lanes.Shape, inputs [][]byte) (blocks int) {
	blocks = b.Step()
	var src [maxLanes]*byte
	for lane := range b.h[:b.Len] {
		run := &b.Runs[lane]
		p := b.staged[lane][:]
		if !run.Staged {
			p = inputs[run.Job]
		}
		if b.Len < shape.Least {
			compress(&b.h[lane], p[run.Offset:][:blocks*BlockSize])
		}
		src[lane] = &p[run.Offset]
	}
	if b.Len >= shape.Least {
		compressLanes(b.h[:], src[:], b.Len, blocks)
	}
	return blocks
}

func (b *batch) remove(lane int) {
	if b.Remove(lane) {
		b.h[lane], b.staged[lane], b.out[lane] = b.h[b.Len], b.staged[b.Len], b.out[b.Len]
	}
}

// start gives a lane its first run for p, which follows what d holds and brings
// it to a block that may be compressed. That is a head, the block that p
// completes in d's buffer, or if the buffer is empty the body of p.
func (b *batch) start(lane, job int, d *Digest, p []byte) {
	buffered := len(d.pending())
	if buffered == 0 {
		b.Runs[lane] = body(job, p, 0)
		return
	}
	head := (*[BlockSize]byte)(b.staged[lane][:])
	*head = d.buf
	copy(head[buffered:], p)
	b.Runs[lane] = lanes.Run{Job: job, Blocks: 1, Staged: true}
}

// body returns the run, perhaps empty, of the blocks of p[offset:] that can be
// compressed where they lie.
func body(job int, p []byte, offset int) lanes.Run {
	return lanes.Run{Job: job, Offset: offset, Blocks: leadingBlocks(len(p)-offset) / BlockSize}
}

// bodyEnded is called when a head or a body has ended. It goes on from the one
// to the other, and reports whether only p[run.Offset:] is left.
func bodyEnded(run *lanes.Run, d *Digest, p []byte) bool {
	if run.Staged {
		*run = body(run.Job, p, BlockSize-len(d.pending()))
	}
	return run.Blocks == 0
}
