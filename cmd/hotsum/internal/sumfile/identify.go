package sumfile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// Clues are what is known about the algorithm of a checksum file's untagged lines.
type Clues struct {
	chosen algo.Algorithm // by the user
	named  hint           // by the file's name
}

// A hint is an algorithm of ours, or the name and digest size of another.
type hint struct {
	algorithm algo.Algorithm
	foreign   string
	size      int
}

var hints = map[string]hint{
	"md5":      {algorithm: algo.MD5},
	"b2":       {algorithm: algo.BLAKE2b},
	"blake2":   {algorithm: algo.BLAKE2b},
	"blake2b":  {algorithm: algo.BLAKE2b},
	"blake2s":  {algorithm: algo.BLAKE2s},
	"blake2bp": {algorithm: algo.BLAKE2bp},
	"blake2sp": {algorithm: algo.BLAKE2sp},
	"sha1":     {foreign: "SHA-1", size: 20},
	"sha224":   {foreign: "SHA-224", size: 28},
	"sha256":   {foreign: "SHA-256", size: 32},
	"sha384":   {foreign: "SHA-384", size: 48},
	"sha512":   {foreign: "SHA-512", size: 64},
	"b3":       {foreign: "BLAKE3", size: 32},
	"blake3":   {foreign: "BLAKE3", size: 32},
}

// commonest names the algorithm that most often has a digest size.
var commonest = map[int]string{16: "MD5", 20: "SHA-1", 28: "SHA-224", 32: "SHA-256", 48: "SHA-384", 64: "SHA-512"}

// NewClues returns the clues for the named checksum file. If chosen is not
// zero, it settles the matter.
func NewClues(fileName string, chosen algo.Algorithm) Clues {
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(fileName)), func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < '0' || c > '9')
	})
	for _, word := range slices.Backward(words) { // md5-1.0.tar.sha256 holds SHA-256
		for _, suffix := range []string{"s", "sum", "check"} {
			if _, known := hints[word]; !known {
				word = strings.TrimSuffix(word, suffix)
			}
		}
		if h, known := hints[word]; known {
			return Clues{chosen, h}
		}
	}
	return Clues{chosen: chosen}
}

// OrElse returns clues that point to a, unless c already points somewhere.
func (c Clues) OrElse(a algo.Algorithm) Clues {
	if c.named == (hint{}) {
		c.named.algorithm = a
	}
	return c
}

// Identify returns the algorithm of an untagged digest of size bytes.
func (c Clues) Identify(size int) (algo.Spec, error) {
	a, common := c.chosen, commonest[size]
	switch {
	case a != 0:
	case c.named.size == size:
		return algo.Spec{}, uncheckable("the file's name says %s, and only MD5 and BLAKE2 can be checked", c.named.foreign)
	case c.named.algorithm != 0 && (c.named.algorithm.Allows(size) || common == ""):
		a = c.named.algorithm
	case size == 16:
		a = algo.MD5
	case size == 64:
		a = algo.BLAKE2b
	case common != "":
		return algo.Spec{}, uncheckable("a digest of %d digits is probably %s, which cannot be checked; if it is BLAKE2, say which with -a", 2*size, common)
	case size < 16 || size > algo.MaxSize: // more likely a word of prose, or damage
		return algo.Spec{}, fmt.Errorf("no usual digest has %d digits; if it is BLAKE2, say which with -a", 2*size)
	default:
		return algo.Spec{}, uncheckable("cannot tell the algorithm of a digest of %d digits; if it is BLAKE2, say which with -a", 2*size)
	}
	switch {
	case a.Allows(size):
		return algo.Spec{Algorithm: a, Size: size}, nil
	case common != "":
		return algo.Spec{}, uncheckable("a digest of %d digits is not %v, but may be %s", 2*size, a, common)
	}
	return algo.Spec{}, fmt.Errorf("%v has no digest of %d digits", a, 2*size)
}

// Doubt says what else untagged lines may be that were taken for spec and of
// which none matched. It returns "" if there is no likely other reading.
func (c Clues) Doubt(spec algo.Spec) string {
	other := commonest[spec.Size]
	switch {
	case spec.Algorithm == algo.MD5 && (c.chosen != 0 || c.named.algorithm == algo.MD5), other == "":
		return ""
	case spec.Algorithm == algo.MD5:
		other = "BLAKE2 (say which with -a)"
	case other == "MD5":
		other = "MD5 (use -a md5)"
	default:
		other += ", which cannot be checked, or another kind of BLAKE2 (say which with -a)"
	}
	return fmt.Sprintf("no untagged line matched as %v; digests of %d digits may also be %s", spec, 2*spec.Size, other)
}
