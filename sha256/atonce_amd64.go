//go:build !purego

package sha256

import (
	"unsafe"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/race"
)

// maxAtOnce keeps a kernel call short.
const maxAtOnce = lanes.MaxStep * BlockSize

// atOnce reports whether sumAtOnce takes the last n bytes of a message.
func atOnce(n int) bool { return cpu.SHANI && !cpu.FIPS && n <= maxAtOnce }

// sumAtOnce writes the sum of a message of that length, whose end is p and follows
// h. Unless outer is nil it writes the HMAC, whose second key block outer has.
// Its callers are not inlined, and their stack checks let the runtime stop a loop.
func (h *state) sumAtOnce(sum *[Size]byte, outer *state, p []byte, length uint64) {
	race.Read(p)
	race.Write(sum[:])
	finishSHANI(sum, h, outer, unsafe.SliceData(p), len(p), length)
}

func sumManyAtOnce(sums [][Size]byte, msgs [][]byte) (done int) {
	return tagManyAtOnce(sums, nil, msgs)
}

// tagManyAtOnce does the leading messages, in pairs of one length or alone, for
// as long as that beats the lanes. It returns how many it took. Without keys
// the sums are plain ones.
func tagManyAtOnce(sums [][Size]byte, keys []*HMAC, msgs [][]byte) (done int) {
	// These are the counts at which CompressLanes leaves SHA-NI.
	if !atOnce(0) || cpu.AVX512 && (len(msgs) > 12 || len(msgs) > 4 && cpu.Core == cpu.Skylake) {
		return 0
	}
	for done < len(msgs) {
		count, n := 1, len(msgs[done])
		if done+1 < len(msgs) && len(msgs[done+1]) == n {
			count = 2
		}
		if n > maxAtOnce || count == 1 && n > maxRest && done+1 < len(msgs) {
			break
		}
		sumGroup(sums, keys, msgs, done, count)
		done += count
	}
	return done
}

// sumGroup is not inlined, because its stack check is where the runtime can stop the loop.
//
//go:noinline
func sumGroup(sums [][Size]byte, keys []*HMAC, msgs [][]byte, first, count int) {
	last := first + count - 1
	p0, p1, length := msgs[first], msgs[last], uint64(len(msgs[first]))
	h0, h1 := sha256.initial(), sha256.initial()
	var outer0, outer1 *state
	if keys != nil {
		h0, outer0, h1, outer1 = &keys[first].inner.h, &keys[first].outer.h, &keys[last].inner.h, &keys[last].outer.h
		length += BlockSize
	}
	if count == 1 {
		h0.sumAtOnce(&sums[first], outer0, p0, length)
		return
	}
	pair := (*[2][Size]byte)(sums[first:])
	race.Read(p0)
	race.Read(p1)
	race.WriteValue(pair)
	finish2SHANI(pair, h0, outer0, h1, outer1, unsafe.SliceData(p0), unsafe.SliceData(p1), len(p0), length)
}
