package sha512

func tagManyAtOnce([][Size]byte, []*HMAC, [][]byte) (done int) { return 0 }
