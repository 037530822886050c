//go:build purego || !(amd64 || arm64)

package aescbc

// Without kernels no stream has rounds, so nothing here is called but to prefetch.

const maxSpan = 0

func expandKey(*stream, []byte)                                  { panic("unreachable") }
func expandKeyAVX(*stream, []byte)                               { panic("unreachable") }
func expandInverseKeyAVX(*stream, []byte)                        { panic("unreachable") }
func invertKey(*stream, int)                                     { panic("unreachable") }
func encryptBlocks(*stream, *[BlockSize]byte, *byte, *byte, int) { panic("unreachable") }
func decryptBlocks(*stream, *[BlockSize]byte, *byte, *byte, int) { panic("unreachable") }
func maxLanes() int                                              { panic("unreachable") }
func encryptLanes(*Job, []uint8, *laneIVs, int, int, int)        { panic("unreachable") }
func prefetchJobs(*Job, []uint8)                                 {}
func prefetchMessages(*Message, []uint8, int)                    {}
