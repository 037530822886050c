package md5

//go:generate go run ../../../cmd/hotpath expand

// Rung 4 is rung 1 again, unchanged, with one message in each vector lane.

//hotpath:expand blocksLanes
func blocksEach(h [][4]uint32, msgs [][]byte) {
	//hotpath:vector
	for i := range h {
		blocksTable(&h[i], msgs[i])
	}
}

// SumEach returns the digest of each message. Neighbours that have equally many blocks share the lanes.
func SumEach(msgs *[16][]byte) (digests [16][16]byte) {
	var h [len(msgs)][4]uint32
	for i := range h {
		h[i] = start
	}
	blocksLanes(h[:], msgs[:])
	for i, msg := range msgs {
		digests[i] = finish(h[i], msg, unrolled)
	}
	return digests
}
