//go:build !purego

package aescbc

import (
	"math/bits"
	"unsafe"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/race"
)

// hmac16AVX512 assumes this layout. If it changes, an index below is out of range.
var _ = [...]struct{}{
	[1]struct{}{}[unsafe.Offsetof(AEAD{}.mac)-288],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.additionalData)-8],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.nonce)-16],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.crypt)-24],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.sizes)+unsafe.Offsetof(partSizes{}.crypt)-40],
	[1]struct{}{}[unsafe.Offsetof(macJob{}.tail)-48],
	[1]struct{}{}[unsafe.Sizeof(macJob{})-64],
}

// runWholeMACs runs the leading jobs of A128CBC-HS256 in a kernel that does all
// the work, while they are many enough and fit in one call. It returns the rest.
func runWholeMACs(jobs []macJob, dir direction, coming *prefetcher) []macJob {
	const width, least = 16, 9
	for cpu.AVX512 && len(jobs) >= least {
		n, all := min(len(jobs), width), (*[width]macJob)(jobs[:width])
		longest, cryptFrom, cryptTo := 0, 0, lanes.MaxStep*block256
		for i := range all[:n] {
			j := &all[i]
			start := j.sizes.additionalData + BlockSize
			end := start + j.sizes.crypt
			longest, cryptFrom, cryptTo = max(longest, end), max(cryptFrom, start), min(cryptTo, end)
			j.tail[0], j.tail[1] = bits.ReverseBytes64(8*uint64(j.sizes.additionalData)), 0x80
			if race.Enabled {
				race.ReadValue(&j.key.mac)
				race.ReadValue(j.nonce)
				race.Read(unsafe.Slice(j.additionalData, j.sizes.additionalData))
				race.Read(unsafe.Slice(j.crypt, j.sizes.crypt))
			}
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
			j := &all[i]
			if tag := at[[2]uint64](j.crypt, j.sizes.crypt); dir == encrypting {
				*tag = j.tail
			} else {
				j.tail[0] ^= tag[0]
				j.tail[1] ^= tag[1]
			}
		}
		jobs = jobs[n:]
	}
	return jobs
}

// openWhole opens those genuine messages of one suite that a kernel can do from
// start to end. It returns the rest, in order's memory.
func openWhole(msgs []Message, order []uint8) []uint8 {
	if !cpu.VAES512 || race.Enabled || len(order) == 0 || msgs[order[0]].Key.dec.rounds == 0 {
		return order
	}
	left := openVAES512(&msgs[0], order, int(unsafe.Offsetof(AEAD{}.dec)), int(msgs[order[0]].Key.dec.rounds))
	rest := order[:bits.OnesCount32(left)]
	for i := range rest {
		rest[i] = order[bits.TrailingZeros32(left)]
		left &= left - 1
	}
	return rest
}
