//go:build other
// +build other

package p

func (sometimes) String() string { return "" }
