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
