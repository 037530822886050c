//go:build !linux

package pipeline

func (file) willNeed(_, _ int64) {}
