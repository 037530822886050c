package lanes

import (
	"unsafe"

	"github.com/hotpath/hotpath/internal/race"
)

// FillIdle has the lanes after the active ones reread the first lane's blocks,
// which are known to exist.
//
//hotpath:noescape
func FillIdle(src []*byte, active int) {
	for lane := active; lane < len(src); lane++ {
		src[lane] = src[0]
	}
}

// TellRaceDetector records that a kernel reads blocks, stride bytes apart, from each source.
func TellRaceDetector(src []*byte, blocks, blockSize, stride int) {
	if race.Enabled {
		for _, p := range src {
			race.Read(unsafe.Slice(p, (blocks-1)*stride+blockSize))
		}
	}
}
