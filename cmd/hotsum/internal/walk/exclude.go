package walk

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
)

// An exclusion is a pattern, which is matched against as many of a name's last components as it has itself.
type exclusion struct {
	components []glob
	whole      bool // it began with ./ or /, and so must match the whole name
	dirsOnly   bool // it ended in a slash
}

// Exclusions are the patterns of the names to pass over.
type Exclusions []exclusion

// Add adds a shell pattern.
func (x *Exclusions) Add(pattern string) error {
	pattern = filepath.ToSlash(pattern)
	e := exclusion{whole: strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "/"), dirsOnly: strings.HasSuffix(pattern, "/")}
	if pattern = strings.TrimRight(names.Tidy(pattern), "/"); pattern == "" {
		return errPattern
	}
	for component := range strings.SplitSeq(pattern, "/") {
		g, err := compile(component)
		if err != nil {
			return err
		}
		e.components = append(e.components, g)
	}
	*x = append(*x, e)
	return nil
}

func (e exclusion) match(name string) bool {
	more := true
	for _, g := range slices.Backward(e.components) {
		slash := strings.LastIndexByte(name, '/')
		if !more || !g.match(name[slash+1:]) {
			return false
		}
		name, more = name[:max(slash, 0)], slash >= 0
	}
	return !e.whole || !more
}

// Match reports whether the file or directory is itself excluded, whatever those above it are.
func (x Exclusions) Match(name string, isDir bool) bool {
	if len(x) == 0 {
		return false
	}
	name = strings.TrimRight(names.Tidy(name), "/")
	if base := path.Base(name); base == "." || base == ".." {
		return false
	}
	return slices.ContainsFunc(x, func(e exclusion) bool { return (isDir || !e.dirsOnly) && e.match(name) })
}

// Covers reports whether the file, or one of the nearest directories above it, is excluded.
func (x Exclusions) Covers(name string, directories int) bool {
	name = strings.TrimRight(names.Tidy(name), "/")
	for level := 0; level <= directories && name != ""; level++ {
		if x.Match(name, level > 0) {
			return true
		}
		name = name[:max(strings.LastIndexByte(name, '/'), 0)]
	}
	return false
}
