package aescbc

import "github.com/hotpath/hotpath/internal/race"

// EncryptManyIV encrypts each job as a message of its own, starting from ivs[i].
// It takes only the key from a job's Encrypter and changes none, so jobs and
// goroutines may share one. In all else it is like [EncryptMany], and it also
// panics if the two slices differ in length.
//
//hotpath:noalloc
func EncryptManyIV(jobs []Job, ivs [][BlockSize]byte) {
	if len(jobs) != len(ivs) {
		panic("aescbc: EncryptManyIV needs as many IVs as jobs")
	}
	total, longest := 0, 0
	for i := range jobs {
		j := &jobs[i]
		j.check()
		total += len(j.Src)
		longest = max(longest, len(j.Src))
	}
	// Clearing the space to sort in takes as long as encrypting a few blocks.
	if total-longest > 2*fewBytes {
		encryptWindowsFromIVs(jobs, ivs, isCold(len(jobs), total))
		return
	}
	for i := range jobs {
		j, iv := &jobs[i], ivs[i]
		j.E.s.encrypt(&iv, j.Dst, j.Src)
	}
}

func encryptWindowsFromIVs(jobs []Job, ivs [][BlockSize]byte, cold bool) {
	var ranks [window]rank
	var order, spare [window]uint8
	for len(jobs) > 0 {
		n := min(len(jobs), window)
		b := batch{jobs[:n], &ivs[0]}
		b.prefetchIf(cold)
		var varying rank
		for i := range jobs[:n] {
			ranks[i] = rankOf(jobs[i].E.s.rounds, len(jobs[i].Src))
			varying |= ranks[i] ^ ranks[0]
		}
		order = inOrder
		b.encryptRuns(radixSort(order[:n], spare[:n], &ranks, varying), ranks[:n])
		jobs, ivs = jobs[n:], ivs[n:]
	}
}

// laneIVs has a chaining value for each lane of the widest kernel.
type laneIVs [32][BlockSize]byte

func (b batch) encryptLanesFromIVs(order []uint8, rounds, from, to int) {
	var ivs laneIVs
	for lane, i := range order {
		ivs[lane%len(ivs)] = *b.chainingValue(i, from)
		if j := &b.jobs[i]; race.Enabled {
			j.E.s.tellRaceDetector(&ivs[lane], j.Dst, j.Src)
		}
	}
	encryptLanes(&b.jobs[0], order, &ivs, rounds, from, to)
}

// chainingValue returns what precedes byte from of a job with an IV of its own.
func (b batch) chainingValue(i uint8, from int) *[BlockSize]byte {
	if from == 0 {
		return at[[BlockSize]byte](&b.ivs[0], int(i)*BlockSize)
	}
	return (*[BlockSize]byte)(b.jobs[i].Dst[from-BlockSize:])
}
