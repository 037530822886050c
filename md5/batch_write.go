package md5

import "github.com/hotpath/hotpath/internal/lanes"

// WriteMany does ds[i].Write(ps[i]) for every i in order, several times faster
// than that loop where the processor has vector lanes and the batch fills them.
// Lengths may differ freely, and so may the digests' sizes and parameters. A
// digest may appear more than once.
//
// It is for one goroutine that holds a piece of many streams. Where each stream
// has a goroutine of its own, as in a server, use [NewShared].
//
// It panics, before it writes anything, if the two slices differ in length or a
// digest is nil. If reading an input faults, as when a mapped file has shrunk,
// the digests have missed some input: each then panics on use, until Reset.
//
//hotpath:noalloc
//hotpath:noescape
func WriteMany(ds []*Digest, ps [][]byte) {
	if len(ds) != len(ps) {
		panic("md5: WriteMany needs as many digests as inputs")
	}
	for _, d := range ds {
		if d == nil {
			panic("md5: WriteMany with a nil digest")
		}
		d.checkIntact()
	}
	unfinished := ds
	defer func() {
		for _, d := range unfinished {
			d.faulted = true
		}
	}()
	if shape := lanes.MD5.Shape(); shape.Pays(ps) {
		writeInLanes(shape, ds, ps)
	} else {
		for i, d := range ds {
			_, _ = d.Write(ps[i])
		}
	}
	unfinished = nil
}

// checkIntact comes before every use of d's message.
func (d *Digest) checkIntact() {
	if d.faulted {
		panic("md5: this digest missed some input, because its WriteMany faulted; Reset it")
	}
}

// writeInLanes has consecutive writes to one digest follow each other in one
// lane. Any other repeat waits for its digest to leave its lane.
func writeInLanes(shape lanes.Shape, ds []*Digest, ps [][]byte) {
	var b batch
	for next := 0; next < len(ds) || b.Len > 0; {
		for next < len(ds) && b.Len < shape.Width && !ds[next].inLane {
			b.Warm(ps, next)
			lane, d := b.Add(), ds[next]
			d.ready()
			b.h[lane], d.inLane = d.state(), true
			b.startWrites(lane, next, d, ds, ps)
			for next < len(ds) && ds[next] == d {
				next++
			}
		}
		blocks := b.step(shape, ps)
		for lane := b.Len - 1; lane >= 0; lane-- {
			run := &b.Runs[lane]
			if !run.Advance(blocks, BlockSize) {
				continue
			}
			if d, p := ds[run.Job], ps[run.Job]; bodyEnded(run, d, p) {
				d.keep(p, run.Offset)
				b.startWrites(lane, run.Job+1, d, ds, ps)
			}
		}
	}
}

// startWrites takes the jobs from job on, while they are d's, until one has a
// block to compress. If none has, it hands the state back and frees the lane.
func (b *batch) startWrites(lane, job int, d *Digest, ds []*Digest, ps [][]byte) {
	for ; job < len(ds) && ds[job] == d; job++ {
		p := ps[job]
		if leadingBlocks(len(d.pending())+min(len(p), 2*BlockSize)) > 0 {
			b.start(lane, job, d, p)
			return
		}
		_, _ = d.Write(p)
	}
	d.setState(&b.h[lane])
	d.inLane = false
	b.remove(lane)
}
