package p

import (
	"bytes"
	"unsafe"
)

func constantSize() int { x := make([]int, 99); return len(x) }

func twoSizes(m, n int) int { x := make([]int, m, n); return len(x) }

func sizeFromOuterName(x []int) int {
	{
		x := make([]int, len(x))
		return len(x)
	}
}

func inHeader(n int) int {
	if x := make([]int, n); n > 1 {
		return x[0]
	}
	return 0
}

func otherType(n int) int { var x counts = make([]uint16, n); return len(x) }

func largeElements(n int) int { x := make([][99]int, n); return len(x) }

func notASlice(n int) int { x := make(map[int]int, n); return len(x) }

func ownMake(n int) int {
	make := func(_ []int, n int) []int { return nil }
	x := make([]int{}, n)
	return len(x)
}

func commentInside(n int) int { x := make([]int /* rows */, n); return len(x) }

func address(n int) uintptr { x := make([]byte, n); return uintptr(unsafe.Pointer(&x[0])) }

//go:nosplit
func smallFrame(n int) int { x := make([]int, n); return len(x) }

func capacity(s string) int { r := []rune(s); return cap(r) }

func cutPastLength(s string) string { return string([]rune(s)[:40]) }

func cutByCallee(s string) string { return first40([]rune(s)) }

func first40(r []rune) string { t := r; return string(t[:40]) }

func appendedTwice(s string) bool {
	b := []byte(s)
	return bytes.Equal(append(b, 1), append(b, 2))
}

func returned(s string) (b []byte) { b = []byte(s); return }

func kept(s string) int { return bytes.NewBuffer([]byte(s)).Cap() }

func unknownCallee(s string, f func([]byte)) { f([]byte(s)) }

type portable struct{}

func (portable) size(b []byte) int { return len(b) }

func taggedCallee(s string, impl backend) int { return impl.size([]byte(s)) }

func taggedVariable(s string) bool { var b held = []byte(s); return b == nil }
