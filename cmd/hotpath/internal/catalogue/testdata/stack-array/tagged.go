//go:build !other
// +build !other

package p

type backend = portable

type held = []byte
