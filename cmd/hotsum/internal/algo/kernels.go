package algo

import (
	"fmt"
	"strings"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/md5"
)

// A family is the algorithms whose streams can share lanes.
type family uint8

const (
	alone family = iota // SHA-1 has no lanes, and the parallel modes fill them from one stream
	md5Family
	blake2bFamily
	blake2sFamily
	familyCount
)

var families = [familyCount]struct {
	name     string
	width    func() int
	newQueue func() queue
}{
	alone:         {"", func() int { return 1 }, func() queue { return newLaneQueue(writeEach, sumEach) }},
	md5Family:     {"MD5", func() int { return lanes.MD5.Width() }, func() queue { return newLaneQueue(md5.WriteMany, sumEach) }},
	blake2bFamily: {"BLAKE2b", func() int { return lanes.BLAKE2b.Width() }, func() queue { return newLaneQueue(blake2b.WriteMany, sumEach) }},
	blake2sFamily: {"BLAKE2s", func() int { return lanes.BLAKE2s.Width() }, func() queue { return newLaneQueue(blake2s.WriteMany, sumEach) }},
}

// Lanes returns how many streams a [Batch] advances at once on this processor.
func (a Algorithm) Lanes() int { return families[table[a].family].width() }

// Kernels describes the code that this processor runs.
func Kernels() string {
	var widths []string
	for _, f := range families[alone+1:] {
		widths = append(widths, fmt.Sprint(f.name, " ", f.width()))
	}
	backends := cpu.HashBackends()
	return fmt.Sprintf("%s (lanes: %s)", backends[len(backends)-1].Name, strings.Join(widths, ", "))
}
