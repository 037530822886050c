package x86

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// In memory each lane has a row of words; in registers each word has a lane
// of its own. Turning one into the other takes two moves. With k words in a
// 16-byte chunk, loads put the same chunk of rows j, j+k, j+2k... side by side
// in register j, and then unpacks transpose the k registers chunk by chunk.
// Gather instructions are several times slower.

// A Row gives the address of a lane's row. It may emit code, and the address
// holds only until the next call.
type Row func(lane int) operand.Mem

// chunkWords is the k above.
func (v Vector) chunkWords() int { return 16 / v.Word }

// Gather loads the first size bytes of every row, and hands use each word's
// register, which is its to overwrite. It needs 10 scratch registers for a size
// that is a multiple of 32 on 512 bits, and otherwise 5. Given a register for
// each lane and two more, it reads every cache line only once.
func (v Vector) Gather(row Row, size int, scratch []reg.VecPhysical, use func(word int, r reg.VecPhysical)) {
	k := v.chunkWords()
	finish := func(offset int, regs []reg.VecPhysical, temp reg.VecPhysical) {
		for i, r := range v.transposeChunks(regs, temp) {
			use(offset/v.Word+i, r)
		}
	}
	offset := 0
	for ; v.Bytes == 64 && offset+64 <= size && len(scratch) >= v.Lanes()+2; offset += 64 {
		// Lanes a multiple of 4 KiB apart would evict a line between two loads of it.
		free := slices.Clone(scratch)
		take := func() (r reg.VecPhysical) {
			r, free = free[0], free[1:]
			return r
		}
		shuffle := func(first, second uint8, x, y reg.VecPhysical) (reg.VecPhysical, reg.VecPhysical) {
			t := take()
			v.VSHUFI64X2(operand.U8(first), y, x, t)
			v.VSHUFI64X2(operand.U8(second), y, x, y)
			free = append(free, x)
			return t, y
		}
		var chunks [4][]reg.VecPhysical
		for j := range k {
			var r [4]reg.VecPhysical
			for i := range r {
				r[i] = take()
				v.Move(row(j+i*k).Offset(offset), r[i])
			}
			low01, high01 := shuffle(0b01_00_01_00, 0b11_10_11_10, r[0], r[1])
			low23, high23 := shuffle(0b01_00_01_00, 0b11_10_11_10, r[2], r[3])
			r[0], r[1] = shuffle(0b10_00_10_00, 0b11_01_11_01, low01, low23)
			r[2], r[3] = shuffle(0b10_00_10_00, 0b11_01_11_01, high01, high23)
			for i := range r {
				chunks[i] = append(chunks[i], r[i])
			}
		}
		for i, chunk := range chunks {
			finish(offset+16*i, chunk, free[0])
		}
	}
	for ; v.Bytes == 64 && offset+32 <= size; offset += 32 {
		// Two chunks at once halve the loads.
		first, second, temp := scratch[:k], scratch[k:2*k], scratch[2*k]
		for j := range k {
			for half, r := range []reg.VecPhysical{temp, second[j]} {
				v.Move(row(j+2*half*k).Offset(offset), r.AsY())
				v.VINSERTI64X4(operand.U8(1), row(j+(2*half+1)*k).Offset(offset), r, r)
			}
			v.VSHUFI64X2(operand.U8(0b10_00_10_00), second[j], temp, first[j])
			v.VSHUFI64X2(operand.U8(0b11_01_11_01), second[j], temp, second[j])
		}
		finish(offset, first, temp)
		finish(offset+16, second, scratch[2*k+1])
	}
	for ; offset < size; offset += 16 {
		for j, r := range scratch[:k] {
			v.Move(row(j).Offset(offset), r.AsX())
			for chunk := 1; chunk < v.Bytes/16; chunk++ {
				if src := row(j + chunk*k).Offset(offset); v.AVX512 {
					v.VINSERTI32X4(operand.U8(chunk), src, r, r)
				} else {
					v.VINSERTI128(operand.U8(chunk), src, r, r)
				}
			}
		}
		finish(offset, scratch[:k], scratch[k])
	}
}

// Scatter stores the first size bytes of every row, from the words at the
// addresses that word gives. It needs 5 scratch registers.
func (v Vector) Scatter(row Row, size int, scratch []reg.VecPhysical, word func(i int) operand.Op) {
	k := v.chunkWords()
	for offset := 0; offset < size; offset += 16 {
		for i, r := range scratch[:k] {
			v.Move(word(offset/v.Word+i), r)
		}
		for j, r := range v.transposeChunks(scratch[:k], scratch[k]) {
			v.Move(r.AsX(), row(j).Offset(offset))
			for chunk := 1; chunk < v.Bytes/16; chunk++ {
				if dst := row(j + chunk*k).Offset(offset); v.AVX512 {
					v.VEXTRACTI32X4(operand.U8(chunk), r, dst)
				} else {
					v.VEXTRACTI128(operand.U8(chunk), r, dst)
				}
			}
		}
	}
}

// transposeChunks transposes regs within each 16-byte chunk, and returns the
// registers that then hold the result, temp among them.
func (v Vector) transposeChunks(regs []reg.VecPhysical, temp reg.VecPhysical) []reg.VecPhysical {
	unpack := func(low, high instruction, x, y reg.VecPhysical) (lows, highs reg.VecPhysical) {
		low(y, x, temp)
		high(y, x, y)
		lows, temp = temp, x
		return lows, y
	}
	if v.Word == 8 {
		w0, w1 := unpack(v.VPUNPCKLQDQ, v.VPUNPCKHQDQ, regs[0], regs[1])
		return []reg.VecPhysical{w0, w1}
	}
	low01, high01 := unpack(v.VPUNPCKLDQ, v.VPUNPCKHDQ, regs[0], regs[1])
	low23, high23 := unpack(v.VPUNPCKLDQ, v.VPUNPCKHDQ, regs[2], regs[3])
	w0, w1 := unpack(v.VPUNPCKLQDQ, v.VPUNPCKHQDQ, low01, low23)
	w2, w3 := unpack(v.VPUNPCKLQDQ, v.VPUNPCKHQDQ, high01, high23)
	return []reg.VecPhysical{w0, w1, w2, w3}
}
