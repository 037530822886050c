package pipeline

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"
)

// Info describes a file at one moment. It is equal to a later Info if the file
// has not been changed or replaced, as far as the system tells.
type Info struct {
	Regular  bool
	IsDir    bool
	Size     int64 // files in /proc and /sys report sizes that they do not have
	modified int64
	identity [2]uint64 // zero if unknown
}

// SameFile reports whether both are known to describe one file.
func (i Info) SameFile(other Info) bool {
	return i.identity == other.identity && i.identity != [2]uint64{}
}

// InfoOf describes a standard stream. It returns the zero Info if that is no file.
func InfoOf(stream any) Info {
	if f, ok := stream.(interface{ Stat() (fs.FileInfo, error) }); ok {
		if info, err := f.Stat(); err == nil {
			return Info{Regular: info.Mode().IsRegular(), Size: info.Size(), identity: identityOf(info)}
		}
	}
	return Info{}
}

// A DirEntry is a directory or a regular file.
type DirEntry struct {
	Name  string
	IsDir bool
}

// ReadDir lists the directories and regular files in dir, in byte order.
// With an error, it returns those that it could read.
func ReadDir(dir string) (entries []DirEntry, err error) {
	f, err := openDir(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	for err == nil {
		var some []fs.DirEntry
		some, err = f.ReadDir(1024) // in portions, as these take several times the memory of ours
		for _, e := range some {
			if e.IsDir() || e.Type().IsRegular() {
				entries = append(entries, DirEntry{e.Name(), e.IsDir()})
			}
		}
	}
	slices.SortFunc(entries, func(a, b DirEntry) int { return cmp.Compare(a.Name, b.Name) })
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return entries, err
}
