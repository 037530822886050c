// Package names tells which spellings of a file's name are one name.
package names

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/blake2b"
)

// A Key stands for a file's name, however that is spelled, in less memory than the name.
type Key [16]byte

// Tidy returns name as a report shows it: with slashes, and without the "./"
// and "//" that say nothing. Unlike path.Clean it keeps "..", which may follow a link.
func Tidy(name string) string {
	name = filepath.ToSlash(name)
	for strings.HasPrefix(name, "./") {
		name = strings.TrimLeft(name[1:], "/")
	}
	for _, idle := range []string{"/./", "//"} {
		for name != "" && strings.Contains(name[1:], idle) { // a UNC name begins with two slashes
			name = name[:1] + strings.ReplaceAll(name[1:], idle, "/")
		}
	}
	return name
}

// A Place turns names into keys, so that a relative name and an absolute one,
// such as hashdeep writes, can stand for one file.
type Place struct {
	physical string // the working directory, without links
	logical  string // and as the shell knows it
}

// Here returns the Place of the working directory.
func Here() Place {
	logical, _ := os.Getwd() // without it, relative names still match each other
	physical, err := filepath.EvalSymlinks(logical)
	if err != nil {
		physical = logical
	}
	return Place{physical, logical}
}

// Absolute returns the spelling from which name's key is made.
func (p Place) Absolute(name string) string {
	if rest, ok := strings.CutPrefix(name, p.logical+string(filepath.Separator)); ok && p.logical != "" {
		return filepath.Join(p.physical, rest)
	} else if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(p.physical, name)
}

// Key returns the key of name.
func (p Place) Key(name string) Key {
	sum := blake2b.Sum256([]byte(p.Absolute(Tidy(name))))
	return Key(sum[:])
}

// Spellings returns the absolute names of a directory: as given, and without links if that differs.
func (p Place) Spellings(dir string) []string {
	spellings := []string{p.Absolute(dir)}
	if physical, err := filepath.EvalSymlinks(dir); err == nil {
		spellings = append(spellings, p.Absolute(physical))
	}
	return slices.Compact(spellings)
}
