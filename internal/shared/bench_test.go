package shared_test

import (
	"fmt"
	"hash"
	"sync/atomic"
	"testing"
)

// BenchmarkGoroutines times goroutines that hash messages in 32 KiB writes.
func BenchmarkGoroutines(b *testing.B) {
	for _, a := range algorithms {
		for _, size := range []int{64 << 10, 256 << 10, 8 << 20} {
			for _, n := range []int{1, 2, 3, 4, 8, 64, 1024} {
				name := fmt.Sprintf("%s/%dKiB/%d/", a.name, size>>10, n)
				b.Run(name+"shared", func(b *testing.B) { hashTogether(b, a.shared, n, size) })
				b.Run(name+"plain", func(b *testing.B) { hashTogether(b, a.plain, n, size) })
			}
		}
	}
}

func hashTogether(b *testing.B, newHash func() hash.Hash, goroutines, size int) {
	p := pattern[:32<<10]
	b.SetBytes(int64(size))
	var started atomic.Int64
	together(goroutines, func(int) {
		for started.Add(1) <= int64(b.N) {
			h := newHash()
			for range size / len(p) {
				h.Write(p)
			}
			h.Sum(nil)
		}
	})
}
