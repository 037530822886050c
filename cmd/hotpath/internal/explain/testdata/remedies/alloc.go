package remedies

import (
	"fmt"
	"io"
	"slices"
	"sync"
)

func stackArrayBefore(p []byte) int {
	scratch := make([]byte, len(p)-1)
	return copy(scratch, p) + cap(scratch)
}

var text = "é\xffa text of more than thirty-two runes, not all of them valid"

func stackArray2Before(p []byte) int {
	r := []rune(text)
	return len(r) + int(r[len(p)%4])
}

var kept any

func stackArrayMissEscapes(n int) { scratch := make([]byte, n); kept = scratch }

func copyOnRarePathBefore(p []byte) int {
	head := make([]byte, 0, 80)
	head = append(head, p...)
	if len(head) == 1 {
		panic(fmt.Sprintf("only %q", head))
	}
	return len(head)
}

func copyOnRarePathAfter(p []byte) int {
	head := make([]byte, 0, 80)
	head = append(head, p...)
	if len(head) == 1 {
		panic(fmt.Sprintf("only %q", append([]byte{}, head...)))
	}
	return len(head)
}

func copyOnRarePathMissWrites(r io.Reader, fail bool) int {
	head := make([]byte, 80)
	if fail {
		r.Read(head)
		panic(head[0])
	}
	return len(head)
}

type device struct {
	w              io.Writer
	queue          interface{ Push([]byte) }
	commandScratch [2]byte
}

var dev = &device{w: io.Discard}

func (d *device) scratchInOwnerBefore(x byte) int {
	command := [2]byte{0x80, x}
	n, _ := d.w.Write(command[:])
	return n
}

func (d *device) scratchInOwnerAfter(x byte) int {
	command := &d.commandScratch
	*command = [2]byte{0x80, x}
	n, _ := d.w.Write(command[:])
	return n
}

func scratchInOwnerBefore(p []byte) int { return dev.scratchInOwnerBefore(p[0]) }
func scratchInOwnerAfter(p []byte) int  { return dev.scratchInOwnerAfter(p[0]) }

func (d *device) scratchInOwnerMissKept(x byte) {
	command := [2]byte{0x80, x}
	d.queue.Push(command[:])
}

func (d *device) scratchInOwnerMissReturned(x byte) []byte {
	command := [2]byte{0x80, x}
	d.w.Write(command[:])
	return command[:]
}

type window [1 << 18]byte

func usePoolBefore(p []byte) int {
	w := new(window)
	return copy(w[:], p) + int(w[20])
}

var wPool = sync.Pool{New: func() any { return new(window) }}

func usePoolAfter(p []byte) int {
	pooled := wPool.Get().(*window)
	defer wPool.Put(pooled)
	clear(pooled[:])
	w := pooled
	return copy(w[:], p) + int(w[20])
}

func usePoolMissKept(p []byte) []byte {
	w := new(window)
	return w[:copy(w[:], p)]
}

type pixel struct{ r, g, b uint32 }

func (p pixel) gray() int { return int(p.r+p.g+p.b) / 3 }

var pixels [100]*pixel

func allocateTogetherBefore(p []byte) int {
	for i, x := range p {
		pixels[i] = &pixel{r: uint32(x)}
	}
	return int(pixels[0].r) * min(len(p), 1)
}

func allocateTogetherAfter(p []byte) int {
	block := make([]pixel, len(p))
	for i, x := range p {
		block[i] = pixel{r: uint32(x)}
		pixels[i] = &block[i]
	}
	return int(pixels[0].r) * min(len(p), 1)
}

func allocateTogetherMissAfterCall(p []byte, next func(*uint32) int) {
	var r uint32
	for i := range p {
		pixels[i+next(&r)] = &pixel{r: r}
	}
}

func usePoolMissRangesOverCopy(p []byte) (sum int) {
	var counts [1 << 20]int
	for i, n := range counts {
		counts[(i+1)%len(counts)] = n + len(p)
		sum += n
	}
	return sum
}

func allocateTogetherMissSeldom(p []byte) {
	for i, x := range p {
		if x == 0 {
			pixels[i] = &pixel{r: 1}
		}
	}
}

//go:noinline
func callerProvidesBeforePad(p []byte) []byte {
	out := make([]byte, len(p)+1)
	copy(out, p)
	return out
}

func callerProvidesBefore(p []byte) int { return int(callerProvidesBeforePad(p)[len(p)]) }

func pad(dst, p []byte) []byte {
	out := slices.Grow(dst[:0], len(p)+1)[:len(p)+1]
	clear(out)
	copy(out, p)
	return out
}

var reused []byte

func callerProvidesAfter(p []byte) int { reused = pad(reused, p); return int(reused[len(p)]) }

func callerProvidesMissKept(n int) []byte {
	out := make([]byte, n)
	kept = out
	return out
}

//go:noinline
func returnValueBeforeNew(p []byte) *pixel { return &pixel{r: uint32(p[9])} }

func returnValueBefore(p []byte) int { return int(returnValueBeforeNew(p).r) }

//go:noinline
func newPixel(p []byte) pixel { return pixel{r: uint32(p[9])} }

func returnValueAfter(p []byte) int { return int(newPixel(p).r) }

//go:noinline
func returnValueMissShared() *pixel { return &pixel{r: 1} }

func share() { pixels[0] = returnValueMissShared() }

type color interface{ gray() int }

//go:noinline
func concreteResultBeforeAt(p []byte) color { return pixel{uint32(p[0]), uint32(p[1]), uint32(p[2])} }

func concreteResultBefore(p []byte) int { return concreteResultBeforeAt(p).gray() }

//go:noinline
func concreteResultBeforeAtConcrete(p []byte) pixel {
	return pixel{uint32(p[0]), uint32(p[1]), uint32(p[2])}
}

func concreteResultAfter(p []byte) int { return concreteResultBeforeAtConcrete(p).gray() }

func concreteResultMissNil(p []byte) color {
	if len(p) == 0 {
		return nil
	}
	return pixel{r: uint32(p[0])}
}

type bootstrapBuffer struct {
	buf    []byte
	array  [64]byte
	length int
}

//go:noinline
func (b *bootstrapBuffer) write(p []byte) {
	if b.buf == nil {
		b.buf = b.array[:0]
	}
	b.buf = append(b.buf, p...)
}

func keepLengthBefore(p []byte) int {
	var b bootstrapBuffer
	b.write(p[:5])
	return len(b.buf)
}

func keepLengthAfter(p []byte) int {
	var b bootstrapBuffer
	b.length = copy(b.array[:], p[:5])
	return len(b.array[:b.length])
}

func reserveCapacityBefore(p []byte) int {
	var out []int
	for _, x := range p {
		out = append(out, int(x), 0)
	}
	return len(out)
}

func useBuilderBefore(p []byte) int {
	s := "x"
	for i := range p {
		s += text[:i%9]
	}
	return len(s)
}

//go:noinline
func callerProvidesMissKeptByCaller(p []byte) []byte {
	out := make([]byte, len(p))
	copy(out, p)
	return out
}

func keepCopy(all [][]byte, p []byte) [][]byte {
	kept := callerProvidesMissKeptByCaller(p)
	return append(all, kept)
}
