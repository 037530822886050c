//go:build !unix

package pipeline

import (
	"io"
	"io/fs"
	"os"
)

type file struct{ f *os.File }

// Open is os.Open, which here takes names of any length.
func Open(name string) (*os.File, error) { return os.Open(name) }

func openDir(name string) (*os.File, error) { return os.Open(name) }

func openFile(name string, _ bool) (file, error) {
	f, err := os.Open(name)
	return file{f}, err
}

func (f file) read(p []byte) (int, error) { return f.f.Read(p) }

func (f file) seek(offset int64) error {
	_, err := f.f.Seek(offset, io.SeekStart)
	return err
}

func (f file) close() { _ = f.f.Close() }

func (f file) stat() (Info, error) {
	info, err := f.f.Stat()
	if err != nil {
		return Info{}, err
	}
	i := infoFromStat(info)
	i.identity = identityOf(f.f, info)
	return i, nil
}

// Stat describes the named file, following symbolic links.
func Stat(name string) (Info, error) {
	info, err := os.Stat(name)
	if err != nil {
		return Info{}, err
	}
	// Only an open file tells its identity. Opening a pipe would use it up.
	if t := typeOf(info.Mode()); t == RegularFile || t == Directory {
		if f, err := openFile(name, false); err == nil {
			defer f.close()
			return f.stat()
		}
	}
	return infoFromStat(info), nil
}

func infoFromStat(info fs.FileInfo) Info {
	return Info{Regular: typeOf(info.Mode()) == RegularFile, IsDir: info.IsDir(), Size: info.Size(), modified: info.ModTime().UnixNano()}
}

// IsLink reports whether the last component of name is a link.
func IsLink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && (typeOf(info.Mode()) == Link || info.Mode().Type() == fs.ModeIrregular && isJunction(name))
}

func freeDescriptors(want int) int { return want }
