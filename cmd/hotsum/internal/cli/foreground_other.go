//go:build !unix || aix

package cli

func inForeground(int) bool { return true }
