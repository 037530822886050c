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

func (f file) stat() (Info, error) { return infoFromStat(f.f.Stat()) }

// Stat describes the named file, following symbolic links.
func Stat(name string) (Info, error) { return infoFromStat(os.Stat(name)) }

func infoFromStat(info fs.FileInfo, err error) (Info, error) {
	if err != nil {
		return Info{}, err
	}
	return Info{Regular: info.Mode().IsRegular(), IsDir: info.IsDir(), Size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}

func identityOf(fs.FileInfo) [2]uint64 { return [2]uint64{} }

func freeDescriptors(want int) int { return want }
