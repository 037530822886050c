//go:build linux || darwin

package kerneltest

import (
	"os"
	"syscall"
	"testing"
)

// Guarded returns at least n bytes, a whole number of pages, with an
// inaccessible page on either side. A slice cut from either end faults on any
// access beyond that end.
func Guarded(t testing.TB, n int) []byte {
	t.Helper()
	page := os.Getpagesize()
	size := (max(n, 1) + page - 1) / page * page
	mem, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := syscall.Munmap(mem); err != nil {
			t.Error(err)
		}
	})
	inner := mem[page : page+size : page+size]
	if err := syscall.Mprotect(inner, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return inner
}

// Damaged returns at least n zero bytes, of which the page at offset is
// inaccessible, as in a mapped file that has shrunk.
func Damaged(t testing.TB, n, offset int) []byte {
	t.Helper()
	mem, page := Guarded(t, n), os.Getpagesize()
	if err := syscall.Mprotect(mem[offset/page*page:][:page], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return mem
}
