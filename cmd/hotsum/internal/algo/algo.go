// Package algo puts hotsum's hash functions behind one interface.
package algo

import (
	"errors"
	"hash"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/md5"
)

// An Algorithm is a hash function. The zero value is none.
type Algorithm uint8

// The algorithms.
const (
	MD5 Algorithm = iota + 1
	BLAKE2b
	BLAKE2s
	BLAKE2bp
	BLAKE2sp
)

// MaxSize is the size in bytes of the longest digest.
const MaxSize = 64

var algorithms = [...]struct {
	name string
	size int
}{
	MD5:      {"MD5", 16},
	BLAKE2b:  {"BLAKE2b", 64},
	BLAKE2s:  {"BLAKE2s", 32},
	BLAKE2bp: {"BLAKE2bp", 64},
	BLAKE2sp: {"BLAKE2sp", 32},
}

// Named returns the algorithm with the given name, in either case, or zero.
func Named(name string) Algorithm {
	for a := MD5; a <= BLAKE2sp; a++ {
		if strings.EqualFold(name, a.String()) {
			return a
		}
	}
	return 0
}

func (a Algorithm) String() string { return algorithms[a].name }

// Full returns a at its largest digest size.
func (a Algorithm) Full() Spec { return Spec{a, algorithms[a].size} }

// Allows reports whether a has digests of size bytes.
func (a Algorithm) Allows(size int) bool {
	return size == algorithms[a].size || a != MD5 && 0 < size && size < algorithms[a].size
}

// Lanes returns how many streams a [Batch] advances at once on this processor.
func (a Algorithm) Lanes() int {
	switch a {
	case MD5:
		return lanes.MD5.Width()
	case BLAKE2b:
		return lanes.BLAKE2b.Width()
	case BLAKE2s:
		return lanes.BLAKE2s.Width()
	}
	return 1 // the parallel modes fill the lanes from one stream
}

// A Spec is an algorithm with a digest size in bytes.
type Spec struct {
	Algorithm Algorithm
	Size      int
}

// String returns the tag that names s in a checksum file.
func (s Spec) String() string {
	if s == s.Algorithm.Full() {
		return s.Algorithm.String()
	}
	return s.Algorithm.String() + "-" + strconv.Itoa(8*s.Size)
}

// Keying holds the BLAKE2 parameters that a checksum file does not record.
type Keying struct{ Key, Salt, Personal []byte }

// IsZero reports whether k leaves the hash functions as they are.
func (k Keying) IsZero() bool { return len(k.Key)+len(k.Salt)+len(k.Personal) == 0 }

// New returns an empty hash, or an error if k does not suit the algorithm.
func (s Spec) New(k Keying) (hash.Hash, error) {
	wide := blake2b.Params{Size: s.Size, Key: k.Key, Salt: k.Salt, Personal: k.Personal}
	narrow := blake2s.Params{Size: s.Size, Key: k.Key, Salt: k.Salt, Personal: k.Personal}
	switch s.Algorithm {
	case BLAKE2b:
		return initialised(new(blake2b.Digest), wide)
	case BLAKE2s:
		return initialised(new(blake2s.Digest), narrow)
	case BLAKE2bp:
		return initialised(new(blake2b.Parallel), wide)
	case BLAKE2sp:
		return initialised(new(blake2s.Parallel), narrow)
	}
	if !k.IsZero() {
		return nil, errors.New("MD5 takes no key, salt or personalisation")
	}
	return new(md5.Digest), nil
}

func initialised[P any](h interface {
	hash.Hash
	Init(P) error
}, params P) (hash.Hash, error) {
	if err := h.Init(params); err != nil {
		return nil, err
	}
	return h, nil
}
