package main

import (
	"fmt"

	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/bench/native"
)

// A limit is the least time that a block can take, counted in the units of a
// probe that is timed beside the contenders. It counts the rounds' arithmetic
// alone: loading, transposing and padding are free, and a rotation is as cheap
// as an addition.
type limit struct {
	probe    native.Algorithm
	perBlock float64
}

const (
	// An MD5 step puts 5 operations on the chain in rounds 1 and 4, and 4 in
	// rounds 2 and 3. It has 6 in all, where the round's function takes one.
	md5Chain, md5Operations = 16 * (5 + 4 + 4 + 5), 64 * 6
	// A BLAKE2 round is two layers of four Gs. A G has 14 operations, 12 of them in a chain.
	blake2RoundChain, blake2RoundOperations = 2 * 12, 8 * 14
	blake2bRounds, blake2sRounds            = 12, 10
	aes128Rounds                            = 10
	// A SHA-2 round has 17 operations, and a word of the schedule 11, where a function of three inputs takes one.
	sha256Operations, sha512Operations = 64*17 + 48*11, 80*17 + 64*11
)

var (
	md5Stream     = limit{native.ScalarChain, md5Chain}
	blake2bStream = limit{native.ScalarChain, blake2bRounds * blake2RoundChain}
	blake2sStream = limit{native.ScalarChain, blake2sRounds * blake2RoundChain}
	aesStream     = limit{native.AESChain, aes128Rounds}

	// The 4 or 8 leaves fill one vector, so they share one chain.
	blake2bLeaves = limit{native.VectorChain, blake2bRounds * blake2RoundChain / 4}
	blake2sLeaves = limit{native.VectorChain, blake2sRounds * blake2RoundChain / 8}

	// 64 bytes hold 16 words of MD5, SHA-256 or BLAKE2s, 8 of SHA-512 or BLAKE2b, or 4 AES blocks.
	md5Lanes     = limit{native.VectorRate, md5Operations / 16}
	blake2bLanes = limit{native.VectorRate, blake2bRounds * blake2RoundOperations / 8}
	blake2sLanes = limit{native.VectorRate, blake2sRounds * blake2RoundOperations / 16}
	sha256Lanes  = limit{native.VectorRate, sha256Operations / 16}
	sha512Lanes  = limit{native.VectorRate, sha512Operations / 8}
	aesLanes     = limit{native.AESRate, aes128Rounds / 4.0}
)

// share describes how near we came to the limit on that many blocks, given the probe's timing.
func (l limit) share(probe duel.Timing, blocks int) string {
	return fmt.Sprintf("%.0f%% of %s", 100*probe.Ratio*l.perBlock*float64(blocks)/native.ProbeUnits, l.probe)
}
