package algo

import "hash"

// A Batch collects work on hashes of any algorithms, to do it side by side.
// The zero value is empty.
type Batch struct{ queues [familyCount]queue }

// Write has Flush write p to h. Nothing else touches the bytes of p.
func (b *Batch) Write(h Hash, p []byte) { b.queueFor(h).write(h.Hash, p) }

// Sum has Flush, after its writes, put h's digest in dst, which has that size.
func (b *Batch) Sum(h Hash, dst []byte) { b.queueFor(h).sum(h.Hash, dst) }

// Flush does the work and empties b.
func (b *Batch) Flush() {
	for _, q := range b.queues {
		if q != nil {
			q.flush()
		}
	}
}

func (b *Batch) queueFor(h Hash) queue {
	f := table[h.Spec.Algorithm].family
	if b.queues[f] == nil {
		b.queues[f] = families[f].newQueue()
	}
	return b.queues[f]
}

// A queue is the part of a Batch that serves one family.
type queue interface {
	write(h hash.Hash, p []byte)
	sum(h hash.Hash, dst []byte)
	flush()
}

// A laneQueue gathers the arguments of a package's batch calls.
type laneQueue[D hash.Hash] struct {
	writeMany  func(ds []D, ps [][]byte)
	finishMany func(dst []byte, ds []D, tails [][]byte) []byte

	writing, summing []D
	data, dsts       [][]byte
	sums             []byte
}

func queueOf[D hash.Hash](writeMany func([]D, [][]byte), finishMany func([]byte, []D, [][]byte) []byte) func() queue {
	return func() queue { return &laneQueue[D]{writeMany: writeMany, finishMany: finishMany} }
}

func (q *laneQueue[D]) write(h hash.Hash, p []byte) {
	q.writing, q.data = append(q.writing, h.(D)), append(q.data, p)
}

func (q *laneQueue[D]) sum(h hash.Hash, dst []byte) {
	q.summing, q.dsts = append(q.summing, h.(D)), append(q.dsts, dst)
}

func (q *laneQueue[D]) flush() {
	q.writeMany(q.writing, q.data)
	q.sums = q.finishMany(q.sums[:0], q.summing, nil)
	sums := q.sums
	for _, dst := range q.dsts {
		sums = sums[copy(dst, sums):]
	}
	clear(q.dsts) // they keep their jobs alive
	q.writing, q.data, q.summing, q.dsts = q.writing[:0], q.data[:0], q.summing[:0], q.dsts[:0]
}

// writeEach and sumEach are the batch calls of the hashes that gain nothing from company.
func writeEach(hs []hash.Hash, ps [][]byte) {
	for i, h := range hs {
		h.Write(ps[i])
	}
}

func sumEach(dst []byte, hs []hash.Hash, _ [][]byte) []byte {
	for _, h := range hs {
		dst = h.Sum(dst)
	}
	return dst
}
