//go:build purego || !amd64

package sha256

func tagManyAtOnce([][Size]byte, []*HMAC, [][]byte) (done int) { return 0 }
