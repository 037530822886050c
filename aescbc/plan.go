package aescbc

import "math/bits"

// Lanes are not refilled as their jobs end: putting a key into one lane of
// running vectors costs more than encrypting a short message. Instead, jobs of
// similar length start together, and their keys are transposed in bulk.

// inOrder lists the jobs of a window as they come.
var inOrder = func() (order [window]uint8) {
	for i := range order {
		order[i] = uint8(i)
	}
	return order
}()

// visit returns the index of the previous job with the same Encrypter as job
// i, if there is one. The jobs must be visited in order. A slot left by an
// earlier batch is harmless, because it is checked against the jobs.
//
//hotpath:inline
func visit(jobs []Job, i int, e *Encrypter) (previous int, repeated bool) {
	previous = int(e.s.slot)
	e.s.slot = uint8(i)
	return previous, previous < i && jobs[previous].E == e
}

// uniform reports whether the jobs of a window can run as they come: they are
// valid, and have one length, one key size and distinct Encrypters.
//
//hotpath:nospill
func uniform(jobs []Job) bool {
	if jobs[0].E == nil {
		return false
	}
	length, rounds := len(jobs[0].Src), jobs[0].E.s.rounds
	if length%BlockSize != 0 || rounds == 0 {
		return false
	}
	for i := range jobs {
		j := &jobs[i]
		e := j.E
		if len(j.Src) != length || len(j.Dst) < length || e == nil || e.s.rounds != rounds || overlapInexactly(j.Dst[:length], j.Src) {
			return false
		}
		if _, repeated := visit(jobs, i, e); repeated {
			return false
		}
	}
	return true
}

// A rank places a job in the order of work. From the top, it holds how many
// earlier jobs in the window have the same Encrypter, the number of rounds,
// and the complement of the length. Jobs that differ only in length may run together.
type rank uint64

const (
	roundsShift = 52 // no address space holds a longer slice
	turnShift   = 56
	lengthMask  = 1<<roundsShift - 1
)

// fewJobs is the most jobs that are sorted by insertion, in little scratch space.
const fewJobs = 16

func (b batch) encryptSorted() {
	if n := len(b.jobs); n <= fewJobs {
		var ranks [fewJobs]rank
		var order [fewJobs]uint8
		b.rank(ranks[:n])
		insertionSort(order[:n], ranks[:n])
		b.encryptRuns(order[:n], ranks[:n])
	} else {
		var ranks [window]rank
		var order, spare [window]uint8
		varying := b.rank(ranks[:n])
		order = inOrder
		b.encryptRuns(radixSort(order[:n], spare[:n], &ranks, varying), ranks[:n])
	}
}

// rankOf ranks a job that waits for no other. Its kind, below 16, tells key sizes apart.
func rankOf(kind uint8, length int) rank { return rank(kind)<<roundsShift | ^rank(length)&lengthMask }

// runLength returns how many of the sorted jobs may go together with the first.
func runLength(order []uint8, ranks []rank) int {
	n, first := 1, ranks[order[0]]
	for n < len(order) && ranks[order[n]]^first <= lengthMask {
		n++
	}
	return n
}

// rank ranks every job, and returns the bits in which the ranks differ.
func (b batch) rank(ranks []rank) (varying rank) {
	for i := range b.jobs {
		j := &b.jobs[i]
		r := rankOf(j.E.s.rounds, len(j.Src))
		if previous, repeated := visit(b.jobs, i, j.E); repeated {
			r |= (ranks[previous]>>turnShift + 1) << turnShift
		}
		ranks[i] = r
		varying |= r ^ ranks[0]
	}
	return varying
}

// encryptRuns encrypts each run of sorted jobs that may go together.
func (b batch) encryptRuns(order []uint8, ranks []rank) {
	for len(order) > 0 {
		n := runLength(order, ranks)
		b.encrypt(order[:n], int(b.jobs[order[0]].E.s.rounds))
		order = order[n:]
	}
}

// insertionSort fills order with the indices of ranks, lowest rank first.
func insertionSort(order []uint8, ranks []rank) {
	for i, r := range ranks {
		at := i
		for ; at > 0 && ranks[order[at-1]] > r; at-- {
			order[at] = order[at-1]
		}
		order[at] = uint8(i)
	}
}

// radixSort sorts order by rank, into order or spare, and returns the result.
// It skips the bits that do not vary, so lengths below 2 KiB take one pass.
// A comparison sort would spend more on mispredicted branches than the kernels
// on short messages.
func radixSort(order, spare []uint8, ranks *[window]rank, varying rank) []uint8 {
	const digits = 128
	for varying != 0 {
		shift := bits.TrailingZeros64(uint64(varying)) & 63
		// Counts wrap at 256, which no position reaches.
		var next [digits]uint8
		for _, i := range order {
			next[ranks[i]>>shift%digits]++
		}
		var position uint8
		for d, count := range next {
			next[d] = position
			position += count
		}
		for _, i := range order {
			d := ranks[i] >> shift % digits
			spare[next[d]] = i
			next[d]++
		}
		order, spare = spare, order
		varying &^= (digits - 1) << shift
	}
	return order
}
