package main

import (
	"crypto/aes"
	"log"

	"golang.org/x/sys/cpu"
)

func init() {
	suites["dropin"] = suite{matches: dropInMatches}
	suites["hashes"] = suite{matches: hashMatches}
	suites["few"] = suite{matches: fewMatches}
	suites["cbc"] = suite{matches: cbcMatches}
	suites["aead"] = suite{matches: aeadMatches}
	suites["counts"] = suite{matches: countMatches, optIn: true}
	suites["avx2"] = suite{matches: avx2Matches, optIn: true}
	suites["purego"] = suite{matches: puregoMatches, optIn: true}
}

const (
	short, long = 64, 16 << 10
	noLoss      = 0.98 // what counts as a tie
)

// ratios are the least that we accept over Go and over the fastest native peer; 0 if none.
type ratios struct{ overGo, overNative float64 }

type hashTargets struct {
	stream             float64 // one long message, over Go, if more than a tie
	pairs              float64 // two to four short messages, over the native peers
	long, eight, short ratios
}

func (m match) wantsBoth(r ratios) match { return m.wants(r.overGo, r.overNative) }

// dropInMatches has the calls that a program makes after it has only swapped an import.
func dropInMatches() (ms []match) {
	sizes := func(c call, least int, longTarget float64, l limit) {
		for _, size := range []int{least, short, 1 << 10} {
			ms = append(ms, c.on(1, size).wants(noLoss, 0))
		}
		ms = append(ms, c.on(1, long).wants(longTarget, 0).within(l))
	}
	for _, h := range hashes {
		sizes(h.sumCall(), 8, max(noLoss, h.targets.stream), h.streamLimit)
		for _, c := range []call{h.freshCall(), h.reusedCall(), h.macCall()} {
			sizes(c, 8, noLoss, limit{})
		}
	}
	sizes(aes128.encryptCall(), aes.BlockSize, noLoss, aesStream)
	sizes(aes128.decryptCall(), aes.BlockSize, noLoss, aesLanes)
	for _, c := range []call{aes128.freshCBCCall(), aes128.ctrCall(), aes128.freshCTRCall(), aes128.gcmCall()} {
		sizes(c, aes.BlockSize, noLoss, limit{})
	}
	for _, c := range aes128.oneBlockCalls() {
		ms = append(ms, c.on(1, c.blockSize).wants(noLoss, 0))
	}
	return ms
}

func hashMatches() (ms []match) {
	for _, h := range hashes {
		many := h.sumManyCall()
		ms = append(ms,
			many.on(h.longCount, long).wantsBoth(h.targets.long).within(h.lanesLimit),
			many.on(8, long).wantsBoth(h.targets.eight),
			many.on(h.shortCount, short).wantsBoth(h.targets.short).within(h.lanesLimit),
			many.onMixed(500, 128<<10),
			h.writeManyCall().on(h.longCount, long),
			h.finishManyCall().on(256, 160).wants(1/1.3, 0))
		if h.hmacMany != nil {
			ms = append(ms, h.hmacManyCall().on(128, 120))
		}
		if h.rivals != nil { // large messages hide their channels
			ms = append(ms, many.on(32, 512<<10).with(h.rivals...))
		}
		if h.parallel != nil {
			ms = append(ms, h.parallelCall().on(1, 256<<10).within(h.leavesLimit), h.xofCall().on(1, 64<<10))
		}
	}
	return ms
}

// fewMatches has the batches that are too small to fill the lanes.
func fewMatches() (ms []match) {
	for _, h := range hashes {
		many := h.sumManyCall()
		ms = append(ms, many.on(1, short).wants(noLoss, 0))
		for count := 2; count <= 4; count++ {
			ms = append(ms, many.on(count, short).wants(noLoss, h.targets.pairs))
		}
		ms = append(ms, many.on(1, long).wants(noLoss, 0), many.on(2, long).wants(noLoss, 0))
	}
	for _, c := range []call{aes128.encryptManyCall(), hs256.sealCall().many(sealMany), hs256.openCall().many(openMany)} {
		for count := 1; count <= 4; count++ {
			ms = append(ms, c.on(count, short).wants(noLoss, 0))
		}
	}
	return ms
}

func cbcMatches() []match {
	many := aes128.encryptManyCall()
	return []match{
		many.on(64, 1<<10).wants(10, 1).within(aesLanes).with(handLoop(newHandEncrypter)),
		many.on(64, 128).wants(5, 1).within(aesLanes),
		aes128.encryptManyIVCall().on(64, 128),
		many.on(2, 128).with(ourLoop),
		many.onMixed(256, long),
		many.on(coldCount, 128).wants(4, 0),
		aes128.encryptTableCall().on(coldCount, 128).wants(3, 0),
		aes128.setUpCall(1).on(1, 0).wants(3, 0.9),
		aes128.setUpCall(2).on(1, 0).wants(3, 0.9),
		aes256.encryptManyCall().on(64, 1<<10),
		aes256.encryptCall().on(1, long).with(handLoop(newHandEncrypter)),
		aes256.decryptCall().on(1, long).with(handLoop(newHandDecrypter)),
	}
}

func aeadMatches() (ms []match) {
	both := func(a aeadSuite, count, size int, target, nativeTarget float64) {
		for _, c := range []call{a.sealCall().many(sealMany), a.openCall().many(openMany)} {
			ms = append(ms, c.on(count, size).wants(target, nativeTarget))
		}
	}
	both(hs256, 128, 120, 3, 1.3)
	both(hs256, 128, 1<<10, 3.8, 1.05)
	both(hs256, coldCount, 120, 3, 1.15)
	ms = append(ms, hs256.sealCall().on(1, 120).wants(1.25, 0), hs256.openCall().on(1, 120).wants(1.25, 0))
	both(hs512, 128, 120, 0, 0)
	return ms
}

// countMatches shows how many packets it takes to fill the lanes.
func countMatches() (ms []match) {
	const packet = 1504
	calls := []call{aes128.encryptManyCall(), hs256.sealCall().many(sealMany)}
	for _, h := range hashes {
		calls = append(calls, h.sumManyCall())
	}
	for _, c := range calls {
		c.native, c.peers = "", c.peers[:1]
		for _, count := range []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128} {
			ms = append(ms, c.on(count, packet))
		}
	}
	return ms
}

// overGoAlone has each hash on one long message and on a batch of them, without the native peers.
func overGoAlone() (ms []match) {
	for _, h := range hashes {
		ms = append(ms, h.sumCall().on(1, long), h.sumManyCall().on(h.longCount, long))
	}
	ms = append(ms, aes128.encryptCall().on(1, long), aes128.decryptCall().on(1, long), aes128.encryptManyCall().on(64, 1<<10),
		hs256.sealCall().on(1, 120), hs256.sealCall().many(sealMany).on(128, 120))
	for i := range ms {
		ms[i].native, ms[i].peers = "", ms[i].peers[:1]
	}
	return ms
}

func avx2Matches() []match {
	if !cpu.X86.HasAVX2 || cpu.X86.HasAVX512F {
		log.Fatal("the suite avx2 needs AVX2 without AVX-512: set GODEBUG=cpu.avx512f=off")
	}
	return overGoAlone()
}

func puregoMatches() []match {
	if !purego {
		log.Fatal("the suite purego needs -tags purego")
	}
	return overGoAlone()
}
