package subject

// Go leaves open whether these operands are read before or after the call beside
// them. An expanded function does as the compiler does with the plain one.

type couple struct{ a, b int }

func inc(n *int) int           { *n++; return 1 }
func rebox(v *any) int         { *v = 7; return 1 }
func count(m map[int8]int) int { m[1]++; return 1 }
func flipped(w *word) int      { w.flip(); return 1 }
func bumpByte(b []byte) string { b[0]++; return "" }
func pass(v any, _ int) any    { return v }

//go:noinline
func keep(v any, _ int) any { return v }

func variables(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	a, b := n, inc(&n)
	t := []int{n, inc(&n)}
	c := &couple{n, inc(&n)}
	return uint64(n + a + b + t[0] + c.a), inc(&n)
}

func assertions(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	var v any = n
	return 0, v.(int) + rebox(&v)
}

func mapEntries(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	m, keyed := map[int8]int{1: n, 2: inc(&n), 3: n}, map[couple]int{{n, 0}: 5}
	x += uint32(keyed[couple{n, 0}] + inc(&n))
	return uint64(m[1] + count(m)), m[3] + int(x)
}

func boxes(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	a := keep(couple{n, 1}, inc(&n)).(couple)
	b := pass(&couple{n, 1}, inc(&n)).(*couple)
	c := []any{couple{n, 1}, inc(&n)}
	var d any
	d, _ = couple{n, 1}, inc(&n)
	e := keep(a, inc(&a.a))
	return uint64(a.a + 3*b.a + 5*c[0].(couple).a), d.(couple).a + 3*e.(couple).a
}

func comparisons(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	same, _ := couple{n, 0} == couple{1, 0}, inc(&n)
	if same {
		x++
	}
	return uint64(x), n
}

func methodValues(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	w := word(x)
	f := keep(w.twice, flipped(&w))
	return 0, int(f.(func() word)())
}

func conversions(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	b := []byte("abc")
	text := string(b) + bumpByte(b)
	return 0, int(text[0])
}

var steppers = []func(int) int{func(n int) int { return n }, func(n int) int { return -n }}

func callees(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	st.n = 0
	return uint64(steppers[st.n](st.turn())), steppers[len(steppers)-1-st.n](st.turn())
}

func sliceBounds(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	n = 0
	return uint64(len(s[n:inc(&n)]) + 3*len(s[n-1:1+inc(&n)])), len(s[st.n&1 : st.turn()])
}

//go:noinline
func incOutOfLine(n *int) int { return inc(n) }

func boundByPointer(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int) {
	from := 0
	at := &from
	return 0, len(s[*at:incOutOfLine(at)])
}
