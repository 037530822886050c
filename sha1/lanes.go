package sha1

import (
	"sync"
	"unsafe"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
)

// maxLanes is the width of the widest lane kernel on any processor.
const maxLanes = 16

// compressEachPlain compresses that many blocks from src[i] into h[i], for every i.
//
//hotpath:expand compressEach
func compressEachPlain(h []state, src [][]byte, blocks int) {
	//hotpath:vector
	for i := range h {
		for b := range blocks {
			compressBlock(&h[i], (*[BlockSize]byte)(src[i][b*BlockSize:]))
		}
	}
}

// compressLanes compresses 1 to lanes.MaxStep blocks in each of the first active
// lanes. It runs the whole width, and so overwrites what follows in h and src.
//
//go:noinline
func compressLanes(h []state, src []*byte, active, blocks int) {
	lanes.TellRaceDetector(src[:active], blocks, BlockSize, BlockSize) // reads of single bytes can slip past it
	n := lanes.SHA1.Width()
	lanes.FillIdle(src[:n], active)
	var inputs [maxLanes][]byte
	for lane, first := range src[:n] {
		inputs[lane] = unsafe.Slice(first, blocks*BlockSize)
	}
	compressEach(h[:n], inputs[:n], blocks)
}

func init() {
	best := sync.OnceValue(func() uint8 { return compressEach_level }) // set by an init that may come later
	cpu.Followers = append(cpu.Followers, func() {
		switch compressEach_level = best(); {
		case !cpu.AVX2 && !cpu.NEON:
			compressEach_level = 0
		case !cpu.AVX512:
			compressEach_level = min(best(), 1)
		}
	})
}
