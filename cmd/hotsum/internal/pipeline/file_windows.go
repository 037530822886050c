package pipeline

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// identityOf returns the volume's serial number and the file's index, or zero
// on a file system that gives every file the same.
func identityOf(f *os.File, _ fs.FileInfo) (identity [2]uint64) {
	conn, err := f.SyscallConn()
	if err != nil {
		return identity
	}
	_ = conn.Control(func(handle uintptr) {
		var d syscall.ByHandleFileInformation
		if syscall.GetFileInformationByHandle(syscall.Handle(handle), &d) != nil {
			return
		}
		if index := uint64(d.FileIndexHigh)<<32 | uint64(d.FileIndexLow); index != 0 && ^index != 0 {
			identity = [2]uint64{uint64(d.VolumeSerialNumber), index}
		}
	})
	return identity
}

// TooManyOpen reports whether err may pass once other files are closed.
func TooManyOpen(err error) bool {
	const errorTooManyOpenFiles = syscall.Errno(4)
	return errors.Is(err, errorTooManyOpenFiles)
}
