//go:build purego || !amd64

package blake2b

// sumShort has no kernel here, so it takes no messages.
func (d *Digest) sumShort([]byte, [][]byte) (done int) { return 0 }
