package sha1

// maxLanes is the width of the widest lane kernel on any processor.
const maxLanes = 32

// compressLanes is never reached, because no batch is large enough.
func compressLanes([]state, []*byte, int, int) { panic("sha1: no lane kernel") }
