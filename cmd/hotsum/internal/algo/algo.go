// Package algo puts hotsum's hash functions behind one interface.
package algo

import (
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"
)

// An Algorithm is a hash function, described by a row of the table. The zero value is none.
type Algorithm uint8

// MaxSize is the size in bytes of the longest digest.
const MaxSize = 64

// All returns the algorithms. Of those that allow a digest size, the likeliest comes first.
func All() []Algorithm {
	all := make([]Algorithm, 0, end-1)
	for a := Algorithm(1); a < end; a++ {
		all = append(all, a)
	}
	return all
}

// Named returns the algorithm with the given name or alias, in either case, or zero.
func Named(name string) Algorithm {
	for a := Algorithm(1); a < end; a++ {
		if strings.EqualFold(name, table[a].name) {
			return a
		}
		for _, alias := range table[a].aliases {
			if strings.EqualFold(name, alias) {
				return a
			}
		}
	}
	return 0
}

// OfProgram returns the algorithm of the GNU program with the given name, or zero.
func OfProgram(name string) Algorithm {
	for a := Algorithm(1); a < end; a++ {
		if name != "" && name == table[a].program {
			return a
		}
	}
	return 0
}

func (a Algorithm) String() string { return table[a].name }

// Program returns the name of the GNU program that computes a, if there is one.
func (a Algorithm) Program() string { return table[a].program }

// Full returns a at its largest digest size.
func (a Algorithm) Full() Spec { return Spec{a, table[a].size} }

// Adjustable reports whether a takes a digest size and a [Keying].
func (a Algorithm) Adjustable() bool { return table[a].adjustable != nil }

// Allows reports whether a has digests of size bytes.
func (a Algorithm) Allows(size int) bool {
	return 0 < size && (size == table[a].size || a.Adjustable() && size < table[a].size)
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

// Union returns a with the Specs of b that it lacks. It leaves a's array as it is.
func Union(a, b []Spec) []Spec {
	for _, spec := range b {
		if !slices.Contains(a, spec) {
			a = append(slices.Clip(a), spec)
		}
	}
	return a
}

// Keying holds the BLAKE2 parameters that a checksum file does not record.
type Keying struct{ Key, Salt, Personal []byte }

// IsZero reports whether k leaves the hash functions as they are.
func (k Keying) IsZero() bool { return len(k.Key)+len(k.Salt)+len(k.Personal) == 0 }

// A Hash is a running hash that knows its Spec.
type Hash struct {
	hash.Hash
	Spec Spec
}

// New returns an empty hash, or an error if the size or k does not suit the algorithm.
func (s Spec) New(k Keying) (Hash, error) {
	switch row := &table[s.Algorithm]; {
	case !s.Algorithm.Allows(s.Size):
		return Hash{}, fmt.Errorf("%v has no digest of %d bits", s.Algorithm, 8*s.Size)
	case row.adjustable != nil:
		h, err := row.adjustable(s.Size, k)
		return Hash{h, s}, err
	case !k.IsZero():
		return Hash{}, fmt.Errorf("%v takes no key, salt or personalisation", s.Algorithm)
	default:
		return Hash{row.fixed(), s}, nil
	}
}
