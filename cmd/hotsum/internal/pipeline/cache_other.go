//go:build !linux

package pipeline

func (file) willNeed(_, _ int64) {}

// Mapping has been measured on Linux only, so other systems read.

func (file) isCached(_, _ int64) bool { return false }

func (file) mapRange(_, _ int64) []byte { return nil }

func unmap([]byte) {}
