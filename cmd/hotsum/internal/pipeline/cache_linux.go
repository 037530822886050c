package pipeline

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// willNeed starts reading a range into the page cache. Linux cuts each request
// down to the device's read-ahead, which is 128 KiB by default.
func (f file) willNeed(offset, end int64) {
	const step = 128 << 10
	for ; offset < end; offset += step {
		_ = unix.Fadvise(int(f), offset, min(step, end-offset), unix.FADV_WILLNEED) // only advice
	}
}

// mapCached maps the file from offset, which is on a page, to end. It returns nil
// unless the bytes from start are in memory, to judge by the first and the last.
// Network and virtual file systems, which are better read, do not tell.
func (f file) mapCached(offset, start, end int64) []byte {
	var probe [1]byte
	for _, at := range [...]int64{start, end - 1} {
		switch n, err := unix.Preadv2(int(f), [][]byte{probe[:]}, at, unix.RWF_NOWAIT); {
		case err == unix.EOPNOTSUPP && f.isLocal():
			return f.mapResident(offset, end)
		case n != 1:
			return nil
		}
	}
	return f.mapRange(offset, end)
}

// isLocal recognises the file systems that lack RWF_NOWAIT but map well. It
// leaves out a sparse file in tmpfs, whose holes a mapping would fill with memory.
func (f file) isLocal() bool {
	var fs unix.Statfs_t
	var st unix.Stat_t
	return unix.Fstatfs(int(f), &fs) == nil && (fs.Type == unix.TMPFS_MAGIC || fs.Type == unix.OVERLAYFS_SUPER_MAGIC) &&
		unix.Fstat(int(f), &st) == nil && st.Blocks*512 >= st.Size
}

// mapResident asks mincore about the last page. That is second best: of a file
// that the user could not write, it says that every page is in memory.
func (f file) mapResident(offset, end int64) []byte {
	data := f.mapRange(offset, end)
	if data == nil {
		return nil
	}
	var resident byte
	last := &data[(len(data)-1)&^(unix.Getpagesize()-1)]
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(last)), 1, uintptr(unsafe.Pointer(&resident))); errno != 0 || resident&1 == 0 {
		unmap(data)
		return nil
	}
	return data
}

func (f file) mapRange(offset, end int64) []byte {
	data, _ := unix.Mmap(int(f), offset, int(end-offset), unix.PROT_READ, unix.MAP_SHARED) // nil if it fails
	return data
}

func unmap(data []byte) { _ = unix.Munmap(data) }
