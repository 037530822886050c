package subject

import (
	endian "encoding/binary"
	"fmt"
	"math"
	. "math/bits"
	"slices"
	"syscall"
	"time"
	"unsafe"
)

// What the generator does not write. The test gives each function here its directive.

func wordSize(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	const lanes = unsafe.Sizeof(n)
	var a [lanes]uint64
	var b [^uint(0) >> 31 >> 31 & 3]int
	for i := range a {
		a[i] = uint64(x) << i
	}
	product, mask := 1, uint(1)
	//hotpath:unroll
	for i := range 5 {
		product, mask = product*1000+i, ^mask>>i
	}
	return a[len(a)-1] + uint64(mask), product + len(b) + math.MaxInt>>30
}

func untypedShifts(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (sum uint64, _ int) {
	//hotpath:unroll
	for i := range 3 {
		sum += uint64(uint8((i+1<<(x&15))>>4)) + uint64(narrow(1<<(x&15))) + uint64(narrow(3<<(i*4)))
		sum ^= uint64(len(fmt.Sprintf("%T %v", boxed(i), boxed(uint8(i)))))
	}
	return
}

func narrow(b uint8) int { return int(b / 3) }
func boxed(v any) any    { return v }

func floats(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	var out [3]float64
	for i := range out {
		out[i] = -float64(i)*0.1 + 1/-float64(i-1) + float64(float32(i+16777216))
	}
	return floatBits(out[0]) ^ floatBits(out[1])<<1 ^ floatBits(out[2]*float64(x)+0.3) ^ floatBits(-float64(n)), 0
}

func literalKeys(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	total := 0
	//hotpath:unroll
	for i := range 3 {
		m := map[int]int{i: 1, 1: 2}
		v, ok := m[2]
		v, found := m[n]
		if ok || found {
			total += v + len(m) + len(make([]int, 1, 3-i-n&1)) + len("ab"[i:])
		}
	}
	return 0, total
}

func closures(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (sum uint64, count int) {
	defer func() { sum++ }()
	var funcs []func() int
	for i := 0; i < 3; i++ {
		funcs = append(funcs, func() int { i++; return i })
	}
	for i := range p {
		k := i * 2
		defer log(uint64(k))
		funcs = append(funcs, func() int { return k + int(q[0]) })
	}
	for _, f := range funcs {
		count = count*7 + f() + f()
	}
	return uint64(x), count
}

func copiedStatements(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	c := make(chan int, 8)
	for i := range p {
		c <- i + int(p[i]&1)
		switch v := boxed(i).(type) {
		case int:
			n += v
		}
	}
outer:
	for range 3 {
		for v := range slices.Values(s) {
			if v&1 == 0 {
				continue outer
			}
			n += <-c & 1
			c <- n
		}
	}
	return uint64(<-c - twice(<-c)), n
}

func twice(n int) int { return n + n }

func withGoto(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
again:
	if x, n = RotateLeft32(x, 3), n+1; n < 4 {
		goto again
	}
	return uint64(x), n
}

func unusedValues(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	never := false
	//hotpath:nounroll
	for i, v := range q {
		if n += i; never {
			x = v
		}
	}
	for i := range [2][2]int{}[twice(n)-12] {
		n += i
	}
	unread, _ := first(s[n&3:])
	if never {
		x = unread
	}
	return uint64(x), n
}

func orderOfCalls(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	st.v[st.bump(1)&3] = uint32(st.n + int(log(1)) + st.bump(2) + len(s[st.n&1:]) + st.bump(3))
	w := word(x)
	w.flip()
	return log(2)*3 + uint64(twice(int(log(3)))) + uint64(w.twice()), factorial(n & 3)
}

func factorial(n int) int {
	if n == 0 {
		return 1
	}
	return n * factorial(n-1)
}

func labelEndsCase(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	switch n {
	case 1:
		for i := range p {
			if p[i] > x {
				break
			}
			x -= p[i]
		}
	case 2:
		x++
	}
	return uint64(x), 0
}

type square [2][2]uint32

func (a square) times(b *square) (c square) {
	for i := range c {
		for j := range c[i] {
			for k := range b {
				c[i][j] += a[i][k] * b[k][j]
			}
		}
	}
	return
}

func nestedArrays(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	a := square{{x, 1}, {1: p[0]}}
	a = a.times(&a)
	a[0], a[1] = a[1], a[0]
	if b := a.times(&square{{1}, {0, x & 1}}); b == a {
		n++
	}
	var v [8]uint32
	copy(v[2:], q[:])
	copy(v[1:], v[:6])
	return uint64(a[0][1]) + uint64(a[1][0]+v[3]*v[6]), n
}

// A function this big has its calls of encoding/binary written out.
func byteOrders(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	b, sum := make([]byte, 56+x&15), uint64(x)
	//hotpath:unroll
	for i := range 56 {
		endian.LittleEndian.PutUint64(b[i:], sum*0x9e3779b97f4a7c15+uint64(p[i%4]))
		endian.BigEndian.PutUint16(b[i+1:], endian.LittleEndian.Uint16(b[i/2:]))
		sum ^= endian.BigEndian.Uint64(b[i/3:]) + uint64(endian.LittleEndian.Uint32(b[i:])+endian.BigEndian.Uint32(b[i+2:]))
		sum += sum>>7 ^ sum<<9 ^ sum>>11 ^ sum<<13 ^ sum>>17
	}
	return sum, 0
}

func writtenRows(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	for _, row := range [2][]int{{1, 2}, {3, 4}} {
		row[0] = n
		n += row[0] + int(p[row[1]&3])
	}
	//hotpath:unroll
	for _, c := range [...]struct{ s []int }{{[]int{1}}, {[]int{2}}} {
		c.s[0]++
		n += c.s[0]
	}
	return 0, n
}

func (w word) describe(v any, k int8) int { return len(fmt.Sprintf("%T", v)) + int(k) }

func methodExpression(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	k := int8(3)
	return 0, word.describe(1, k, k)
}

func repeatedConditions(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	for i := range p {
		for j := range q {
			if n == i || n == j || p[i] == 1 && p[j] == 2 {
				x++
			}
			if n != i || n != j {
				x *= 3
			}
		}
	}
	return uint64(x), 0
}

func marks(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	//hotpath:noalloc
	for i := range p {
		//hotpath:nobounds
		v := twice(int(p[i])) + twice(n)
		if v&1 == 0 {
			//hotpath:noalloc
			continue
		}
		n += v
	}
	//hotpath:noalloc
	return uint64(x), n
}

func rereadCells(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	//hotpath:unroll
	for round := range 3 {
		for i := range q {
			st.wide[4*round+i] = p[0]*p[1] + p[2] ^ p[3]*q[i]
		}
	}
	return 0, 0
}
