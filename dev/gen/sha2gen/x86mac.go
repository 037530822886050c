package sha2gen

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/aesgen"
	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// The 8-byte words of aescbc's macJob, which aead_amd64.go asserts.
const (
	jobKey = iota
	jobAdditionalData
	jobNonce
	jobCrypt
	jobAdditionalDataSize
	jobCryptSize
	jobTail
	jobSize = 64
)

// The MAC's input has four parts: the additional data, the nonce, the
// ciphertext, and the job's tail, which is the data's length and then 0x80.
const macParts, partCrypt, nonceSize, tailSize = 4, 2, 16, 9

// The slots of an x86MAC's frame. Those of 8-byte words come in pairs, for 16 lanes.
const (
	slotState      = 0
	slotRows       = slotState + 8 // a block of each lane
	slotMessage    = slotRows + 16
	slotBounds     = slotMessage + 16            // where each part starts, and the last ends
	slotBases      = slotBounds + 2*(macParts+1) // each part's address less its start
	slotMasks      = slotBases + 2*macParts      // of one part's bytes in the current block
	slotAddresses  = slotMasks + 2               // of that block, as that part sees it
	slotLastOffset = slotAddresses + 2           // of each lane's last block
	slotBits       = slotLastOffset + 1          // each lane's length
	macSlots       = slotBits + 1
)

// An x86MAC kernel computes the whole tags of 16 A128CBC-HS256 messages of any
// sizes. Masked loads put each block together from where its parts lie, and the
// inner hash passes to the outer in registers. Staging and transposing those in
// Go takes as many instructions as the rounds.
type x86MAC struct {
	x86Lanes
	variant
	wide x86.Vector // for 8-byte words
	slot func(int) operand.Mem
}

var (
	macJobs, macOffset, macEnd, macPointer = operand.Mem{Base: reg.RSI}, reg.RDX, reg.RCX, reg.RAX
	// macLive has the lanes that have not passed their last block.
	macLive = reg.K7
)

func (v variant) x86MACFiles() []emit.File {
	a := x86.New()
	vec := x86.Vector{Asm: a, Bytes: 64, Word: 4, AVX512: true}
	a.Begin(emit.Func{
		Name:      "hmac16AVX512",
		Signature: "func(jobs *macJob, blocks int, cryptFrom int, cryptTo int, msgs *Message, order []uint8, keyOffset int)",
		Doc: "replaces the tails of 16 jobs with their tags. The longest input has that many\n" +
			"blocks, with its padding, and from cryptFrom up to cryptTo all inputs are ciphertext.\n" +
			"Meanwhile it does the work of prefetchMessages, for at most four in each block.",
	})
	k := &x86MAC{x86Lanes: *newX86Lanes(vec), variant: v, wide: vec, slot: vec.AlignedFrame(reg.RDI, macSlots)}
	k.wide.Word = 8
	a.Load(a.Param("jobs"), macJobs.Base)
	a.Load(a.Param("blocks"), macEnd)
	a.SHLQ(operand.U8(6), macEnd)
	a.XORQ(macOffset, macOffset)
	k.measureParts()
	k.loadKeys(0)
	prefetch, sites := aesgen.MessagePrefetcher(a), 0

	a.Label("block")
	k.loadBlock()
	a.Label("compress")
	// The rounds leave the scalar and load units idle, and give each miss time to end.
	v.x86Rounds(&k.x86Lanes, func() {
		sites++
		prefetch(fmt.Sprint("prefetched", sites))
		a.Label(fmt.Sprint("prefetched", sites))
	}, func() {})
	for i, r := range k.regs[:8] {
		old := k.temps[0]
		k.Move(k.slot(slotState+i), old)
		a.VPADDD(r, old, macLive, old)
		k.Move(old, r)
		k.Move(old, k.slot(slotState+i))
	}
	a.ADDQ(operand.U8(v.blockSize()), macOffset)
	a.CMPQ(macOffset, macEnd)
	a.JB(operand.LabelRef("block"))
	a.JA(operand.LabelRef("done"))
	k.startOuter()
	a.JMP(operand.LabelRef("compress"))

	a.Label("done")
	for _, r := range k.regs[:4] {
		k.SwapBytes(r, r)
	}
	k.Scatter(func(lane int) operand.Mem { return macJobs.Offset(lane*jobSize + 8*jobTail) }, 16, k.temps,
		func(word int) operand.Op { return k.regs[word] })
	a.VZEROUPPER()
	a.RET()
	v.x86MACPairs(a)
	return a.Files("aescbc/hmac")
}

// constant returns the address of one word of vec's size.
func constant(vec x86.Vector, n uint64) operand.Mem {
	return vec.Words(fmt.Sprintf("word%d_%d", vec.Word, n), []uint64{n})
}

// measureParts fills the slots that hold for all blocks.
func (k *x86MAC) measureParts() {
	w, fields := k.wide, k.regs[:jobTail+1]
	bound, t := k.regs[7], k.regs[8]
	for half := range 2 {
		first := macJobs.Offset(8 * half * jobSize)
		w.Gather(func(lane int) operand.Mem { return first.Offset(lane * jobSize) }, 8*jobTail, k.regs[16:],
			func(word int, r reg.VecPhysical) { w.Move(r, fields[word]) })
		w.LEAQ(first.Offset(8*jobTail), macPointer)
		w.VPBROADCASTQ(macPointer, fields[jobTail])
		w.Add(w.Words("jobOffsets", []uint64{0, jobSize, 2 * jobSize, 3 * jobSize, 4 * jobSize, 5 * jobSize, 6 * jobSize, 7 * jobSize}),
			fields[jobTail], fields[jobTail])
		w.Xor(bound, bound, bound)
		w.Move(bound, k.slot(slotBounds+half))
		for i, part := range []int{jobAdditionalData, jobNonce, jobCrypt, jobTail} {
			w.VPSUBQ(bound, fields[part], t)
			w.Move(t, k.slot(slotBases+2*i+half))
			switch part {
			case jobAdditionalData:
				w.Add(fields[jobAdditionalDataSize], bound, bound)
			case jobNonce:
				w.AddWord(constant(w, nonceSize), bound, bound, nil)
			case jobCrypt:
				w.Add(fields[jobCryptSize], bound, bound)
			case jobTail:
				w.AddWord(constant(w, tailSize), bound, bound, nil)
			}
			w.Move(bound, k.slot(slotBounds+2*(i+1)+half))
		}
		w.VPMOVQD(bound, k.regs[9+half].AsY())
	}
	// The end is just after 0x80. The length takes 8 more bytes, and counts the key's block.
	end := k.regs[9]
	k.VINSERTI64X4(operand.U8(1), k.regs[10].AsY(), end, end)
	k.AddWord(constant(k.Vector, 8-1), end, t, nil)
	k.ShiftRight(6, t, t)
	k.ShiftLeft(6, t, t)
	k.Move(t, k.slot(slotLastOffset))
	k.AddWord(constant(k.Vector, uint64(k.blockSize()-1)), end, t, nil)
	k.ShiftLeft(3, t, t)
	k.Move(t, k.slot(slotBits))
}

const stateSize = 32

// keyState returns the inner or the outer chaining value of the AEAD at macPointer.
func keyState(outer int) operand.Mem {
	const macOffsetInKey = 288
	return operand.Mem{Base: macPointer, Disp: macOffsetInKey + outer*stateSize}
}

// loadKeys sets the state to the keys' inner chaining values, or their outer ones.
func (k *x86MAC) loadKeys(outer int) {
	k.Gather(func(lane int) operand.Mem {
		k.MOVQ(macJobs.Offset(lane*jobSize+8*jobKey), macPointer)
		return keyState(outer)
	}, stateSize, k.regs[16:], func(word int, r reg.VecPhysical) {
		k.Move(r, k.regs[word])
		k.Move(r, k.slot(slotState+word))
	})
}

// loadBlock sets the message registers to each lane's block at the offset.
func (k *x86MAC) loadBlock() {
	rows := k.regs[16:]
	transpose := func(row x86.Row) {
		k.Gather(row, k.blockSize(), k.Registers()[8:], func(word int, r reg.VecPhysical) {
			k.SwapBytes(r, r)
			k.Move(r, k.slot(slotMessage+word))
		})
	}
	k.CMPQ(macOffset, k.Load(k.Param("cryptFrom"), macPointer))
	k.JL(operand.LabelRef("assemble"))
	k.SUBQ(operand.U8(k.blockSize()), k.Load(k.Param("cryptTo"), macPointer))
	k.CMPQ(macOffset, macPointer)
	k.JG(operand.LabelRef("assemble"))
	transpose(func(lane int) operand.Mem {
		k.MOVQ(k.slot(slotBases+2*partCrypt).Offset(8*lane), macPointer)
		return operand.Mem{Base: macPointer, Index: macOffset, Scale: 1}
	})
	k.JMP(operand.LabelRef("loaded"))
	k.Label("assemble")
	k.assembleRows()
	transpose(func(lane int) operand.Mem { return k.slot(slotRows + lane) })
	k.Label("loaded")
	for word, r := range rows {
		k.Move(k.slot(slotMessage+word), r)
	}
	const equal, lessOrEqual = operand.U8(0), operand.U8(2)
	offset := k.regs[8]
	k.VPBROADCASTD(macOffset.As32(), offset)
	k.VPCMPD(equal, k.slot(slotLastOffset), offset, reg.K1)
	k.VMOVDQU32(k.slot(slotBits), reg.K1, rows[15])
	k.VPCMPD(lessOrEqual, k.slot(slotLastOffset), offset, macLive)
}

// assembleRows puts each lane's block together from the parts that reach into it.
func (k *x86MAC) assembleRows() {
	w, rows := k.wide, k.regs[16:]
	offset, zero, ones, safe, from, to := k.regs[8], k.regs[9], k.regs[10], k.regs[11], k.regs[12], k.regs[13]
	w.VPBROADCASTQ(macOffset, offset)
	w.VPBROADCASTQ(k.slot(0).Base, safe)
	w.Xor(zero, zero, zero)
	w.VPTERNLOGD(operand.U8(0xff), zero, zero, ones)
	for _, r := range rows {
		w.Xor(r.AsX(), r.AsX(), r.AsX())
	}
	// notBefore sets dst to the mask of the block's bytes from a bound on. A shift by 64 or more gives 0.
	notBefore := func(bound int, dst reg.VecPhysical) {
		w.Move(k.slot(slotBounds+bound), dst)
		w.VPSUBQ(offset, dst, dst)
		w.VPMAXSQ(zero, dst, dst)
		w.VPSLLVQ(dst, ones, dst)
	}
	k.CMPQ(macOffset, k.Load(k.Param("cryptFrom"), macPointer))
	k.JGE(operand.LabelRef(fmt.Sprint("merged", partCrypt-1)))
	for part := range macParts {
		present := []reg.Register{reg.K1, reg.K2}
		for half := range 2 {
			notBefore(2*part+half, from)
			notBefore(2*(part+1)+half, to)
			w.Xor(to, from, from)
			w.Move(from, k.slot(slotMasks+half))
			w.VPTESTMQ(from, from, present[half])
			// An empty mask never faults, but it is slow on an address that would.
			w.Move(safe, to)
			w.VPADDQ(k.slot(slotBases+2*part+half), offset, present[half], to)
			w.Move(to, k.slot(slotAddresses+half))
		}
		merged := fmt.Sprint("merged", part)
		w.KORTESTB(present[0], present[1])
		w.JZ(operand.LabelRef(merged))
		for lane, r := range rows {
			w.KMOVQ(k.slot(slotMasks).Offset(8*lane), reg.K3)
			w.MOVQ(k.slot(slotAddresses).Offset(8*lane), macPointer)
			w.VMOVDQU8(operand.Mem{Base: macPointer}, reg.K3, r)
		}
		w.Label(merged)
	}
	for lane, r := range rows {
		k.Move(r, k.slot(slotRows+lane))
	}
}

// startOuter makes the inner hash, padded, the block that follows the outer key.
func (k *x86MAC) startOuter() {
	for word, r := range k.regs[:8] {
		k.Move(r, k.slot(slotMessage+word))
	}
	k.loadKeys(1)
	for word, r := range k.regs[16:] {
		switch {
		case word < 8:
			k.Move(k.slot(slotMessage+word), r)
		case word == 8:
			k.Broadcast(constant(k.Vector, 0x80<<24), r)
		case word == 15:
			k.Broadcast(constant(k.Vector, uint64(8*(k.blockSize()+32))), r)
		default:
			k.Xor(r.AsX(), r.AsX(), r.AsX())
		}
	}
	k.KXNORW(macLive, macLive, macLive)
}
