//go:build !unix || aix

package update

import (
	"errors"
	"io/fs"
	"os"
)

// lock has nothing to do on Windows, which removes no file that is open. Where
// one is removed, its update finds that out before it replaces the list.
func lock(*os.File) error { return nil }

func removeStale(name string) error {
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return errBusy
	}
	return nil
}

func discard(f *os.File) {
	ours := isInPlace(f)
	if f.Close(); ours {
		_ = os.Remove(f.Name()) // or the next update will
	}
}

func copyAccess(f *os.File, old fs.FileInfo) error { return f.Chmod(old.Mode()) }

func rename(f *os.File, target string) error {
	if err := f.Close(); err != nil {
		return err
	}
	return errors.Unwrap(os.Rename(f.Name(), target))
}

// syncName makes a renaming last through a power cut. A directory cannot be
// flushed here, but flushing the file writes the file system's journal.
func syncName(name string) error {
	f, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return nil // it is read-only, or the next update has it
	}
	defer f.Close()
	return f.Sync()
}
