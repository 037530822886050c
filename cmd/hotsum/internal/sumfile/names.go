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

// companionOf returns app.zip for app.zip.md5 and the like, or else "".
func companionOf(listName string) string {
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

// respellings undo what other programs, and editors, do to a name.
var respellings = []func(name string) string{
	// BagIt allows any run of blanks before a name, and editors leave some after it.
	func(name string) string { return strings.TrimLeft(name, blanks) },
	func(name string) string { return strings.TrimRight(name, blanks+"\r") },
	// BagIt's escapes (RFC 8493, section 2.1.3).
	func(name string) string { return bagItDecoder.Replace(name) },
	// Windows' folders.
	func(name string) string { return strings.ReplaceAll(name, `\`, "/") },
}

var bagItDecoder = strings.NewReplacer("%25", "%", "%0A", "\n", "%0a", "\n", "%0D", "\r", "%0d", "\r")

// OtherReadings returns the names that the writer of a list may have meant by
// name, if not that very name. Most names have none.
func OtherReadings(name string) []string {
	if !strings.ContainsAny(name, `\%`) && strings.Trim(name, blanks+"\r") == name {
		return nil
	}
	readings := []string{name}
	for _, respell := range respellings {
		for _, known := range readings {
			// "-" would be standard input.
			if other := respell(known); other != "" && other != "-" && !slices.Contains(readings, other) {
				readings = append(readings, other)
			}
		}
	}
	return readings[1:]
}
