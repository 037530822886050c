// Package profiled has functions whose time or allocations only a profile shows.
package profiled

import (
	"fmt"
	"reflect"
	"regexp"
	"sync"
)

//go:noinline
func lookUp(m map[string]int, key string) int { return m[key] }

//go:noinline
func divide(x []uint64, d uint64) (n uint64) {
	for _, v := range x {
		n = (n + v) % d
	}
	return n
}

//go:noinline
func pass(c chan int) int {
	c <- 1
	return <-c
}

//go:noinline
func lock(mu *sync.Mutex) {
	mu.Lock()
	mu.Unlock()
}

//go:noinline
func move(dst, src []byte) { copy(dst, src) }

//go:noinline
func convert(s string) rune { return []rune(s)[3] }

//go:noinline
func format(dst []byte, x *float64) []byte { return fmt.Appendf(dst, "%p", x) }

//go:noinline
func inspect(v reflect.Value) int { return v.FieldByName("B").Len() }

// match is inlined into its benchmark.
func match(s string) bool { return compile().MatchString(s) }

func compile() *regexp.Regexp { return regexp.MustCompile(`^[a-z]+\d$`) }

//go:noinline
func parse(s string) ([]string, error) {
	if s[0] == '!' {
		return nil, fmt.Errorf("%q starts with %q", s, s[:1])
	}
	return append(make([]string, 0, 20*len(s)), s), nil
}

//go:noinline
func valid(s string) bool {
	_, err := parse(s)
	return err == nil
}

//go:noinline
func fields(s string) ([]string, error) {
	parts, err := parse(s)
	if err != nil {
		return nil, err
	}
	return parts, nil
}

type index struct{ byName, byPath map[string]int }

//go:noinline
func (x *index) both(key string) int {
	n := x.byName[key]
	n += x.byPath[key]
	return n + x.byName[key[1:]]
}

//go:noinline
func setUp() (n uint64) {
	for i := range uint64(100_000_000) {
		n = n*n + i
	}
	return n
}

type conn struct{ buf []byte }

var (
	lastConn *conn
	pair     struct {
		small *[16]byte
		big   *[4096]byte
	}
	four, twelve, often, seldom []byte
)

//go:noinline
func nested() { lastConn = &conn{buf: make([]byte, 4096)} }

//go:noinline
func two() { pair.small, pair.big = new([16]byte), new([4096]byte) }

//go:noinline
func row[T int | uint16](n int) T { return make([]T, n)[n/2] }

//go:noinline
func rows(n int) int {
	if n > 1<<16 {
		return row[int](n)
	}
	return int(row[uint16](n))
}

//go:noinline
func together() {
	four = make([]byte, 4)
	twelve = make([]byte, 12)
}

//go:noinline
func apart(i int) {
	often = make([]byte, 5)
	if i%2 == 0 {
		seldom = make([]byte, 7)
	}
}

var note []byte

//go:noinline
func once(i int) {
	if i == 0 {
		note = make([]byte, 64)
	}
}
