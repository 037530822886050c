// Package subject calls functions with many arguments, and sums up their results,
// their panics, and all that they wrote. The test compares its forms.
package subject

import (
	"fmt"
	"math"
	"math/rand"
)

type word uint16

type state struct {
	v    [4]uint32
	grid [2][2]uint8
	n    int
	wide [20]uint32
}

func (st *state) bump(by int) int     { st.n += by; return st.n }
func (st *state) turn() int           { st.n, st.grid[0][0] = st.n^1, st.grid[0][0]+1; return 3 }
func (st state) peek(i int) uint32    { st.v[0]++; return st.v[i] }
func (w word) twice() word            { return w + w }
func (w *word) flip()                 { *w = ^*w }
func swap(a, b *uint32)               { *a, *b = *b, *a }
func divide(a, b int) (quo, rem int)  { return a / b, a % b }
func first(s []uint32) (uint32, bool) { return s[0], len(s) > 1 }

var (
	order   = [4]uint8{2, 0, 3, 1}
	steps   = []int{1, 3, -1, 0, 2, 40}
	grid    = [2][3]int8{{1, -128}, 1: {2: 127}}
	pairs   = [...]struct{ from, to int }{{0, 1}, {to: 3}, {2, 2}}
	changed [4]int // the functions write to it
	poked   = [4]uint32{1, 2, 3, 0}
	trace   []uint64
)

//go:noinline
func log(x uint64) uint64 {
	trace = append(trace, x)
	poked[x&3] = uint32(x >> 2 & 3)
	return x + uint64(len(trace))
}

type function func(p, q *[4]uint32, s []uint32, st *state, n int, x uint32) (uint64, int)

type named struct {
	name string
	f    function
}

// started has the package's variables in the order of their initialisation.
var started []string

func start(name string, _ ...function) int {
	started = append(started, name)
	return len(started)
}

const debug = false

func run(f function, seed int64) (outcome string) {
	r := rand.New(rand.NewSource(seed))
	memory, st := make([]uint32, 12), &state{n: r.Intn(4)}
	for i := range memory {
		memory[i], st.v[i%4] = r.Uint32()>>r.Intn(32), r.Uint32()
	}
	for i := range st.wide {
		st.wide[i] = r.Uint32()
	}
	pointer := func() *[4]uint32 {
		switch r.Intn(20) {
		case 0:
			return nil
		case 1:
			return &st.v
		case 2:
			return (*[4]uint32)(st.wide[r.Intn(17):])
		}
		return (*[4]uint32)(memory[r.Intn(9):])
	}
	p, q, s, arg := pointer(), pointer(), memory[r.Intn(10):], st
	if r.Intn(20) == 0 {
		arg = nil
	}
	changed, poked, trace = [4]int{}, [4]uint32{1, 2, 3, 0}, nil
	defer func() {
		outcome = fmt.Sprint(outcome, recover(), memory, *st, changed, poked, trace)
	}()
	return fmt.Sprint(f(p, q, s, arg, r.Intn(5)-r.Intn(2), r.Uint32()>>r.Intn(32)))
}

// Outcomes returns those of each function, by its name and input.
func Outcomes() map[string]string {
	outcomes := map[string]string{"initialisation": fmt.Sprint(started)}
	for _, f := range all {
		for seed := range int64(60) {
			outcomes[fmt.Sprint(f.name, " input ", seed)] = run(f.f, seed)
		}
	}
	return outcomes
}

// floatBits is math.Float64bits with one NaN, since which one a sum gives is the processor's choice.
func floatBits(x float64) uint64 {
	if math.IsNaN(x) {
		return 1
	}
	b := math.Float64bits(x)
	return b ^ b>>32
}

//go:noinline
func show(values ...any) {
	log(uint64(len(values)))
	trace = append(trace, digest(fmt.Sprint(values...)))
}

func digest(text string) (sum uint64) {
	for _, c := range text {
		sum = sum*31 + uint64(c)
	}
	return sum
}

type box struct{ first, second any }

func boxing(first any, second int) box { return box{first, second} }
func boxedTurn(st *state) any          { return st.turn() > 0 }
