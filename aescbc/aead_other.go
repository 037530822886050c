//go:build purego || !amd64

package aescbc

// runWholeMACs has no kernel here, so it returns all the jobs.
func runWholeMACs(jobs []macJob, _ direction, _ *prefetcher) []macJob { return jobs }

// openWhole likewise returns all the messages.
func openWhole(_ []Message, order []uint8) []uint8 { return order }
