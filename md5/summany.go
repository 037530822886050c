package md5

import (
	"unsafe"

	"github.com/hotpath/hotpath/internal/lanes"
)

// SumMany sets sums[i] to the checksum of msgs[i] for every i, several times
// faster than a loop where the processor has vector lanes and the batch fills
// them: 64 messages do on any processor. Lengths may differ freely. Messages
// may share memory with each other, and sums[i] with msgs[i] alone.
//
// It panics if the two slices differ in length.
//
//hotpath:noalloc
//hotpath:noescape
func SumMany(sums [][Size]byte, msgs [][]byte) {
	if len(sums) != len(msgs) {
		panic("md5: SumMany needs as many sums as messages")
	}
	if len(msgs) == 1 {
		sums[0] = checksum(msgs[0])
		return
	}
	done := sumManyAtOnce(sums, msgs)
	sums, msgs = sums[done:], msgs[done:]
	if len(msgs) < lanes.MD5.Shape().Least {
		for i, msg := range msgs {
			sums[i] = checksum(msg)
		}
		return
	}
	finish(flatten(sums), fresh[:], msgs)
}

// fresh is only read.
var fresh = [1]*Digest{new(Digest)}

func flatten(sums [][Size]byte) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(sums))), len(sums)*Size)
}
