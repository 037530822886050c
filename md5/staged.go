package md5

// Some hashes have kernels that go from a message's end to its sum at once. Here
// there are none, and the compiler drops the branches that would call them.

func atOnce(int) bool { return false }

func (*state) sumAtOnce(*[Size]byte, *state, []byte, uint64) { panic("md5: no such kernel") }

func sumManyAtOnce([][Size]byte, [][]byte) (done int) { return 0 }
