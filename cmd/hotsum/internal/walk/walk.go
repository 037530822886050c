// Package walk finds the files to hash: those under a directory, and those in a list of names.
package walk

import (
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
)

// An Entry is a file to read, or something that could not be read.
type Entry struct {
	Name  string
	Found bool // in a directory, as a regular file
	Err   error
}

// A Walker goes through directories, depth first and in byte order. It belongs to one goroutine.
type Walker struct {
	Exclusions Exclusions
	Follow     bool // symbolic links
	// CloseFiles, if not nil, is called before a second try when too many files are open.
	CloseFiles func()

	// Links and Specials count what was passed over, though not excluded. With
	// Follow, the links are those that lead nowhere or to a directory above them.
	Links, Specials int64

	above []pipeline.Info // the directories being walked, with Follow
}

// Files yields the regular files under root if that is a directory, and otherwise
// root itself, unless it is excluded. A root is followed even if it is a link.
func (w *Walker) Files(root Entry) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		if root.Err != nil || root.Name == pipeline.StdinName {
			yield(root)
			return
		}
		switch info, _ := pipeline.Stat(root.Name); {
		case w.Exclusions.Match(root.Name, info.IsDir):
		case info.IsDir:
			w.walk(root.Name, yield)
		default:
			yield(root)
		}
	}
}

// walk, unlike filepath.WalkDir, leaves dir as it was typed: cleaning would change what link/.. means.
func (w *Walker) walk(dir string, yield func(Entry) bool) bool {
	if w.Follow {
		info, _ := pipeline.Stat(dir) // ReadDir reports any error
		if slices.ContainsFunc(w.above, info.SameFile) {
			w.Links++
			return true
		}
		w.above = append(w.above, info)
		defer func() { w.above = w.above[:len(w.above)-1] }()
	}
	entries, err := pipeline.ReadDir(dir)
	if pipeline.TooManyOpen(err) && w.CloseFiles != nil {
		w.CloseFiles()
		entries, err = pipeline.ReadDir(dir)
	}
	if err != nil && !yield(Entry{Name: dir, Err: err}) {
		return false
	}
	bareDrive := len(dir) == len("C:") && dir == filepath.VolumeName(dir)
	if !os.IsPathSeparator(dir[len(dir)-1]) && !bareDrive {
		dir += "/" // on Windows too, so that the list can be checked anywhere
	}
	for i, entry := range entries {
		entries[i].Name = "" // a directory may hold millions
		if !w.visit(dir+entry.Name, entry.Type, yield) {
			return false
		}
	}
	return true
}

func (w *Walker) visit(name string, t pipeline.Type, yield func(Entry) bool) bool {
	var err error
	if t == pipeline.Link && w.Follow {
		t, err = target(name)
	}
	switch {
	case w.Exclusions.Match(name, t == pipeline.Directory):
	case err != nil:
		return yield(Entry{Name: name, Err: err})
	case t == pipeline.Directory:
		return w.walk(name, yield)
	case t == pipeline.RegularFile:
		return yield(Entry{Name: name, Found: true})
	case t == pipeline.Link:
		w.Links++
	default:
		w.Specials++
	}
	return true
}

// target returns the type of what a link leads to, which is Link if nothing.
func target(link string) (pipeline.Type, error) {
	switch info, err := pipeline.Stat(link); {
	case pipeline.MeansAbsent(err) || errors.Is(err, syscall.ELOOP):
		return pipeline.Link, nil
	case err != nil:
		return pipeline.Link, err
	case info.IsDir:
		return pipeline.Directory, nil
	case info.Regular:
		return pipeline.RegularFile, nil
	}
	return pipeline.Special, nil
}
