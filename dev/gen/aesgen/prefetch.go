package aesgen

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hotpath/hotpath/dev/gen/a64"
	"github.com/hotpath/hotpath/dev/gen/x86"
)

// prefetchJobs asks for these parts of a stream, and
// for up to prefetchedBytes of the buffers.
var prefetchedKeys = []int{0, cacheLine, 2 * cacheLine, roundKey(10)}

// prefetchedBytes reaches to where the wide kernels' own prefetching starts.
const prefetchedBytes = cacheLine + prefetchDistance

// prefetchMessages asks for so many lines of a key, which is what one direction
// of A128CBC-HS256 reads. Of each buffer it asks for four places, a step apart,
// which needs no branch: a quarter of the length plus leastStep, and at most a line.
const keyLines, leastStep = 6, 20

func (v vectors) prefetchJobs() {
	v.Begin(prefetchFunc)
	jobs, order, count, job := reg.RSI, reg.RDI, reg.RCX, reg.RBX
	stream, src, dst, end, offset := reg.RAX, reg.RDX, reg.R8, reg.R9, reg.R10
	v.Load(v.Param("jobs"), jobs)
	v.Load(v.Param("order").Base(), order)
	v.Load(v.Param("order").Len(), count)
	v.Label("job")
	v.MOVBQZX(at(order, 0), job)
	v.IMUL3Q(imm(jobSize), job, job)
	v.MOVQ(indexed(jobs, job, jobEncrypter), stream)
	for _, offset := range prefetchedKeys {
		v.PREFETCHT1(at(stream, offset))
	}
	v.MOVQ(indexed(jobs, job, jobSrc), src)
	v.MOVQ(indexed(jobs, job, jobDst), dst)
	v.MOVQ(imm(prefetchedBytes), end)
	v.CMPQ(indexed(jobs, job, jobLen), end)
	v.CMOVQLT(indexed(jobs, job, jobLen), end)
	v.XORQ(offset, offset)
	v.Label("line")
	v.PREFETCHT1(indexed(src, offset, 0))
	v.PREFETCHT1(indexed(dst, offset, 0))
	v.ADDQ(imm(cacheLine), offset)
	v.CMPQ(offset, end)
	v.JB(label("line"))
	v.INCQ(order)
	v.DECQ(count)
	v.JNE(label("job"))
	v.RET()
}

func (a arm) prefetchJobs() {
	const jobs, order, count, size, most, job, stream, dst, src, left a64.R = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	a.Begin(prefetchFunc, 0, 32)
	a.Op("MOVD", "jobs+0(FP)", jobs)
	a.Op("MOVD", "order_base+8(FP)", order)
	a.Op("MOVD", "order_len+16(FP)", count)
	a.Op("MOVD", a64.Imm(jobSize), size)
	a.Op("MOVD", a64.Imm(prefetchedBytes), most)
	a.Label("job")
	a.Op("MOVBU.P", order.At(1), job)
	a.Op("MADD", size, jobs, job, job)
	a.Op("LDP", job.At(jobEncrypter), a64.Pair(stream, dst))
	a.Op("LDP", job.At(jobSrc), a64.Pair(src, left))
	for _, offset := range prefetchedKeys {
		a.Op("PRFM", stream.At(offset), "PLDL2KEEP")
	}
	a.Op("CMP", most, left)
	a.Op("CSEL", "LT", left, most, left)
	a.Label("line")
	a.Op("PRFM", src.At(0), "PLDL2KEEP")
	a.Op("PRFM", dst.At(0), "PSTL2KEEP")
	a.Op("ADD", a64.Imm(cacheLine), src)
	a.Op("ADD", a64.Imm(cacheLine), dst)
	a.Op("SUBS", a64.Imm(cacheLine), left)
	a.Op("BGT", "line")
	a.Op("SUBS", a64.Imm(1), count)
	a.Op("BNE", "job")
	a.Op("RET")
}

func (v vectors) prefetchMessages() {
	v.Begin(prefetchMessagesFunc)
	next := MessagePrefetcher(v.Asm)
	v.Label("message")
	next("done")
	v.JMP(label("message"))
	v.Label("done")
	v.RET()
}

// MessagePrefetcher loads the parameters msgs, order and keyOffset of the current
// function. Its result emits the prefetch of one more message, or a jump to done
// if none is left. The two use BX, R8, R11, R12, R14 and R15.
func MessagePrefetcher(a *x86.Asm) (next func(done string)) {
	order, count := reg.R14, reg.R15
	a.Load(a.Param("order").Base(), order)
	a.Load(a.Param("order").Len(), count)
	return func(done string) {
		a.TESTQ(count, count)
		a.JE(label(done))
		prefetchMessage(a, order)
		a.INCQ(order)
		a.DECQ(count)
	}
}

func prefetchMessage(v *x86.Asm, order reg.Register) {
	msg, p, step, line := reg.RBX, reg.R8, reg.R11, reg.R12
	v.MOVBQZX(at(order, 0), msg)
	v.IMUL3Q(imm(messageSize), msg, msg)
	v.ADDQ(v.Load(v.Param("msgs"), p), msg)
	v.Load(v.Param("keyOffset"), p)
	v.ADDQ(at(msg, messageKey), p)
	for i := range keyLines {
		v.PREFETCHT1(at(p, i*cacheLine))
	}
	for _, field := range []int{messageNonce, messageAdditionalData} {
		// A prefetch of nil costs a walk of the page tables.
		v.MOVQ(at(msg, field), p)
		v.TESTQ(p, p)
		v.CMOVQEQ(msg, p)
		v.PREFETCHT1(at(p, 0))
	}
	v.MOVQ(at(msg, messageSrc+sliceLen), step)
	v.SHRQ(operand.U8(2), step)
	v.ADDQ(imm(leastStep), step)
	v.MOVQ(imm(cacheLine), line)
	v.CMPQ(step, line)
	v.CMOVQGT(line, step)
	for _, field := range []int{messageSrc, messageDst} {
		v.MOVQ(at(msg, field), p)
		if field == messageDst {
			v.ADDQ(at(msg, field+sliceLen), p)
		}
		for range 2 {
			v.PREFETCHT1(at(p, 0))
			v.PREFETCHT1(indexed(p, step, 0))
			v.LEAQ(operand.Mem{Base: p, Index: step, Scale: 2}, p)
		}
	}
}

func (a arm) prefetchMessages() {
	const msgs, order, count, keyOffset, size, line, msg, p, step, length a64.R = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	a.Begin(prefetchMessagesFunc, 0, 40)
	a.Op("MOVD", "msgs+0(FP)", msgs)
	a.Op("MOVD", "order_base+8(FP)", order)
	a.Op("MOVD", "order_len+16(FP)", count)
	a.Op("MOVD", "keyOffset+32(FP)", keyOffset)
	a.Op("MOVD", a64.Imm(messageSize), size)
	a.Op("MOVD", a64.Imm(cacheLine), line)
	a.Label("message")
	a.Op("MOVBU.P", order.At(1), msg)
	a.Op("MADD", size, msgs, msg, msg)
	a.Op("MOVD", msg.At(messageKey), p)
	a.Op("ADD", keyOffset, p)
	for i := range keyLines {
		a.Op("PRFM", p.At(i*cacheLine), "PLDL2KEEP")
	}
	for _, field := range []int{messageNonce, messageAdditionalData} {
		a.Op("MOVD", msg.At(field), p)
		a.Op("CMP", a64.Imm(0), p)
		a.Op("CSEL", "EQ", msg, p, p)
		a.Op("PRFM", p.At(0), "PLDL2KEEP")
	}
	a.Op("MOVD", msg.At(messageSrc+sliceLen), step)
	a.Op("LSR", a64.Imm(2), step)
	a.Op("ADD", a64.Imm(leastStep), step)
	a.Op("CMP", line, step)
	a.Op("CSEL", "GT", line, step, step)
	for _, field := range []int{messageSrc, messageDst} {
		a.Op("LDP", msg.At(field), a64.Pair(p, length))
		if field == messageDst {
			a.Op("ADD", length, p)
		}
		for range 4 {
			a.Op("PRFM", p.At(0), "PLDL2KEEP")
			a.Op("ADD", step, p)
		}
	}
	a.Op("SUBS", a64.Imm(1), count)
	a.Op("BNE", "message")
	a.Op("RET")
}
