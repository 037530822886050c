//go:build unix && !aix

package cli

import "golang.org/x/sys/unix"

// inForeground reports false for a background job, which should leave the terminal alone.
func inForeground(fd int) bool {
	foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	// The system stores 32 bits, which on a big-endian machine are an int's upper half.
	return err != nil || foreground == 0 || foreground == own || int64(foreground)>>32 == int64(own)
}
