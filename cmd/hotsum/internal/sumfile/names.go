package sumfile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// A hint is what a list's name says of its algorithm. The zero value is nothing.
type hint struct {
	algorithm algo.Algorithm
	blake3    bool // which hotsum lacks, and whose digests look like SHA-256's
}

func hintIn(listName string) hint {
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(listName)), func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < '0' || c > '9')
	})
	for _, word := range slices.Backward(words) { // md5-1.0.tar.sha256 holds SHA-256
		if h := hintOf(word); h != (hint{}) {
			return h
		}
	}
	return hint{}
}

// hintOf reads a word in lower case, such as md5, b2sums or sha256checksums.
func hintOf(word string) hint {
	for _, suffix := range []string{"", "s", "sum", "check"} {
		word = strings.TrimSuffix(word, suffix)
		if h := (hint{algo.Named(word), word == "b3" || word == "blake3"}); h != (hint{}) {
			return h
		}
	}
	return hint{}
}

// CompanionOf returns app.zip for app.zip.md5 and the like, or else "".
func CompanionOf(listName string) string {
	for range 2 {
		ext := filepath.Ext(listName)
		listName = strings.TrimSuffix(listName, ext)
		switch word := strings.ToLower(strings.TrimPrefix(ext, ".")); {
		case listName == "" || listName == "-" || strings.HasSuffix(filepath.ToSlash(listName), "/"):
			return ""
		case hintOf(word) != hint{} || slices.Contains([]string{"sha", "sum", "checksum", "digest", "hash"}, word):
			return listName
		case word != "txt" && word != "asc":
			return ""
		}
	}
	return ""
}

// IsManifest reports whether a list has the name of a BagIt manifest (RFC 8493, sections 2.1.3 and 2.2.1).
func IsManifest(listName string) bool {
	base := strings.TrimPrefix(filepath.Base(listName), "tag")
	return strings.HasPrefix(base, "manifest-") && strings.HasSuffix(base, ".txt") && hintIn(base) != hint{}
}

// AlgorithmOf returns the algorithm that a list's name speaks of, or zero. It fails if hotsum lacks that.
func AlgorithmOf(listName string) (algo.Algorithm, error) {
	h := hintIn(listName)
	if h.blake3 {
		return 0, errBLAKE3
	}
	return h.algorithm, nil
}

var errBLAKE3 = uncheckable("the list's name says BLAKE3, which hotsum does not compute; if it is wrong, give the algorithm with -a")

// Breach returns an error if a digest of spec is weaker than the list's name
// promises, and the user has not asked for it. Only a match tells MD5 from a short BLAKE2.
func (p *Parser) Breach(spec algo.Spec) error {
	a, promised := spec.Algorithm, p.hint.algorithm
	switch {
	case p.hint == hint{} || a == promised || slices.Contains(p.rules.Chosen, a):
	case a == algo.MD5, a == algo.SHA1 && promised != algo.MD5, spec.Size < shortestUsual && !promised.Adjustable():
		return uncheckable("the digest is %v, which is weaker than the list's name promises; to accept it, give -a %s", spec, strings.ToLower(a.String()))
	}
	return nil
}
