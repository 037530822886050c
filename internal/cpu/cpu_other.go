//go:build purego || !(amd64 || arm64)

package cpu

var (
	hashFeatures, aesFeatures []feature
	kinds                     []Kind
)
