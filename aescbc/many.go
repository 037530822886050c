package aescbc

import (
	"math/bits"
	"unsafe"

	"github.com/hotpath/hotpath/internal/race"
)

// A Job is one call of [Encrypter.CryptBlocks], for [EncryptMany].
type Job struct {
	E        *Encrypter
	Dst, Src []byte
}

func (j *Job) check() {
	if j.E == nil {
		panic("aescbc: Job.E is nil")
	}
	j.E.s.checkKey()
	checkBuffers(j.Dst, j.Src, BlockSize)
}

const (
	// window is how many consecutive jobs are planned together; a uint8 indexes them.
	window = 256
	// A batch whose messages and keys exceed coldBytes
	// is taken not to be in the nearest caches.
	coldBytes = 1 << 20
	// Lanes gain nothing unless more than fewBytes can run beside the longest
	// job: the processor overlaps that much of a plain loop by itself.
	fewBytes = 192
	// narrowingGain is the least number of bytes left that repays a change of kernel.
	narrowingGain = 256
)

// EncryptMany has the result of
//
//	for _, j := range jobs {
//		j.E.CryptBlocks(j.Dst, j.Src)
//	}
//
// but encrypts up to 32 streams side by side, on the calling goroutine.
//
// Jobs may have any lengths and key sizes, and an Encrypter may appear any
// number of times. Jobs may share a source. A destination may overlap only its
// own job's source, and only exactly. If CryptBlocks would panic for any job,
// EncryptMany panics before it has encrypted anything.
//
// A job holds no IV. If you call SetIV before queueing each of two jobs on one
// Encrypter, the first job starts from the second IV and the second continues
// it: both first blocks are garbled, and a MAC added afterwards still verifies.
// For messages with IVs of their own, use [EncryptManyIV].
//
//hotpath:noalloc
func EncryptMany(jobs []Job) {
	if race.Enabled {
		for _, j := range jobs {
			j.check()
			j.E.s.tellRaceDetector(&j.E.s.iv, j.Dst, j.Src)
		}
	}
	if n := len(jobs); n > 1 && n <= window && (n-1)*len(jobs[0].Src) > fewBytes && uniform(jobs) {
		batch{jobs: jobs}.encrypt(inOrder[:n], int(jobs[0].E.s.rounds))
		return
	}
	total, longest := 0, 0
	//hotpath:nobounds
	for i := range jobs {
		j := &jobs[i]
		j.check()
		total += len(j.Src)
		longest = max(longest, len(j.Src))
	}
	if total-longest > fewBytes {
		encryptWindows(jobs, isCold(len(jobs), total))
		return
	}
	for i := range jobs {
		j := &jobs[i]
		if s := &j.E.s; s.fitsOneCall(j.Src) {
			encryptBlocks(s, &s.iv, &j.Dst[0], &j.Src[0], len(j.Src))
		} else {
			s.cryptSlowly(&s.iv, j.Dst, j.Src, encrypting)
		}
	}
}

func isCold(jobs, bytes int) bool { return bytes+jobs*int(unsafe.Sizeof(Encrypter{})) > coldBytes }

func encryptWindows(jobs []Job, cold bool) {
	for len(jobs) > 0 {
		n := min(len(jobs), window)
		b := batch{jobs: jobs[:n]}
		b.prefetchIf(cold)
		if uniform(b.jobs) {
			b.encrypt(inOrder[:n], int(jobs[0].E.s.rounds))
		} else {
			b.encryptSorted()
		}
		jobs = jobs[n:]
	}
}

// A batch is one window of checked jobs.
type batch struct {
	jobs []Job
	ivs  *[BlockSize]byte // the first of one for each job, or nil if the streams continue
}

// prefetchIf asks for the whole window before anything waits for a part of it,
// so that as many misses as possible overlap.
func (b batch) prefetchIf(cold bool) {
	if cold {
		prefetchJobs(&b.jobs[0], inOrder[:len(b.jobs)])
	}
}

func (b batch) length(i uint8) int { return len(b.jobs[i].Src) }

// encrypt does the jobs that order lists. They have one key size, descending
// lengths and, unless they have IVs of their own, distinct Encrypters.
// If rounds is 0, they go one by one.
func (b batch) encrypt(order []uint8, rounds int) {
	if rounds == 0 {
		for _, i := range order {
			b.finishAlone(i, 0)
		}
		return
	}
	for len(order) > 0 {
		n := min(len(order), maxLanes())
		if n > cacheWays {
			n = min(n, b.roomInCache(order[:n]))
		}
		b.encryptTogether(order[:n], rounds)
		order = order[n:]
	}
}

// cacheWays is how many lines one set of a first-level cache holds, at least.
const cacheWays = 8

// roomInCache returns how many of the jobs should run together. Buffers that
// lie a multiple of 4 KiB apart, as pooled ones do, evict each other's cache
// lines. That matters if the jobs are too short or too uneven for the kernels
// to go a whole line at a time.
func (b batch) roomInCache(order []uint8) int {
	address := func(i int) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b.jobs[order[i]].Dst))) }
	const setBits = 4096 - 64
	longest, shortest := b.length(order[0]), b.length(order[len(order)-1])
	switch {
	case ((address(0)^address(1))|(address(0)^address(2)))&setBits != 0:
		return len(order)
	case longest < 128:
		return cacheWays
	case longest < 256 || longest != shortest && longest < 4096:
		return 2 * cacheWays
	}
	return len(order)
}

// encryptTogether gives each job a lane, and moves to narrower kernels as jobs end.
//
// Each call of encryptLanes encrypts bytes from up to to of every job, or up
// to its end if that comes first. All jobs must be longer than from, and the
// span at most maxSpan. The stack check in the kernel lets the scheduler in.
// Given IVs, it starts each lane from its own, and changes no Encrypter.
func (b batch) encryptTogether(order []uint8, rounds int) {
	longest := b.length(order[0])
	for from := 0; from < longest; {
		for b.length(order[len(order)-1]) <= from {
			order = order[:len(order)-1]
		}
		// A full kernel beats the loop even on single blocks.
		if n := len(order); n == 1 || n < maxLanes() && min(b.length(order[1])-from, maxSpan)*(n-1) <= fewBytes {
			for _, i := range order {
				b.finishAlone(i, from)
			}
			return
		}
		to := from + min(longest-from, maxSpan)
		narrower := 1 << (bits.Len(uint(len(order)-1)) - 1)
		if end := b.length(order[narrower]); end <= to-narrowingGain {
			to = end
		}
		if b.ivs == nil {
			encryptLanes(&b.jobs[0], order, nil, rounds, from, to)
		} else {
			b.encryptLanesFromIVs(order, rounds, from, to)
		}
		from = to
	}
}

func (b batch) finishAlone(i uint8, from int) {
	j := &b.jobs[i]
	if b.ivs == nil {
		j.E.CryptBlocks(j.Dst[from:], j.Src[from:])
		return
	}
	iv := *b.chainingValue(i, from)
	j.E.s.encrypt(&iv, j.Dst[from:], j.Src[from:])
}
