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
		longest := 0
		for i := range all[:n] {
			j := &all[i]
			longest = max(longest, min(j.sizes.additionalData, 1<<30)+min(j.sizes.crypt, 1<<30))
			j.tail[0], j.tail[1] = bits.ReverseBytes64(8*uint64(j.sizes.additionalData)), 0x80
			if race.Enabled {
				race.ReadValue(&j.key.mac)
				race.ReadValue(j.nonce)
				race.Read(unsafe.Slice(j.additionalData, j.sizes.additionalData))
				race.Read(unsafe.Slice(j.crypt, j.sizes.crypt))
			}
		}
		blocks := (longest + BlockSize + 8 + leastPadding256 + block256 - 1) / block256
		if blocks > lanes.MaxStep {
			break
		}
		for idle := n; idle < width; idle++ {
			all[idle] = all[0]
		}
		coming.askFor(n)
		hmac16AVX512(&all[0], blocks)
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
