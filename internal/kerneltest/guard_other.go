//go:build !linux && !darwin

package kerneltest

import "testing"

// Guarded skips t: guard pages are set up only on Linux and macOS.
func Guarded(t testing.TB, n int) []byte {
	t.Skip("no guard pages on this system")
	return nil
}

// Damaged skips t, as Guarded does.
func Damaged(t testing.TB, n, offset int) []byte { return Guarded(t, n) }
