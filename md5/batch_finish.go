package md5

import (
	"slices"

	"github.com/hotpath/hotpath/internal/lanes"
)

// FinishMany appends to dst, for each i in order, the sum of what ds[i] holds
// followed by tails[i], and returns the result. If tails is nil, nothing
// follows. It runs in vector lanes as [WriteMany] does, and is much faster than
// that call followed by a Sum of each digest.
//
// No digest changes, so one may appear more than once, and goroutines may share
// them. Each sum is as long as its digest's Size. Tails may share memory with
// each other, and a sum with its own tail alone. FinishMany allocates only if
// dst lacks the capacity.
//
// It panics, before it writes anything, if a digest is nil, or if tails is not
// nil and differs from ds in length.
//
//hotpath:noescape
func FinishMany(dst []byte, ds []*Digest, tails [][]byte) []byte {
	if tails != nil && len(tails) != len(ds) {
		panic("md5: FinishMany needs as many tails as digests, or nil")
	}
	size := 0
	for _, d := range ds {
		if d == nil {
			panic("md5: FinishMany with a nil digest")
		}
		d.checkIntact()
		size += d.Size()
	}
	dst, out := extend(dst, size)
	if tails != nil {
		finish(out, ds, tails)
		return dst
	}
	for len(ds) > 0 {
		n := min(len(ds), len(noTails))
		out, ds = out[finish(out, ds[:n], noTails[:n]):], ds[n:]
	}
	return dst
}

// noTails is only read. Its length is a multiple of every kernel's width.
var noTails [192][]byte

// extend lengthens b by n bytes, and returns it and those. It does not clear
// them, because a message may still be there.
func extend(b []byte, n int) (whole, added []byte) {
	whole = slices.Grow(b, n)[:len(b)+n]
	return whole, whole[len(b):]
}

// prefixOf returns the digest that a job continues. If there is one, it serves all jobs.
func prefixOf(ds []*Digest, job int) *Digest { return ds[min(job, len(ds)-1)] }

// finish writes to out the sum of each message after its prefix, and returns their size.
//
//hotpath:noalloc
//hotpath:noescape
func finish(out []byte, ds []*Digest, msgs [][]byte) (size int) {
	shape := lanes.MD5.Shape()
	if len(msgs) >= shape.Least {
		var done int
		done, size = finishInLockstep(shape, out, ds, msgs)
		if msgs = msgs[done:]; len(ds) > 1 {
			ds = ds[done:]
		}
		if shape.Pays(msgs) {
			return size + finishInLanes(shape, out[size:], ds, msgs)
		}
	}
	for job, msg := range msgs {
		d := prefixOf(ds, job)
		d.sumWith(out[size:][:d.Size()], msg)
		size += d.Size()
	}
	return size
}

// finishInLanes gives each message a head, a body and a trailer. One that fits
// in the trailer has nothing else.
func finishInLanes(shape lanes.Shape, out []byte, ds []*Digest, msgs [][]byte) (size int) {
	var b batch
	for next := 0; next < len(msgs) || b.Len > 0; {
		for ; next < len(msgs) && b.Len < shape.Width; next++ {
			b.Warm(msgs, next)
			lane, d, msg := b.Add(), prefixOf(ds, next), msgs[next]
			b.h[lane], b.out[lane] = d.state(), size
			size += d.Size()
			if pending := d.pending(); len(msg) <= maxRest-len(pending) {
				b.startTrailer(lane, next, d, pending, msg, 0)
			} else {
				b.start(lane, next, d, msg)
			}
		}
		blocks := b.step(shape, msgs)
		for lane := b.Len - 1; lane >= 0; lane-- {
			run := &b.Runs[lane]
			if !run.Advance(blocks, BlockSize) {
				continue
			}
			if d, msg := prefixOf(ds, run.Job), msgs[run.Job]; run.Last {
				b.h[lane].output(out[b.out[lane]:][:d.Size()])
				b.remove(lane)
			} else if bodyEnded(run, d, msg) {
				b.startTrailer(lane, run.Job, d, nil, msg, run.Offset)
			}
		}
	}
	return size
}

// startTrailer makes the lane's next run the last: pending, then msg[offset:].
func (b *batch) startTrailer(lane, job int, d *Digest, pending, msg []byte, offset int) {
	t := &b.staged[lane]
	*t = trailer{}
	blocks := d.stageTrailer(&b.h[lane], t, pending, msg, offset)
	b.Runs[lane] = lanes.Run{Job: job, Blocks: blocks, Staged: true, Last: true}
}
