//go:build other
// +build other

package p

func init() { elsewhere["b"] = 2 }
