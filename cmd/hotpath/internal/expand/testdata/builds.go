package subject

// What is declared in builds.txtar has another type, or is not there, in some builds.

func inferredLength(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	v := load(x)
	w, count := &v, len(v)
	for i := range v {
		x += w[i] << i
	}
	for i := range count {
		x += v[i]
	}
	return uint64(x + v.last()), cap(v)
}

func promotedMethod(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	var e embedded
	return uint64(e.last() + load(x).last()), 0
}

func inferredWidth(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	var pl [2]platform
	for i := range 2 {
		pl[i] = platform{n: 50 * 2}
		pl[i].n += 1 << (6 + i)
	}
	k, l := scale, lanes
	k, l = 20*10, 100
	var c cell = 10 * 10
	switch pl[0].n {
	case 10 + 1:
		x++
	}
	return uint64(k*k) + uint64(l*l) + uint64(c*c), int(pl[0].n) + int(pl[1].n*(1+2)) + len([]platform{{2 * 3}})
}

func foreignField(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	var waits [2]syscall.Timespec
	for i := range 2 {
		waits[i] = syscall.Timespec{Nsec: 50 * 1000}
		waits[i].Sec = 1 << (30 + i)
	}
	return uint64(waits[0].Nsec), int(waits[1].Sec >> 30)
}

func shadowedInTests(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	for i := range 3 {
		n += max(i, n) + max(i, 1)
	}
	return 0, n
}

// Names that change their meaning, and code whose expansion once did not compile.

const doubled = 2

func repeatedConstant(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	const (
		doubled = doubled * 2
		next
	)
	return doubled, next
}

const high word = 0xfff0

func shiftHigh(n int) int { w := high; w++; return int(w << n) }

//hotpath:expand hiding
func hidingPlain[word ~int](v word, n int) int { return shiftHigh(n&3) + int(v) }

func hiddenType(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	return 0, hiding(1, n)
}

var patience = 3 * time.Second

func needsNoImport(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	if patience > 0 {
		n++
	}
	return 0, n
}

func onlyAssigned(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	var ok, called bool
	c := make(chan int, 1)
	c <- 7
	if _ = ok; debug {
		println(called)
	}
	select {
	case n, ok = <-c:
	default:
	}
	func() { called = true }()
	return 0, n
}

func adder(n int) func() int { return func() int { return n } }

func returnsLiteral(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	k := scale
	one, k := 1, k*k
	return uint64(k), adder(n)() + one
}
