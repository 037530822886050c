//go:build purego || !amd64

package aescbc

// runWholeMACs has no kernel here, so it returns all the jobs.
func runWholeMACs(jobs []macJob, _ direction, _ *prefetcher) []macJob { return jobs }

// runWhole likewise declines.
func (*macJob) runWhole(direction) bool { return false }

// openWhole likewise returns all the messages.
func openWhole(_ []Message, order []uint8) []uint8 { return order }

// encryptPaddedWhole likewise declines.
func (*stream) encryptPaddedWhole(_ *[BlockSize]byte, _, _ []byte) bool { return false }

// encryptEnds likewise declines.
func encryptEnds(_ []Message, _ []uint8, _ uint8, _ int) bool { return false }

// sealFew likewise declines.
func sealFew([]Message) bool { return false }

// openFew likewise declines.
func openFew([]Message) (failed int, taken bool) { return 0, false }

// sealFused likewise declines.
func sealFused([]Message, []uint8, uint8, *prefetcher) bool { return false }
