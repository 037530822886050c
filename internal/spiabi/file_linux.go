package spiabi

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A file is closed by the garbage collector if it is forgotten, as os.File is.
type file struct {
	*os.File
	fd uintptr
}

func openFile(path string) (Port, error) {
	f, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	return &file{f, f.Fd()}, nil
}

// Ioctl does not retry after EINTR: part of a message may be on the wire.
func (f *file) Ioctl(request uint32, arg unsafe.Pointer) (int, error) {
	n, _, errno := syscall.Syscall(syscall.SYS_IOCTL, f.fd, uintptr(request), uintptr(arg))
	runtime.KeepAlive(f)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

func (*file) BufferSize() int { return readBufferSize("/sys/module/spidev/parameters/bufsiz") }

// readBufferSize falls back on the driver's default, since a container may
// have the device but not sysfs.
func readBufferSize(path string) int {
	text, _ := os.ReadFile(path)
	if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && n > 0 {
		return n
	}
	return 4096
}

func (f *file) Wiring() uint32 {
	var stat unix.Stat_t
	if unix.Fstat(int(f.fd), &stat) != nil {
		return CSHigh | ThreeWire
	}
	device := uint64(stat.Rdev) //nolint:unconvert // it is narrower on MIPS
	return readWiring(fmt.Sprintf("/sys/dev/char/%d:%d/device/of_node", unix.Major(device), unix.Minor(device)))
}

// readWiring reads a chip's node of the device tree. Without one, as under ACPI
// or in a container that lacks sysfs, either flag may be the system's.
func readWiring(node string) (flags uint32) {
	absent := func(property string) bool {
		_, err := os.Stat(node + "/" + property) // not cleaned: node is a link
		return errors.Is(err, fs.ErrNotExist)
	}
	if absent(".") {
		return CSHigh | ThreeWire
	}
	if !absent("spi-3wire") {
		flags |= ThreeWire
	}
	// Some kernels set CSHigh on every GPIO line, whose polarity lies elsewhere.
	if !absent("spi-cs-high") || !absent("../cs-gpios") {
		flags |= CSHigh
	}
	return flags
}
