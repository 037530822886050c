//go:build unix

package pipeline

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A file is a bare descriptor: an os.File would cost several more system
// calls, which for a small file are most of the work.
type file int

// uninterrupted repeats call until no signal interrupts it.
func uninterrupted(call func() error) error {
	for {
		if err := call(); err != unix.EINTR { //nolint:errorlint // a bare Errno
			return err
		}
	}
}

// reach makes a system call on name. If that is longer than the system takes,
// it goes down through the directories until the rest is short enough.
func reach(name string, call func(dir int, rest string) error) error {
	const longest = 1000 // PATH_MAX is 1,024 or more
	dir := unix.AT_FDCWD
	leave := func() {
		if dir != unix.AT_FDCWD {
			file(dir).close()
		}
	}
	defer leave()
	for {
		err := uninterrupted(func() error { return call(dir, name) })
		if err != unix.ENAMETOOLONG || len(name) <= longest { //nolint:errorlint // a bare Errno
			return err
		}
		cut := strings.LastIndexByte(name[:longest], '/')
		if cut <= 0 {
			return err
		}
		var next int
		if err := uninterrupted(func() (err error) {
			next, err = unix.Openat(dir, name[:cut], unix.O_RDONLY|unix.O_CLOEXEC|unix.O_DIRECTORY, 0)
			return err
		}); err != nil {
			return err
		}
		leave()
		dir, name = next, cmp.Or(strings.TrimLeft(name[cut:], "/"), ".")
	}
}

func open(name string, flags int) (fd int, err error) {
	err = reach(name, func(dir int, rest string) (err error) {
		fd, err = unix.Openat(dir, rest, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOCTTY|flags, 0)
		return err
	})
	return fd, err
}

// Open is like os.Open, for a name of any length.
func Open(name string) (*os.File, error) { return openOS(name, 0) }

func openDir(name string) (*os.File, error) { return openOS(name, unix.O_DIRECTORY) }

func openOS(name string, flags int) (*os.File, error) {
	fd, err := open(name, flags)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// openFile opens name for reading; with noWait, without waiting for a FIFO's writer.
func openFile(name string, noWait bool) (file, error) {
	flags := 0
	if noWait {
		flags = unix.O_NONBLOCK
	}
	fd, err := open(name, flags)
	if noWait && err == unix.EWOULDBLOCK { //nolint:errorlint // a bare Errno
		return openFile(name, false) // a regular file, on which a file server holds a lease
	}
	return file(fd), err
}

func (f file) read(p []byte) (n int, err error) {
	err = uninterrupted(func() (err error) {
		n, err = unix.Read(int(f), p)
		return err
	})
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

func (f file) seek(offset int64) error {
	_, err := unix.Seek(int(f), offset, io.SeekStart)
	return err
}

func (f file) close() { _ = unix.Close(int(f)) }

func (f file) stat() (Info, error) {
	var st unix.Stat_t
	err := uninterrupted(func() error { return unix.Fstat(int(f), &st) })
	return infoFromStat(&st), err
}

// Stat describes the named file, following symbolic links.
func Stat(name string) (Info, error) {
	var st unix.Stat_t
	err := reach(name, func(dir int, rest string) error {
		if dir == unix.AT_FDCWD {
			return unix.Stat(rest, &st) // under qemu-s390x, Fstatat's times are finer than Fstat's
		}
		return unix.Fstatat(dir, rest, &st, 0)
	})
	return infoFromStat(&st), err
}

// IsLink reports whether the last component of name is a link.
func IsLink(name string) bool {
	var st unix.Stat_t
	err := reach(name, func(dir int, rest string) error { return unix.Fstatat(dir, rest, &st, unix.AT_SYMLINK_NOFOLLOW) })
	return err == nil && st.Mode&unix.S_IFMT == unix.S_IFLNK
}

// TooManyOpen reports whether err may pass once other files are closed.
func TooManyOpen(err error) bool { return errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) }

//nolint:unconvert // the fields' types vary with the system
func infoFromStat(st *unix.Stat_t) Info {
	return Info{
		Regular:  st.Mode&unix.S_IFMT == unix.S_IFREG,
		IsDir:    st.Mode&unix.S_IFMT == unix.S_IFDIR,
		Size:     st.Size,
		modified: int64(st.Mtim.Sec)*1e9 + int64(st.Mtim.Nsec),
		identity: [2]uint64{uint64(st.Dev), uint64(st.Ino)},
	}
}

//nolint:unconvert // the fields' types vary with the system
func identityOf(_ *os.File, info fs.FileInfo) [2]uint64 {
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		return [2]uint64{uint64(st.Dev), uint64(st.Ino)}
	}
	return [2]uint64{}
}

// freeDescriptors returns how many more files can be open at once, up to want.
func freeDescriptors(want int) int {
	const ample = 4096 // for whatever was inherited
	var rlimit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_NOFILE, &rlimit)
	limit := uint64(rlimit.Cur) //nolint:unconvert // signed on some systems
	if err != nil || limit >= uint64(want)+ample {
		return want
	}
	// The runtime's first timer takes descriptors for the poller, and cannot do without.
	time.AfterFunc(time.Hour, func() {}).Stop()
	free := 0
	for fd := 0; free < want && uint64(fd) < limit; fd++ {
		if _, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil {
			free++
		}
	}
	return free
}
