//go:build purego || !(amd64 || arm64)

package sha1

func hasInstructions() bool { return false }

func compressByInstructions(*state, []byte) { panic("sha1: no such kernel") }
