//go:build !linux

package pipeline

func (file) willNeed(_, _ int64) {}

// mapCached leaves every file to be read: mapping has been measured on Linux only.
func (file) mapCached(_, _, _ int64) []byte { return nil }

func unmap([]byte) {}
