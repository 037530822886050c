//go:build unix && !aix

package update

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// lock makes f's name the caller's until f is closed. Only the holder removes or renames it.
func lock(f *os.File) error {
	switch err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); {
	case errors.Is(err, unix.EWOULDBLOCK), err == nil && !isInPlace(f):
		return errBusy
	case err != nil:
		return fmt.Errorf("cannot lock %s: %w", f.Name(), err)
	}
	return nil
}

func removeStale(name string) error {
	const flags = unix.O_NOFOLLOW | unix.O_NONBLOCK
	f, err := os.OpenFile(name, os.O_RDWR|flags, 0) // NFS locks only what is open for writing
	if errors.Is(err, fs.ErrPermission) {
		f, err = os.OpenFile(name, os.O_RDONLY|flags, 0)
	}
	if err != nil {
		return fmt.Errorf("%s is in the way: %w", name, errors.Unwrap(err))
	}
	defer f.Close()
	if err := lock(f); err != nil {
		return err
	}
	return os.Remove(name)
}

func discard(f *os.File) {
	if isInPlace(f) {
		_ = os.Remove(f.Name()) // or the next update will
	}
	f.Close()
}

// copyAccess keeps the owner and the group as far as the user may give them.
func copyAccess(f *os.File, old fs.FileInfo) error {
	if st, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(st.Uid), int(st.Gid)) != nil {
		_ = f.Chown(-1, int(st.Gid))
	}
	if now, err := f.Stat(); err == nil && now.Mode() == old.Mode() {
		return nil // as on FAT, which has one mode and refuses Chmod
	}
	return f.Chmod(old.Mode())
}

func rename(f *os.File, target string) error { return errors.Unwrap(os.Rename(f.Name(), target)) }

// syncName makes a renaming last through a power cut.
func syncName(name string) error {
	dir, _ := filepath.Split(name)
	f, err := os.Open(dir + ".")
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
