//go:build !other
// +build !other

package p

const lanes = 8

func rows() []int { return nil }

type backend = portable
