package pipeline

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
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

// IsSameFile reports whether two names are known to lead to one file.
func IsSameFile(a, b string) bool {
	infoA, errA := Stat(a)
	infoB, errB := Stat(b)
	return errA == nil && errB == nil && infoA.SameFile(infoB)
}

// InfoOf describes an open file, such as a standard stream. It returns the zero Info if that is no file.
func InfoOf(stream any) Info {
	if f, ok := stream.(*os.File); ok {
		if info, err := f.Stat(); err == nil {
			return Info{Regular: typeOf(info.Mode()) == RegularFile, Size: info.Size(), identity: identityOf(f, info)}
		}
	}
	return Info{}
}

// MeansAbsent reports whether err says that no file has, or could have, the name.
func MeansAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// IsAbsent reports whether no file has the name.
func IsAbsent(name string) bool {
	_, err := Stat(name)
	return MeansAbsent(err)
}

// A Type is what a name in a directory stands for.
type Type uint8

// The types.
const (
	RegularFile Type = iota
	Directory
	Link
	Special // a FIFO, a socket or a device
)

// typeOf takes Windows' irregular files, such as those that OneDrive keeps, for the plain files that they read as.
func typeOf(mode fs.FileMode) Type {
	switch mode.Type() &^ fs.ModeIrregular {
	case 0:
		return RegularFile
	case fs.ModeDir:
		return Directory
	case fs.ModeSymlink:
		return Link
	}
	return Special
}

// isJunction tells Windows' other link to a directory from the irregular files, whose mode it has.
func isJunction(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// A DirEntry is a name in a directory.
type DirEntry struct {
	Name string
	Type Type
}

// ReadDir lists dir in byte order.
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
			entry := DirEntry{e.Name(), typeOf(e.Type())}
			if e.Type() == fs.ModeIrregular && isJunction(dir+"/"+entry.Name) {
				entry.Type = Link
			}
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b DirEntry) int { return cmp.Compare(a.Name, b.Name) })
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return entries, err
}
