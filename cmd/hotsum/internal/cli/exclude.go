package cli

import (
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/audit"
)

// An exclusion is a pattern of --exclude. It is matched against as many of a
// name's last components as it has itself.
type exclusion struct {
	glob     string
	slashes  int
	whole    bool // it began with ./ or /, and so must match the whole name
	dirsOnly bool // it ended in a slash
}

type exclusions []exclusion

func (x *exclusions) add(glob string) error {
	glob = filepath.ToSlash(glob)
	e := exclusion{whole: strings.HasPrefix(glob, "./") || strings.HasPrefix(glob, "/"), dirsOnly: strings.HasSuffix(glob, "/")}
	glob = strings.TrimRight(audit.Tidy(glob), "/")
	// The shell negates a class with [!, and path.Match with [^.
	e.glob, e.slashes = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^").Replace(glob), strings.Count(glob, "/")
	if _, err := path.Match(e.glob, ""); err != nil || glob == "" {
		return errors.New(`expected a pattern such as '*.tmp', in which each [ has its ] and no \ comes last`)
	}
	*x = append(*x, e)
	return nil
}

// match reports whether the file or directory is itself excluded, whatever those above it are.
func (x exclusions) match(name string, isDir bool) bool {
	if len(x) == 0 {
		return false
	}
	name = strings.TrimRight(audit.Tidy(name), "/")
	if base := path.Base(name); base == "." || base == ".." {
		return false
	}
	for _, e := range x {
		tail := name
		if !e.whole {
			tail = lastComponents(name, e.slashes+1)
		}
		if matches, _ := path.Match(e.glob, tail); matches && (isDir || !e.dirsOnly) {
			return true
		}
	}
	return false
}

// covers reports whether the file, or one of the nearest directories above it, is excluded.
func (x exclusions) covers(name string, directories int) bool {
	name = strings.TrimRight(audit.Tidy(name), "/")
	for level := 0; level <= directories && name != ""; level++ {
		if x.match(name, level > 0) {
			return true
		}
		name = name[:max(strings.LastIndexByte(name, '/'), 0)]
	}
	return false
}

func lastComponents(name string, n int) string {
	start := len(name)
	for ; n > 0 && start >= 0; n-- {
		start = strings.LastIndexByte(name[:start], '/')
	}
	return name[start+1:]
}
