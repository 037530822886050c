//go:build go1.22

package p

func proven(a []int) (sum int) {
	for i := range a {
		sum += a[i]
	}
	return sum
}

func sliceAssigned(a []int, n int) {
	for i := 0; i < n; i++ {
		a = a[a[i]:]
	}
}

func counterAssigned(a []int, n int) {
	for i := 0; i < n; i++ {
		i += a[i]
	}
}

func counterAddressed(a []int, n int, f func(*int)) {
	for i := 0; i < n; i++ {
		f(&i)
		a[i]++
	}
}

func limitAssigned(a []int, n int) {
	for i := 0; i < n; i++ {
		n -= a[i]
	}
}

func limitBehindPointer(a []int, n *int) {
	for i := 0; i < *n; i++ {
		a[i] = 0
	}
}

func closureAssigns(a []int, n int) {
	shrink := func() { a = a[1:] }
	for i := 0; i < n; i++ {
		a[i]++
		shrink()
	}
}

type stack []int

func (s *stack) pop() { *s = (*s)[1:] }

func methodAssigns(s stack, n int) {
	for i := 0; i < n; i++ {
		s[i]++
		s.pop()
	}
}

func (m *Image) crop() { m.Pix = m.Pix[1:] }

func calleeAssignsField(m, other *Image, n int) {
	for i := 0; i < n; i++ {
		m.Pix[i]++
		other.crop()
	}
}

func structAssigned(m, other *Image, n int) {
	for i := 0; i < n; i++ {
		m.Pix[i]++
		*other = Image{}
	}
}

func unknownCall(m *Image, n int, f func()) {
	for i := 0; i < n; i++ {
		m.Pix[i]++
		f()
	}
}

func synchronises(m *Image, n int, c chan int) {
	for i := 0; i < n; i++ {
		m.Pix[i] = byte(<-c)
	}
}

func readOnlySometimes(m *Image, n int, mine bool) {
	for i := 0; i < n; i++ {
		if mine {
			m.Pix[i]++
		}
	}
}

func rowsAssigned(d, e [][]int, n int) {
	for i := 0; i < n; i++ {
		d[0][i]++
		e[i%2] = nil
	}
}

func offsetCanPanic(a []int, n, k int) {
	for i := 0; i < n; i++ {
		a[i+n/k]++
	}
}

func narrowCounter(a []int, n uint8) {
	for i := uint8(0); i <= n; i++ {
		a[i]++
	}
}

func labelled(a []int, n int) {
next:
	for i := 0; i < n; i++ {
		if a[i] > 0 {
			continue next
		}
	}
}

func constantInside(a []int, n int) {
	for i := 0; i < n; i++ {
		const k = 2
		a[i+k]++
	}
}

func alwaysTooShort(a *[4]int) {
	for i := 0; i < 8; i++ {
		a[i]++
	}
}

func counterReadAfter(a []int, n int) int {
	var i int
	for i = 0; i < n; i++ {
		a[i]++
	}
	return i
}

func counterGoesOn(a []int, n int) {
	var i int
	for i = 0; i < n; i++ {
		a[i]++
	}
	for i = i + 1; i < 2*n; i++ {
		a[0]++
	}
}

func counterShared(a []int, n int) {
	var i int
	for i = 0; i < 9; i++ {
		for i = 0; i < n; i++ {
			a[i]++
		}
	}
}

func genericAlias[S ~[]int](s S, limit []int, a []byte) {
	for i := 0; i < limit[0]; i++ {
		s[0] = 0
		a[i]++
	}
}

type vector struct{ v []float64 }

// With v in a register, the compiler may fuse the product with the sum.
func (m *vector) fuses(k, sum float64, n int) float64 {
	for i := 0; i < n; i++ {
		m.v[i] *= k
		sum += m.v[i]
	}
	return sum
}

func taggedLimit(dst, src []int) {
	for i := 1; i < lanes; i++ {
		dst[i] += src[i]
	}
}

func taggedType(dst []int) {
	src := rows()
	for i := range dst {
		dst[i] += src[i]
	}
}

func wordSized(dst, src []int) {
	for i := 32; i < 32<<(^uint(0)>>63); i++ {
		dst[i] += src[i]
	}
}

const wordsIn64 = 2 - ^uint(0)>>63

func wordSizedStep(dst, src []int) {
	for i := 0; i < len(dst); i += int(wordsIn64) {
		dst[i] += src[i]
	}
}

func wordSizedStart(dst, src []int) {
	for i := int(wordsIn64 - 1); i < len(dst); i++ {
		dst[i] += src[i]
	}
}

type portable struct{ held []int }

func (portable) advance(*queue) {}

type queue struct {
	items []int
	impl  backend
}

func (q *queue) advance() { q.impl.advance(q) }

func taggedInCallee(q *queue, n int) (sum int) {
	for i := 0; i < n; i++ {
		sum += q.items[i]
		q.advance()
	}
	return sum
}

type wrapper struct{ *backend }

func taggedEmbedded(w wrapper, q *queue, n int) (sum int) {
	for i := 0; i < n; i++ {
		sum += q.items[i]
		w.advance(q)
	}
	return sum
}
