package sha2gen

import (
	"bytes"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/aesgen"
	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

const chunk = 16 // bytes in a message register

// A MAC's input is four regions of whole chunks. The two that join its parts
// are built in the frame, and the others are read where they lie.
const (
	regionAdditionalData = iota
	regionHead           // the last additional bytes, the nonce, and the first of the ciphertext
	regionCrypt
	regionTrailer // the last of the ciphertext, the job's tail, and the padding
	regions
)

// Offsets in a lane's part of the frame.
const (
	laneSaved   = 0
	laneHead    = laneSaved + 2*chunk
	laneTrailer = laneHead + 2*chunk
	laneBases   = laneTrailer + 5*chunk // each region's address less its start
	laneEnds    = laneBases + 8*regions
	laneSize    = laneEnds + 8*regions
)

// A macLane is one job of an x86MACPairs. Its stream's block is the job.
type macLane struct {
	shaStream
	frame operand.Mem
}

func (l macLane) base(region int) operand.Mem { return l.frame.Offset(laneBases + 8*region) }
func (l macLane) end(region int) operand.Mem  { return l.frame.Offset(laneEnds + 8*region) }

// An x86MACPairs kernel computes whole tags of A128CBC-HS256 with SHA-NI, two
// at a time. It copies no input, and whatever it loads from its frame was stored
// in one piece, so no load waits for a store to reach the cache. The rounds of
// one pair's outer hash hide the laying out of the next pair.
type x86MACPairs struct {
	x86.Vector
	variant
	nextJob, lastJob operand.Mem
}

var pairConstants, pairOffset = operand.Mem{Base: reg.R10}, reg.R13

func (v variant) x86MACPairs(a *x86.Asm) {
	a.Begin(emit.Func{
		Name:      "hmacSHANI",
		Signature: "func(jobs *macJob, count int, msgs *Message, order []uint8, keyOffset int, fronts *front, frontSize int)",
		Doc: "replaces the tails of one or more jobs with their tags. Meanwhile it does\n" +
			"the work of prefetchMessages, for at least as many as go in pairs, and encrypts\n" +
			"frontSize bytes of a front for each job that does. That is a multiple of 64, and\n" +
			"less than any job's ciphertext.",
	})
	k := x86MACPairs{x86.Vector{Asm: a, Bytes: chunk, Word: 4}, v, a.AllocLocal(8), a.AllocLocal(8)}
	streams := shaStreams(k.Vector, 2)
	first := macLane{streams[0], k.AlignedFrame(reg.RDI, 2*laneSize/chunk)(0)}
	second := macLane{streams[1], operand.Mem{Base: reg.R9}}
	both, firstJob, secondJob := []macLane{first, second}, first.block.Base, second.block.Base
	to := func(label string) operand.Op { return operand.LabelRef(label) }
	nextPrefetch := aesgen.MessagePrefetcher(a)
	prefetch := func(label string) func() {
		return func() {
			nextPrefetch(label)
			a.Label(label)
		}
	}
	now := func(pieces []func()) {
		for _, piece := range pieces {
			piece()
		}
	}

	a.VZEROUPPER()
	a.LEAQ(first.frame.Offset(laneSize), second.frame.Base)
	a.LEAQ(v.x86Constants(k.Vector), pairConstants.Base)
	a.Load(a.Param("jobs"), firstJob)
	a.IMUL3Q(operand.U8(jobSize), a.Load(a.Param("count"), secondJob), secondJob)
	a.LEAQ(operand.Mem{Base: firstJob, Index: secondJob, Scale: 1, Disp: -jobSize}, secondJob)
	a.MOVQ(firstJob, k.nextJob)
	a.MOVQ(secondJob, k.lastJob)
	now(k.layOut(first, 0, "first"))
	a.CMPQ(firstJob, secondJob)
	a.JE(to("alone"))
	now(k.layOut(second, 1, "second"))

	a.Comment("The longer job of a pair takes the first lane, and goes on alone.")
	a.Label("pair")
	a.LEAQ(first.block.Offset(jobSize), secondJob)
	a.ADDQ(operand.I32(2*jobSize), k.nextJob)
	a.MOVQ(second.end(regionTrailer), macPointer)
	a.CMPQ(macPointer, first.end(regionTrailer))
	a.JBE(to("sorted"))
	a.XCHGQ(firstJob, secondJob)
	a.XCHGQ(first.frame.Base, second.frame.Base)
	a.Label("sorted")
	a.XORQ(pairOffset, pairOffset)
	k.loadKey(first, 0)
	k.loadKey(second, 0)
	fronts := aesgen.NewFronts(a, k.Registers()[14:16], pairOffset)
	fronts.JumpIfAny("fronts")
	a.Label("twoBlocks")
	k.loadBlock(first, "left")
	k.loadBlock(second, "right")
	k.compress(both, prefetch("prefetchedInner"))
	a.CMPQ(pairOffset, second.end(regionTrailer))
	a.JB(to("twoBlocks"))
	a.CMPQ(pairOffset, first.end(regionTrailer))
	a.JB(to("oneBlock"))

	a.Label("twoOuter")
	k.startOuter(first)
	k.startOuter(second)
	k.compress(both, slices.Concat([]func(){prefetch("prefetchedOuter")}, k.layOut(first, 0, "third"), k.layOut(second, 1, "fourth"))...)
	k.storeTag(first)
	k.storeTag(second)
	a.MOVQ(k.nextJob, firstJob)
	a.CMPQ(firstJob, k.lastJob)
	a.JB(to("pair"))
	a.JA(to("done"))

	a.Label("alone")
	a.XORQ(secondJob, secondJob)
	a.XORQ(pairOffset, pairOffset)
	k.loadKey(first, 0)
	a.Label("oneBlock")
	k.loadBlock(first, "only")
	a.Label("oneLoaded")
	k.compress(both[:1])
	a.CMPQ(pairOffset, first.end(regionTrailer))
	a.JB(to("oneBlock"))
	a.JA(to("oneDone"))
	a.TESTQ(secondJob, secondJob)
	a.JNE(to("twoOuter"))
	k.startOuter(first)
	a.JMP(to("oneLoaded"))
	a.Label("oneDone")
	k.storeTag(first)
	a.Label("done")
	a.RET()

	a.Comment("The rounds leave the AES units idle, and two registers free.")
	a.Label("fronts")
	fronts.Start()
	a.Label("frontBlocks")
	k.loadBlock(first, "frontLeft")
	k.loadBlock(second, "frontRight")
	prefetch("prefetchedFront")()
	k.compress(both, fronts.Step(k.Registers()[1], v.rounds/4)...)
	fronts.JumpIfMore("frontBlocks")
	a.JMP(to("twoBlocks"))
}

// layOut returns, in pieces, the code that sets up a lane's regions for the job
// so far after the next, or for the last job if there is no such. Between
// pieces it keeps no vector register that the rounds use.
func (k x86MACPairs) layOut(l macLane, ahead int, name string) []func() {
	job, shifts, size, end, x, y := reg.R12, reg.R8, reg.RCX, reg.R11, reg.RAX, reg.RBX
	regs := k.Registers()
	low, high, previous, next := regs[0], regs[1], regs[14], regs[15]
	field := func(word int) operand.Mem { return operand.Mem{Base: job, Disp: 8 * word} }
	// All that follows the additional data is shifted up by its odd bytes.
	up, down := operand.Mem{Base: shifts, Disp: chunk}, operand.Mem{Base: shifts, Disp: 2 * chunk}
	join := func(previous, next reg.VecPhysical, offset int) {
		k.VPSHUFB(down, previous, low)
		k.VPSHUFB(up, next, high)
		k.VPOR(low, high, low)
		k.VMOVDQA(low, l.frame.Offset(offset))
	}
	// staged starts a region of the frame at the chunk that holds byte at. It leaves its start in x and its base in y.
	staged := func(region, offset int, at reg.Register) {
		k.MOVQ(at, x)
		k.ANDQ(operand.I8(-chunk), x)
		k.MOVQ(x, l.end(region-1))
		k.LEAQ(l.frame.Offset(offset), y)
		k.SUBQ(x, y)
		k.MOVQ(y, l.base(region))
	}
	return []func(){
		func() {
			k.MOVQ(k.nextJob, job)
			if ahead > 0 {
				k.ADDQ(operand.U8(ahead*jobSize), job)
			}
			k.CMPQ(job, k.lastJob)
			k.CMOVQHI(k.lastJob, job)
			k.MOVQ(field(jobAdditionalData), end)
			k.MOVQ(end, l.base(regionAdditionalData))
			k.MOVQ(field(jobAdditionalDataSize), size)
			k.loadLastChunk(name, end, size, previous)
		},
		func() {
			zeros := bytes.Repeat([]byte{0x80}, chunk)
			k.LEAQ(x86.Table(k.Asm, "shifts", slices.Concat(zeros, []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, zeros)), shifts)
			staged(regionHead, laneHead, size)
			k.ADDQ(x, shifts)
			k.SUBQ(size, shifts)
			k.ADDQ(operand.U8(2*chunk), x)
			k.MOVQ(x, l.end(regionHead))
		},
		func() {
			k.MOVQ(field(jobNonce), x)
			k.MOVQ(field(jobCrypt), y)
			k.VMOVDQU(operand.Mem{Base: x}, next)
			join(previous, next, laneHead)
			k.VMOVDQU(operand.Mem{Base: y}, previous)
			join(next, previous, laneHead+chunk)
		},
		func() {
			k.MOVQ(field(jobCryptSize), end)
			k.VMOVDQU(operand.Mem{Base: y, Index: end, Scale: 1, Disp: -chunk}, previous)
			k.LEAQ(operand.Mem{Base: size, Disp: nonceSize}, x)
			k.ADDQ(x, end)
			k.SUBQ(x, y)
			k.MOVQ(y, l.base(regionCrypt))
			k.SHLQ(operand.U8(3), size)
			k.BSWAPQ(size)
			k.VMOVQ(size, next)
			k.VPOR(k.Words("endMark", []uint64{0, 0, 0x80, 0}), next, next)
		},
		func() {
			join(previous, next, laneTrailer)
			k.VPSHUFB(down, next, next)
			k.VMOVDQA(next, l.frame.Offset(laneTrailer+chunk))
			k.VPXOR(next, next, next)
			for offset := laneTrailer + 2*chunk; offset < laneBases; offset += chunk {
				k.VMOVDQA(next, l.frame.Offset(offset))
			}
			staged(regionTrailer, laneTrailer, end)
		},
		func() {
			// The length takes 8 bytes after the tail, and counts the key's block, but not 0x80.
			k.LEAQ(operand.Mem{Base: end, Disp: tailSize + 8 + k.blockSize() - 1}, x)
			k.ANDQ(operand.I8(-k.blockSize()), x)
			k.MOVQ(x, l.end(regionTrailer))
			k.LEAQ(operand.Mem{Base: end, Disp: tailSize - 1 + k.blockSize()}, end)
			k.SHLQ(operand.U8(3), end)
			k.BSWAPQ(end)
			last := operand.Mem{Base: y, Index: x, Scale: 1, Disp: -chunk}
			k.VMOVDQA(last, next)
			k.VPINSRQ(operand.U8(1), end, next, next)
			k.VMOVDQA(next, last)
		},
	}
}

// loadLastChunk makes dst end as the size bytes at p do. It reads no others, and overwrites AX, BX and X0.
func (k x86MACPairs) loadLastChunk(name string, p, size reg.Register, dst reg.VecPhysical) {
	word, i := reg.RAX, reg.RBX
	jump := func(op func(operand.Op), label string) { op(operand.LabelRef(name + label)) }
	end := operand.Mem{Base: p, Index: size, Scale: 1}
	k.CMPQ(size, operand.U8(chunk))
	jump(k.JB, "Short")
	k.VMOVDQU(end.Offset(-chunk), dst)
	jump(k.JMP, "Loaded")

	k.Label(name + "Byte")
	k.MOVB(operand.Mem{Base: p, Index: i, Scale: 1}, word.As8())
	k.RORQ(operand.U8(8), word)
	k.INCQ(i)
	k.Label(name + "Tiny")
	k.CMPQ(i, size)
	jump(k.JB, "Byte")
	k.VMOVQ(word, dst)
	k.VPSLLDQ(operand.U8(8), dst, dst)
	jump(k.JMP, "Loaded")

	k.Label(name + "Short")
	k.XORL(i.As32(), i.As32())
	k.CMPQ(size, operand.U8(8))
	jump(k.JB, "Tiny")
	k.IMUL3Q(operand.I8(-8), size, word)
	k.ANDQ(operand.U8(63), word)
	k.VMOVQ(word, k.Registers()[0])
	k.VMOVQ(operand.Mem{Base: p}, dst)
	k.VPSLLQ(k.Registers()[0], dst, dst)
	k.VMOVHPS(end.Offset(-8), dst, dst)
	k.Label(name + "Loaded")
}

func (k x86MACPairs) loadKey(l macLane, outer int) {
	k.MOVQ(l.block.Offset(8*jobKey), macPointer)
	l.loadState(k.Vector, keyState(outer))
}

// loadBlock finds each chunk's region without a branch, but for leaving out those before the ciphertext.
func (k x86MACPairs) loadBlock(l macLane, name string) {
	p, left := reg.RAX, []reg.Register{reg.RBX, reg.RCX, reg.R8}
	loadFrom := func(first int) {
		k.MOVQ(l.base(first), p)
		for region := first; region < regionTrailer; region++ {
			k.MOVQ(l.end(region), left[region])
			k.SUBQ(pairOffset, left[region])
		}
		for i, r := range l.message {
			for region := first; region < regionTrailer; region++ {
				k.CMPQ(left[region], operand.U8(i*chunk))
				k.CMOVQLE(l.base(region+1), p)
			}
			k.VMOVDQU(operand.Mem{Base: p, Index: pairOffset, Scale: 1, Disp: i * chunk}, r)
		}
	}
	k.CMPQ(pairOffset, l.end(regionHead))
	k.JAE(operand.LabelRef(name + "Late"))
	loadFrom(regionAdditionalData)
	k.JMP(operand.LabelRef(name + "Loaded"))
	k.Label(name + "Late")
	loadFrom(regionCrypt)
	k.Label(name + "Loaded")
	for _, r := range l.message {
		k.SwapBytes(r, r)
	}
}

func (k x86MACPairs) compress(lanes []macLane, meanwhile ...func()) {
	var streams []shaStream
	for _, l := range lanes {
		streams = append(streams, l.shaStream)
		k.VMOVDQA(l.abef, l.frame.Offset(laneSaved))
		k.VMOVDQA(l.cdgh, l.frame.Offset(laneSaved+chunk))
	}
	k.shaRounds(k.Vector, streams, pairConstants, meanwhile...)
	for _, l := range lanes {
		k.VPADDD(l.frame.Offset(laneSaved), l.abef, l.abef)
		k.VPADDD(l.frame.Offset(laneSaved+chunk), l.cdgh, l.cdgh)
	}
	k.ADDQ(operand.U8(k.blockSize()), pairOffset)
}

// startOuter makes the inner hash, padded, the block that follows the outer key.
func (k x86MACPairs) startOuter(l macLane) {
	l.stateWords(k.Vector, l.message[0], l.message[1])
	padding := k.Words("outerPadding", []uint64{0x80 << 24, 0, 0, 0, 0, 0, 0, uint64(8 * (k.blockSize() + 32))})
	k.VMOVDQU(padding, l.message[2])
	k.VMOVDQU(padding.Offset(chunk), l.message[3])
	k.loadKey(l, 1)
}

func (k x86MACPairs) storeTag(l macLane) {
	tag := l.message[0]
	l.stateWords(k.Vector, tag, l.message[1])
	k.SwapBytes(tag, tag)
	k.VMOVDQU(tag, l.block.Offset(8*jobTail))
}
