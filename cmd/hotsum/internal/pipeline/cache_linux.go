package pipeline

import "golang.org/x/sys/unix"

// willNeed starts reading a range into the page cache. Linux cuts each request
// down to the device's read-ahead, which is 128 KiB by default.
func (f file) willNeed(offset, end int64) {
	const step = 128 << 10
	for ; offset < end; offset += step {
		_ = unix.Fadvise(int(f), offset, min(step, end-offset), unix.FADV_WILLNEED) // only advice
	}
}

// isCached judges by the two ends of a range whether it is in memory. Network
// and virtual file systems, which are better read than mapped, do not tell.
func (f file) isCached(offset, end int64) bool {
	var probe [1]byte
	for _, at := range [...]int64{offset, end - 1} {
		switch n, err := unix.Preadv2(int(f), [][]byte{probe[:]}, at, unix.RWF_NOWAIT); {
		case err == unix.EOPNOTSUPP: //nolint:errorlint // a bare Errno
			return f.isWholeInTmpfs()
		case n != 1:
			return false
		}
	}
	return true
}

// isWholeInTmpfs is false for a sparse file, whose holes a mapping would fill with memory.
func (f file) isWholeInTmpfs() bool {
	var fs unix.Statfs_t
	var st unix.Stat_t
	return unix.Fstatfs(int(f), &fs) == nil && fs.Type == unix.TMPFS_MAGIC &&
		unix.Fstat(int(f), &st) == nil && st.Blocks*512 >= st.Size
}

// mapRange returns nil if the range, which begins on a page, cannot be mapped.
func (f file) mapRange(offset, end int64) []byte {
	data, _ := unix.Mmap(int(f), offset, int(end-offset), unix.PROT_READ, unix.MAP_SHARED)
	return data
}

func unmap(data []byte) { _ = unix.Munmap(data) }
