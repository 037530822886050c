//go:build !purego

package aescbc

import (
	"math/bits"
	"unsafe"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/race"
)

// The HMAC kernels assume this layout. If it changes, an index below is out of range.
var _ = [...]struct{}{
	[1]struct{}{}[unsafe.Offsetof(AEAD{}.mac)-288],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.additionalData)-8],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.nonce)-16],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.crypt)-24],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.sizes)+unsafe.Offsetof(partSizes{}.crypt)-40],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.tail)-48],
	[1]struct{}{}[unsafe.Sizeof(macJob{})-64],
}

// runWholeMACs runs the leading jobs of A128CBC-HS256 in kernels that do all
// the work, while those suit them. It returns the rest.
func runWholeMACs(jobs []macJob, dir direction, coming *prefetcher) []macJob {
	if cpu.AVX512 {
		// As in sha256block, lanes overtake SHA-NI sooner on Intel's cores.
		if jobs = runSixteens(jobs, dir, coming); len(jobs) > 8 || len(jobs) > 4 && cpu.Core == cpu.Skylake {
			return jobs
		}
	}
	for cpu.SHANI && len(jobs) > 0 {
		n, room := 0, maxCall
		for ; n < len(jobs) && jobs[n].size() <= room; n++ {
			room -= jobs[n].size()
			jobs[n].tellRaceDetector()
		}
		if n < len(jobs) {
			if n &^= 1; n == 0 {
				break
			}
		}
		hmacSHANI(&jobs[0], n, unsafe.SliceData(coming.msgs), coming.take(n&^1), int(coming.keyOffset), nil, 0)
		for i := range jobs[:n] {
			jobs[i].settleTail(dir)
		}
		jobs = jobs[n:]
	}
	return jobs
}

// runWhole runs a job of A128CBC-HS256 alone, if one call of a kernel can.
func (j *macJob) runWhole(dir direction) bool {
	if !cpu.SHANI || j.size() > maxCall {
		return false
	}
	j.tellRaceDetector()
	hmacSHANI(j, 1, nil, nil, 0, nil, 0)
	j.settleTail(dir)
	return true
}

func (j *macJob) size() int { return j.sizes.additionalData + j.sizes.crypt }

func (j *macJob) tellRaceDetector() {
	if race.Enabled {
		race.ReadValue(&j.key.mac)
		race.ReadValue(j.nonce)
		race.Read(unsafe.Slice(j.additionalData, j.sizes.additionalData))
		race.Read(unsafe.Slice(j.crypt, j.sizes.crypt))
	}
}

// settleTail writes or checks the tag that a kernel has left in the tail.
func (j *macJob) settleTail(dir direction) {
	if tag := at[[2]uint64](j.crypt, j.sizes.crypt); dir == encrypting {
		*tag = j.tail
	} else {
		j.tail[0] ^= tag[0]
		j.tail[1] ^= tag[1]
	}
}

// runSixteens runs jobs while they are many enough and fit in one call, and returns the rest.
func runSixteens(jobs []macJob, dir direction, coming *prefetcher) []macJob {
	const width, least = 16, 9
	for len(jobs) >= least {
		n, all := min(len(jobs), width), (*[width]macJob)(jobs[:width])
		longest, cryptFrom, cryptTo := 0, 0, lanes.MaxStep*block256
		for i := range all[:n] {
			j := &all[i]
			start := j.sizes.additionalData + BlockSize
			end := start + j.sizes.crypt
			longest, cryptFrom, cryptTo = max(longest, end), max(cryptFrom, start), min(cryptTo, end)
			j.tail[0], j.tail[1] = bits.ReverseBytes64(8*uint64(j.sizes.additionalData)), 0x80
			j.tellRaceDetector()
		}
		blocks := (longest + 8 + leastPadding256 + block256 - 1) / block256
		if blocks > lanes.MaxStep {
			break
		}
		for idle := n; idle < width; idle++ {
			all[idle] = all[0]
		}
		meanwhile := min(n, 4*(blocks+1))
		coming.askFor(n - meanwhile)
		hmac16AVX512(&all[0], blocks, cryptFrom, cryptTo, &coming.msgs[0], coming.take(meanwhile), int(coming.keyOffset))
		for i := range all[:n] {
			all[i].settleTail(dir)
		}
		jobs = jobs[n:]
	}
	return jobs
}

// openWhole opens those genuine messages of one suite that a kernel can do from
// start to end. It returns the rest, in order's memory.
func openWhole(msgs []Message, order []uint8) []uint8 {
	if race.Enabled || len(order) == 0 || msgs[order[0]].Key.dec.rounds == 0 {
		return order
	}
	var left uint32
	switch keyOffset, rounds := int(unsafe.Offsetof(AEAD{}.dec)), int(msgs[order[0]].Key.dec.rounds); {
	case cpu.VAES512:
		left = openVAES512(&msgs[0], order, keyOffset, rounds)
	case cpu.VAES:
		left = openVAES(&msgs[0], order, keyOffset, rounds)
	default:
		left = openAESNI(&msgs[0], order, keyOffset, rounds)
	}
	if left == 0 {
		return nil
	}
	rest := order[:bits.OnesCount32(left)]
	for i := range rest {
		rest[i] = order[bits.TrailingZeros32(left)]
		left &= left - 1
	}
	return rest
}

// encryptPaddedWhole is encryptPadded, if one call of a kernel can do that.
func (s *stream) encryptPaddedWhole(iv *[BlockSize]byte, crypt, plaintext []byte) bool {
	if race.Enabled || s.rounds == 0 || len(plaintext) > maxCall {
		return false
	}
	encryptPaddedAESNI(s, int(s.rounds), iv, unsafe.SliceData(crypt), unsafe.SliceData(plaintext), len(plaintext))
	return true
}

// encryptEnds encrypts the last span bytes of each message's whole blocks, and
// then its padded block, if a kernel can do that.
func encryptEnds(msgs []Message, order []uint8, rounds uint8, span int) bool {
	if race.Enabled || rounds == 0 || span > maxSpan {
		return false
	}
	if len(order) <= 2 {
		encryptEnds2AESNI(&msgs[0], order, int(rounds), span)
	} else {
		encryptEnds4AESNI(&msgs[0], order, int(rounds), span)
	}
	return true
}
