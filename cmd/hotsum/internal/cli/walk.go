package cli

import (
	"iter"
	"os"
	"path/filepath"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
)

// An input is a file to hash, or a directory that could not be read.
type input struct {
	name  string
	found bool // in a directory, as a regular file
	err   error
}

// inputs yields the operands, with directories expanded if recursive.
func (o *options) inputs() iter.Seq[input] {
	return func(yield func(input) bool) {
		for _, name := range o.files {
			if o.recursive && name != pipeline.StdinName && isDirectory(name) {
				if !walk(name, yield) {
					return
				}
			} else if !yield(input{name: name}) {
				return
			}
		}
	}
}

func isDirectory(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// walk yields the regular files under dir, depth first and in byte order, and
// follows no links. Unlike filepath.WalkDir it leaves dir as it was typed:
// cleaning would change what link/.. means.
func walk(dir string, yield func(input) bool) bool {
	entries, err := os.ReadDir(dir)
	if err != nil && !yield(input{name: dir, err: err}) {
		return false
	}
	bareDrive := len(dir) == len("C:") && dir == filepath.VolumeName(dir)
	if !os.IsPathSeparator(dir[len(dir)-1]) && !bareDrive {
		dir += "/" // on Windows too, so that the list can be checked anywhere
	}
	for _, entry := range entries {
		switch name := dir + entry.Name(); {
		case entry.IsDir() && !walk(name, yield):
			return false
		case entry.Type().IsRegular() && !yield(input{name: name, found: true}):
			return false
		}
	}
	return true
}
