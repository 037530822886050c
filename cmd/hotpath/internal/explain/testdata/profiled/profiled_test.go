package profiled

import (
	"reflect"
	"sync"
	"testing"
)

// An operation takes about a millisecond in each of the Time benchmarks.

func repeat(b *testing.B, n int, f func(int)) {
	for b.Loop() {
		for i := range n {
			f(i)
		}
	}
}

func BenchmarkTime(b *testing.B) {
	setUp()
	m, c, mu := map[string]int{"key": 1}, make(chan int, 1), new(sync.Mutex)
	for _, key := range "abcdefghijklmnop" {
		m[string(key)] = 0
	}
	words, bytes, v := make([]uint64, 1000), make([]byte, 1<<16), reflect.ValueOf(struct{ A, B string }{})
	x := new(float64)
	b.Run("map", func(b *testing.B) { repeat(b, 80_000, func(int) { lookUp(m, "key") }) })
	b.Run("divide", func(b *testing.B) { repeat(b, 200, func(int) { divide(words, 58) }) })
	b.Run("channel", func(b *testing.B) { repeat(b, 20_000, func(int) { pass(c) }) })
	b.Run("lock", func(b *testing.B) { repeat(b, 100_000, func(int) { lock(mu) }) })
	b.Run("copy", func(b *testing.B) { repeat(b, 2000, func(int) { move(bytes[:1<<15], bytes[1<<15:]) }) })
	b.Run("convert", func(b *testing.B) {
		repeat(b, 10_000, func(int) { convert("ééééééééééééééééééééééééééééééé") })
	})
	b.Run("fmt", func(b *testing.B) { repeat(b, 15_000, func(int) { format(bytes[:0], x) }) })
	b.Run("reflect", func(b *testing.B) { repeat(b, 20_000, func(int) { inspect(v) }) })
	b.Run("maps", func(b *testing.B) { x := &index{m, m}; repeat(b, 20_000, func(int) { x.both("key") }) })
	b.Run("error", func(b *testing.B) { repeat(b, 1000, func(int) { valid("!a"); fields("!a") }) })
	b.Run("result", func(b *testing.B) { repeat(b, 1500, func(int) { valid("a"); fields("a") }) })
	b.Run("regexp", func(b *testing.B) { repeat(b, 200, func(int) { match("abc1") }) })
}

func BenchmarkAllocs(b *testing.B) {
	b.Run("sizes", func(b *testing.B) { repeat(b, 100, func(int) { nested(); two(); rows(72) }) })
	b.Run("once", func(b *testing.B) { repeat(b, 100, func(i int) { nested(); once(i) }) })
	b.Run("together", func(b *testing.B) { repeat(b, 100, func(int) { together() }) })
	b.Run("apart", func(b *testing.B) { repeat(b, 100, apart) })
}
