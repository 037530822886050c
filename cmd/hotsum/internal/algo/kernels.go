package algo

import (
	"fmt"
	"strings"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/md5"
	"github.com/hotpath/hotpath/sha1"
	"github.com/hotpath/hotpath/sha256"
	"github.com/hotpath/hotpath/sha512"
)

// A family is the algorithms whose streams can share lanes.
type family uint8

const (
	alone family = iota // the parallel modes fill the lanes from one stream
	md5Family
	sha1Family
	sha256Family
	sha512Family
	blake2bFamily
	blake2sFamily
	familyCount
)

var families = [familyCount]struct {
	name     string
	lanes    *lanes.Family
	newQueue func() queue
}{
	alone:         {newQueue: queueOf(writeEach, sumEach)},
	md5Family:     {"MD5", &lanes.MD5, queueOf(md5.WriteMany, md5.FinishMany)},
	sha1Family:    {"SHA-1", &lanes.SHA1, queueOf(sha1.WriteMany, sha1.FinishMany)},
	sha256Family:  {"SHA-256", &lanes.SHA256, queueOf(sha256.WriteMany, sha256.FinishMany)},
	sha512Family:  {"SHA-512", &lanes.SHA512, queueOf(sha512.WriteMany, sha512.FinishMany)},
	blake2bFamily: {"BLAKE2b", &lanes.BLAKE2b, queueOf(blake2b.WriteMany, blake2b.FinishMany)},
	blake2sFamily: {"BLAKE2s", &lanes.BLAKE2s, queueOf(blake2s.WriteMany, blake2s.FinishMany)},
}

// Lanes returns how many streams a [Batch] advances at once on this processor.
func (a Algorithm) Lanes() int {
	if f := table[a].family; f != alone {
		return families[f].lanes.Width()
	}
	return 1
}

// Kernels describes the code that this processor runs.
func Kernels() string {
	var widths []string
	for _, f := range families[alone+1:] {
		widths = append(widths, fmt.Sprint(f.name, " ", f.lanes.Width()))
	}
	backends := cpu.HashBackends()
	return fmt.Sprintf("%s (lanes: %s)", backends[len(backends)-1].Name, strings.Join(widths, ", "))
}
