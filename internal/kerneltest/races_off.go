//go:build !race

package kerneltest

import "testing"

// Races skips t, for want of the race detector.
func Races(t *testing.T, _ func(check func(name string, shared *byte, f func()))) {
	t.Skip("needs -race")
}
